//! Only one `job` can keep its name in the arms. The other closure would take all of its variable.
#![allow(warnings)]
use std::future::ready;
use unawait::suspend;

macro_rules! show {
    ($value:expr) => {
        println!("{:?}", $value)
    };
}

struct Job(u32, Box<dyn Send>);

#[suspend]
async fn subject(job: Job) {
    let first = move || show!(job.0);
    let job = Job(2, Box::new(()));
    let second = move || show!(job.0);
    ready(()).await;
}

fn main() {}
