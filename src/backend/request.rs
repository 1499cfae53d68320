//! The options after a resource's name, as in `/gpu/cuda/shared:device_id=1`.

use crate::device::Limits;
use crate::device::emulator::{Emulator, Order};
use crate::error::{Error, Result};
use crate::operator::Sums;

fn options(request: &str) -> impl Iterator<Item = (&str, &str)> {
    request
        .split(':')
        .skip(1)
        .filter(|option| !option.is_empty())
        .map(|option| option.split_once('=').unwrap_or((option, "")))
}

fn invalid(name: &str, value: &str, expected: &str) -> Error {
    Error::Incompatible(format!("{name}={value:?} is not valid: expected {expected}"))
}

/// The device that a GPU request names. As in stock, -1 means the current one and other options are ignored.
pub fn device_id(request: &str) -> Result<Option<u32>> {
    match options(request).find(|&(name, _)| name == "device_id").map(|(_, value)| value.trim()) {
        None | Some("-1") => Ok(None),
        Some(value) => value.parse().map(Some).map_err(|_| invalid("device_id", value, "a device's number")),
    }
}

/// The request for `prefix` on a device.
pub fn on_device(prefix: &str, device_id: Option<u32>) -> String {
    device_id.map_or_else(|| prefix.into(), |id| format!("{prefix}:device_id={id}"))
}

/// The emulator that a request describes.
pub fn emulator(request: &str) -> Result<Emulator> {
    // Few enough that kernels which loop over a batch do loop.
    const MULTIPROCESSORS: usize = 2;
    let (mut limits, mut order) = (Limits::nvidia(90, MULTIPROCESSORS), Order::Forward);
    for (name, value) in options(request) {
        match (name, value) {
            ("order", "forward") => order = Order::Forward,
            ("order", "reverse") => order = Order::Reverse,
            ("order", "shuffle") => order = Order::Shuffle,
            ("order", _) => return Err(invalid(name, value, "forward, reverse or shuffle")),
            ("model", _) => {
                limits = Limits::model(value, MULTIPROCESSORS)
                    .ok_or_else(|| invalid(name, value, &Limits::MODELS.join(", ")))?
            }
            ("sums", _) => drop(emulator_sums(request)?),
            // Programs add this to every resource.
            ("device_id", _) => drop(device_id(request)?),
            _ => {
                return Err(Error::Incompatible(format!(
                    "the emulator has no option {name:?}: it takes order, model, sums and device_id"
                )));
            }
        }
    }
    Ok(Emulator::new(limits, order))
}

/// How the emulator's fused operators add. Its atomics repeat too, since its threads take fixed turns.
pub fn emulator_sums(request: &str) -> Result<Sums> {
    match options(request).filter(|&(name, _)| name == "sums").last() {
        None | Some((_, "ordered")) => Ok(Sums::Ordered),
        Some((_, "atomic")) => Ok(Sums::Atomic),
        Some((name, value)) => Err(invalid(name, value, "ordered or atomic")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn device_ids_are_read() {
        assert_eq!(device_id("/gpu/cuda/shared"), Ok(None));
        assert_eq!(device_id("/gpu/cuda/shared:device_id=-1"), Ok(None));
        assert_eq!(device_id("/gpu/cuda/magma:other=2:device_id=13"), Ok(Some(13)));
    }

    #[test]
    fn a_malformed_device_id_is_named() {
        for value in ["", "one", "1.5", "-2", "99999999999"] {
            let message = device_id(&format!("/gpu/cuda/shared:device_id={value}")).unwrap_err().to_string();
            assert!(message.starts_with(&format!("device_id={value:?} is not valid")), "{message}");
        }
    }

    #[test]
    fn wrong_emulator_options_are_named() {
        for (option, named) in [("order=random", "random"), ("model=sm_1", "sm_1"), ("speed=9", "speed")] {
            let error = emulator(&format!("/cpu/self/ferroceed:{option}")).err().unwrap();
            assert!(error.to_string().contains(named), "{error}");
        }
    }
}
