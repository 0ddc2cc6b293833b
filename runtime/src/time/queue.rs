//! Timers in order of deadline, from which any can be removed.
//!
//! Timers are mostly set in the order in which they fire. Those that are form a *run*, a linked
//! list, and only the first of each run is in a binary heap. So a million equal delays take
//! constant time and 32 bytes each.

use std::task::{Poll, Waker};

use super::slots::Slots;
use crate::support::trim;

/// Timers in order of deadline, and of setting where deadlines are equal.
///
/// A timer keeps its slot from `insert` until `remove`, or until `poll` finds that it has fired.
#[derive(Default)]
pub(super) struct Queue {
    timers: Slots<Timer>,
    heap: Vec<Run>,
    /// The end of the newest run. No other run grows, so older runs hold only older timers.
    last: Option<u32>,
    next_order: u32,
}

#[derive(Default)]
struct Timer {
    /// `None` once it has fired, and in a free slot.
    waker: Option<Waker>,
    deadline: u64,
    /// The slot before it in its run. For the first of a run, the run's index in the heap.
    before: u32,
    /// The slot after it in its run, or [`END`].
    after: u32,
}

const END: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Run {
    /// That of its first timer.
    deadline: u64,
    order: u32,
    first: u32,
}

impl Queue {
    pub fn next_deadline(&self) -> Option<u64> {
        self.heap.first().map(|run| run.deadline)
    }

    pub fn deadline(&mut self, slot: u32) -> u64 {
        self.timer(slot).deadline
    }

    #[inline]
    pub fn insert(&mut self, deadline: u64, waker: Waker) -> u32 {
        let before = (self.last).filter(|&last| self.timer(last).deadline <= deadline);
        let slot = self.timers.insert(Timer {
            waker: Some(waker),
            deadline,
            before: before.unwrap_or(END),
            after: END,
        });
        self.last = Some(slot);
        match before {
            Some(before) => self.timer(before).after = slot,
            None => {
                let run = Run {
                    deadline,
                    order: self.next_order,
                    first: slot,
                };
                self.next_order = run.order.wrapping_add(1);
                self.heap.push(run);
                self.settle(self.heap.len() - 1, run);
            }
        }
        slot
    }

    /// Fires the earliest timer, if it is due.
    #[inline]
    pub fn pop_due(&mut self, now: u64) -> Option<(u32, Waker)> {
        let slot = self.heap.first().filter(|run| run.deadline <= now)?.first;
        self.unlink(slot);
        Some((slot, self.timer(slot).waker.take()?))
    }

    /// Frees a slot whose timer has fired. Otherwise, makes sure that it will wake `waker`.
    #[inline]
    pub fn poll(&mut self, slot: u32, waker: &Waker) -> Poll<()> {
        if let Some(kept) = &mut self.timer(slot).waker {
            kept.clone_from(waker);
            return Poll::Pending;
        }
        self.timers.remove(slot);
        Poll::Ready(())
    }

    /// Frees a slot. Gives the waker if the timer had not fired.
    pub fn remove(&mut self, slot: u32) -> Option<Waker> {
        let waker = self.timer(slot).waker.take();
        if waker.is_some() {
            self.unlink(slot);
        }
        self.timers.remove(slot);
        waker
    }

    fn timer(&mut self, slot: u32) -> &mut Timer {
        self.timers.get(slot)
    }

    /// Takes a timer out of its run.
    #[inline(always)]
    fn unlink(&mut self, slot: u32) {
        let Timer { before, after, .. } = *self.timer(slot);
        let index = before as usize;
        let led = self.heap.get(index).filter(|run| run.first == slot);
        let led = led.copied();
        if self.last == Some(slot) {
            self.last = led.is_none().then_some(before);
        }
        match (led, after) {
            (None, END) => self.timer(before).after = END,
            (None, _) => (self.timer(before).after, self.timer(after).before) = (after, before),
            (Some(_), END) => {
                self.heap.swap_remove(index);
                if let Some(&moved) = self.heap.get(index) {
                    self.settle(index, moved);
                }
                trim(&mut self.heap);
            }
            (Some(mut run), _) => {
                (run.first, run.deadline) = (after, self.timer(after).deadline);
                self.settle(index, run);
            }
        }
    }

    /// Moves `run` up or down from the hole at `index` until the heap is in order.
    #[inline(always)]
    fn settle(&mut self, mut index: usize, run: Run) {
        while index > 0 && run < self.heap[(index - 1) / 2] {
            self.put(index, self.heap[(index - 1) / 2]);
            index = (index - 1) / 2;
        }
        while let Some(child) = self.earlier_child(index)
            && self.heap[child] < run
        {
            self.put(index, self.heap[child]);
            index = child;
        }
        self.put(index, run);
    }

    fn earlier_child(&self, index: usize) -> Option<usize> {
        let left = 2 * index + 1;
        let first = self.heap.get(left)?;
        let right_is_earlier = self.heap.get(left + 1).is_some_and(|right| right < first);
        Some(left + usize::from(right_is_earlier))
    }

    fn put(&mut self, index: usize, run: Run) {
        self.heap[index] = run;
        self.timer(run.first).before = index as u32;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_fires_what_a_sorted_list_would() {
        for seed in 0..100 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut queue = Queue::default();
            let mut sorted: Vec<(u64, u32)> = Vec::new();
            for step in 0..1200 {
                let now = step / 16;
                // It grows over several pages of slots, and shrinks again.
                match random.u8(..if step % 600 < 400 { 8 } else { 2 }) {
                    0 if !sorted.is_empty() => {
                        let (_, slot) = sorted.remove(random.usize(..sorted.len()));
                        assert!(queue.remove(slot).is_some());
                    }
                    1 => {
                        let is_due = sorted.first().is_some_and(|timer| timer.0 <= now);
                        let fired = queue.pop_due(now).map(|(slot, _)| slot);
                        assert_eq!(fired, is_due.then(|| sorted.remove(0).1));
                        assert!(fired.is_none_or(|it| queue.poll(it, Waker::noop()).is_ready()));
                    }
                    _ => {
                        let deadline = now + random.u64(..=seed % 8);
                        sorted.push((deadline, queue.insert(deadline, Waker::noop().clone())));
                        sorted.sort_by_key(|timer| timer.0);
                    }
                }
                assert_eq!(queue.next_deadline(), sorted.first().map(|timer| timer.0));
            }
        }
    }
}
