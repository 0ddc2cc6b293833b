//! One small function for each rule, and a snapshot of what a pass makes of it.

mod print;

use insta::assert_snapshot;
use quote::{ToTokens, quote};

use crate::ir::Program;
use crate::ir::names::Names;
use crate::parse::options::Options;
use crate::parse::{self, Function};
use crate::plan::Plan;
use crate::{compile, resolve};

fn formatted(code: proc_macro2::TokenStream) -> String {
    prettyplease::unparse(&syn::parse2(code).unwrap())
}

fn resolved(source: &str) -> String {
    let mut names = Names::new(source.parse().unwrap());
    let function = Function::new(
        syn::parse_str(source).unwrap(),
        &Options::default(),
        &mut names,
    )
    .unwrap();
    let mut program = Program::new(names, 2024, function.nameable_output());
    let body = resolve::resolve(&mut program, &function).body;
    let body = print::named(&program, body.to_token_stream());
    formatted(quote!(async fn f() #body))
}

fn plan_with(source: &str, options: &Options, edition: u16) -> Plan {
    Plan::of(
        parse::parse(source.parse().unwrap()).unwrap(),
        options,
        edition,
    )
    .unwrap()
}

fn plan(source: &str) -> Plan {
    plan_with(source, &Options::default(), 2024)
}

fn expansion(source: &str) -> String {
    formatted(
        compile(quote!(), source.parse().unwrap(), 2024)
            .unwrap()
            .code,
    )
}

const REPORT: &str = r#"async fn report(id: u32) -> String {
    let rows: Vec<u32> = load(id).await;
    let total: u32 = rows.iter().sum();
    let name = format!("report {id}");
    save(&name).await;
    format!("{name}: {total}")
}"#;

#[test]
fn resolve_tells_shadowed_variables_apart() {
    assert_snapshot!(resolved(
        "async fn f(x: u32) { let x = x + 1; { let x = g(x); } match x { Some(x) if x > 0 => x, None => x }; }"
    ));
}

#[test]
fn resolve_finds_variables_in_macros() {
    assert_snapshot!(resolved(
        r#"async fn f(a: u32, width: usize) { println!("{a:width$} {}", g().await); unheard_of!(a => 1); }"#
    ));
}

#[test]
fn lower_keeps_the_order_of_operands_and_temporaries() {
    assert_snapshot!(print::arms(&plan(
        "async fn f() { let n = g(first(), &second(), third().await, fourth()); h(n); }"
    )));
}

#[test]
fn lower_joins_only_where_two_arms_meet() {
    assert_snapshot!(print::arms(&plan(
        "async fn f(c: bool) { if c { a().await; return; } one(); if c { b().await; } two(); }"
    )));
}

#[test]
fn lower_turns_loops_into_labels() {
    assert_snapshot!(print::arms(&plan(
        "async fn f(n: u32) { for i in 0..n { if skip(i) { continue; } if g(i).await { break; } } }"
    )));
}

#[test]
fn lower_ends_a_tails_temporaries_by_the_edition() {
    let source = "async fn f() { let n = { let local = g(); h(&temporary()).await }; k(n); }";
    let [before, since] =
        [2021, 2024].map(|edition| print::arms(&plan_with(source, &Options::default(), edition)));
    assert_snapshot!(format!("2021\n{before}\n2024\n{since}"));
}

#[test]
fn graph_has_an_edge_for_each_way() {
    assert_snapshot!(print::graph(&plan(
        "async fn f(a: A, b: B) { while more(&a) { if g().await { drop(b.0); break; } } }"
    )));
}

#[test]
fn analyse_gives_the_first_reason_that_applies() {
    assert_snapshot!(print::promotion(&plan(
        "async fn f(dead: Vec<u32>, live: String, lent: [u8; 4], guard: Guard) { start(&lent); g(dead.len()).await; h(live).await; }"
    )));
}

#[test]
fn analyse_follows_a_variable_round_a_loop() {
    assert_snapshot!(print::promotion(&plan(
        "async fn f(step: u32) { let mut n = 0; loop { g(n).await; n += step; h().await; } }"
    )));
}

#[test]
fn analyse_keeps_in_place_what_may_have_moved() {
    assert_snapshot!(print::promotion(&plan(
        "async fn f(a: A, b: B, c: C) { if coin() { drop(a); } drop(b.part); drop(c); g().await; }"
    )));
}

#[test]
fn analyse_releases_dead_variables_on_request() {
    let options = Options {
        release_dead: true,
        ..Options::default()
    };
    let source = "async fn f(dead: A, _kept: B, held: C) { let view = &held; g().await; h(view); }";
    assert_snapshot!(print::promotion(&plan_with(source, &options, 2024)));
}

#[test]
fn emit_fits_two_awaits_in_ninety_lines() {
    let code = expansion(REPORT);
    let count = code.lines().count();
    assert!(count <= 90, "{count} lines");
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
