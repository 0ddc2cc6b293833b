//! The clock of one runtime, real or virtual, and the seats that it gives to threads.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Simulation;
use super::world::World;
use crate::job::current;
use crate::seat::{self, Seat, Woke};

/// However low `max_turns` is set, one turn may make this many calls that do not suspend.
const FEWEST_CALLS: u64 = 100_000;

/// Each kind holds the moment at which its runtime started.
#[derive(Clone)]
pub(crate) enum Clock {
    Real(Instant),
    Virtual(Arc<World>, Duration),
}

impl Clock {
    /// The clock for a runtime that starts now, on a thread that may have an `outer` one already.
    ///
    /// `block_on` on a thread of a simulation stays in that simulation. If the thread went to sleep
    /// for real, it would keep the baton from the very thread that it waits for.
    pub fn start(simulation: Option<Simulation>, outer: Option<&Self>) -> Self {
        match (simulation, outer) {
            (Some(settings), _) => Self::Virtual(World::new(settings), Duration::ZERO),
            (None, Some(Self::Virtual(world, _))) => Self::Virtual(world.clone(), world.now()),
            (None, _) => Self::Real(Instant::now()),
        }
    }

    /// Whether both are real, or both are of one simulation.
    pub fn is_in_world_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Real(_), Self::Real(_)) => true,
            (Self::Virtual(one, _), Self::Virtual(other, _)) => Arc::ptr_eq(one, other),
            _ => false,
        }
    }

    pub fn simulation(&self) -> Option<Simulation> {
        match self {
            Self::Real(_) => None,
            Self::Virtual(world, _) => Some(world.settings),
        }
    }

    /// The seat of the calling thread, which is a runtime's main thread until the guard is dropped.
    pub fn lead(&self) -> (Arc<dyn Seat>, Option<impl Sized + use<>>) {
        let (world, start) = match self {
            Self::Real(start) => return (seat::real(*start), None),
            Self::Virtual(world, start) => (world.clone(), *start),
        };
        let number = world.begin_leading();
        let seat = Arc::new(Virtual {
            world,
            number,
            start,
        });
        let outer_calls = seat.allow_calls();
        let guard = scopeguard::guard(seat.clone(), move |seat| {
            seat.world.end_leading(number);
            current::allow_calls(outer_calls);
        });
        (seat, Some(guard))
    }

    /// Makes room for a thread that is about to be started.
    pub fn admit(&self) -> Place {
        match self {
            Self::Real(start) => Place(Admitted::Real(*start)),
            Self::Virtual(world, start) => Place(Admitted::Virtual(Arc::new(Virtual {
                world: world.clone(),
                number: world.admit(),
                start: *start,
            }))),
        }
    }
}

/// The room for one more thread. It is dropped when that has ended, or could not start.
pub(crate) struct Place(Admitted);

enum Admitted {
    Real(Instant),
    Virtual(Arc<Virtual>),
}

impl Place {
    /// The first thing that the new thread does. In a simulation it waits for the baton.
    pub fn sit(&self) -> Arc<dyn Seat> {
        match &self.0 {
            Admitted::Real(start) => seat::real(*start),
            Admitted::Virtual(seat) => {
                seat.world.arrive(seat.number);
                seat.allow_calls();
                seat.clone()
            }
        }
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        if let Admitted::Virtual(seat) = &self.0 {
            seat.world.leave(seat.number);
        }
    }
}

struct Virtual {
    world: Arc<World>,
    number: usize,
    start: Duration,
}

impl Virtual {
    /// The thread has let the others run, so it is not stuck in a loop that never suspends.
    fn allow_calls(&self) -> u64 {
        current::allow_calls(self.world.settings.max_turns.max(FEWEST_CALLS))
    }
}

impl Seat for Virtual {
    fn now(&self) -> Duration {
        self.world.now() - self.start
    }

    fn park(&self, until: Option<Duration>) -> Woke {
        self.allow_calls();
        let until = until.map(|until| self.start.saturating_add(until));
        self.world.park(self.number, until)
    }

    fn unpark(&self) {
        self.world.unpark(self.number);
    }

    fn block_for(&self, duration: Duration) {
        self.allow_calls();
        self.world.block_for(self.number, duration);
    }

    fn is_simulated(&self) -> bool {
        true
    }

    fn pass(&self) {
        self.allow_calls();
        self.world.pass(self.number);
    }

    fn is_out_of_turns(&self) -> bool {
        self.world.is_out_of_turns()
    }
}
