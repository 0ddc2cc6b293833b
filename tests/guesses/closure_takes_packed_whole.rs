//! rustc gives each closure all of a packed struct, and the machine would keep the other fields.
use unawait::suspend;

#[repr(Rust, packed(8))]
struct Job<'a> {
    text: String,
    rest: String,
    tries: u8,
    count: &'a mut u8,
}

fn show(_: u8) {}
fn bump(_: &mut u8) {}

#[suspend]
async fn copies(job: Job<'_>) {
    std::future::ready(&job).await;
    let finish = || {
        drop(job.text);
        show(job.tries)
    };
    finish();
    std::future::ready(()).await;
}

#[suspend]
async fn reborrows(job: Job<'_>) {
    std::future::ready(&job).await;
    let mut step = move || bump(job.count);
    step();
    std::future::ready(()).await;
}

fn main() {}
