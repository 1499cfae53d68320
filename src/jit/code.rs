//! A kernel's code: from the process's memory, the disk caches or the compiler.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use super::Spec;
use super::cache::{DiskCache, Key, Label, SharedCache};
use super::memo::Memo;
use super::record::KernelRecord;
use crate::device::Compiler;
use crate::error::Result;
use crate::library::loader;
use crate::process::Lazy;
use crate::{log, settings};

static MEMORY: Lazy<Memo<Key, Arc<Code>>> = Lazy::new(Memo::new);
static DISK: Lazy<Option<DiskCache>> = Lazy::new(|| {
    let folder = settings::cache_folder();
    log::info(&folder.as_ref().map_or("disk cache: off".into(), |folder| format!("disk cache: {folder:?}")));
    folder.map(DiskCache::new)
});
static SHARED: Lazy<Vec<SharedCache>> = Lazy::new(|| {
    let caches = SharedCache::named();
    caches.iter().for_each(|cache| log::info(&format!("shared cache: {:?}", cache.folder)));
    caches
});

/// A compiled kernel.
pub struct Code {
    pub bytes: Vec<u8>,
    pub record: Arc<KernelRecord>,
}

impl Code {
    /// Calls `before_compiling` if no cache has it.
    pub fn obtain(compiler: &dyn Compiler, spec: &Spec, before_compiling: impl FnOnce()) -> Result<Arc<Self>> {
        let source = spec.source();
        let key = Key::new(compiler.identity(), &source);
        MEMORY.get(key, || {
            log::info(&format!("compiler: {}", compiler.identity()));
            let mut compile_time = None;
            let compile = || {
                before_compiling();
                let start = Instant::now();
                let compiled = compiler.compile(&source)?;
                compile_time = Some(start.elapsed());
                Ok(compiled.code)
            };
            let bytes = match (SHARED.iter().find_map(|cache| cache.get(&key)), &*DISK) {
                (Some(code), _) => Ok(code),
                (None, Some(disk)) => disk.get(&key, &Label::new(spec.entry(), compiler.identity()), compile),
                (None, None) => compile(),
            }?;
            Ok(Arc::new(Self { bytes, record: KernelRecord::new(spec.entry(), compile_time) }))
        })
    }

    /// See [`super::Jit::compile_with`]. No thread outlives the call, since the host may fork or exit after it.
    pub fn obtain_with(
        compiler: &dyn Compiler,
        spec: &Spec,
        companions: impl Iterator<Item = impl FnOnce() -> Result<Spec> + Send>,
        spare_cores: impl FnOnce() -> usize,
    ) -> Result<()> {
        // What a main thread usually has, and compilers count on.
        const STACK_BYTES: usize = 8 << 20;
        thread::scope(|scope| {
            let mut threads = Vec::new();
            let code = Self::obtain(compiler, spec, || {
                // Starting a thread takes the loader, and so may a compiler. A constructor would wait for itself.
                let is_safe = || !loader::is_calling() && loader::answers_within(Duration::from_millis(500));
                let most = if compiler.works_side_by_side() && is_safe() { spare_cores() } else { 0 };
                threads.extend(companions.take(most).flat_map(|plan| {
                    let builder = thread::Builder::new().name("ferroceed-jit".into()).stack_size(STACK_BYTES);
                    builder.spawn_scoped(scope, move || Self::obtain(compiler, &plan()?, || ()))
                }));
            });
            // Only now, with this kernel's locks released: a companion may wait for someone who waits for those.
            // One that fails is tried again, and reported, when it is wanted.
            threads.into_iter().for_each(|thread| drop(thread.join()));
            code.map(drop)
        })
    }
}

#[cfg(test)]
mod tests {
    use parking_lot::{Condvar, Mutex};

    use super::*;
    use crate::device::{Block, Compiled, Source};
    use crate::error::{Error, ensure};
    use crate::jit::Family;
    use crate::precision::Precision;

    /// Finishes no kernel until `quorum` have been started, and refuses those labelled bad.
    struct Meeting {
        identity: String,
        quorum: usize,
        started: Mutex<usize>,
        arrival: Condvar,
    }

    impl Meeting {
        fn of(quorum: usize) -> Self {
            let identity = format!("test {}", fastrand::u64(..));
            Self { identity, quorum, started: Mutex::new(0), arrival: Condvar::new() }
        }

        fn obtain(&self, label: &str, companions: &[&str], spare_cores: usize) -> Result<()> {
            Code::obtain_with(self, &spec(label), companions.iter().map(|label| || Ok(spec(label))), || spare_cores)
        }
    }

    impl Compiler for Meeting {
        fn identity(&self) -> &str {
            &self.identity
        }

        fn works_side_by_side(&self) -> bool {
            true
        }

        fn compile(&self, source: &Source) -> Result<Compiled> {
            let mut started = self.started.lock();
            *started += 1;
            self.arrival.notify_all();
            self.arrival.wait_while_for(&mut started, |started| *started < self.quorum, Duration::from_secs(20));
            ensure!(*started >= self.quorum, Compile, "compiled alone");
            ensure!(!source.text.contains("bad"), Compile, "refused");
            Ok(Compiled { code: vec![1], log: String::new() })
        }
    }

    fn spec(label: &str) -> Spec {
        let block = Block { threads: 32, shared_bytes: 0 };
        Spec::new(Family { header: "", template: "" }, label.into(), Precision::Double, block, 1)
    }

    #[test]
    fn companions_compile_at_the_same_time_and_only_once() {
        let compiler = Meeting::of(4);
        assert_eq!(compiler.obtain("a", &["b", "c", "d"], 8), Ok(()));
        assert_eq!(compiler.obtain("c", &["a", "b", "e"], 8), Ok(()));
        assert_eq!(*compiler.started.lock(), 4);
    }

    #[test]
    fn companions_take_spare_cores_only() {
        for spare_cores in [0, 1] {
            let compiler = Meeting::of(1 + spare_cores);
            assert_eq!(compiler.obtain("a", &["b", "c", "d"], spare_cores), Ok(()));
            assert_eq!(*compiler.started.lock(), 1 + spare_cores);
        }
    }

    #[test]
    fn a_failure_reaches_only_the_caller_who_wants_that_kernel() {
        let compiler = Meeting::of(2);
        assert_eq!(compiler.obtain("a", &["bad"], 1), Ok(()));
        assert_eq!(compiler.obtain("bad", &["a"], 1), Err(Error::Compile("refused".into())));
    }

    #[test]
    fn callers_who_are_each_others_companions_both_finish() {
        let compiler = Meeting::of(2);
        thread::scope(|scope| {
            let other = scope.spawn(|| compiler.obtain("b", &["a"], 1));
            assert_eq!(compiler.obtain("a", &["b"], 1), Ok(()));
            assert_eq!(other.join().unwrap(), Ok(()));
        });
        assert_eq!(*compiler.started.lock(), 2);
    }
}
