//! A closure copies a number out of a part that it must only borrow, or reach anew at each use.
mod probe;
use probe::*;
use std::collections::BinaryHeap;
use unawait::suspend;

struct Head {
    name: Noisy,
    id: u32,
}

struct Job {
    head: Head,
}

struct Pair {
    heads: [Head; 2],
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Task {
    urgency: u32,
}

struct Connection;

impl Connection {
    fn submit(&self, _: &Head, id: u32) {
        println!("submit {id}");
    }
}

fn head(id: u32) -> Head {
    let name = Noisy::new(format!("head {id}"));
    Head { name, id }
}

fn timed(work: impl Fn()) {
    work();
}

#[suspend]
async fn borrowed_around(connection: Connection, job: Job, pair: Pair) {
    let names = [&job.head.name, &pair.heads[0].name];
    later((&connection, names)).await;
    timed(|| connection.submit(&job.head, job.head.id));
    timed(|| {
        let Pair {
            heads: [Head { id, .. }, _],
        } = pair;
        println!("first {id}");
    });
    println!("{names:?}");
}

/// Only the `DerefMut` of `top` tells the heap to put itself in order again.
#[suspend]
async fn changed_through_deref(heap: &mut BinaryHeap<Task>) {
    let mut top = heap.peek_mut().unwrap();
    later(&top).await;
    let mut calm = || {
        top.urgency -= 8;
        mark("urgency", top.urgency)
    };
    calm();
}

#[suspend]
async fn subject() -> Option<Task> {
    let heads = [head(2), head(3)];
    borrowed_around(Connection, Job { head: head(1) }, Pair { heads }).await;
    let mut heap = BinaryHeap::from([Task { urgency: 9 }, Task { urgency: 5 }]);
    changed_through_deref(&mut heap).await;
    heap.pop()
}

fn main() {
    cancel_at_each(subject);
}
