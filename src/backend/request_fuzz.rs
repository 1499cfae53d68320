//! Random requests for the resource parser.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::request::{device_id, emulator, on_device};
use crate::error::Error;

/// Mostly the parser's own words, since plain noise never gets past the first check.
fn requests() -> impl Strategy<Value = String> {
    let words = "device_id|:device_id=|:order=|:model=|shuffle|sm_80|gfx90a|[:=+ -]|-1|[0-9]{1,12}";
    prop::collection::vec(prop_oneof![6 => words, 1 => ".{0,4}"], 0..8).prop_map(|words| words.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_request_is_read_or_refused_in_one_line(options in requests()) {
        let request = format!("/cpu/self/ferroceed{options}");
        for error in [device_id(&request).err(), emulator(&request).err()].into_iter().flatten() {
            prop_assert!(matches!(&error, Error::Incompatible(why) if !why.contains(['\n', '\0'])), "{error:?}");
        }
    }

    #[test]
    fn only_a_number_reaches_an_inner_ceed(options in requests()) {
        if let Ok(id) = device_id(&format!("/gpu/cuda/shared{options}")) {
            prop_assert_eq!(id.is_some(), id.is_some_and(|id| options.contains(&id.to_string())));
            prop_assert_eq!(device_id(&on_device("/gpu/cuda/ref", id)), Ok(id));
        }
    }

    #[test]
    fn other_options_do_not_hide_the_device(id in 0..u32::MAX / 2, before in "(:[a-c=]{0,5}){0,3}", after in requests()) {
        prop_assert_eq!(device_id(&format!("/gpu/cuda/shared{before}:device_id={id}:{after}")), Ok(Some(id)));
    }
}
