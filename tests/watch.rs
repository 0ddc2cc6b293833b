//! Watched tasks, driven by hand. `tests/crates/tests/watch.rs` has those on tokio.

use std::cell::Cell;
use std::fmt;
use std::future::{pending, poll_fn};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::{Pin, pin};
use std::process::Command;
use std::rc::Rc;
use std::sync::{Barrier, Mutex, mpsc};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use futures_lite::future::{or, zip};
use unawait::inspect::{FrameView, TaskView, dump, tasks, watch, watch_debug};
use unawait::{Dispatcher, Receiver, block_on, channel, with_context};
use unawait::{delay, job_tree, simulate, spawn, suspend, timeout, yield_now};

const SECOND: Duration = Duration::from_secs(1);

#[suspend]
async fn wait(id: u32) -> u32 {
    pending::<()>().await;
    id
}

#[suspend]
async fn relay(id: u32) -> u32 {
    wait(id + 1).await + id
}

#[suspend]
async fn count(limit: u32) -> u32 {
    let mut done: u32 = 0;
    while done < limit {
        yield_now().await;
        done += 1;
    }
    done
}

fn poll<F: Future + ?Sized>(future: Pin<&mut F>) -> Poll<F::Output> {
    future.poll(&mut Context::from_waker(Waker::noop()))
}

/// The tests share one list of tasks, so each has names of its own.
fn find(name: &str) -> Option<TaskView> {
    tasks().into_iter().find(|task| task.name() == name)
}

/// Each frame as `function(values)`, after a dot for each level of its depth.
fn sketch(frames: &[FrameView]) -> String {
    let sketch = |frame: &FrameView| {
        let values = Vec::from_iter(frame.variables().iter().filter_map(|it| it.value()));
        let (dots, function) = (".".repeat(frame.depth()), frame.function());
        format!("{dots}{function}({})", values.join(", "))
    };
    Vec::from_iter(frames.iter().map(sketch)).join(" ")
}

fn chain(name: &str) -> String {
    sketch(find(name).unwrap().frames())
}

#[test]
fn a_task_is_listed_with_its_latest_values_until_it_ends() {
    let mut task = pin!(watch("counter", count(2)));
    let unstarted = find("counter").unwrap().to_string();
    assert!(unstarted.contains("has been waiting for its first poll for "));
    for expected in ["count(2, 0)", "count(2, 1)"] {
        assert!(poll(task.as_mut()).is_pending());
        assert_eq!(chain("counter"), expected);
    }
    assert_eq!(poll(task.as_mut()), Poll::Ready(2));
    assert!(find("counter").is_none());
}

#[test]
fn a_task_that_is_dropped_or_panics_leaves_the_list() {
    let mut task = Box::pin(watch("dropped", wait(1)));
    assert!(poll(task.as_mut()).is_pending() && find("dropped").is_some());
    drop(task);
    assert!(find("dropped").is_none());

    let mut task = pin!(watch("panics", async { count(0).await.ilog2() }));
    assert!(catch_unwind(AssertUnwindSafe(|| poll(task.as_mut()))).is_err());
    assert!(find("panics").is_none());
}

#[test]
fn the_chain_goes_on_through_blocks_and_boxes_and_forks_at_a_join() {
    #[suspend]
    async fn both() {
        let boxed: Pin<Box<dyn Future<Output = u32>>> = Box::pin(wait(5));
        zip(async { relay(1).await }, boxed).await;
    }
    let mut task = pin!(watch("fork", async { both().await }));
    assert!(poll(task.as_mut()).is_pending());
    assert_eq!(chain("fork"), "both() .relay(1) ..wait(2) .wait(5)");
    let text = find("fork").unwrap().to_string();
    let heads = text
        .lines()
        .skip(1)
        .map(|line| line.split(" at ").next().unwrap());
    let expected = ["  | both", "  | + relay", "  |   wait", "  | + wait"];
    assert_eq!(Vec::from_iter(heads), expected);
    assert!(
        text.ends_with("): id = 5") && text.contains(file!()),
        "{text}"
    );
}

#[test]
fn a_chain_that_has_returned_or_lost_a_race_is_gone() {
    #[suspend]
    async fn race() {
        or(wait(1), count(1)).await;
        zip(count(0), wait(2)).await;
    }
    let mut task = pin!(watch("race", race()));
    for expected in ["race() .wait(1) .count(1, 0)", "race() .wait(2)"] {
        assert!(poll(task.as_mut()).is_pending());
        assert_eq!(chain("race"), expected);
    }
}

#[test]
fn a_chain_that_is_put_aside_is_left_out_and_one_that_is_taken_up_is_there_once() {
    #[suspend]
    async fn patient() {
        let mut work = wait(1);
        _ = timeout(SECOND, &mut work).await;
        count(2).await;
        _ = or(&mut work, async { 0 }).await;
        work.await;
    }
    simulate(async {
        let job = spawn(watch("patient", patient()));
        let mut seen = Vec::new();
        delay(SECOND / 2).await;
        seen.push(chain("patient"));
        delay(SECOND / 2).await;
        for _ in 0..2 {
            yield_now().await;
            seen.push(chain("patient"));
        }
        let functions = |text: &String| Vec::from_iter(text.split(' ').skip(1)).join(" ");
        let seen = Vec::from_iter(seen.iter().map(functions));
        assert!(seen[0].ends_with(".wait(1)"), "{seen:?}");
        assert!(
            seen[1].ends_with(".count(2, 1)") && !seen[1].contains("wait"),
            "{seen:?}"
        );
        assert_eq!(seen[2].matches(".wait(1)").count(), 1, "{seen:?}");
        job.cancel();
    });
}

#[test]
fn another_thread_sees_a_task_that_is_not_send_while_it_blocks() {
    #[suspend]
    async fn stuck(shared: Rc<u32>, block: impl FnOnce()) -> u32 {
        yield_now().await;
        block();
        *shared
    }
    let gate = Barrier::new(2);
    std::thread::scope(|threads| {
        threads.spawn(|| {
            let block = || _ = (gate.wait(), gate.wait());
            simulate(watch("stuck", stuck(Rc::new(7), block)))
        });
        gate.wait();
        let task = find("stuck");
        gate.wait();
        let task = task.unwrap();
        assert!(task.is_running());
        assert_eq!(sketch(task.frames()), "stuck(7)");
    });
}

#[test]
fn a_dump_reads_nothing_of_a_coroutine_that_was_leaked_or_sent_away() {
    struct Counted<'count>(&'count Cell<u32>);
    impl fmt::Debug for Counted<'_> {
        fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            self.0.set(self.0.get() + 1);
            formatter.write_str("counted")
        }
    }
    #[suspend]
    async fn keep(value: &Counted<'_>) {
        pending::<()>().await;
        println!("{value:?}");
    }
    let prints = Cell::new(0);
    let (sender, receiver) = mpsc::channel();
    let careless = poll_fn(|context| {
        let value = Counted(&prints);
        let (mut leaked, mut sent) = (keep(&value), wait(3));
        _ = Pin::new(&mut leaked).poll(context);
        _ = Pin::new(&mut sent).poll(context);
        std::mem::forget(leaked);
        sender.send(sent).unwrap();
        Poll::<()>::Pending
    });
    let mut task = pin!(watch_debug("careless", careless));
    assert!(poll(task.as_mut()).is_pending());
    drop(receiver);
    let before = prints.get();
    assert_eq!(chain("careless"), "keep(counted) wait(3)");
    assert_eq!(prints.get(), before);
}

/// What `watch` shows of `value`.
macro_rules! watched {
    ($type:ty, $value:expr) => {{
        #[suspend]
        async fn keep(value: $type) {
            pending::<()>().await;
            std::hint::black_box(&value);
        }
        let name = format!("plain {}", line!());
        let mut task = pin!(watch(&name, keep($value)));
        assert!(poll(task.as_mut()).is_pending());
        let task = find(&name).unwrap();
        task.frames()[0].variables()[0].value().unwrap().to_owned()
    }};
}

#[test]
fn a_plain_value_looks_as_its_debug_prints_it() {
    type Numbers = (i8, u128, (f32, f64, char), (bool,));
    let numbers: Numbers = (-1, u128::MAX, (0.1, 1e30, '\n'), (true,));
    assert_eq!(watched!(Numbers, numbers), format!("{numbers:?}"));

    type Lists = (
        Vec<Option<&'static str>>,
        [Result<(), Box<str>>; 2],
        Cell<u8>,
    );
    let lists = || -> Lists {
        (
            vec![Some("é\""), None],
            [Ok(()), Err("no".into())],
            3.into(),
        )
    };
    assert_eq!(watched!(Lists, lists()), format!("{:?}", lists()));

    type Others = (Duration, std::ops::Range<u8>, std::path::PathBuf);
    let others = || -> Others { (SECOND / 8, 1..3, "a b/c".into()) };
    assert_eq!(watched!(Others, others()), format!("{:?}", others()));
}

#[test]
fn only_the_beginning_of_a_big_plain_value_is_kept() {
    assert_eq!(
        watched!(Vec<u8>, vec![0; 1 << 20]),
        "[0, 0, 0, 0, 0, 0, 0, 0, …]"
    );
    let text = watched!(String, "€".repeat(1 << 20));
    assert_eq!(text, format!("{:?}…", "€".repeat(66)));
    let table = watched!(Vec<Vec<u8>>, vec![vec![1; 100]; 100]);
    let first = "[1, 1, 1, 1, 1, 1, 1, 1, …]";
    assert_eq!(table, format!("[{first}, {}…]", "[…], ".repeat(7)));
}

/// Its `Debug` locks it, and takes a write that fails for a bug.
struct Account(Mutex<String>);

impl fmt::Debug for Account {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let history = self.0.try_lock().expect("only `Debug` locks it");
        formatter.write_str(&history).unwrap();
        Ok(())
    }
}

#[suspend]
async fn audit(account: &Account, all: Vec<&Account>) {
    pending::<()>().await;
    println!("{account:?} {all:?}");
}

#[test]
fn any_other_value_has_only_its_type() {
    let account = Account(Mutex::default());
    let _locked = account.0.lock();
    let mut task = pin!(watch("audit", audit(&account, vec![&account])));
    assert!(poll(task.as_mut()).is_pending());
    let text = find("audit").unwrap().to_string();
    assert!(
        text.ends_with("): account: &Account, all: Vec<&Account>"),
        "{text}"
    );
}

#[test]
fn the_cut_of_a_debug_makes_no_write_fail() {
    let account = Account(Mutex::new("é".repeat(300)));
    let mut task = pin!(watch_debug("cut", audit(&account, Vec::new())));
    assert!(poll(task.as_mut()).is_pending());
    assert_eq!(chain("cut"), format!("audit({}…, [])", "é".repeat(200)));
    assert!(!account.0.is_poisoned());
}

#[test]
fn a_debug_that_goes_round_a_cycle_is_stopped() {
    #[derive(Debug)]
    struct Ring(#[expect(dead_code, reason = "only `Debug` reads it")] &'static Ring);
    static RING: Ring = Ring(&RING);
    #[suspend]
    async fn keep(ring: &Ring) -> &Ring {
        pending::<()>().await;
        ring
    }
    assert!(keep(&RING).snapshot().ends_with('…'));
    let mut task = pin!(watch_debug("ring", keep(&RING)));
    assert!(poll(task.as_mut()).is_pending());
    assert_eq!(chain("ring"), format!("keep({}…)", "Ring(".repeat(40)));
}

#[test]
fn each_label_and_each_instance_of_a_generic_function_has_its_own_variables() {
    #[suspend]
    async fn two<T>(first: T, second: u8) -> u8 {
        yield_now().await;
        drop(first);
        let third: u8 = second + 1;
        pending::<()>().await;
        third
    }
    let mut task = pin!(watch("generic", zip(two(0_u8, 1), two([0_u64; 9], 5))));
    for expected in ["two(1) two(5)", "two(2) two(6)"] {
        assert!(poll(task.as_mut()).is_pending());
        assert_eq!(chain("generic"), expected);
    }
}

#[test]
fn a_debug_may_itself_ask_for_the_tasks() {
    struct Nosy;
    impl fmt::Debug for Nosy {
        fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            find("nosy").unwrap().is_running().fmt(formatter)
        }
    }
    #[suspend]
    async fn keep(value: Nosy) -> Nosy {
        pending::<()>().await;
        value
    }
    let mut task = pin!(watch_debug("nosy", keep(Nosy)));
    assert!(poll(task.as_mut()).is_pending());
    assert_eq!(chain("nosy"), "keep(true)");
}

#[test]
fn a_task_inside_another_is_in_both_and_in_the_job_tree() {
    #[suspend]
    async fn outer() {
        watch("inner", relay(1)).await;
    }
    simulate(async {
        let job = spawn(watch("outer", outer()));
        yield_now().await;
        assert_eq!(chain("inner"), "relay(1) .wait(2)");
        assert_eq!(chain("outer"), "outer() .relay(1) ..wait(2)");
        job.cancel();

        #[suspend]
        async fn nap(seconds: u32) -> u32 {
            delay(seconds * SECOND).await;
            seconds
        }
        spawn(watch("napping", nap(9)));
        delay(SECOND).await;
        assert_eq!(sketch(job_tree().jobs()[1].frames()), "nap(9)");
    });
}

#[test]
fn of_a_very_deep_chain_the_innermost_frames_are_kept() {
    #[suspend]
    async fn descend(levels: u32) -> u32 {
        match levels {
            0 => wait(0).await,
            _ => Box::pin(descend(levels - 1)).await,
        }
    }
    let mut task = pin!(watch("deep", descend(100_000)));
    assert!(poll(task.as_mut()).is_pending());
    let task = find("deep").unwrap();
    assert_eq!(
        (task.frames().len(), task.frames()[63].function()),
        (64, "wait")
    );
    assert_eq!(task.to_string().matches("| … descend").count(), 1);
}

#[test]
fn jobs_on_a_pool_lose_no_message_while_they_are_dumped_and_listed() {
    #[suspend]
    async fn add_up(numbers: Receiver<u32>) -> u32 {
        let mut sum: u32 = 0;
        while let Some(number) = timeout(600 * SECOND, numbers.recv()).await.unwrap() {
            sum += number;
        }
        sum
    }
    let (sender, numbers) = channel(1);
    let body = async move {
        let adder = spawn(watch("adder", async { add_up(numbers).await }));
        let onlooker = spawn(async {
            loop {
                _ = (job_tree(), tasks());
                yield_now().await;
            }
        });
        for number in 1..=2000 {
            sender.send(number).await.unwrap();
        }
        drop(sender);
        let sum = adder.await;
        onlooker.cancel();
        sum.unwrap()
    };
    let pool = Dispatcher::pool(3);
    assert_eq!(
        block_on(async { with_context(&pool, body).await }),
        2000 * 2001 / 2
    );
}

#[test]
fn dump_prints_each_task_to_the_standard_error() {
    if std::env::var_os("DUMP").is_some() {
        let mut tasks = ["one", "two"].map(|name| Box::pin(watch(name, relay(1))));
        assert!(
            tasks
                .iter_mut()
                .all(|task| poll(task.as_mut()).is_pending())
        );
        return dump();
    }
    let mut again = Command::new(std::env::current_exe().unwrap());
    let output = again.arg("dump_prints_each").env("DUMP", "1").output();
    let text = String::from_utf8(output.unwrap().stderr).unwrap();
    let lines = Vec::from_iter(text.lines());
    assert_eq!(lines.len(), 6, "{text}");
    assert!(lines[3].starts_with("task \"two\" has been suspended for "));
    assert!(lines[5].starts_with("  | wait at Pending (") && lines[5].ends_with(": id = 2"));
}
