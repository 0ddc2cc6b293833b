//! For the `if let`, rustc may move all of `job` into the closure, which outlives the frame.
use unawait::suspend;

struct Job {
    text: String,
    retries: Option<u8>,
}

#[suspend]
async fn subject(job: Job) -> impl FnOnce() {
    std::future::ready(&job).await;
    || {
        if let Job { retries: Some(count), .. } = job {
            println!("{count}");
        }
        drop(job.text);
    }
}

fn main() {}
