//! Which values a frame shows, why it hides the others, and what it says of the awaited future.

use std::cell::Cell;
use std::future::pending;

use unawait::inspect::{Hidden, Stepper};
use unawait::{Coroutine, suspend, yield_now};

#[derive(Debug, Default)]
struct Counter {
    count: u32,
}

impl Counter {
    #[suspend]
    async fn bump(&mut self, by: u32) -> u32 {
        self.count += 1;
        yield_now().await;
        self.count += by;
        yield_now().await;
        self.count
    }
}

/// The full snapshot at each suspension, up to the end.
fn steps<T, Source>(coroutine: Coroutine<T, Source>) -> String {
    let (mut stepper, mut steps) = (Stepper::new(coroutine), Vec::new());
    while stepper.step().is_pending() {
        steps.push(stepper.full_snapshot());
    }
    steps.join("\n--\n")
}

/// Why the outermost frame hides this variable at its first suspension, if it does.
fn hidden<T, Source>(coroutine: Coroutine<T, Source>, name: &str) -> Option<Hidden> {
    let mut stepper = Stepper::new(coroutine);
    assert!(stepper.step().is_pending());
    let frames = stepper.frames();
    let variable = frames[0].variables().iter().find(|it| it.name() == name);
    variable.expect("it crosses the await").hidden()
}

#[suspend]
async fn squares(count: u32) -> Vec<u32> {
    let mut list = Vec::new();
    for number in 1..count + 1 {
        list.push(number * number);
        yield_now().await;
    }
    list
}

#[test]
fn a_list_that_is_pushed_to_in_a_loop_grows() {
    insta::assert_snapshot!(steps(squares(2)), @r"
    squares at YieldNow
      list = [1] (borrowed)
      iterator = 2..3 (live)
    --
    squares at YieldNow
      list = [1, 4] (borrowed)
      iterator = 3..3 (live)
    ");
}

#[test]
fn a_list_of_the_students_own_type_grows_too() {
    #[suspend]
    async fn measure(name: &str) -> Counter {
        yield_now().await;
        let count = name.len() as u32;
        Counter { count }
    }
    #[suspend]
    async fn measure_all(names: &[&str]) -> Vec<Counter> {
        let mut list = Vec::new();
        for name in names {
            list.push(measure(name).await);
        }
        list
    }
    let steps = steps(measure_all(&["ada", "grace"]));
    assert!(steps.contains("list = [Counter { count: 3 }]"), "{steps}");
}

#[test]
fn a_mut_self_shows_its_fields_as_they_change() {
    insta::assert_snapshot!(steps(Counter::default().bump(5)), @r"
    bump at YieldNow
      self = Counter { count: 1 } (live)
      by = 5 (live)
    --
    bump at YieldNow2
      self = Counter { count: 6 } (live)
    ");
}

#[test]
fn the_result_of_a_method_shows_without_a_type_on_its_let() {
    #[suspend]
    async fn once() -> u32 {
        let mut counter = Counter::default();
        let a = counter.bump(5).await;
        yield_now().await;
        a
    }
    let steps = steps(once());
    assert!(steps.ends_with("\n  a = 6 (live)"), "{steps}");
}

#[test]
fn a_snapshot_has_the_same_values() {
    let mut counter = Counter::default();
    let (mut list, mut method) = (Stepper::new(squares(2)), Stepper::new(counter.bump(5)));
    assert!(list.step().is_pending() && method.step().is_pending());
    insta::assert_snapshot!(list.snapshot() + "\n" + &method.snapshot(), @r"
    squares at YieldNow
      list = [1]
      iterator = 2..3
    bump at YieldNow
      self = Counter { count: 1 }
      by = 5
    ");
}

#[test]
fn a_local_mutable_reference_shows() {
    #[suspend]
    async fn locals() {
        let mut number = 1;
        let mut counter = Counter::default();
        let plain: &mut i32 = &mut number;
        let own = &mut counter;
        yield_now().await;
        *plain += 1;
        own.count += 1;
    }
    assert_eq!(
        [hidden(locals(), "plain"), hidden(locals(), "own")],
        [None, None]
    );
}

#[test]
fn a_hidden_value_says_why() {
    struct Secret;

    #[suspend]
    async fn without_debug(secret: Secret) -> Secret {
        yield_now().await;
        secret
    }
    assert_eq!(
        hidden(without_debug(Secret), "secret"),
        Some(Hidden::NoDebug)
    );

    #[suspend]
    async fn lent() -> u32 {
        let mut counter = Counter::default();
        counter.bump(1).await
    }
    assert_eq!(hidden(lent(), "counter"), Some(Hidden::Lent));

    #[suspend]
    async fn moved(pair: (String, String)) -> String {
        drop(pair.0);
        yield_now().await;
        pair.1
    }
    assert_eq!(
        hidden(moved(Default::default()), "pair"),
        Some(Hidden::Moved)
    );

    #[suspend]
    async fn stale() {
        let text = String::from("gone");
        let _words = vec![text.as_str()];
        drop(text);
        yield_now().await;
    }
    assert_eq!(hidden(stale(), "_words"), Some(Hidden::Stale));

    #[suspend]
    async fn not_sync() -> u32 {
        let cell: &Cell<u32> = Box::leak(Box::new(Cell::new(1)));
        yield_now().await;
        cell.get()
    }
    assert_eq!(hidden(not_sync(), "cell"), Some(Hidden::NotSync));
}

#[test]
fn the_awaited_future_has_its_bytes_and_the_variables_that_it_borrows() {
    async fn upload(name: &str, rows: &[u32]) {
        let buffer = [0_u8; 16_384];
        pending::<()>().await;
        println!("{name} {rows:?} {buffer:?}");
    }
    #[suspend]
    async fn report(id: u32) -> u32 {
        let name = format!("report {id}");
        let rows = vec![id; 3];
        upload(&name, &rows).await;
        id
    }
    let mut stepper = Stepper::new(report(7));
    assert_eq!(stepper.frames()[0].awaited(), None);
    assert!(stepper.step().is_pending());

    let frame = &stepper.frames()[0];
    let (type_name, bytes) = frame.awaited().unwrap();
    assert!(type_name.contains("upload"), "{type_name}");
    assert_eq!(bytes, size_of_val(&upload("", &[])));
    let variables: usize = frame.variables().iter().map(|it| it.size()).sum();
    assert!(frame.size() - bytes - variables <= 64, "{frame:#}");
    let borrowed = Vec::from_iter(frame.awaited_borrows().map(|it| (it.name(), it.value())));
    assert_eq!(
        borrowed,
        [("name", Some("\"report 7\"")), ("rows", Some("[7, 7, 7]"))]
    );
    assert!(format!("{frame:#}").ends_with("bytes), which borrows name, rows"));
}
