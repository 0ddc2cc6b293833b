//! Closures of which a guess of the machine would give another capture than rustc's.
mod probe;
use probe::*;
use std::cell::RefCell;
use std::rc::Rc;
use unawait::suspend;

macro_rules! show {
    ($value:expr) => {
        println!("{:?}", $value)
    };
}

struct Job {
    id: u32,
    log: Noisy,
}

impl Job {
    fn new(id: u32) -> Job {
        let log = Noisy::new("log");
        Job { id, log }
    }

    fn reply(self) {
        self.log.touch();
    }
}

/// `let _ =` captures nothing.
#[suspend]
async fn ignores_pointer(config: Rc<Noisy>) {
    later(&config).await;
    let task = async move {
        let _ = config;
    };
    task.await;
    config.touch();
}

/// The macro names one field of a variable that hides another.
#[suspend]
async fn names_hiding_variable(job: u32) {
    let report = {
        let job = Job::new(job);
        pause().await;
        move || show!(job.id)
    };
    pause().await;
    report();
}

#[suspend]
async fn names_field_in_inner_closure(job: Job) {
    pause().await;
    let outer = || (move || show!(job.id))();
    pause().await;
    outer();
    println!("called");
}

fn stamp(out: &mut String) -> usize {
    out.push('x');
    out.len()
}

/// It outlives the frame, and so must not point to the slot of `out`.
#[suspend]
async fn returns_closure<'a>(out: &'a mut String, job: Job) -> Box<dyn FnOnce() + 'a> {
    later(&job).await;
    Box::new(|| {
        println!("{}", stamp(out));
        job.reply()
    })
}

fn call(task: impl FnOnce()) {
    task();
}

macro_rules! some {
    ($value:expr) => {
        Some($value)
    };
}

/// `note` has a `&mut`, and so is moved and not borrowed by the closure that outlives it.
#[suspend]
async fn hands_on_closure() -> Vec<usize> {
    let mut log = Vec::new();
    pause().await;
    let hook;
    {
        let note = || log.push(1);
        hook = some!(|| call(note));
    }
    pause().await;
    hook.into_iter().for_each(call);
    let again = || log.push(log.len());
    pause().await;
    let outer = || call(again);
    pause().await;
    outer();
    log
}

/// Inspection must not ask whether these iterators are `Sync`.
#[suspend]
async fn captures_cell(seen: Rc<RefCell<Vec<u8>>>) -> usize {
    for row in (1..4).filter(|it| !seen.borrow().contains(it)) {
        let next = later(row + 1).await;
        seen.borrow_mut().push(next);
    }
    let sizes = [1, 2].iter().map(|it| it + seen.borrow().len());
    pause().await;
    let mut total = 0;
    for size in sizes.enumerate() {
        total += later(size.1).await;
    }
    total
}

/// This closure changes only a variable of its own, and so is `Copy`.
#[suspend]
async fn copies_closure() -> Vec<Vec<u8>> {
    let wrap = |item| {
        let mut list = Vec::new();
        list.push(item);
        list
    };
    pause().await;
    let all = || (0..2).map(wrap).collect();
    (later(all).await)()
}

fn main() {
    cancel_at_each(|| captures_cell(Rc::default()));
    cancel_at_each(copies_closure);
    cancel_at_each(hands_on_closure);
    cancel_at_each(|| ignores_pointer(Rc::new(Noisy::new("config"))));
    cancel_at_each(|| names_hiding_variable(1));
    cancel_at_each(|| names_field_in_inner_closure(Job::new(2)));
    show(async {
        let mut out = String::from("out");
        (returns_closure(&mut out, Job::new(3)).await)();
        out
    });
}
