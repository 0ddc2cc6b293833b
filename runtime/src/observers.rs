//! Connects inspection and tracing to the hook of the frames, which know of neither.

use crate::frames::hook::{Hook, Observe, Polled};
use crate::inspect::{self, Visit};
use crate::job::current;
use crate::trace;

impl Observe for Hook {
    fn polled(poll: Polled<'_>) {
        if inspect::answer_peek(poll.chain()) {
            return;
        }
        let visit = Visit::begin(poll.chain().address(), poll.waker());
        let chain = trace::follow(poll);
        if let Some(visit) = visit {
            visit.leaves_chain(chain);
        }
    }

    fn cancelled(address: usize) {
        inspect::strike_out(address);
        trace::cancelled(address);
    }

    fn running_job() -> Option<(u64, u64)> {
        current::with_job(|job| (job.scheduler().id, job.host().id.0))
    }
}
