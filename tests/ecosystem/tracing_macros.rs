//! tracing's events and spans record the same fields, in the same spans.
mod probe;
use probe::*;
use tracing::{Instrument, Level, debug, error, event, info, info_span, trace, warn};
use unawait::suspend;

#[derive(Debug)]
struct Request {
    id: u32,
    path: String,
}

#[suspend]
async fn subject() {
    let request = Request {
        id: 7,
        path: "/index".into(),
    };
    let (user, attempt) = (Noisy::new("user"), later(1).await);
    info!(attempt, ?user, %request.path, request.id, "starts");
    trace!(skipped = mark("skipped", 1));
    debug!(target: "audit", size = request.path.len(), "odd.name" = true, "for {user:?}");
    let span = info_span!("outer", attempt, result = tracing::field::Empty);
    async {
        pause().await;
        warn!(?request);
    }
    .instrument(span.clone())
    .await;
    span.record("result", later(200).await);
    event!(parent: &span, Level::INFO, attempt);
    later(None).await.unwrap_or_else(|| warn!(parent: &span, "in a closure"));
    {
        let _entered = info_span!("entered", id = request.id).entered();
        pause().await;
        info!("inside");
    }
    error!(waited = later(attempt).await, "ends");
}

fn main() {
    let format = tracing_subscriber::fmt()
        .without_time()
        .with_line_number(true);
    format.with_max_level(Level::DEBUG).init();
    cancel_at_each(subject);
}
