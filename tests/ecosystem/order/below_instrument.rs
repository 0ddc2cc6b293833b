//! An attribute that rewrites the function must come after ours.
use unawait::suspend;

#[tracing::instrument]
#[suspend]
async fn run() {}

fn main() {}
