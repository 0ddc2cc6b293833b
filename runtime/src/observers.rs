//! Connects inspection and tracing to the hook of the frames, which know of neither.

use crate::frames::hook::{Chain, Hook, Interest, Observe};
use crate::{inspect, trace};

impl Observe for Hook {
    fn polled(chain: Chain<'_>) -> Interest {
        match inspect::answer_peek(chain) {
            true => Interest::Hold,
            false => trace::follow(chain).map_or(Interest::None, Interest::Follow),
        }
    }

    fn cancelled(address: usize) {
        trace::cancelled(address);
    }
}
