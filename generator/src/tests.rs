//! Tests that need no compiler. Validity is checked by every run of the tester itself.

use crate::census::Census;
use crate::construct::Construct as C;
use crate::random::{case, has_disguise};
use crate::shrink::shrink;
use crate::tally::Tally;
use crate::tree::{Alias, Node};
use crate::verdict::{Class, Failure, Runs, Verdict};

fn census(edition: u16) -> Census {
    let mut census = Census::new();
    for seed in 0..1000 {
        census.add(&case(seed, edition));
    }
    census
}

#[test]
fn a_seed_decides_its_case() {
    for seed in 0..20 {
        assert_eq!(case(seed, 2024), case(seed, 2024));
        assert_ne!(case(seed, 2024).source(), case(seed + 1, 2024).source());
    }
}

#[test]
fn a_thousand_cases_have_every_construct_and_await_in_every_operand() {
    let census = census(2024);
    assert_eq!(census.missing(), []);
    let calls = [
        C::Call,
        C::MethodRef,
        C::MethodMut,
        C::MethodSelf,
        C::Format,
        C::Vec,
    ];
    let literals = [C::Tuple, C::Array, C::Struct, C::StructBase];
    let operators = [C::Binary, C::ShortCircuit, C::Index, C::Try, C::Guard];
    let assignments = [C::Assign, C::AssignIndex, C::AssignCompound];
    for construct in [&calls[..], &literals, &operators, &assignments].concat() {
        assert!(census.around_await(construct) > 0, "{construct:?}");
    }
}

#[test]
fn older_editions_lack_only_what_they_cannot_compile() {
    let partial = [C::LetChain, C::CapturePart, C::CaptureCopy];
    assert_eq!(census(2018).missing(), partial);
    assert_eq!(census(2021).missing(), [C::LetChain]);
}

#[test]
fn shrinking_keeps_the_failure_and_little_else() {
    let fails = |case: &Node| case.source().contains(".close(");
    let large = (0..).map(|seed| case(seed, 2024));
    for case in large
        .filter(|case| fails(case) && case.source().len() > 900)
        .take(3)
    {
        let judge = |cases: &[Node]| Ok(cases.iter().map(|c| fails(c).then_some(())).collect());
        let (small, ()) = shrink(case, (), judge).unwrap();
        assert!(fails(&small));
        assert!(
            small.formatted().lines().count() <= 12,
            "{}",
            small.formatted()
        );
    }
}

#[test]
fn a_disguised_macro_takes_the_name_and_the_real_one_keeps_its_path() {
    let import = Node {
        alias: Some(Alias {
            real: "eat",
            name: "vec",
        }),
        ..Node::text("use probe::eat as vec;")
    };
    let case = Node::list(vec![import, Node::text("eat!(vec![1]);")]);
    assert_eq!(
        case.plain().trim(),
        "use probe::eat as vec; vec!(std::vec![1]);"
    );
}

#[test]
fn the_seed_tells_which_cases_have_a_disguise() {
    for seed in 0..40 {
        assert_eq!(case(seed, 2024).disguise().is_some(), has_disguise(seed));
    }
}

#[test]
fn a_crash_is_named_by_its_cause() {
    let kind = |stderr| Failure::crash("signal: 11", stderr).kind;
    let report = "during inspection\nSUMMARY: AddressSanitizer: heap-use-after-free (a.exe+0x1)";
    assert_eq!(kind(report), "heap-use-after-free during inspection");
    assert_eq!(kind("fault: the case hangs"), "the case hangs");
    assert_eq!(kind(""), "signal: 11");
}

#[test]
fn only_faults_fail_the_run_and_the_smallest_comes_first() {
    let failed = |class, kind: &str| {
        let (kind, text) = (kind.to_owned(), String::new());
        Verdict::Failed(Failure { class, kind, text })
    };
    let limits = Runs {
        equal: 1,
        unwound: 1,
        reordered: 1,
    };
    let mut tally = Tally::default();
    tally.add(0, 10, Verdict::Same(limits));
    tally.add(1, 10, failed(Class::Disguised, "E0308"));
    assert!(tally.faults(|_| false).is_empty());

    tally.add(2, 10, failed(Class::Refused, "E0507"));
    tally.add(3, 90, failed(Class::Crashed, "double-free"));
    tally.add(4, 20, failed(Class::Crashed, "double-free"));
    let seeds = |allowed: &[String]| -> Vec<_> {
        let is_allowed = |it: &crate::tally::Example| {
            allowed
                .iter()
                .any(|text| format!("{}, {}", it.failure.class, it.failure.kind).contains(text))
        };
        let examples = tally.faults(is_allowed).into_iter().flatten();
        examples.map(|example| example.seed).collect()
    };
    assert_eq!(seeds(&[]), [4, 3, 2]);
    assert_eq!(seeds(&["refused, E05".to_owned()]), [4, 3]);
}
