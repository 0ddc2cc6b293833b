//! What a user can choose about a simulation.

use std::time::Duration;

/// The settings of a deterministic run, for [`Runtime::simulated`](crate::Runtime::simulated).
///
/// Time passes only in [`delay`](crate::delay), [`timeout`](crate::timeout) and
/// [`block_for`](crate::block_for), and costs no real time. The runtime's threads run one at a
/// time, and may change over after each step of a job and at each `block_for`. Threads from
/// `std::thread`, and sockets, are outside the simulation: the clock does not wait for them.
#[derive(Clone, Copy, Debug)]
#[must_use = "settings do nothing until they are given to `Runtime::simulated`"]
pub struct Simulation {
    pub(super) seed: u64,
    pub(crate) cores: usize,
    pub(crate) max_turns: u64,
    pub(crate) patience: Duration,
}

impl Simulation {
    /// Seed 0, 4 cores, 5 million turns, and one second of patience.
    pub fn new() -> Self {
        Self {
            seed: 0,
            cores: 4,
            max_turns: 5_000_000,
            patience: Duration::from_secs(1),
        }
    }

    /// Decides which thread goes next whenever several can. Each queue stays first in, first out.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// What [`cores`](crate::cores) reports, and so the default size of a
    /// [`ThreadPool`](crate::ThreadPool).
    ///
    /// # Panics
    /// If `cores` is 0.
    #[track_caller]
    pub fn cores(self, cores: usize) -> Self {
        assert!(cores > 0, "a simulation needs at least one core");
        Self { cores, ..self }
    }

    /// After this many turns and calls of `block_for`, the run is taken to be endless, and stops
    /// with a diagnosis. So does one turn that calls the runtime as often, and at least 100,000
    /// times, without suspending.
    pub fn max_turns(self, max_turns: u64) -> Self {
        Self { max_turns, ..self }
    }

    /// How long to wait, in real time, when only something outside the simulation could still wake
    /// a job. After that the run stops with a diagnosis.
    pub fn patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }
}

impl Default for Simulation {
    fn default() -> Self {
        Self::new()
    }
}
