//! The machine misses that `+` keeps a borrow of `name`. The closure, whose lifetimes are erased, must not hide that.
use std::borrow::Cow;
use std::sync::mpsc::{Sender, channel};
use unawait::{block_on, suspend, yield_now};
struct Job {
    reply: Sender<u8>,
}
#[suspend]
async fn f(job: Job) {
    let name = String::from("a name on the heap");
    let mut lines = Vec::new();
    {
        let mut record = |line| {
            job.reply.send(1).unwrap();
            lines.push(line)
        };
        record(Cow::from("") + name.as_str());
    }
    yield_now().await;
    println!("{lines:?}");
}
fn main() {
    let (reply, _r) = channel();
    block_on(f(Job { reply }))
}
