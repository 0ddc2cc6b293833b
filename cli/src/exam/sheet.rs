//! One student's sheet, as Markdown.

use anyhow::Result;
use proc_macro2::TokenStream;
use quote::ToTokens;
use unawait_transform::State;
use unawait_views::quiz::generator::GIVEN;
use unawait_views::source::printable;

use crate::input::LATEST_EDITION;

/// Makes a browser or a PDF converter begin a new page.
pub const PAGE_BREAK: &str = "\n<div style=\"break-after: page\"></div>\n\n";

const TASK: &str = "\
For each function, fill in one row for each await. Give its label, and each variable that the frame
keeps there, with the reason: `borrowed`, `live` or `destructor`. Leave out the awaited future, and
all that has been moved into it. `drop(x)` counts as reading `x`.

The functions use these:";

/// The sheet, with its tables filled in or left blank.
pub fn render(student: &str, questions: &[String], answered: bool) -> Result<String> {
    let title = if answered { "Answers" } else { "Exam" };
    let mut text = format!("# {title} for {}\n\n", escaped(student));
    text += &format!("{TASK}\n\n```rust\n{GIVEN}```\n");
    for (number, code) in (1..).zip(questions) {
        text += &format!("\n## Question {number}\n\n```rust\n{code}```\n\n");
        text += "| label | the frame keeps |\n| --- | --- |\n";
        for point in suspension_points(code)? {
            text += &match answered {
                true => row(&point),
                false => "| &nbsp; | |\n".to_owned(),
            };
        }
    }
    Ok(text)
}

fn suspension_points(code: &str) -> Result<Vec<State>> {
    let mut function: syn::ItemFn = syn::parse_str(code)?;
    function.attrs.clear();
    let tokens = function.into_token_stream();
    let mut states = unawait_transform::compile(TokenStream::new(), tokens, LATEST_EDITION)?.states;
    states.retain(|state| state.kind.is_suspension_point());
    Ok(states)
}

fn row(state: &State) -> String {
    let kept = state.kept.iter();
    let kept: Vec<_> = kept
        .map(|kept| format!("`{}` ({})", kept.variable.name, kept.reason))
        .collect();
    let kept = match kept[..] {
        [] => "nothing".to_owned(),
        _ => kept.join(", "),
    };
    format!("| `{}` | {kept} |\n", state.label)
}

/// A name that Markdown shows as it is written, even `<b>` or `a_b_c`.
fn escaped(name: &str) -> String {
    let mut text = String::new();
    for character in printable(name).chars() {
        if "\\`*_[]<>&#~|$".contains(character) {
            text.push('\\');
        }
        text.push(character);
    }
    text
}
