//! What the walk and the questions say.

use std::path::Path;

use unawait_views::quiz::{self, Topic};
use unawait_views::source::Source;
use unawait_views::walk::{self, Change, Choice, Moment};

fn parse(code: &str) -> Source {
    Source::parse(Path::new("a.rs"), code, 2024, &[]).unwrap()
}

/// The moment after these decisions. `Next` is none.
fn after(code: &str, decisions: &[usize]) -> Moment {
    let source = parse(code);
    let mut walk = walk::Walk::new(&source, &source.functions[0]).unwrap();
    for &decision in decisions {
        while walk.moment().choices == [Choice::Next] {
            walk.choose(0);
        }
        assert!(walk.choose(decision));
    }
    walk.moment()
}

fn ways(moment: &Moment) -> Vec<&str> {
    let ways = moment.choices.iter().map(|choice| match choice {
        Choice::Way(way) => way.as_str(),
        other => panic!("{other:?} is no way"),
    });
    ways.collect()
}

#[test]
fn a_future_is_said_to_borrow_only_what_it_surely_does() {
    let code = "async fn f(url: String) { let page = open(&url); save(&page).await }";
    let moment = after(code, &[0, 1]);
    let awaited = moment.frames[0].awaited.as_ref().unwrap();
    assert_eq!(awaited.borrows, ["page"]);
    assert_eq!(awaited.may_borrow, ["url"]);
}

#[test]
fn a_result_goes_straight_to_its_branch_and_is_no_variable() {
    let code = "async fn f() { while let Some(job) = next().await { run(job) } }";
    let moment = after(code, &[0, 0]);
    assert_eq!(
        moment.sentence,
        "`next()` is ready, so the same poll goes on: line 1 matches a value."
    );
    assert_eq!(ways(&moment), ["`Some(job)`", "`None`"]);
    assert!(moment.stack[0].locals.is_empty());
}

#[test]
fn a_line_is_named_once_and_its_condition_is_quoted() {
    let code = "async fn f(n: u32) {
        if n > 3 && !is_odd(n) {
            let (a, b) = pair();
        }
    }";
    let source = parse(code);
    let sentence = |choices| {
        walk::follow(&source, &source.functions[0], choices)
            .unwrap()
            .sentence
    };
    assert_eq!(sentence(&[0, 0]), "Line 2 tests `n > 3 && !is_odd(n)`.");
    assert_eq!(
        sentence(&[0, 0, 0]),
        "You chose `true`: line 3 puts `a` on the stack and puts `b` on the stack."
    );
    assert_eq!(
        sentence(&[0, 0, 0, 0]),
        "Line 4 ends a scope, which drops `b`, then `a`."
    );
}

#[test]
fn a_select_is_won_by_a_branch() {
    let code = "async fn f() { tokio::select! { _ = recv() => a(), _ = cancelled() => b() } }";
    assert_eq!(
        ways(&after(code, &[0, 0])),
        ["`Recv` wins", "`Cancelled` wins"]
    );
}

#[test]
fn a_guard_can_await_and_a_macro_can_return() {
    let code = "async fn f(v: V) { match v { A(n) if ask(n).await => go(), _ => {} } }";
    assert_eq!(after(code, &[0, 0, 1]).frames[0].label, "Ask");
    let code = "async fn f() { check!(x); go().await }";
    assert_eq!(
        ways(&after(code, &[0, 0])),
        ["the macro ends as usual", "the macro returns"]
    );
}

const PAY: &str = "async fn pay(customer: u32) -> u32 {
    let timer = Timer;
    let receipt: u32 = charge(customer).await;
    print(receipt).await;
    receipt
}";

#[test]
fn a_reason_meets_the_likely_mistake() {
    let question = quiz::ask(PAY, &Topic::Crosses("Charge".to_owned())).unwrap();
    let [customer, timer] = &question.reasons[..] else {
        panic!("{:?}", question.reasons);
    };
    assert!(customer.contains("read to make the call"), "{customer}");
    assert!(!timer.contains("type"), "{timer}");
}

#[test]
fn the_walk_of_a_wrong_label_opens_at_that_poll() {
    let (question, source) = (quiz::ask(PAY, &Topic::Labels).unwrap(), parse(PAY));
    assert_eq!(question.stops.len(), question.answer.len());
    for (poll, (&stop, &option)) in question.stops.iter().zip(&question.answer).enumerate() {
        let moment = walk::follow(&source, &source.functions[0], &question.walk[..stop]).unwrap();
        assert_eq!(moment.polls, poll + 1);
        assert!(moment.sentence.contains(&question.options[option]));
    }
}

#[test]
fn a_value_that_goes_is_told_why() {
    let code = "async fn f(id: u32, text: String, timer: Timer) {
        first().await;
        drop(timer);
        second(id, text).await;
    }";
    let source = parse(code);
    let gone = |choices| {
        let moment = walk::follow(&source, &source.functions[0], choices).unwrap();
        let fields = moment.frames[0].fields.iter();
        let gone = fields.filter(|it| it.change == Change::Gone);
        Vec::from_iter(gone.map(|it| format!("{} {}", it.name, it.why)))
    };
    assert_eq!(gone(&[0; 3]), ["timer dropped"]);
    assert_eq!(
        gone(&[0; 4]),
        ["id dead: no later line reads it", "text moved"]
    );
}

#[test]
fn the_arms_of_a_match_are_offered_as_written() {
    let code = "async fn f(n: u32) {
        match fetch().await {
            Ok(text) if text.is_empty() => {}
            Err(_) if n > 0 => nap().await,
            _ => {}
        }
    }";
    assert_eq!(
        ways(&after(code, &[0, 0])),
        ["`Ok(text) if text.is_empty()`", "`Err(_) if n > 0`", "`_`"]
    );
}

#[test]
fn a_block_that_awaits_ends_at_its_brace() {
    let code = "async fn f() {
        {
            let timer = Timer;
            nap().await;
        }
        rest().await;
    }";
    let moment = after(code, &[0, 0]);
    assert!(
        moment
            .sentence
            .ends_with("line 5 ends a scope, which drops `timer`."),
        "{}",
        moment.sentence
    );
    assert_eq!(moment.line, 5);
}

#[test]
fn an_awaited_variable_is_dropped_once() {
    let moment = after("async fn f() { let job = start(); job.await; }", &[0, 2]);
    assert_eq!(moment.drops, ["the awaited `job`"]);
}

#[test]
fn an_unknown_macro_is_told_why_it_has_a_label() {
    let source = parse("async fn f() { check!(x); }");
    let moment = walk::follow(&source, &source.functions[0], &[0, 0]).unwrap();
    assert!(
        moment
            .sentence
            .ends_with("polls `check!`, a macro that may hold an await.")
    );
}
