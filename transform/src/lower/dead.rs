//! Keeps code that control cannot reach, since rustc infers types from it too.
//!
//! An arm ends where control does. So in `todo!(); rows.push(1);` the first statement becomes
//! `if true { todo!() } else { never() }`, and the later passes take the `else` to go on.

use syn::{Expr, Stmt, parse_quote};

use crate::ir::tree::{Block, Construct, Nested, Statement, Target};
use crate::ir::{Program, marker::Marker, reach::diverges};

/// Also says whether control can reach the end of the block.
pub fn keep_dead_code(program: &Program, block: &mut Block) -> bool {
    let is_end = |it: &Expr| matches!(it, Expr::Return(_)) || program.marks(it, Marker::diverges);
    // A bare `return` tells rustc nothing, and nor does that of an endless `loop`'s value.
    let tells = |it: &Statement| {
        it.mentions().iter().any(|&var| !program[var].is("value"))
            || !it.code().is_empty() && !it.contains(is_end)
    };
    for at in 0..block.statements.len() {
        if passes(program, &mut block.statements[at]) {
            continue;
        }
        if !block.statements[at + 1..]
            .iter()
            .flat_map(Statement::all)
            .any(tells)
        {
            return false;
        }
        block.statements[at] = seeming_to_pass(program, block.statements[at].clone());
    }
    true
}

fn passes(program: &Program, statement: &mut Statement) -> bool {
    let Statement::Nested(Nested { construct, .. }) = statement else {
        return !matches!(statement, Statement::Goto(_))
            && !matches!(statement, Statement::Plain(it) if diverges(program, it));
    };
    let blocks = construct.blocks_mut().into_iter();
    let passed = blocks
        .map(|it| keep_dead_code(program, it))
        .filter(|it| *it)
        .count();
    let statements = construct.blocks().into_iter().flat_map(Block::all);
    let is_left = |label: &syn::Lifetime| {
        statements
            .flat_map(Statement::breaks)
            .any(|it| it == *label)
    };
    passed > 0 || construct.can_be_skipped() || construct.label().is_some_and(is_left)
}

fn seeming_to_pass(program: &Program, mut statement: Statement) -> Statement {
    let (mut target, span) = (Target::Discard, proc_macro2::Span::call_site());
    match &mut statement {
        Statement::Nested(it) if matches!(it.target, Target::Let(_)) => {
            target = std::mem::replace(&mut it.target, Target::Tail);
        }
        Statement::Plain(Stmt::Expr(_, semicolon)) => *semicolon = Some(Default::default()),
        _ => {}
    }
    let never = Statement::Plain(Stmt::Expr(program.helper("never", []), None));
    let [then, otherwise] = [statement, never].map(|it| Block::default().with(vec![it]));
    let construct = Construct::If {
        keyword: Default::default(),
        condition: parse_quote!(true),
        then,
        otherwise: Some(otherwise),
    };
    Statement::Nested(Nested {
        target,
        construct,
        name: "If",
        span,
    })
}
