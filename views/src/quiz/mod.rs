//! Questions about a function that mark themselves. Each answer is read off a [walk](crate::walk).

pub mod generator;

use std::path::Path;

use anyhow::{Context, Result, bail};
use oorandom::Rand32;
use serde::{Deserialize, Serialize};
use unawait_transform::{Absence, Machine, Reason};

use crate::source::{Function, Source};
use crate::walk::{Choice, Moment, Walk};

/// What to ask. A label is that of an await.
#[derive(Deserialize)]
#[serde(tag = "ask", content = "label", rename_all = "lowercase")]
pub enum Topic {
    /// At which label each poll begins.
    Labels,
    /// Which variables cross the label.
    Crosses(String),
    /// What a cancel drops there.
    Cancel(String),
}

/// A question with its answer. Code in a text stands in `backticks`.
#[derive(Serialize)]
pub struct Question {
    /// The source that it is about.
    pub code: String,
    /// What is asked.
    pub prompt: String,
    /// What an answer is made of.
    pub options: Vec<String>,
    /// Whether an answer is a sequence of options, and not a set.
    pub ordered: bool,
    /// Positions in `options`.
    pub answer: Vec<usize>,
    /// For a set, why each option is in or out. For a sequence, why each place has what it has,
    /// and then why it ends.
    pub reasons: Vec<String>,
    /// For a sequence, why an option has no place in it at all.
    pub absence: &'static str,
    /// The choices of the walk that shows the answer.
    pub walk: Vec<usize>,
    /// After how many of them each reason can be seen. One that is not listed needs them all.
    pub stops: Vec<usize>,
}

/// A question about the first function of `code`.
pub fn ask(code: &str, topic: &Topic) -> Result<Question> {
    let source = Source::parse(Path::new("question.rs"), code, 2024, &[])?;
    let function = source
        .functions
        .first()
        .context("there is no function to ask about")?;
    let subject = Subject {
        machine: source.compile(function)?,
        source: &source,
        function,
    };
    match topic {
        Topic::Labels => subject.labels(),
        Topic::Crosses(label) => subject.crosses(label),
        Topic::Cancel(label) => subject.cancel(label),
    }
}

/// A question about a function from the exam's generator. The same number gives the same one.
pub fn practice(number: u64) -> Result<Question> {
    // No exam has this stream of numbers, whatever its seed.
    let mut dice = Rand32::new_inc(number, 7);
    let mut functions = generator::functions(&mut dice);
    let code = functions.swap_remove((number % functions.len() as u64) as usize);
    let source = Source::parse(Path::new("practice.rs"), &code, 2024, &[])?;
    let mut states = source.compile(&source.functions[0])?.states;
    states.retain(|state| state.kind.is_suspension_point());
    let label = states
        .swap_remove(dice.rand_range(0..states.len() as u32) as usize)
        .label;
    let topic = match dice.rand_range(0..3) {
        0 => Topic::Labels,
        1 if code.contains("Timer") => Topic::Cancel(label),
        _ => Topic::Crosses(label),
    };
    ask(&code, &topic)
}

struct Subject<'a> {
    source: &'a Source,
    function: &'a Function,
    machine: Machine,
}

/// A walk that has been played, with the choice that was made at each moment but the last.
struct Played {
    moments: Vec<Moment>,
    choices: Vec<usize>,
}

impl Played {
    fn made(&self) -> impl Iterator<Item = (&Moment, &Choice)> {
        (self.moments.iter().zip(&self.choices)).map(|(moment, &at)| (moment, &moment.choices[at]))
    }

    /// The ways that were chosen, as a sentence for the prompt.
    fn ways(&self) -> String {
        let ways = self.made().filter_map(|(moment, choice)| match choice {
            Choice::Way(way) => Some(format!("{way} at line {}", moment.line)),
            _ => None,
        });
        match Vec::from_iter(ways).join(", then ") {
            ways if ways.is_empty() => ways,
            ways => format!("The branches find {ways}. "),
        }
    }
}

impl Subject<'_> {
    /// `answer` speaks for each awaited future, or stops the walk there. A branch goes its first
    /// way once, and its last way after that, so a loop makes one round.
    fn play(&self, mut answer: impl FnMut(&Moment) -> Option<Choice>) -> Result<Played> {
        const MAX_MOMENTS: usize = 500;
        let mut walk = Walk::new(self.source, self.function)?;
        let (mut moments, mut choices, mut branched) = (Vec::new(), Vec::new(), Vec::new());
        while moments.len() < MAX_MOMENTS {
            let moment = walk.moment();
            let choice = match moment.choices.first() {
                None => None,
                Some(Choice::Ready) => {
                    answer(&moment).and_then(|it| moment.choices.iter().position(|way| *way == it))
                }
                Some(Choice::Way(_)) if branched.contains(&moment.line) => {
                    Some(moment.choices.len() - 1)
                }
                Some(Choice::Way(_)) => {
                    branched.push(moment.line);
                    Some(0)
                }
                Some(_) => Some(0),
            };
            moments.push(moment);
            let Some(choice) = choice else {
                return Ok(Played { moments, choices });
            };
            walk.choose(choice);
            choices.push(choice);
        }
        bail!("`{}` does not end", self.function.name)
    }

    /// Walks to a label, and there makes the `last` choice.
    fn reach(&self, label: &str, last: Choice) -> Result<Played> {
        let mut has_arrived = false;
        let mut played = self.play(|moment| match moment.label == label {
            _ if has_arrived => None,
            true => {
                has_arrived = true;
                Some(last.clone())
            }
            false => Some(Choice::Ready),
        })?;
        let end = played.made().position(|(_, choice)| *choice == last);
        let end = end.with_context(|| format!("no walk waits at `{label}`"))?;
        played.moments.truncate(end + 2);
        played.choices.truncate(end + 1);
        Ok(played)
    }

    fn question(&self, prompt: String, played: Played) -> Question {
        Question {
            code: self.source.text.clone(),
            prompt,
            options: Vec::new(),
            ordered: true,
            answer: Vec::new(),
            reasons: Vec::new(),
            absence: "",
            walk: played.choices,
            stops: Vec::new(),
        }
    }

    fn labels(&self) -> Result<Question> {
        use Choice::{NotYet, Ready};
        // Of any three awaits, one is ready at once, one at its second poll, and one at its third.
        let pattern = [&[NotYet, Ready][..], &[Ready], &[NotYet, NotYet, Ready]];
        let mut pattern = pattern
            .into_iter()
            .cycle()
            .skip(self.source.text.len() % 3)
            .flatten()
            .cloned();
        let played = self.play(|_| pattern.next())?;
        let (mut delays, mut times) = (Vec::new(), 0);
        for (moment, choice) in played.made() {
            times += usize::from(*choice == NotYet);
            if *choice == Ready {
                let says = [
                    "is ready at once",
                    "says \"not yet\" once",
                    "says \"not yet\" twice",
                ];
                let (says, line) = (says[std::mem::take(&mut times)], moment.line);
                delays.push(format!("The call at line {line} {says}. "));
            }
        }
        let prompt = format!(
            "`{}` is polled until it is done. {}{}At which label does each poll begin{}?",
            self.function.name,
            delays.concat(),
            played.ways(),
            match played.moments.iter().any(|it| it.frames.len() > 1) {
                true => ", in the innermost frame",
                false => "",
            }
        );
        let mut options = Vec::from_iter(self.machine.states.iter().map(|it| it.label.clone()));
        options.extend(played.moments.iter().map(|it| it.label.clone()));
        options.sort();
        options.dedup();
        let (mut answer, mut reasons) = (Vec::new(), Vec::new());
        for (
            Moment {
                polls, label, line, ..
            },
            _,
        ) in played.made().filter(|it| *it.1 == Choice::Poll)
        {
            answer.extend(options.iter().position(|it| it == label));
            reasons.push(match polls {
                0 => "A call runs none of the body, so the first poll begins at `Start`.".to_owned(),
                _ => format!(
                    "Poll {polls} ends at line {line}, where it is told \"not yet\". A poll passes every await that is ready, and the next begins where it ended. So poll {} begins at `{label}`.",
                    polls + 1
                ),
            });
        }
        reasons.push(format!(
            "Poll {} is never told \"not yet\", so it runs to the end, and is the last.",
            answer.len()
        ));
        let polls = played.made().zip(1..).filter(|it| *it.0.1 == Choice::Poll);
        let stops = polls.map(|(_, taken)| taken).collect();
        Ok(Question {
            options: options.iter().map(|label| format!("`{label}`")).collect(),
            answer,
            reasons,
            absence: "No poll begins there, since no call there says \"not yet\".",
            stops,
            ..self.question(prompt, played)
        })
    }

    fn crosses(&self, label: &str) -> Result<Question> {
        let played = self.reach(label, Choice::NotYet)?;
        let state = self.machine.states.iter().find(|it| it.label == label);
        let state = state.with_context(|| format!("`{label}` is a label of another function"))?;
        let kept = state.kept.iter().filter(|it| !it.variable.temporary);
        let kept = kept.map(|it| {
            let why = match it.reason {
                Reason::Destructor => "nothing reads it again, but its drop may be seen, and so waits for the end of its scope",
                _ => &it.why,
            };
            (&it.variable, true, format!("is in the frame ({}): {why}", it.reason))
        });
        let waiting = played.moments.last().and_then(|it| it.frames.last());
        let call = waiting.and_then(|it| it.awaited.as_ref());
        let call = call.map_or("", |it| &it.text);
        let is_in_call = |name: &str| {
            let mut words = call.split(|it: char| !it.is_alphanumeric() && it != '_');
            words.any(|word| word == name)
        };
        let left = state.left.iter().map(|it| {
            let why = match it.absence {
                Absence::Dead if is_in_call(&it.variable.name) => {
                    "is not kept: it was read to make the call, before the wait, and nothing reads it later"
                }
                Absence::Dead => "is not kept: nothing reads it after the wait, and its drop cannot be seen",
                Absence::Empty => {
                    "is not kept: it has been moved or dropped by then, or has no value yet"
                }
            };
            (&it.variable, false, why.to_owned())
        });
        let mut all = Vec::from_iter(kept.chain(left));
        all.sort_by_key(|it| it.0.span.start());
        let prompt = format!(
            "`{}` waits at line {}. Which variables does its frame keep, beside the awaited future?",
            self.function.name,
            state.span.start().line
        );
        Ok(Question {
            options: all.iter().map(|it| format!("`{}`", it.0.name)).collect(),
            ordered: false,
            answer: (0..all.len()).filter(|&at| all[at].1).collect(),
            reasons: all
                .iter()
                .map(|it| format!("`{}` {}.", it.0.name, it.2))
                .collect(),
            ..self.question(prompt, played)
        })
    }

    fn cancel(&self, label: &str) -> Result<Question> {
        let played = self.reach(label, Choice::Cancel)?;
        let Moment { drops, line, .. } = &played.moments[played.moments.len() - 1];
        let states = self.machine.states.iter();
        let others = states.flat_map(|it| {
            (it.kept.iter().map(|it| &it.variable)).chain(it.left.iter().map(|it| &it.variable))
        });
        let others = others.filter(|it| !it.plain && !it.temporary);
        // In a chain, the walk says whose each variable is.
        let owner = match played.moments[played.moments.len() - 2].frames.len() {
            1 => String::new(),
            _ => format!(", in `{}`", self.function.name),
        };
        let mut options = Vec::from_iter(others.map(|it| format!("`{}`{owner}", it.name)));
        options.extend(drops.iter().cloned());
        options.sort();
        options.dedup();
        let reason = |(place, drop)| match place {
            0 => format!(
                "Values are dropped from the youngest to the oldest, and the youngest is {drop}."
            ),
            _ => format!("Next goes {drop}, the youngest of what is left."),
        };
        let end = "Each value is dropped once, and none is left.";
        let prompt = format!(
            "{}`{}` is cancelled while it waits at line {line}. What is dropped, and in which order?",
            played.ways(),
            self.function.name,
        );
        Ok(Question {
            answer: drops
                .iter()
                .filter_map(|drop| options.iter().position(|it| it == drop))
                .collect(),
            reasons: drops
                .iter()
                .enumerate()
                .map(reason)
                .chain([end.to_owned()])
                .collect(),
            absence: "It has no value there: it is not yet made, or already moved or dropped.",
            options,
            ..self.question(prompt, played)
        })
    }
}
