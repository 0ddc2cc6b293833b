//! Finds the chains inside any future, by taking notes while it is polled.
//!
//! A future such as `timeout(limit, work())` cannot be looked into, but to poll it polls `work()`.
//! Only during that poll is `work()` known to be safe to read. Afterwards it may have gone to another
//! thread, or been leaked with `mem::forget` while the variables that it borrows have ended. So a
//! note is a copy of the frames, as text, and never a pointer to them.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::task::Waker;

use crate::frames::hook::{Chain, Hook};
use crate::frames::value::Values;
use crate::frames::view::FrameView;
use crate::support::lock;

thread_local! {
    static NOTES: RefCell<Option<Arc<Notes>>> = const { RefCell::new(None) };
    /// The innermost poll that is going on.
    static POLLER: Cell<Poller> = const { Cell::new(Poller { address: OUTERMOST, waker: 0 }) };
}

/// Stands for the future that the notes are about. No chain has this address.
const OUTERMOST: usize = 0;

/// The suspended chains inside one future, by their addresses.
pub(crate) struct Notes {
    chains: Mutex<BTreeMap<usize, Note>>,
    /// Numbers the polls in the order in which they begin.
    polls: AtomicU64,
    /// Of a longer chain, only this many of the innermost frames are copied.
    max_frames: usize,
}

struct Note {
    frames: Vec<FrameView>,
    /// The address of the chain whose awaited future polled this one.
    poller: usize,
    first_poll: u64,
    last_poll: u64,
    /// So it is polled only when it is woken, as in a `FuturesUnordered`.
    has_own_waker: bool,
}

#[derive(Clone, Copy)]
struct Poller {
    address: usize,
    waker: usize,
}

impl Notes {
    pub fn new(max_frames: usize) -> Arc<Self> {
        let (chains, polls) = Default::default();
        Arc::new(Self {
            chains,
            polls,
            max_frames,
        })
    }

    /// Runs `poll`, which polls the future with `waker`, and notes each chain that this leaves
    /// suspended.
    pub fn take_during<R>(self: &Arc<Self>, waker: &Waker, poll: impl FnOnce() -> R) -> R {
        // A thread that is ending has no thread-locals left.
        let Ok(outer) = NOTES.try_with(|notes| notes.replace(Some(self.clone()))) else {
            return poll();
        };
        Hook::open();
        let _restore = scopeguard::guard(outer, |outer| {
            Hook::close();
            NOTES.set(outer);
        });
        let visit = Visit::of(self.clone(), OUTERMOST, waker);
        let result = poll();
        visit.leaves(Vec::new());
        result
    }

    /// Each frame, followed by those that it waits for.
    pub fn frames(&self) -> Vec<FrameView> {
        let chains = lock(&self.chains);
        let mut awaited = BTreeMap::<usize, Vec<(usize, &Note)>>::new();
        for (&address, note) in chains.iter().filter(|(address, _)| **address != OUTERMOST) {
            if chains.get(&note.poller).is_some_and(|it| it.awaits(note)) {
                awaited
                    .entry(note.poller)
                    .or_default()
                    .push((address, note));
            }
        }
        let mut frames = Vec::new();
        let mut pending = Vec::from_iter(chains.get(&OUTERMOST).map(|it| (OUTERMOST, it, 0)));
        while let Some((address, note, depth)) = pending.pop() {
            frames.extend(note.frames.iter().map(|frame| frame.deeper_by(depth)));
            let below = depth + note.frames.last().map_or(0, |last| last.depth + 1);
            let mut next = awaited.remove(&address).unwrap_or_default();
            next.sort_by_key(|(_, note)| note.first_poll);
            pending.extend(next.iter().rev().map(|&(at, note)| (at, note, below)));
        }
        frames
    }
}

impl Note {
    /// `join!` and `select!` poll each of their futures every time. One that was left out, such as
    /// `work` after `timeout(limit, &mut work)` has ended, is no longer waited for.
    fn awaits(&self, inner: &Note) -> bool {
        match inner.has_own_waker {
            true => inner.last_poll > self.first_poll,
            false => inner.last_poll > self.last_poll,
        }
    }
}

/// One poll of a chain. Unless it is told what that has left, the chain has returned or panicked.
pub(crate) struct Visit {
    notes: Arc<Notes>,
    own: Poller,
    poller: Poller,
    poll: u64,
    is_noted: bool,
}

impl Visit {
    /// There is one only while this thread takes notes.
    pub fn begin(address: usize, waker: &Waker) -> Option<Self> {
        Some(Self::of(current_notes()?, address, waker))
    }

    fn of(notes: Arc<Notes>, address: usize, waker: &Waker) -> Self {
        let waker = waker.data().addr();
        let own = Poller { address, waker };
        Self {
            own,
            poller: POLLER.replace(own),
            poll: notes.polls.fetch_add(1, Relaxed),
            notes,
            is_noted: false,
        }
    }

    /// Copies the frames of the chain that was polled.
    pub fn leaves_chain(self, chain: Chain<'_>) {
        let frames = chain.view(Values::Short, self.notes.max_frames);
        if frames.len() > 1 {
            // After `timeout(limit, &mut work)`, a plain `work.await` makes one chain of the two.
            let mut chains = lock(&self.notes.chains);
            for callee in chain.frames().take(frames.len() - 1) {
                chains.remove(&callee.address());
            }
        }
        if !frames.is_empty() {
            self.leaves(frames);
        }
    }

    pub fn leaves(mut self, frames: Vec<FrameView>) {
        let mut chains = lock(&self.notes.chains);
        let before = chains.get(&self.own.address);
        let note = Note {
            frames,
            poller: self.poller.address,
            first_poll: before.map_or(self.poll, |before| before.first_poll),
            last_poll: self.poll,
            has_own_waker: self.own.waker != self.poller.waker,
        };
        chains.insert(self.own.address, note);
        self.is_noted = true;
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        POLLER.set(self.poller);
        if !self.is_noted {
            lock(&self.notes.chains).remove(&self.own.address);
        }
    }
}

/// Takes a chain that was dropped out of the notes.
pub(crate) fn strike_out(address: usize) {
    if let Some(notes) = current_notes() {
        lock(&notes.chains).remove(&address);
    }
}

fn current_notes() -> Option<Arc<Notes>> {
    NOTES.try_with(|notes| notes.borrow().clone()).ok()?
}
