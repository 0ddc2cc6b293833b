//! Finds the chains inside any future, by taking notes while it is polled.
//!
//! A future such as `timeout(limit, work())` cannot be looked into, but to poll it polls `work()`.
//! Only during that poll is `work()` known to be safe to read. Afterwards it may have gone to another
//! thread, or been leaked with `mem::forget` while the variables that it borrows have ended. So a
//! note is a copy of the frames, and never a pointer to them.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::task::Waker;

use crate::frames::copy::ChainCopy;
use crate::frames::hook::{Chain, Hook};
use crate::frames::value::Values;
use crate::frames::view::FrameView;
use crate::support::{Local, lock};

/// Each suspension copies a chain, so without a limit deep recursion would take quadratic time.
const MAX_FRAMES: usize = 64;

thread_local! {
    static NOTES: Local<Arc<Notes>> = const { Local::new() };
    /// The innermost poll that is going on.
    static POLLER: Cell<Poller> = const { Cell::new(Poller { address: OUTERMOST, waker: 0 }) };
}

/// Stands for the future that the notes are about. No chain has this address.
const OUTERMOST: usize = 0;

/// The suspended chains inside one future, by their addresses.
pub(crate) struct Notes {
    chains: Mutex<BTreeMap<usize, Note>>,
    /// Numbers the polls of the chains, from 1, as they begin. Only the polling thread uses it.
    polls: AtomicU64,
    /// How many of them came before the future's last poll that has ended.
    earlier_polls: AtomicU64,
    values: Values,
}

#[derive(Default)]
struct Note {
    chain: ChainCopy,
    /// For a watched task inside this one, which stands here as a chain: its frames.
    of_task: Vec<FrameView>,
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

impl Poller {
    #[inline]
    fn of(address: usize, waker: &Waker) -> Self {
        let waker = waker.data().addr();
        Self { address, waker }
    }
}

impl Notes {
    pub fn new(values: Values) -> Arc<Self> {
        let (chains, polls, earlier_polls) = Default::default();
        Arc::new(Self {
            chains,
            polls,
            earlier_polls,
            values,
        })
    }

    /// Runs `poll`, which polls the future with `waker`, and notes each chain that this leaves
    /// suspended.
    pub fn take_during<R>(self: &Arc<Self>, waker: &Waker, poll: impl FnOnce() -> R) -> R {
        Hook::open();
        let outer = POLLER.replace(Poller::of(OUTERMOST, waker));
        let earlier_polls = self.polls.load(Relaxed);
        scopeguard::defer! {
            Hook::close();
            POLLER.replace(outer);
            self.earlier_polls.store(earlier_polls, Relaxed);
        }
        Local::lend(&NOTES, self.clone(), poll)
    }

    /// Each frame, followed by those that it waits for.
    pub fn frames(&self) -> Vec<FrameView> {
        let chains = lock(&self.chains);
        let last_poll = self.earlier_polls.load(Relaxed);
        let outermost = Note {
            last_poll,
            ..Note::default()
        };
        let mut awaited = BTreeMap::<usize, Vec<(usize, &Note)>>::new();
        for (&address, note) in chains.iter() {
            let poller = match note.poller {
                OUTERMOST => Some(&outermost),
                chain => chains.get(&chain),
            };
            if poller.is_some_and(|poller| poller.awaits(note)) {
                awaited
                    .entry(note.poller)
                    .or_default()
                    .push((address, note));
            }
        }
        let mut frames = Vec::new();
        let mut pending = vec![(OUTERMOST, &outermost, 0)];
        while let Some((address, note, depth)) = pending.pop() {
            let mut own = note.chain.views();
            own.extend_from_slice(&note.of_task);
            let below = depth + own.last().map_or(0, |last| last.depth + 1);
            frames.extend(own.into_iter().map(|frame| frame.deeper_by(depth)));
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
    values: Values,
    own: Poller,
    poller: Poller,
    poll: u64,
    is_noted: bool,
}

impl Visit {
    /// There is one only while this thread takes notes.
    pub fn begin(address: usize, waker: &Waker) -> Option<Self> {
        Local::with(&NOTES, |notes| {
            let (own, poll) = (Poller::of(address, waker), notes.polls.load(Relaxed) + 1);
            notes.polls.store(poll, Relaxed);
            Self {
                values: notes.values,
                own,
                poller: POLLER.replace(own),
                poll,
                is_noted: false,
            }
        })
    }

    /// Copies the frames of the chain that was polled.
    pub fn leaves_chain(self, chain: Chain<'_>) {
        if chain.root().is_none() {
            return;
        }
        // After `timeout(limit, &mut work)`, a plain `work.await` makes one chain of the two.
        let frames = chain.frames().take(MAX_FRAMES).map(|frame| frame.address());
        let callees = frames.filter(|&frame| frame != chain.address());
        if let Values::Plain = self.values {
            return self.leaves(callees, |note| {
                note.chain.renew(chain, Values::Plain, MAX_FRAMES)
            });
        }
        // A `Debug` may do anything, even ask for these notes, so it runs before they are locked.
        let mut printed = ChainCopy::default();
        printed.renew(chain, self.values, MAX_FRAMES);
        self.leaves(callees, |note| note.chain = printed);
    }

    pub fn leaves_task(self, frames: Vec<FrameView>) {
        self.leaves(std::iter::empty(), |note| note.of_task = frames);
    }

    /// Notes this poll, strikes out the chains that are now `callees`, and has `fill` add the frames.
    fn leaves(mut self, callees: impl Iterator<Item = usize>, fill: impl FnOnce(&mut Note)) {
        Local::with(&NOTES, |notes| {
            let mut chains = lock(&notes.chains);
            let new = || Note {
                first_poll: self.poll,
                ..Note::default()
            };
            let note = chains.entry(self.own.address).or_insert_with(new);
            (note.poller, note.last_poll) = (self.poller.address, self.poll);
            note.has_own_waker = self.own.waker != self.poller.waker;
            fill(note);
            if chains.len() > 1 {
                callees.for_each(|callee| _ = chains.remove(&callee));
            }
        });
        self.is_noted = true;
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        POLLER.replace(self.poller);
        if !self.is_noted {
            strike_out(self.own.address);
        }
    }
}

/// Takes a chain that was dropped out of the notes.
pub(crate) fn strike_out(address: usize) {
    Local::with(&NOTES, |notes| lock(&notes.chains).remove(&address));
}
