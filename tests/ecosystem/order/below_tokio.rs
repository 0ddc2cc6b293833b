//! An attribute that rewrites the function must come after ours.
use unawait::suspend;

#[tokio::main(flavor = "current_thread")]
#[suspend]
async fn run() {}

fn main() {}
