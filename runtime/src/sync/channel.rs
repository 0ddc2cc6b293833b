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
/// waits until a `recv` is waiting.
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
        promised: 0,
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

/// A message comes in only in the poll in which its `send` returns, and goes out only in the poll in
/// which a `recv` returns it. So a future that is dropped before its end has moved none.
struct State<T> {
    buffer: VecDeque<T>,
    capacity: usize,
    /// Places in the buffer that are kept for senders who were woken to fill them.
    promised: usize,
    /// Senders wait only while there is no room. One that is no longer in line has a place.
    sending: Line,
    /// Only the first of these may take a message.
    receiving: Line,
    senders: usize,
    receivers: usize,
}

impl<T> Sender<T> {
    /// Sends `message`, suspending while the channel is full. If this future is dropped before it
    /// has returned, the message has not been sent, and is dropped with it.
    pub fn send(&self, message: T) -> impl Future<Output = Result<(), SendError<T>>> {
        let mut message = Some(message);
        let mut place = scopeguard::guard(None, |ticket: Option<Ticket>| {
            let Some(ticket) = ticket else { return };
            let mut state = lock(&self.0);
            if state.sending.leave(ticket).is_none() {
                state.promised -= 1;
                admit(state);
            }
        });
        poll_fn(move |cx| {
            current::count_call();
            let mut state = lock(&self.0);
            let mut take = || message.take().expect("`send` polled after its end");
            if state.receivers == 0 {
                return Poll::Ready(Err(SendError(take())));
            }
            if let Some(ticket) = *place {
                if let Some(waiter) = state.sending.find(ticket) {
                    waiter.parked = Some(Parked::open(cx.waker()));
                    return current::suspend(Wait::Receiver);
                }
                *place = None;
                state.promised -= 1;
            } else if !state.has_room() {
                *place = Some(state.sending.join(Parked::open(cx.waker())));
                return current::suspend(Wait::Receiver);
            }
            state.buffer.push_back(take());
            offer(state);
            Poll::Ready(Ok(()))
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
        if state.taken() >= room {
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
                let message = state.buffer.pop_front();
                admit(state);
                return Poll::Ready(message.or_else(|| {
                    current::count_call();
                    None
                }));
            }
            let parked = Parked::open(cx.waker());
            match place.and_then(|ticket| state.receiving.find(ticket)) {
                Some(waiter) => waiter.parked = Some(parked),
                None => *place = Some(state.receiving.join(parked)),
            }
            // A waiting receiver is room for one more message.
            admit(state);
            current::suspend(Wait::Message)
        })
    }

    /// Takes the next message if there is one now, and no other receiver is waiting for it.
    ///
    /// A sender that waits at a rendezvous still has its message. This lets it go on, so that a later
    /// call finds the message.
    pub fn try_recv(&self) -> Option<T> {
        current::count_call();
        let mut state = lock(&self.0);
        if state.receiving.len() > 0 {
            return None;
        }
        let message = state.buffer.pop_front();
        match message.is_none() && state.promised == 0 {
            true => promise_place(state),
            false => admit(state),
        }
        message
    }
}

impl<T> State<T> {
    fn has_news(&self) -> bool {
        !self.buffer.is_empty() || self.senders == 0
    }

    /// How many places are not free.
    fn taken(&self) -> usize {
        self.buffer.len() + self.promised
    }

    fn has_room(&self) -> bool {
        self.taken() < self.capacity.saturating_add(self.receiving.len())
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

/// Like [`offer`], and also lets the first waiting sender in if there is room.
#[inline]
fn admit<T>(state: MutexGuard<'_, State<T>>) {
    match state.sending.len() > 0 && state.has_room() {
        true => promise_place(state),
        false => offer(state),
    }
}

/// Keeps a place for the first waiting sender, and wakes it.
#[inline]
fn promise_place<T>(mut state: MutexGuard<'_, State<T>>) {
    let Some(sender) = state.sending.serve_first() else {
        return;
    };
    state.promised += 1;
    offer(state);
    if let Some(sender) = sender.parked {
        sender.wake();
    }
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
