//! Closures and blocks without `move` that consume a variable, or a part of it, where only types show that.
mod probe;
use probe::*;
use unawait::suspend;

struct Reply(Noisy);

impl Reply {
    fn send(self) -> usize {
        self.0.into_name().len()
    }

    fn probe(&self) -> usize {
        self.0.name().len()
    }
}

struct Job {
    reply: Reply,
    log: Reply,
    id: usize,
}

fn job(name: &str) -> Job {
    Job {
        reply: Reply(Noisy::new(format!("{name} reply"))),
        log: Reply(Noisy::new(format!("{name} log"))),
        id: 1,
    }
}

fn launch<R>(task: impl FnOnce() -> R) -> R {
    println!("launch");
    task()
}

macro_rules! pass {
    ($value:expr) => {
        $value
    };
}

#[suspend]
async fn by_method(first: Job, second: Job, third: Job) -> usize {
    let _between = Noisy::new("between");
    let sent = async {
        pause().await;
        first.reply.send() + second.log.send() + second.reply.probe()
    };
    pause().await;
    let only_borrows = async { later(third.reply.probe()).await };
    sent.await + only_borrows.await
}

#[suspend]
async fn out_of_sight(inner: Reply, stored: Reply, awaited: Reply, uncalled: Job) -> usize {
    pause().await;
    let mut total = async { launch(|| inner.send()) }.await;
    let task = |more| stored.send() + more;
    pause().await;
    total += launch(|| task(1usize));
    let call = async || awaited.send();
    total += call().await;
    drop(|| uncalled.reply.send());
    later(total).await
}

#[suspend]
async fn by_syntax(based: Job, named: Job, boxed: Box<Job>, text: Box<Noisy>) -> usize {
    pause().await;
    let mut count = 0;
    let copy = launch(|| Job { id: 2, ..based });
    launch(|| {
        count += 1;
        pass!(named.reply.send())
    });
    launch(|| boxed.log.send());
    async { *text }.await.touch();
    later(count + copy.id).await
}

#[suspend]
async fn in_last_call(cached: Option<usize>, job: Job) -> usize {
    let cached = later(&cached).await.map(|size| Noisy::new(size.to_string()));
    later(&cached).await;
    later(cached.map_or_else(|| job.reply.send(), |it| it.name().len())).await
}

/// The machine makes this closure `move` for the sake of `reply`. It must still only borrow `job.log`.
#[suspend]
async fn only_borrows(job: Job, reply: Reply) {
    pause().await;
    launch(|| job.log.probe() + reply.probe());
    println!("after");
    pause().await;
}

/// Only the bound of `launch` makes this closure an `FnOnce`.
#[suspend]
async fn gives_away_a_borrow(mut job: Job) {
    pause().await;
    launch(|| async { job.reply.0.rename("renamed") }).await;
}

/// Unseen code has had the address of this variable, so it stays where it is.
#[suspend]
async fn stays(job: Job) -> bool {
    let address = later(std::ptr::from_ref(&job.log).addr()).await;
    async { job.reply.probe() > 0 && std::ptr::from_ref(&job.log).addr() == address }.await
}

fn main() {
    let reply = |name| Reply(Noisy::new(name));
    cancel_at_each(|| by_method(job("first"), job("second"), job("third")));
    cancel_at_each(|| {
        out_of_sight(
            reply("inner"),
            reply("stored"),
            reply("awaited"),
            job("uncalled"),
        )
    });
    cancel_at_each(|| {
        let text = Box::new(Noisy::new("text"));
        by_syntax(job("based"), job("named"), Box::new(job("boxed")), text)
    });
    cancel_at_each(|| gives_away_a_borrow(job("job")));
    cancel_at_each(|| in_last_call(None, job("job")));
    cancel_at_each(|| in_last_call(Some(1), job("job")));
    cancel_at_each(|| only_borrows(job("job"), reply("reply")));
    cancel_at_each(|| stays(job("job")));
}
