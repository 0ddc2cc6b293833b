//! Walks at random through the conformance cases, which hold every corner of the language.

use std::fs;
use std::path::Path;

use unawait_views::quiz;
use unawait_views::source::Source;
use unawait_views::walk::{Choice, Walk};

/// To walk them all takes half a minute.
const STRIDE: usize = 8;

#[test]
fn every_function_can_be_walked_and_has_the_fields_that_it_reads_again() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/same");
    let mut paths = Vec::from_iter(fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()));
    paths.retain(|path| path.is_file());
    paths.sort();
    let (mut dice, mut suspensions) = (oorandom::Rand32::new(1), 0);
    for path in paths.iter().step_by(STRIDE) {
        let source = Source::parse(path, &fs::read_to_string(path).unwrap(), 2024, &[]).unwrap();
        for function in source.functions.iter().chain(&source.blocks) {
            let Ok(machine) = source.compile(function) else {
                continue;
            };
            let mut walk = Walk::new(&source, function).unwrap();
            for _ in 0..80 {
                let moment = walk.moment();
                let place = format!("{}:{}: {}", path.display(), moment.line, moment.sentence);
                assert!(!place.contains("__unawait"), "{place}");
                let lines = source.text.lines().count();
                assert!((2..=lines).contains(&moment.line), "{place}");
                if let ([frame], Some(Choice::Poll)) = (&moment.frames[..], moment.choices.first())
                {
                    let state = machine
                        .states
                        .iter()
                        .find(|it| it.label == frame.label)
                        .unwrap();
                    for kept in state
                        .kept
                        .iter()
                        .filter(|it| it.why.starts_with("read again"))
                    {
                        let name = &kept.variable.name;
                        assert!(
                            frame.fields.iter().any(|it| it.name == *name),
                            "{place} lacks {name}"
                        );
                    }
                    suspensions += 1;
                }
                let ways = moment
                    .choices
                    .iter()
                    .filter(|it| **it != Choice::Cancel)
                    .count();
                if ways == 0 {
                    break;
                }
                walk.choose(dice.rand_range(0..ways as u32) as usize);
            }
        }
    }
    assert!(suspensions > 100, "{suspensions}");
}

#[test]
fn every_practice_question_has_an_answer_and_a_reason_for_each_part() {
    for number in 0..60 {
        let question = quiz::practice(number).unwrap();
        let parts = match question.ordered {
            true => question.answer.len() + 1,
            false => question.options.len(),
        };
        assert!(parts > 1, "{}", question.prompt);
        assert_eq!(question.reasons.len(), parts, "{}", question.prompt);
    }
}
