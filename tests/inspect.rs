//! Looking into coroutines from code: frames, the stepper, snapshots and the job tree.

use std::cell::Cell;
use std::fmt;
use std::future::poll_fn;
use std::pin::Pin;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::task::Poll;
use std::time::Duration;

use unawait::inspect::{FrameView, Reason, Stepper, watch, watch_debug};
use unawait::{Dispatcher, JobBuilder, JobTree, delay, job_tree, now, promise, simulate};
use unawait::{spawn, suspend, timeout, with_context, yield_now};

const SECOND: Duration = Duration::from_secs(1);

/// It has a destructor, and no `Debug`.
struct Ticket<'count>(&'count Cell<u32>);

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        self.0.set(self.0.get() + 1);
    }
}

const REPORT_LINE: u32 = line!() + 2;
#[suspend]
async fn report(id: u32, drops: &Cell<u32>) -> u32 {
    let _ticket = Ticket(drops);
    let mut rows = Vec::new();
    fill(&mut rows, id).await;
    let total: u32 = rows.iter().sum();
    yield_now().await;
    total + id
}

#[suspend]
async fn fill(rows: &mut Vec<u32>, row: u32) {
    yield_now().await;
    rows.push(row);
}

#[suspend]
async fn hold<T>(value: T) -> T {
    yield_now().await;
    value
}

#[suspend]
async fn nap(seconds: u32) -> u32 {
    delay(seconds * SECOND).await;
    seconds
}

#[suspend]
async fn depth(levels: u32) {
    match levels {
        0 => delay(SECOND).await,
        _ => Box::pin(depth(levels - 1)).await,
    }
}

#[test]
fn a_frame_gives_its_place_and_each_variables_type_size_and_value() {
    let drops = Cell::new(0);
    let mut stepper = Stepper::new(report(7, &drops));
    assert_eq!(stepper.frames()[0].line(), REPORT_LINE);
    assert!(stepper.step().is_pending());

    let frames = stepper.frames();
    let places: Vec<_> = frames.iter().map(|f| (f.function(), f.label())).collect();
    assert_eq!(places, [("report", "Fill"), ("fill", "YieldNow")]);
    let outer = &frames[0];
    assert_eq!((outer.file(), outer.line()), (file!(), REPORT_LINE + 3));
    assert!(outer.size() > outer.variables().iter().map(|v| v.size()).sum());

    let variable = |name| outer.variables().iter().find(|v| v.name() == name).unwrap();
    let (id, rows) = (variable("id"), variable("rows"));
    assert_eq!(
        (id.type_name(), id.size(), id.value()),
        ("u32", 4, Some("7"))
    );
    assert_eq!((rows.reason(), rows.value()), (Reason::Borrowed, None));
    let size = size_of::<Vec<u32>>();
    assert_eq!(
        format!("{rows:#}"),
        format!("rows: Vec<u32> (borrowed, {size} bytes)")
    );
    assert_eq!(variable("_ticket").reason(), Reason::Destructor);
}

#[test]
fn each_step_is_one_resume() {
    let drops = Cell::new(0);
    let mut stepper = Stepper::new(report(7, &drops));
    let mut snapshots = vec![stepper.snapshot()];
    while stepper.step().is_pending() {
        snapshots.push(stepper.snapshot());
    }
    snapshots.push(stepper.snapshot());
    insta::assert_snapshot!(snapshots.join("\n--\n"), @r"
    report at Start
      id = 7
      drops = Cell { value: 0 }
    --
    report at Fill
      id = 7
      _ticket (destructor)
      rows (borrowed)
    fill at YieldNow
      rows = []
      row = 7
    --
    report at YieldNow
      id = 7
      _ticket (destructor)
      rows = [7]
      total = 7
    --
    ended
    ");
}

#[test]
fn an_outline_lists_every_label_and_runs_nothing() {
    let drops = Cell::new(0);
    insta::assert_snapshot!(report(7, &drops).outline(), @r"
    report
      Start: id (live), drops (live)
      Fill: id (live), _ticket (destructor), rows (borrowed)
      YieldNow: id (live), _ticket (destructor), rows (borrowed), total (live)
    ");
    assert_eq!(drops.get(), 0);
}

#[test]
fn snapshots_do_not_change_when_lines_shift() {
    mod moved {
        #[unawait::suspend]
        pub async fn hold<T>(value: T) -> T {
            // A comment, and so other lines.
            unawait::yield_now().await;

            value
        }
    }
    assert_eq!(hold(1).outline(), moved::hold(1).outline());
    let (mut here, mut there) = (Stepper::new(hold(1)), Stepper::new(moved::hold(1)));
    assert_eq!((here.step(), there.step()), (Poll::Pending, Poll::Pending));
    assert_ne!(here.frames()[0].line(), there.frames()[0].line());
    assert_eq!(here.snapshot(), there.snapshot());
}

#[test]
fn dropping_a_stepper_cancels_its_coroutine() {
    let drops = Cell::new(0);
    let mut stepper = Stepper::new(report(7, &drops));
    assert!(stepper.step().is_pending());
    drop(stepper);
    assert_eq!(drops.get(), 1);
}

#[test]
fn a_stepper_knows_whether_it_was_woken() {
    #[suspend]
    async fn wait(answer: unawait::Promise<u32>) -> u32 {
        answer.await.unwrap()
    }
    let (completer, answer) = promise();
    let mut stepper = Stepper::new(wait(answer));
    assert!(stepper.is_woken());
    assert!(stepper.step().is_pending() && !stepper.is_woken());
    completer.complete(42);
    assert!(stepper.is_woken());
    assert_eq!(stepper.step(), Poll::Ready(42));
}

#[test]
fn a_stepper_waits_for_timers_inside_a_simulation() {
    simulate(async {
        let mut stepper = Stepper::new(nap(60));
        assert!(stepper.step().is_pending());
        stepper.woken().await;
        assert_eq!((now(), stepper.frames()[0].label()), (60 * SECOND, "Delay"));
        assert_eq!(stepper.step(), Poll::Ready(60));
    });
}

#[test]
fn a_debug_that_is_missing_fails_or_panics_breaks_nothing() {
    struct Moody(bool);
    impl fmt::Debug for Moody {
        fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            assert!(self.0);
            formatter.write_str("half").and(Err(fmt::Error))
        }
    }
    #[suspend]
    async fn keep(fails: Moody, panics: Moody, plain: Ticket<'_>) {
        drop((fails, panics, plain));
    }
    let drops = Cell::new(0);
    assert_eq!(
        keep(Moody(true), Moody(false), Ticket(&drops)).snapshot(),
        "keep at Start\n  fails = half…\n  panics = <its Debug panicked>\n  plain (live)"
    );
}

#[test]
fn nothing_is_printed_until_somebody_looks() {
    struct Counted<'count>(&'count Cell<u32>);
    impl fmt::Debug for Counted<'_> {
        fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
            self.0.set(self.0.get() + 1);
            Ok(())
        }
    }
    #[suspend]
    async fn keep(value: Counted<'_>) -> Counted<'_> {
        yield_now().await;
        value
    }
    let prints = Cell::new(0);
    simulate(keep(Counted(&prints)));
    assert_eq!(prints.get(), 0);
    keep(Counted(&prints)).frames();
    assert_eq!(prints.get(), 1);
}

#[test]
fn names_lines_and_types_take_no_room_in_a_frame() {
    #[suspend]
    async fn one(words: [usize; 4]) -> usize {
        words[0]
    }
    // The header, the label and the slot's flag.
    let overhead = one([0; 4]).frames()[0].size() - size_of::<[usize; 4]>();
    assert!(overhead <= 4 * size_of::<usize>(), "{overhead}");
}

#[test]
fn a_value_that_is_in_use_or_partly_moved_is_not_read() {
    #[derive(Debug)]
    struct Loud(u32);
    #[suspend]
    async fn careful() -> u32 {
        let mut counter = Loud(0);
        let alias = &mut counter.0;
        let pair = (String::from("gone"), String::from("here"));
        drop(pair.0);
        yield_now().await;
        *alias += pair.1.len() as u32;
        counter.0
    }
    let mut stepper = Stepper::new(careful());
    assert!(stepper.step().is_pending());
    let frames = stepper.frames();
    for name in ["counter", "pair"] {
        let variable = frames[0].variables().iter().find(|v| v.name() == name);
        assert_eq!(variable.unwrap().value(), None, "{name}");
    }
    assert_eq!(stepper.step(), Poll::Ready(4));
}

fn chains(tree: &JobTree) -> Vec<Vec<&str>> {
    let chain = |frames: &[FrameView]| frames.iter().map(FrameView::label).collect();
    tree.jobs().iter().map(|job| chain(job.frames())).collect()
}

#[test]
fn the_job_tree_has_the_chains_of_suspended_and_ready_jobs_and_disturbs_none() {
    simulate(async {
        let sleeper = spawn(nap(5));
        spawn(depth(1));
        spawn(async { nap(1).await });
        yield_now().await;
        spawn(nap(1));
        let tree = job_tree();
        let expected: [&[&str]; 5] = [&[], &["Delay"], &["Depth", "Delay"], &[], &["Start"]];
        assert_eq!(chains(&tree), expected);
        assert!(tree.to_string().contains("): seconds = 5\n"), "{tree}");
        assert_eq!((sleeper.await.unwrap(), now()), (5, 5 * SECOND));
    });
}

#[test]
fn where_a_job_is_watched_the_tree_goes_on_through_a_timeout_a_block_and_a_box() {
    #[suspend]
    async fn guarded() -> bool {
        let boxed: Pin<Box<dyn Future<Output = u32> + Send>> = Box::pin(async { nap(5).await });
        timeout(9 * SECOND, boxed).await.is_ok()
    }
    simulate(async {
        let job = spawn(watch("guarded", guarded()));
        delay(SECOND).await;
        let tree = job_tree();
        assert_eq!(chains(&tree)[1], ["Timeout", "Delay"]);
        assert_eq!(tree.jobs()[1].frames()[1].depth(), 1);
        assert!(tree.to_string().contains("): seconds = 5\n"), "{tree}");
        assert_eq!(job_tree().to_string(), tree.to_string());
        assert_eq!((job.await.unwrap(), now()), (true, 5 * SECOND));
    });
}

#[test]
fn the_job_tree_polls_no_job() {
    simulate(async {
        let polls = Arc::new(AtomicU32::new(0));
        let counted = |mut future: Pin<Box<dyn Future<Output = ()> + Send>>| {
            let polls = polls.clone();
            poll_fn(move |context| {
                polls.fetch_add(1, Relaxed);
                future.as_mut().poll(context)
            })
        };
        let pool = Dispatcher::pool(1);
        JobBuilder::new()
            .on(&pool)
            .spawn(counted(Box::pin(delay(9 * SECOND))));
        spawn(counted(Box::pin(delay(9 * SECOND))));
        delay(SECOND).await;
        spawn(counted(Box::pin(yield_now())));
        yield_now().await;
        spawn(counted(Box::pin(yield_now())));
        assert_eq!((job_tree().jobs().len(), polls.load(Relaxed)), (5, 3));
    });
}

#[test]
fn the_job_tree_has_a_debug_only_of_a_task_that_asked_for_it() {
    #[derive(Debug)]
    struct Order;
    #[suspend]
    async fn keep(order: Order, table: u32) -> (Order, u32) {
        delay(9 * SECOND).await;
        (order, table)
    }
    #[suspend]
    async fn ask() {
        watch_debug("asks", keep(Order, 2)).await;
    }
    simulate(async {
        spawn(keep(Order, 1));
        spawn(ask());
        yield_now().await;
        let tree = job_tree();
        let text = tree.to_string();
        assert!(text.contains("): order: Order, table = 1\n"), "{text}");
        assert!(text.contains("): order = Order, table = 2\n"), "{text}");
        assert_eq!(tree.jobs()[2].frames()[1].depth(), 1);
    });
}

#[test]
fn another_thread_does_not_look_into_a_job_of_the_main_thread() {
    simulate(async {
        let pool = Dispatcher::pool(1);
        #[suspend]
        async fn local(shared: Rc<u32>) -> u32 {
            delay(9 * SECOND).await;
            *shared
        }
        unawait::spawn_local(local(Rc::new(1)));
        JobBuilder::new().on(&pool).spawn(nap(9));
        delay(SECOND).await;
        assert_eq!(chains(&job_tree())[1..], [["Delay"], ["Delay"]]);
        let from_afar = with_context(&pool, async { job_tree() }).await;
        assert_eq!(chains(&from_afar)[1..3], [vec![], vec!["Delay"]]);
    });
}

#[test]
fn a_dump_is_short_however_deep_the_chain_or_big_the_value() {
    #[suspend]
    async fn big(numbers: Vec<u32>) -> Vec<u32> {
        numbers
    }
    simulate(async {
        spawn(depth(999));
        yield_now().await;
        spawn(big(vec![0; 100_000]));
        let tree = job_tree();
        assert_eq!(tree.jobs()[1].frames().len(), 1000);
        let text = tree.to_string();
        assert!(text.contains("| (984 more)") && text.len() < 3000, "{text}");
    });
}

#[test]
fn the_job_tree_has_the_chains_of_the_root_and_of_a_fallible_job() {
    #[suspend]
    async fn fallible() -> Result<u32, &'static str> {
        Ok(nap(5).await)
    }
    #[suspend]
    async fn root() -> JobTree {
        unawait::try_spawn(fallible());
        spawn(async { job_tree() }).await.unwrap()
    }
    let expected: [&[&str]; 3] = [&["Spawn"], &["Nap", "Delay"], &[]];
    assert_eq!(chains(&simulate(root())), expected);
}

#[suspend]
#[allow(unreachable_code, unused_variables)]
async fn reads_after_a_call_that_never_returns() {
    let text = String::from("freed");
    let view = text.as_str();
    yield_now().await;
    drop(text);
    yield_now().await;
    std::process::abort();
    println!("{view}");
}

#[test]
fn a_reference_is_not_read_once_its_owner_has_gone() {
    let mut stepper = Stepper::new(reads_after_a_call_that_never_returns());
    let shown = [(); 2].map(|()| {
        assert!(stepper.step().is_pending());
        stepper.snapshot().contains("view = \"freed\"")
    });
    assert_eq!(shown, [true, false]);
}

/// Its `DerefMut` frees the text.
struct Renewing(String, Vec<()>);

impl std::ops::Deref for Renewing {
    type Target = Vec<()>;

    fn deref(&self) -> &Vec<()> {
        &self.1
    }
}

impl std::ops::DerefMut for Renewing {
    fn deref_mut(&mut self) -> &mut Vec<()> {
        self.0 = String::new();
        &mut self.1
    }
}

#[suspend]
#[allow(unreachable_code, unused_variables, clippy::unit_arg)]
async fn begins_a_call_that_frees() {
    let mut list = Renewing("freed".into(), Vec::new());
    let view = &list.0[..];
    list.push(yield_now().await);
    std::process::abort();
    println!("{view}");
}

#[test]
fn a_reference_is_not_read_once_a_begun_call_may_have_freed_its_target() {
    let mut stepper = Stepper::new(begins_a_call_that_frees());
    assert!(stepper.step().is_pending());
    let snapshot = stepper.snapshot();
    assert!(snapshot.contains("view") && !snapshot.contains("view = \""));
}
