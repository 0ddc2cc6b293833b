//! One small function for each rule, and a snapshot of what a pass makes of it.

use insta::assert_snapshot;
use quote::quote;

use crate::{compile, passes};

// The stages that `cargo unawait passes` prints, counted from 0.
const ARMS: usize = 1;
const LIVENESS: usize = 2;
const PROMOTION: usize = 3;

fn expansion(source: &str) -> String {
    let machine = compile(quote!(), source.parse().unwrap(), 2024).unwrap();
    prettyplease::unparse(&syn::parse2(machine.code).unwrap())
}

const REPORT: &str = r#"async fn report(id: u32) -> String {
    let rows: Vec<u32> = load(id).await;
    let total: u32 = rows.iter().sum();
    let name = format!("report {id}");
    save(&name).await;
    format!("{name}: {total}")
}"#;

macro_rules! stage_tests {
    ($($name:ident, $stage:ident: $source:literal;)*) => {$(
        #[test]
        fn $name() {
            let stages = passes(quote!(), $source.parse().unwrap(), 2024).unwrap();
            assert_snapshot!(stages[$stage].text);
        }
    )*};
}

stage_tests! {
    resolve_tells_shadowed_variables_apart, ARMS:
        "async fn f(x: u32) { let x = x + 1; { let x = g(x).await; } match x { Some(x) if x > 0 => h(x).await, None => x }; }";
    resolve_finds_variables_in_macros, ARMS:
        r#"async fn f(a: u32, width: usize) { println!("{a:width$} {}", g().await); unheard_of!(a => 1); }"#;
    lower_keeps_the_order_of_operands_and_temporaries, ARMS:
        "async fn f() { let n = g(first(), &second(), third().await, fourth()); h(n); }";
    lower_joins_only_where_two_arms_meet, ARMS:
        "async fn f(c: bool) { if c { a().await; return; } one(); if c { b().await; } two(); }";
    lower_turns_loops_into_labels, ARMS:
        "async fn f(n: u32) { for i in 0..n { if skip(i) { continue; } if g(i).await { break; } } }";
    liveness_follows_each_way, LIVENESS:
        "async fn f(a: A, b: B) { while more(&a) { if g().await { drop(b.0); break; } } }";
    analyse_gives_the_first_reason_that_applies, PROMOTION:
        "async fn f(dead: Vec<u32>, live: String, lent: [u8; 4], guard: Guard) { start(&lent); g(dead.len()).await; h(live).await; }";
    analyse_follows_a_variable_round_a_loop, PROMOTION:
        "async fn f(step: u32) { let mut n = 0; loop { g(n).await; n += step; h().await; } }";
    analyse_keeps_in_place_what_may_have_moved, PROMOTION:
        "async fn f(a: A, b: B, c: C) { if coin() { drop(a); } drop(b.part); drop(c); g().await; }";
}

#[test]
fn lower_ends_a_tails_temporaries_by_the_edition() {
    let source = "async fn f() { let n = { let local = g(); h(&temporary()).await }; k(n); }";
    let arms = |edition| passes(quote!(), source.parse().unwrap(), edition).unwrap();
    let [before, since] = [2021, 2024].map(|edition| arms(edition)[ARMS].text.clone());
    assert_snapshot!(format!("2021\n{before}\n2024\n{since}"));
}

#[test]
fn analyse_releases_dead_variables_on_request() {
    let source = "async fn f(dead: A, _kept: B, held: C) { let view = &held; g().await; h(view); }";
    let stages = passes(quote!(release_dead), source.parse().unwrap(), 2024).unwrap();
    assert_snapshot!(stages[PROMOTION].text);
}

#[test]
fn emit_fits_two_awaits_in_a_hundred_lines() {
    let code = expansion(REPORT);
    let count = code.lines().count();
    assert!(count <= 100, "{count} lines");
    assert_snapshot!(code);
}

#[test]
fn emit_leaves_a_loop_without_awaits_whole() {
    assert_snapshot!(expansion(
        "async fn f(rows: &[u32]) -> Option<u32> { let mut sum: u32 = 0; for row in rows { sum += row; } g(sum).await? }"
    ));
}

#[test]
fn emit_asks_rustc_about_moves() {
    assert_snapshot!(expansion(
        "async fn f(request: Request, pair: Pair) { request.send(); drop(pair.0); g().await; }"
    ));
}

#[test]
fn emit_runs_an_unknown_macro_as_one_step() {
    assert_snapshot!(expansion(
        "async fn f(text: String) -> usize { unheard_of!(text); text.len() }"
    ));
}

#[test]
fn emit_checks_the_lifted_function_only_where_it_is_rearranged() {
    let [plain, rearranged] = ["g(first()).await", "g(first(), second().await)"]
        .map(|body| expansion(&format!("async fn f() {{ {body}; }}")));
    assert!(!plain.contains("Either::"));
    assert_snapshot!(rearranged);
}

#[test]
fn emit_needs_no_replay_where_a_pattern_leaves_nothing() {
    let replays = |pat| {
        let source =
            format!("async fn f(job: Job) {{ match job {{ {pat} => g(path).await, _ => {{}} }} }}");
        expansion(&source).contains("call.replay(")
    };
    assert!(!replays("Some(Job::Save(path, text))"));
    assert!(replays("Job::Save(path, ..)") && replays("Job::Save(path, Guard(id))"));
}
