//! A line of waiting coroutines, which any of them may leave.

use std::cmp::Ordering;
use std::collections::VecDeque;

use crate::job::Parked;
use crate::support::trimmed;

/// A place in a [`Line`]. Later arrivals have greater tickets.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ticket(u64);

/// Waiters in order of arrival.
pub(super) struct Line {
    /// Whoever leaves from the middle leaves a gap, but there is never a gap at the front.
    places: VecDeque<(Ticket, Option<Waiter>)>,
    waiters: usize,
    next: u64,
}

pub(super) struct Waiter {
    /// `None` once it has been woken.
    pub parked: Option<Parked>,
}

impl Line {
    pub const fn new() -> Self {
        Self {
            places: VecDeque::new(),
            waiters: 0,
            next: 0,
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.waiters
    }

    #[inline]
    pub fn first(&self) -> Option<Ticket> {
        self.places.front().map(|place| place.0)
    }

    #[inline]
    pub fn join(&mut self, parked: Parked) -> Ticket {
        let (ticket, parked) = (Ticket(self.next), Some(parked));
        self.places.push_back((ticket, Some(Waiter { parked })));
        self.next += 1;
        self.waiters += 1;
        ticket
    }

    /// The waiter with this ticket, unless it has been served.
    #[inline]
    pub fn find(&mut self, ticket: Ticket) -> Option<&mut Waiter> {
        self.place(ticket)?.as_mut()
    }

    pub fn leave(&mut self, ticket: Ticket) -> Option<Waiter> {
        let waiter = self.place(ticket)?.take()?;
        self.waiters -= 1;
        while let Some((_, None)) = self.places.front() {
            self.places.pop_front();
        }
        if self.places.len() > 2 * self.waiters {
            self.places.retain(|place| place.1.is_some());
        }
        if let Some(capacity) = trimmed(self.places.len(), self.places.capacity()) {
            self.places.shrink_to(capacity);
        }
        Some(waiter)
    }

    #[inline]
    pub fn serve_first(&mut self) -> Option<Waiter> {
        self.leave(self.first()?)
    }

    /// The means to wake the first waiter, who stays in line.
    #[inline]
    pub fn rouse_first(&mut self) -> Option<Parked> {
        self.places.front_mut()?.1.as_mut()?.parked.take()
    }

    pub fn rouse_all(&mut self) -> Vec<Parked> {
        let waiters = self.places.iter_mut().filter_map(|place| place.1.as_mut());
        waiters.filter_map(|waiter| waiter.parked.take()).collect()
    }

    #[inline]
    fn place(&mut self, ticket: Ticket) -> Option<&mut Option<Waiter>> {
        // Most often it is the first in line, or has been served.
        let index = match ticket.cmp(&self.first()?) {
            Ordering::Less => return None,
            Ordering::Equal => Ok(0),
            Ordering::Greater => self.places.binary_search_by_key(&ticket, |place| place.0),
        };
        Some(&mut self.places[index.ok()?].1)
    }
}
