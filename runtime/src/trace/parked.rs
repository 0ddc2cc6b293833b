//! What the trace remembers of a chain from one poll to the next.
//!
//! A program may count its own allocations around a poll, as `examples/retention.rs` does. So a
//! frame is remembered without its text, and the lists of chains that have ended are used again.

use std::collections::HashMap;

use super::tasks::Task;

#[derive(Default)]
pub(super) struct Parked {
    /// By the address of the root.
    chains: HashMap<usize, KnownChain>,
    spare_lists: Vec<Vec<KnownFrame>>,
}

#[derive(Default)]
pub(super) struct KnownChain {
    /// Outermost first.
    pub frames: Vec<KnownFrame>,
    pub task: Option<Task>,
}

/// A frame as the trace last showed it.
pub(super) struct KnownFrame {
    pub id: u64,
    pub address: usize,
    /// The hash of its view.
    pub shown: u64,
}

impl Parked {
    /// A chain that is not known has no frames.
    pub fn take(&mut self, address: usize) -> KnownChain {
        self.chains.remove(&address).unwrap_or_else(|| KnownChain {
            frames: self.spare_lists.pop().unwrap_or_default(),
            task: None,
        })
    }

    pub fn put(&mut self, address: usize, chain: KnownChain) {
        self.chains.insert(address, chain);
    }

    /// The numbers of the frames of a chain that has become a part of another.
    pub fn forget(&mut self, address: usize) -> Vec<u64> {
        let frames = self.chains.remove(&address).unwrap_or_default().frames;
        frames.iter().map(|known| known.id).collect()
    }

    pub fn recycle(&mut self, mut list: Vec<KnownFrame>) {
        if list.capacity() > 0 {
            list.clear();
            self.spare_lists.push(list);
        }
    }
}
