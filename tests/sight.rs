//! Inspection hides a value that may dangle or be borrowed mutably, and shows it where it cannot.
#![allow(
    unreachable_code,
    unused_must_use,
    unused_variables,
    unused_assignments
)]

use std::cell::Cell;
use std::sync::{Arc, Mutex};

use unawait::inspect::Stepper;
use unawait::{Coroutine, suspend, yield_now};

/// Whether the variable has a value to show, at each suspension where the frame has it.
fn shown<T, Source>(name: &str, call: Coroutine<T, Source>, steps: usize) -> Vec<bool> {
    let (mut stepper, mut shown) = (Stepper::new(call), Vec::new());
    for _ in 0..steps {
        assert!(stepper.step().is_pending());
        let frames = stepper.frames();
        let found = frames[0].variables().iter().find(|it| it.name() == name);
        shown.extend(found.map(|variable| variable.value().is_some()));
    }
    shown
}

#[test]
fn a_reference_into_the_last_round_of_a_loop() {
    #[suspend]
    async fn subject() {
        let mut last;
        for round in 0..2 {
            let line = format!("line {round}");
            yield_now().await;
            last = Some(line.as_str());
            println!("{last:?}");
        }
    }
    assert_eq!(shown("last", subject(), 2), [false]);
}

#[test]
fn a_list_that_was_filled_through_a_reference() {
    #[suspend]
    async fn subject() {
        let text = String::from("hello world");
        let mut words = Vec::new();
        let view = &mut words;
        view.push(text.split_at(5).0);
        yield_now().await;
        drop(text);
        yield_now().await;
    }
    assert_eq!(shown("words", subject(), 2), [true, false]);
}

#[test]
fn a_read_that_cannot_be_reached_proves_nothing() {
    #[suspend]
    async fn subject() {
        let cell = Mutex::new(None);
        {
            let text = String::from("hello");
            cell.lock().unwrap().replace(text.as_str());
            yield_now().await;
        }
        yield_now().await;
        std::process::exit(1);
        cell.lock();
    }
    assert_eq!(shown("cell", subject(), 2).pop(), Some(false));
}

#[test]
fn a_reference_to_the_temporary_of_a_macro() {
    macro_rules! refs {
        ($($value:expr),*) => { [$(&$value),*] };
    }
    #[suspend]
    async fn subject() {
        let words = std::future::ready(refs![String::from("hello")]).await;
        yield_now().await;
    }
    assert_eq!(shown("words", subject(), 1), [false]);
}

#[test]
fn a_reference_that_a_name_passes_off_as_a_string() {
    #[suspend]
    async fn subject() {
        let text = String::from("hello world");
        let words: Vec<&str> = text.split(' ').collect();
        let first = (&words[0]).to_owned();
        std::hint::black_box((&first, &text));
        yield_now().await;
        drop(text);
        yield_now().await;
    }
    assert_eq!(shown("first", subject(), 2), [true, false]);
}

#[test]
fn a_mutable_borrow_in_a_variable_or_a_cell() {
    #[suspend]
    async fn subject() {
        let (mut first, mut second) = (vec![1], vec![2]);
        let slice = first.as_mut_slice();
        let cell = Cell::new(None);
        cell.set(second.first_mut());
        yield_now().await;
        slice[0] = *cell.take().unwrap();
    }
    for name in ["first", "second"] {
        assert_eq!(shown(name, subject(), 1), [false]);
    }
}

#[test]
fn a_field_that_has_been_moved_out_borrows_nothing() {
    #[derive(Debug)]
    struct Body(String);
    #[suspend]
    async fn subject(message: (Body, Body)) -> usize {
        let body = message.0;
        yield_now().await;
        drop(message.1);
        yield_now().await;
        body.0.len()
    }
    assert_eq!(
        shown("body", subject((Body("a".into()), Body("b".into()))), 2),
        [true, true]
    );
}

#[test]
fn a_reference_that_its_own_statement_outdates() {
    #[suspend]
    async fn subject() {
        let mut list = vec![1_u64];
        let first = list.first();
        yield_now().await;
        list.push(*first.unwrap());
        yield_now().await;
    }
    assert_eq!(shown("first", subject(), 2), [true, false]);
}

#[test]
fn a_reference_that_a_shared_use_of_a_cell_outdates() {
    #[suspend]
    async fn subject(cell: &mut Mutex<Vec<String>>) {
        let first = cell.get_mut().unwrap().first();
        Mutex::lock(&*cell).unwrap().clear();
        yield_now().await;
    }
    let mut cell = Mutex::new(vec!["a".to_owned()]);
    assert_eq!(shown("first", subject(&mut cell), 1), [false]);
}

#[test]
fn the_other_half_of_a_pair_that_shares_a_cell() {
    fn twins<'a>() -> [std::sync::Arc<Mutex<&'a str>>; 2] {
        let first = std::sync::Arc::new(Mutex::new(""));
        [first.clone(), first]
    }
    #[suspend]
    async fn subject() {
        let text = String::from("hello");
        let [sender, receiver] = twins();
        *sender.lock().unwrap() = &text;
        yield_now().await;
        drop(text);
        yield_now().await;
    }
    assert_eq!(shown("receiver", subject(), 2).pop(), Some(false));
}

struct Store(Vec<String>);

impl Store {
    fn first(&self) -> &str {
        &self.0[0]
    }
    fn reset(&mut self, length: usize) {
        self.0 = Vec::with_capacity(length);
    }
}

fn store() -> Store {
    Store(vec!["hello".to_owned()])
}

#[test]
fn a_reference_that_a_method_of_a_unique_reference_outdates() {
    #[suspend]
    async fn argument(store: &mut Store) {
        let name = std::future::ready(store.first()).await;
        yield_now().await;
        assert_eq!(name, "hello");
        store.reset(0);
        yield_now().await;
    }
    #[suspend]
    async fn local(store: &mut Store) {
        let view = std::convert::identity(&mut *store);
        let name = std::convert::identity(view.first());
        view.reset(0);
        yield_now().await;
    }
    assert_eq!(shown("name", argument(&mut store()), 2), [true, false]);
    assert_eq!(shown("name", local(&mut store()), 1), [false]);
}

#[test]
fn a_reference_that_a_call_outdates_after_awaiting_its_argument() {
    #[suspend]
    async fn subject(mut store: Store) {
        let name = store.first();
        yield_now().await;
        store.reset(std::future::ready(name.len()).await);
        yield_now().await;
    }
    assert_eq!(shown("name", subject(store()), 2).pop(), Some(false));
}

#[test]
fn a_reference_that_a_call_inside_println_outdates() {
    #[suspend]
    async fn subject(stores: &mut Vec<Store>) {
        let view = std::convert::identity(&mut *stores);
        let name = std::convert::identity(view[0].first());
        println!("{name}");
        println!("{:?}", view.pop().unwrap().0);
        yield_now().await;
    }
    assert_eq!(shown("name", subject(&mut vec![store()]), 1), [false]);
}

#[test]
fn what_is_shared_with_a_value_that_has_no_debug() {
    struct Hub<'a>(Arc<Mutex<Vec<&'a str>>>);
    impl<'a> Hub<'a> {
        fn view(&self) -> Arc<Mutex<Vec<&'a str>>> {
            self.0.clone()
        }
    }
    fn add<'a>(hub: &Hub<'a>, text: &'a str) {
        hub.0.lock().unwrap().push(text);
    }
    #[suspend]
    async fn subject() {
        let hub = Hub(Arc::default());
        let view = hub.view();
        {
            let text = String::from("hello");
            add(&hub, &text);
            yield_now().await;
        }
        yield_now().await;
    }
    assert_eq!(shown("view", subject(), 2).pop(), Some(false));
}

#[test]
fn a_read_in_a_log_line_proves_nothing() {
    macro_rules! trace {
        ($($token:tt)*) => {
            ()
        };
    }
    #[suspend]
    async fn subject(context: (&mut Vec<String>,)) {
        let first = context.0[0].as_bytes();
        context.0.clear();
        yield_now().await;
        trace!("{:?}", first);
    }
    let mut lines = vec!["a".into()];
    assert_eq!(shown("first", subject((&mut lines,)), 1), [false]);
}
