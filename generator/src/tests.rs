//! Tests that need no compiler. Validity is checked by every run of the tester itself.

use crate::census::Census;
use crate::construct::Construct as C;
use crate::random::case;
use crate::shrink::shrink;
use crate::tree::Node;

fn census(edition: u16) -> Census {
    let mut census = Census::new();
    for seed in 0..300 {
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
fn the_default_run_has_every_construct_and_awaits_in_every_operand() {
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
fn older_editions_lack_only_is_2024() {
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
