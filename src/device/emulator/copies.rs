//! One thread's asynchronous copies, which land only when it waits for them.

use std::collections::VecDeque;

#[derive(Default)]
pub struct Copies {
    queue: VecDeque<Queued>,
    commits: usize,
}

struct Queued {
    to: *mut u8,
    bytes: [u8; 16],
    size: usize,
    group: usize,
}

impl Copies {
    pub fn clear(&mut self) {
        self.queue.clear();
    }

    /// # Safety
    /// `from` must have `size` readable bytes, and `to` as many writable ones until the copy lands.
    pub unsafe extern "C" fn queue(&mut self, to: *mut u8, from: *const u8, size: usize) {
        let mut bytes = [0; 16];
        // SAFETY: the caller vouches for the source.
        bytes[..size].copy_from_slice(unsafe { std::slice::from_raw_parts(from, size) });
        self.queue.push_back(Queued { to, bytes, size, group: self.commits });
    }

    pub extern "C" fn commit(&mut self) {
        self.commits += 1;
    }

    /// Lands all but the last `pending` groups.
    pub extern "C" fn land(&mut self, pending: usize) {
        while let Some(copy) = self.queue.front().filter(|copy| copy.group + pending < self.commits) {
            // SAFETY: whoever queued the copy vouched for its target.
            unsafe { copy.to.copy_from_nonoverlapping(copy.bytes.as_ptr(), copy.size) };
            self.queue.pop_front();
        }
    }
}
