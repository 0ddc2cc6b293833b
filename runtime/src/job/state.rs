//! The one atomic byte through which threads agree on who may touch a job.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

/// The job is owed a turn. It is in exactly one queue, or goes there when `RUNNING` clears.
const SCHEDULED: u8 = 1;
/// One thread owns the job's future. Never cleared once the job is done.
const RUNNING: u8 = 1 << 1;
/// The job and all its children have ended. The output now belongs to the handle, if any.
const DONE: u8 = 1 << 2;
/// The future is to be dropped instead of resumed. Never set after `DONE`.
const CANCELLED: u8 = 1 << 3;
/// A `Job` handle exists.
const HANDLE: u8 = 1 << 4;
/// The joiner slot belongs to whoever sets `DONE`. While clear, it belongs to the handle.
const JOINER: u8 = 1 << 5;
/// An ancestor may be about to drop its body: see `paused.rs`. It is only a reason to look.
const PAUSED: u8 = 1 << 6;
/// A job that it waits for has ended since its last turn began.
const NEWS: u8 = 1 << 7;

/// A job's flags. Each method is one atomic transition.
pub(crate) struct State(AtomicU8);

impl State {
    /// A job with a handle, about to be queued for its first turn.
    #[inline]
    pub fn spawned() -> Self {
        Self(AtomicU8::new(SCHEDULED | HANDLE))
    }

    /// A scope. The future that opened it holds `RUNNING`, so no dispatcher gives it turns.
    #[inline]
    pub fn held() -> Self {
        Self(AtomicU8::new(RUNNING))
    }

    #[inline]
    pub fn load(&self) -> Flags {
        Flags(self.0.load(Acquire))
    }

    /// Asks for a turn. If true, the caller must queue the job.
    #[inline]
    pub fn wake(&self, has_news: bool) -> bool {
        let news = if has_news { NEWS } else { 0 };
        Flags(self.0.fetch_or(SCHEDULED | news, AcqRel)).is_idle()
    }

    /// Asks for a last turn. `None` if the job is done or was cancelled before; otherwise,
    /// whether the caller must queue it.
    #[inline]
    pub fn cancel(&self) -> Option<bool> {
        self.change_unless(DONE | CANCELLED, |bits| bits | CANCELLED | SCHEDULED)
            .map(Flags::is_idle)
    }

    /// Sets `PAUSED`, and gives the flags from before.
    pub fn pause(&self) -> Flags {
        Flags(self.0.fetch_or(PAUSED, AcqRel))
    }

    pub fn unpause(&self) {
        self.0.fetch_and(!PAUSED, AcqRel);
    }

    /// Starts the turn of a job that was taken from a queue.
    #[inline]
    pub fn begin_turn(&self) -> Flags {
        // `SCHEDULED` is set and `RUNNING` is clear, so to add swaps them, in one instruction. `NEWS`
        // is the highest bit, so to add it to itself clears it.
        let news = self.0.load(Relaxed) & NEWS;
        Flags(self.0.fetch_add(RUNNING - SCHEDULED + news, AcqRel))
    }

    /// Takes `RUNNING` from an idle job, to look at it. `end_turn` gives it back.
    #[inline]
    pub fn claim(&self) -> bool {
        self.change_unless(SCHEDULED | RUNNING, |bits| bits | RUNNING)
            .is_some()
    }

    /// Gives up `RUNNING`. If the job was woken meanwhile, the caller must queue it.
    #[inline]
    pub fn end_turn(&self) -> Flags {
        Flags(self.0.fetch_sub(RUNNING, AcqRel))
    }

    /// Ends the job. The flags tell the caller whether the output and the joiner are its own.
    #[inline]
    pub fn complete(&self) -> Flags {
        Flags(self.0.fetch_add(DONE, AcqRel))
    }

    /// Gives the joiner slot to the handle. False if the job is done.
    #[inline]
    pub fn lock_joiner(&self) -> bool {
        let flags = self.load();
        !flags.is_done()
            && (!flags.has_joiner() || self.change_unless(DONE, |bits| bits & !JOINER).is_some())
    }

    /// Gives the joiner slot away. False if the job is done, and the slot is still the handle's.
    #[inline]
    pub fn publish_joiner(&self) -> bool {
        self.change_unless(DONE, |bits| bits | JOINER).is_some()
    }

    /// Gives up the handle. If true the caller must clear the joiner slot, and if false the output.
    #[inline]
    pub fn detach(&self) -> bool {
        self.change_unless(DONE, |bits| bits & !(HANDLE | JOINER))
            .is_some()
    }

    #[inline]
    fn change_unless(&self, forbidden: u8, change: impl Fn(u8) -> u8) -> Option<Flags> {
        let next = |bits| (bits & forbidden == 0).then(|| change(bits));
        self.0.fetch_update(AcqRel, Acquire, next).ok().map(Flags)
    }
}

/// A [`State`] at one moment.
#[derive(Clone, Copy)]
pub(crate) struct Flags(u8);

impl Flags {
    #[inline]
    pub fn is_idle(self) -> bool {
        self.0 & (SCHEDULED | RUNNING) == 0
    }

    #[inline]
    pub fn is_scheduled(self) -> bool {
        self.0 & SCHEDULED != 0
    }

    #[inline]
    pub fn is_running(self) -> bool {
        self.0 & RUNNING != 0
    }

    #[inline]
    pub fn is_done(self) -> bool {
        self.0 & DONE != 0
    }

    #[inline]
    pub fn is_cancelled(self) -> bool {
        self.0 & CANCELLED != 0
    }

    #[inline]
    pub fn is_paused(self) -> bool {
        self.0 & PAUSED != 0
    }

    #[inline]
    pub fn is_cancelled_or_paused(self) -> bool {
        self.0 & (CANCELLED | PAUSED) != 0
    }

    pub fn has_news(self) -> bool {
        self.0 & NEWS != 0
    }

    #[inline]
    pub fn has_handle(self) -> bool {
        self.0 & HANDLE != 0
    }

    #[inline]
    pub fn has_joiner(self) -> bool {
        self.0 & JOINER != 0
    }
}
