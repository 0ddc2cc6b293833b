//! A bounded channel with any number of senders and receivers.

use std::collections::VecDeque;
use std::error::Error;
use std::fmt;
use std::future::poll_fn;
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::Poll;

use super::line::{Line, Ticket};
use crate::job::{Parked, Wait, current};
use crate::support::lock;

/// Makes a channel that holds up to `capacity` messages. With 0 it is a rendezvous: each `send`
/// waits for a `recv` to take its message.
///
/// ```
/// use unawait::{block_on, channel, spawn};
///
/// block_on(async {
///     let (sender, receiver) = channel(0);
///     spawn(async move { sender.send("ping").await.unwrap() });
///     assert_eq!(receiver.recv().await, Some("ping"));
///     assert_eq!(receiver.recv().await, None);
/// });
/// ```
pub fn channel<T>(capacity: usize) -> (Sender<T>, Receiver<T>) {
    let shared = Arc::new(Mutex::new(State {
        buffer: VecDeque::new(),
        capacity,
        sending: Line::new(),
        receiving: Line::new(),
        senders: 1,
        receivers: 1,
    }));
    (Sender(shared.clone()), Receiver(shared))
}

/// The sending end of a [`channel`]. When the last clone is dropped, receivers get `None`.
pub struct Sender<T>(Arc<Mutex<State<T>>>);

/// The receiving end of a [`channel`]. Each message goes to one of its clones.
pub struct Receiver<T>(Arc<Mutex<State<T>>>);

/// A message stays here until a receiver returns with it, so a cancelled receiver loses none.
struct State<T> {
    buffer: VecDeque<T>,
    capacity: usize,
    /// Senders wait, with their messages, only while the buffer is full.
    sending: Line<T>,
    /// Only the first of these may take a message.
    receiving: Line<()>,
    senders: usize,
    receivers: usize,
}

impl<T> Sender<T> {
    /// Sends `message`, suspending while the channel is full. If this future is dropped before
    /// there is room, the message is dropped with it.
    pub fn send(&self, message: T) -> impl Future<Output = Result<(), SendError<T>>> {
        let mut message = Some(message);
        let mut place = scopeguard::guard(None, |ticket: Option<Ticket>| {
            let withdrawn = ticket.and_then(|ticket| lock(&self.0).sending.leave(ticket));
            drop(withdrawn);
        });
        poll_fn(move |cx| {
            current::count_call();
            let mut state = lock(&self.0);
            let mut poll = Poll::Ready(Ok(()));
            if state.receivers == 0 {
                let withdraw = || Some(state.sending.leave(place.take()?)?.load);
                let unsent = message.take().or_else(withdraw);
                return unsent.map_or(poll, |message| Poll::Ready(Err(SendError(message))));
            }
            if let Some(message) = message.take() {
                if state.buffer.len() < state.capacity {
                    state.buffer.push_back(message);
                } else {
                    *place = Some(state.sending.join(Parked::open(cx.waker()), message));
                    poll = current::suspend(Wait::Receiver);
                }
                offer(state);
            } else if let Some(waiter) = place.and_then(|ticket| state.sending.find(ticket)) {
                waiter.parked = Some(Parked::open(cx.waker()));
                poll = current::suspend(Wait::Receiver);
            } else {
                *place = None;
            }
            poll
        })
    }

    /// Sends `message` if there is room, or a receiver waiting for it. Any thread may call this.
    pub fn try_send(&self, message: T) -> Result<(), TrySendError<T>> {
        current::count_call();
        let mut state = lock(&self.0);
        if state.receivers == 0 {
            return Err(TrySendError::Closed(message));
        }
        let room = state.capacity.max(state.receiving.len());
        if state.buffer.len() >= room || state.sending.len() > 0 {
            return Err(TrySendError::Full(message));
        }
        state.buffer.push_back(message);
        offer(state);
        Ok(())
    }
}

impl<T> Receiver<T> {
    /// Takes the next message, suspending until there is one. `None` once the channel is empty and
    /// every sender is gone.
    pub fn recv(&self) -> impl Future<Output = Option<T>> {
        let mut place = scopeguard::guard(None, |ticket: Option<Ticket>| {
            let Some(ticket) = ticket else { return };
            let mut state = lock(&self.0);
            state.receiving.leave(ticket);
            // This receiver may have been woken for a message that is now the next one's.
            offer(state);
        });
        poll_fn(move |cx| {
            let mut state = lock(&self.0);
            if state.receiving.first() == *place && state.has_news() {
                place
                    .take()
                    .and_then(|ticket| state.receiving.leave(ticket));
                // A message was counted when it was sent.
                return Poll::Ready(take(state).or_else(|| {
                    current::count_call();
                    None
                }));
            }
            let parked = Parked::open(cx.waker());
            match place.and_then(|ticket| state.receiving.find(ticket)) {
                Some(waiter) => waiter.parked = Some(parked),
                None => *place = Some(state.receiving.join(parked, ())),
            }
            current::suspend(Wait::Message)
        })
    }

    /// Takes the next message if there is one now, and no other receiver is waiting for it.
    pub fn try_recv(&self) -> Option<T> {
        current::count_call();
        let state = lock(&self.0);
        (state.receiving.len() == 0).then(|| take(state))?
    }
}

impl<T> State<T> {
    fn has_news(&self) -> bool {
        !self.buffer.is_empty() || self.sending.len() > 0 || self.senders == 0
    }
}

/// Wakes the first receiver, if there is something for it.
#[inline]
fn offer<T>(mut state: MutexGuard<'_, State<T>>) {
    if state.has_news()
        && let Some(receiver) = state.receiving.rouse_first()
    {
        drop(state);
        receiver.wake();
    }
}

/// Takes the oldest message, and lets the first waiting sender's into the room that this makes.
#[inline]
fn take<T>(mut state: MutexGuard<'_, State<T>>) -> Option<T> {
    let mut sender = None;
    if state.buffer.len() <= state.capacity
        && let Some(waiter) = state.sending.serve_first()
    {
        state.buffer.push_back(waiter.load);
        sender = waiter.parked;
    }
    let message = state.buffer.pop_front();
    offer(state);
    if let Some(sender) = sender {
        sender.wake();
    }
    message
}

impl<T> Clone for Sender<T> {
    fn clone(&self) -> Self {
        lock(&self.0).senders += 1;
        Self(self.0.clone())
    }
}

impl<T> Clone for Receiver<T> {
    fn clone(&self) -> Self {
        lock(&self.0).receivers += 1;
        Self(self.0.clone())
    }
}

impl<T> Drop for Sender<T> {
    fn drop(&mut self) {
        let mut state = lock(&self.0);
        state.senders -= 1;
        offer(state);
    }
}

impl<T> Drop for Receiver<T> {
    fn drop(&mut self) {
        let mut state = lock(&self.0);
        state.receivers -= 1;
        if state.receivers == 0 {
            let (senders, unread) = (state.sending.rouse_all(), std::mem::take(&mut state.buffer));
            drop(state);
            senders.into_iter().for_each(Parked::wake);
            drop(unread);
        }
    }
}

impl<T> fmt::Debug for Sender<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sender").finish_non_exhaustive()
    }
}

impl<T> fmt::Debug for Receiver<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Receiver").finish_non_exhaustive()
    }
}

/// The message that [`Sender::send`] could not send, because every receiver is gone.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SendError<T>(pub T);

/// The message that [`Sender::try_send`] could not send, and why.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TrySendError<T> {
    /// There is no room for it now.
    Full(T),
    /// Every receiver is gone.
    Closed(T),
}

impl<T> fmt::Display for SendError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the channel has no receiver")
    }
}

impl<T> fmt::Display for TrySendError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Full(_) => f.write_str("the channel is full"),
            Self::Closed(message) => SendError(message).fmt(f),
        }
    }
}

impl<T> fmt::Debug for SendError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl<T> fmt::Debug for TrySendError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl<T> Error for SendError<T> {}

impl<T> Error for TrySendError<T> {}
