//! Events on the null stream, which waits for every blocking one.

use std::ptr::null_mut;

use super::api::call;
use super::constants::{ERROR_NOT_READY, EVENT_DEFAULT};
use super::gpu::Gpu;
use crate::device::lap::Clock;
use crate::device::mirrored::Event;
use crate::error::Result;

impl Clock for Gpu {
    fn create(&self) -> Result<Event> {
        let mut event = null_mut();
        // SAFETY: it is a valid place to write.
        self.run(|api| unsafe { call!(api, hipEventCreateWithFlags(&mut event, EVENT_DEFAULT)) })?;
        Ok(event)
    }

    unsafe fn record(&self, event: Event) -> Result<()> {
        // SAFETY: the caller vouches for the event.
        self.run(|api| unsafe { call!(api, hipEventRecord(event, null_mut())) })
    }

    unsafe fn milliseconds(&self, start: Event, stop: Event) -> Result<Option<f32>> {
        let mut time = 0.0;
        // SAFETY: the caller vouches for the events. `start` was recorded earlier, on the same stream.
        self.run(|api| unsafe {
            let status = (api.hipEventQuery)(stop);
            if status == ERROR_NOT_READY {
                // Some releases remember this as a failure. In the others, the last failure is the program's.
                if (api.hipPeekAtLastError)() == ERROR_NOT_READY {
                    (api.hipGetLastError)();
                }
                return Ok(None);
            }
            api.check("hipEventQuery", status)?;
            call!(api, hipEventElapsedTime(&mut time, start, stop)).map(|()| Some(time))
        })
    }

    unsafe fn destroy(&self, event: Event) -> Result<()> {
        // SAFETY: the caller vouches for the event.
        self.run(|api| unsafe { call!(api, hipEventDestroy(event)) })
    }
}
