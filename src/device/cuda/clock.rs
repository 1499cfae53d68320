//! Events on the null stream. That stream waits for every blocking one, so they also enclose the work that
//! stock gen puts on streams of its own. An event is reached only when the kernel before it has ended,
//! whether or not the next may start early.

use std::ptr::null_mut;
use std::sync::Arc;

use cudarc::driver::sys::{CUevent_flags, CUresult};

use super::context::{Context, call, check};
use super::driver::Driver;
use crate::device::lap::Clock;
use crate::device::mirrored::Event;
use crate::error::Result;

/// A program that never destroys its Ceed may reset the device before it exits, which frees our events.
fn while_alive<T>(context: &Context, work: impl FnOnce() -> Result<T>) -> Result<T> {
    context.run(|| {
        let mut current = null_mut();
        // SAFETY: both are valid places to write.
        unsafe {
            call!(cuCtxGetCurrent(&mut current))?;
            call!(cuCtxGetApiVersion(current, &mut 0))?;
        }
        work()
    })
}

impl Clock for Arc<Context> {
    fn create(&self) -> Result<Event> {
        let mut event = null_mut();
        // SAFETY: it is a valid place to write.
        self.run(|| unsafe { call!(cuEventCreate(&mut event, CUevent_flags::CU_EVENT_DEFAULT as u32)) })?;
        Ok(event.cast())
    }

    unsafe fn record(&self, event: Event) -> Result<()> {
        // SAFETY: the caller vouches for the event, which belongs to this context.
        self.run(|| unsafe { call!(cuEventRecord(event.cast(), null_mut())) })
    }

    unsafe fn milliseconds(&self, start: Event, stop: Event) -> Result<Option<f32>> {
        let mut time = 0.0;
        // SAFETY: the caller vouches for the events. `start` was recorded earlier, on the same stream.
        while_alive(self, || unsafe {
            match Driver::get()?.cuEventQuery.map(|query| query(stop.cast())) {
                Some(CUresult::CUDA_ERROR_NOT_READY) => return Ok(None),
                status => check("cuEventQuery", status)?,
            }
            call!(cuEventElapsedTime(&mut time, start.cast(), stop.cast())).map(|()| Some(time))
        })
    }

    unsafe fn destroy(&self, event: Event) -> Result<()> {
        // SAFETY: the caller vouches for the event.
        while_alive(self, || unsafe { call!(cuEventDestroy_v2(event.cast())) })
    }
}
