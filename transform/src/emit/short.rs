//! The short view: the machine as notation that fits a slide.

use quote::quote;
use syn::Stmt;
use syn::ext::IdentExt;

use super::notation::{self, Level, Notation};
use super::spelling::Spelling;
use crate::plan::Plan;
use crate::plan::script::Script;

const WIDTH: usize = 90;

pub fn text(plan: &Plan) -> String {
    let field = |var| {
        let (name, ty) = (plan.naming.field(var), plan.printable_type(var).into_iter());
        let line = notation::lines(&quote!(let #name #(: #ty)*;)).concat();
        line["let ".len()..line.len() - 1].to_owned()
    };
    let function = plan.function.item.sig.ident.unraw();
    let head =
        format!("// {function}, simplified: `expand` without --short prints the code that runs");
    let labels = plan.labels.iter().map(|label| label.name.clone());
    let fields = plan.promoted().into_iter().rev().map(field);
    let mut lines = [vec![head], listed("enum Label", labels)].concat();
    lines.extend(listed("struct Frame", fields));
    lines.push(String::new());
    lines.extend(arms(plan, Level::Machine));
    lines.join("\n") + "\n"
}

/// `head { a, b, c }`, on as many lines as it needs.
fn listed(head: &str, items: impl Iterator<Item = String>) -> Vec<String> {
    let items: Vec<String> = items.collect();
    let whole = format!("{head} {{ {} }}", items.join(", ")).replace("{  }", "{}");
    if width(&whole) <= WIDTH {
        return vec![whole];
    }
    let mut lines = vec![format!("{head} {{")];
    for (position, item) in items.iter().enumerate() {
        match lines.last_mut() {
            Some(line) if position > 0 && width(line) + width(item) + 2 <= WIDTH => {
                *line += &format!(" {item},")
            }
            _ => lines.push(format!("    {item},")),
        }
    }
    lines.push("}".to_owned());
    lines
}

/// The loop with its `match`.
pub fn arms(plan: &Plan, level: Level) -> Vec<String> {
    let label = plan.word("label");
    let arms = plan.arms.iter().enumerate().map(|(index, arm)| {
        let (script, variant) = (Script::of(plan, index, None), plan.variant(index));
        let (mut notation, from) = (Notation::new(plan, level), arm.from.as_ref());
        let resume = from.map(|from| notation.resume(from, script.receives));
        match (resume, notation.block(&script.block).as_slice()) {
            (None, [Stmt::Expr(only, None)]) => quote!(#variant => #only,),
            (resume, statements) => quote!(#variant => { #resume #(#statements)* }),
        }
    });
    let mut lines = joined(notation::lines(&quote!(match #label { #(#arms)* })));
    if let [first, .., last] = lines.as_mut_slice() {
        (*first, *last) = (format!("loop {{ {first}"), format!("{last} }}"));
    }
    lines
}

/// Puts on one line each small block that is an `else` of a `let`, or an arm of an inner `match`.
fn joined(lines: Vec<String>) -> Vec<String> {
    let mut done: Vec<String> = Vec::new();
    for line in lines {
        let margin = &line[..line.len() - line.trim_start().len()];
        let opens = |open: &String| {
            open.strip_prefix(margin)
                .is_some_and(|it| !it.starts_with(' '))
        };
        let start = done.iter().rposition(opens);
        let closes = matches!(line.trim(), "}" | "};");
        done.push(line.clone());
        let Some(start) = start.filter(|&start| closes && done.len() - start <= 4) else {
            continue;
        };
        let is_else = done[start].ends_with(" else {") && line.ends_with(';');
        let is_arm = done[start].ends_with("=> {") && margin.len() > 4;
        let parts = done[start..].iter().map(|part| part.trim());
        let whole = format!("{margin}{}", Vec::from_iter(parts).join(" "));
        if (is_else || is_arm) && width(&whole) <= WIDTH {
            done.truncate(start);
            let shorter = is_else.then(|| whole.replace("; };", " };"));
            done.push(shorter.unwrap_or(whole));
        }
    }
    done
}

fn width(text: &str) -> usize {
    text.chars().count()
}
