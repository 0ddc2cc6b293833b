//! The simulation. Its threads are real ones, but only the one that holds the baton runs, and the
//! clock moves only when none of them can.

mod clock;
mod settings;
mod world;

pub(crate) use clock::Clock;
pub use settings::Simulation;
