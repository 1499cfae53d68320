//! The disk cache within one process. tests-c/cache/ has the cases that take several.

use std::cell::Cell;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Barrier, mpsc};
use std::thread;
use std::time::{Duration, SystemTime};

use ferroceed::device::{Header, Source};
use ferroceed::error::Error;
use ferroceed::jit::cache::{DiskCache, Key, Label};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use sha2::{Digest, Sha256};

const DAY: Duration = Duration::from_secs(24 * 3600);

fn key(number: usize) -> Key {
    Key::new("compiler", &Source::new(number.to_string(), Vec::new()))
}

fn label() -> Label {
    Label { kernel: "kern".into(), device: "d".into(), compiler: "cc".into() }
}

fn new_folder() -> (tempfile::TempDir, PathBuf) {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("cache");
    (parent, folder)
}

fn entry_path(folder: &Path, key: &Key) -> PathBuf {
    folder.join(key.name() + ".kernel")
}

/// Whether getting `code` took a compile.
fn compiles(cache: &DiskCache, key: &Key, code: &[u8]) -> bool {
    let compiled = Cell::new(false);
    let found = cache.get(key, &label(), || {
        compiled.set(true);
        Ok(code.to_vec())
    });
    assert_eq!(found.as_deref(), Ok(code));
    compiled.get()
}

fn set_age(path: &Path, age: Duration) {
    File::open(path).unwrap().set_modified(SystemTime::now() - age).unwrap();
}

#[test]
fn every_part_of_the_key_counts() {
    let source = |text: &str, name, header| Source::new(text.into(), vec![Header::new(name, header).unwrap()]);
    let keys = [
        Key::new("ab", &source("c", "d", "e")),
        Key::new("a", &source("bc", "d", "e")),
        Key::new("x", &source("c", "d", "e")),
        Key::new("ab", &source("x", "d", "e")),
        Key::new("ab", &source("c", "x", "e")),
        Key::new("ab", &source("c", "d", "x")),
        Key::new("ab", &Source { defines: vec!["x".into()], ..source("c", "d", "e") }),
        Key::new("ab", &Source { options: vec!["x".into()], ..source("c", "d", "e") }),
    ];
    for (i, key) in keys.iter().enumerate() {
        assert!(!keys[..i].contains(key), "key {i} repeats another");
    }
}

#[test]
fn an_entry_is_laid_out_as_documented() {
    let entry = key(0).encode(&label(), b"abc");
    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    assert_eq!(entry[..16], *b"ferroceed\0\0\0\x02\0\0\0");
    assert_eq!(hex(&entry[16..48]), key(0).name());
    assert_eq!(entry[48..80], Sha256::digest(&entry[80..])[..]);
    assert_eq!(entry[80..], *b"\x04\0\0\0\0\0\0\0kern\x01\0\0\0\0\0\0\0d\x02\0\0\0\0\0\0\0ccabc");
}

/// An entry for `key(0)` whose checksum is right.
fn forged(version: u8, body: &[u8]) -> Vec<u8> {
    let mut entry = [&key(0).encode(&label(), b"")[..48], &Sha256::digest(body), body].concat();
    entry[12] = version;
    entry
}

#[test]
fn an_entry_of_another_version_is_listed_as_such_and_never_read() {
    let (_parent, folder) = new_folder();
    let cache = DiskCache::new(folder.clone());
    assert!(compiles(&cache, &key(0), b"code"));
    // Version 1 had only code here. This code would also pass for a label.
    let body = &key(0).encode(&label(), b"code")[80..];
    for (version, listed) in [(2, Ok(label())), (1, Err(ErrorKind::InvalidData)), (3, Err(ErrorKind::InvalidData))] {
        fs::write(entry_path(&folder, &key(0)), forged(version, body)).unwrap();
        assert_eq!(cache.list().unwrap()[0].label, listed);
        assert_eq!(compiles(&cache, &key(0), b"code"), version != 2);
    }
}

#[test]
fn a_label_that_overruns_or_is_not_text_is_refused() {
    let body = |length: u64, text: &[u8]| [&length.to_le_bytes(), text, &[0; 16]].concat();
    assert!(key(0).decode(&forged(2, &body(1, b"k"))).is_some());
    for body in [body(u64::MAX, b"k"), body(18, b"k"), body(2, b"k"), body(1, b"\xff"), Vec::new()] {
        assert_eq!(key(0).decode(&forged(2, &body)), None, "{body:?}");
    }
}

#[test]
fn a_label_names_the_device_of_each_compiler() {
    for (compiler, device) in [
        ("NVRTC 13.0 -arch=sm_90 -std=c++17 --ptxas-options=-v -minimal", "sm_90"),
        ("NVRTC 12.0 -arch=compute_90 -std=c++17", "compute_90"),
        ("hipRTC 9.0 in /a -arch=b/l.so (1 bytes), --offload-arch=gfx90a:xnack- -std=c++17", "gfx90a:xnack-"),
        ("g++ 12 -arch=other x86_64 -std=c++17 -DFERROCEED_EMULATOR -DFERROCEED_WARP_SIZE=32", "emulator"),
    ] {
        assert_eq!(Label::new(String::new(), compiler).device, device);
    }
}

#[test]
fn the_list_has_the_latest_use_first_and_is_not_a_use() {
    let (_parent, folder) = new_folder();
    let cache = DiskCache::new(folder.clone());
    for (number, days) in [(0, 9), (1, 3), (2, 6)] {
        assert!(compiles(&cache, &key(number), b"code"));
        set_age(&entry_path(&folder, &key(number)), DAY * days);
    }
    let ages = || {
        let days = |time: SystemTime| time.elapsed().unwrap().as_secs() / DAY.as_secs();
        cache.list().unwrap().into_iter().map(|entry| (entry.key, days(entry.last_use))).collect::<Vec<_>>()
    };
    assert_eq!(ages(), [(key(1).name(), 3), (key(2).name(), 6), (key(0).name(), 9)]);
    assert!(!compiles(&cache, &key(0), b"code"));
    assert_eq!(ages(), [(key(0).name(), 0), (key(1).name(), 3), (key(2).name(), 6)]);
}

#[test]
fn a_failed_compile_leaves_nothing() {
    let (_parent, folder) = new_folder();
    let error = Error::Compile("no".into());
    assert_eq!(DiskCache::new(folder.clone()).get(&key(0), &label(), || Err(error.clone())), Err(error));
    assert_eq!(fs::read_dir(folder).unwrap().count(), 0);
}

#[test]
fn only_a_plain_file_for_this_key_is_read() {
    let (_parent, folder) = new_folder();
    let cache = DiskCache::new(folder.clone());
    let path = |number| entry_path(&folder, &key(number));
    assert!(compiles(&cache, &key(0), b"zero") && compiles(&cache, &key(1), b"one"));
    fs::copy(path(0), path(2)).unwrap();
    fs::rename(path(1), folder.join("elsewhere")).unwrap();
    std::os::unix::fs::symlink("elsewhere", path(1)).unwrap();
    fs::create_dir(path(3)).unwrap();
    rustix::fs::mkfifoat(rustix::fs::CWD, path(4), rustix::fs::Mode::RUSR).unwrap();
    for number in 1..=4 {
        assert!(compiles(&cache, &key(number), b"new"), "{number}");
    }
}

#[test]
fn the_limit_holds_and_spares_what_is_in_use() {
    let (_parent, folder) = new_folder();
    let mut cache = DiskCache::new(folder.clone());
    cache.limit = 40_000;
    let code = [7; 1000];
    for number in 0..100 {
        assert!(compiles(&cache, &key(number), &code));
        set_age(&entry_path(&folder, &key(number)), DAY * (200 - number as u32));
        assert!(!compiles(&cache, &key(0), &code));
        let bytes: u64 = fs::read_dir(&folder).unwrap().map(|file| file.unwrap().metadata().unwrap().len()).sum();
        assert!(bytes <= cache.limit, "{bytes} bytes");
    }
    assert!(!compiles(&cache, &key(80), &code) && compiles(&cache, &key(1), &code));
}

#[test]
fn trimming_removes_our_own_litter_only() {
    let (_parent, folder) = new_folder();
    assert!(compiles(&DiskCache::new(folder.clone()), &key(0), b"code"));
    let name = key(1).name();
    let files = [
        (format!("{name}.kernel-lock"), DAY, false),
        (format!("{name}Ab12Cd.kernel-part"), DAY, false),
        (format!("{name}Ef34Gh.kernel-part"), Duration::ZERO, true),
        (format!("{name}.txt"), DAY, true),
        ("thesis.kernel".into(), DAY, true),
        ("x".repeat(64) + ".kernel", DAY, true),
    ];
    for (name, age, _) in &files {
        fs::write(folder.join(name), [0; 5000]).unwrap();
        set_age(&folder.join(name), *age);
    }
    let mut cache = DiskCache::new(folder.clone());
    cache.limit = 4000;
    assert!(compiles(&cache, &key(2), b"code"));
    for (name, _, stays) in files {
        assert_eq!(folder.join(&name).exists(), stays, "{name}");
    }
}

#[test]
fn a_stopped_compile_holds_nobody_up_for_good() {
    let (_parent, folder) = new_folder();
    let (holder, mut waiter) = (DiskCache::new(folder.clone()), DiskCache::new(folder));
    waiter.patience = Duration::from_millis(50);
    let turn = Barrier::new(2);
    thread::scope(|scope| {
        scope.spawn(|| {
            holder.get(&key(0), &label(), || {
                turn.wait();
                turn.wait();
                Ok(b"code".to_vec())
            })
        });
        turn.wait();
        let compiled = compiles(&waiter, &key(0), b"code");
        turn.wait();
        assert!(compiled);
    });
}

#[test]
fn waiters_compile_side_by_side_when_nothing_could_be_stored() {
    let (parent, folder) = new_folder();
    let mut cache = DiskCache::new(folder);
    cache.limit = 0;
    let (started, starts) = mpsc::channel();
    let both_compiling = Barrier::new(2);
    thread::scope(|scope| {
        let waiter = || {
            cache.get(&key(0), &label(), || {
                both_compiling.wait();
                started.send(()).unwrap();
                Ok(Vec::new())
            })
        };
        let first = cache.get(&key(0), &label(), || {
            scope.spawn(waiter);
            scope.spawn(waiter);
            // Until both have opened the lock that this one holds.
            let is_lock = |link: PathBuf| link.starts_with(&parent) && link.to_string_lossy().ends_with("-lock");
            let open_files =
                || fs::read_dir("/proc/self/fd").unwrap().filter_map(|file| file.ok()?.path().read_link().ok());
            while open_files().filter(|link| is_lock(link.clone())).count() < 3 {
                thread::yield_now();
            }
            Ok(Vec::new())
        });
        assert!(first.is_ok());
        // Taking turns, the second would start only when its patience ran out.
        assert_eq!(starts.recv_timeout(cache.patience * 2 / 3), Ok(()));
    });
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_damaged_entry_is_never_used_and_is_replaced(
        code in prop::collection::vec(any::<u8>(), 0..100),
        start: Index,
        removed in prop_oneof![0..3usize, 0..200usize],
        inserted in prop::collection::vec(any::<u8>(), 0..3),
    ) {
        let (_parent, folder) = new_folder();
        let (cache, path) = (DiskCache::new(folder.clone()), entry_path(&folder, &key(0)));
        prop_assert!(compiles(&cache, &key(0), &code));

        let whole = fs::read(&path).unwrap();
        let start = start.index(whole.len() + 1);
        let damaged = [&whole[..start], &inserted, whole.get(start + removed..).unwrap_or(&[])].concat();
        fs::write(&path, &damaged).unwrap();
        prop_assert_eq!(compiles(&cache, &key(0), &code), damaged != whole);
        prop_assert!(!compiles(&cache, &key(0), &code));
    }
}
