//! The committed header must be what cbindgen makes of the exports today.

use std::fs;
use std::path::Path;

#[test]
fn header_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    let mut generated = Vec::new();
    cbindgen::Builder::new()
        .with_config(config)
        .with_src(root.join("src/ffi/exports.rs"))
        .generate()
        .unwrap()
        .write(&mut generated);

    let header = root.join("include/ferroceed.h");
    if std::env::var_os("UPDATE_HEADER").is_some() {
        fs::write(&header, &generated).unwrap();
    }
    assert_eq!(
        fs::read_to_string(header).unwrap(),
        String::from_utf8(generated).unwrap(),
        "run this test with UPDATE_HEADER=1"
    );
}
