//! Which values rustc may turn into constants when they are borrowed.
//!
//! Such a borrow may last for ever, so it must not point into a frame. rustc decides on its
//! control-flow graph, where any value qualifies that is written once, from constants. That takes
//! in `match x.await { _ => 5 }`.

use syn::Expr;
use syn::visit::{self, Visit};

use crate::ir::marker::{INERT_MACROS, Marker};

use crate::ir::query::{contains, mentions, only_builds};
use crate::ir::reach::never_ends;
use crate::ir::{Program, Use};
use crate::syntax::lists;
use crate::syntax::{bare, is_camel_case, is_construct, is_constructor, last_name, tail};

/// The functions of std whose calls rustc promotes, and the types that have more.
const PROMOTED: &str =
    "size_of align_of null null_mut max_value min_value RangeInclusive RawWaker RawWakerVTable";

/// Whether rustc might make a constant of the expression's value.
pub fn may_be(program: &Program, expr: &Expr) -> bool {
    struct Search<'a>(&'a Program, bool);
    impl Visit<'_> for Search<'_> {
        fn visit_expr(&mut self, expr: &Expr) {
            match expr {
                _ if is_construct(expr) => self.1 &= may_end_in_one(self.0, expr),
                _ if varies(self.0, expr) => self.1 = false,
                Expr::Closure(_) | Expr::Const(_) => {}
                _ => visit::visit_expr(self, expr),
            }
        }
    }
    let mut search = Search(program, true);
    search.visit_expr(expr);
    search.1
}

/// Whether statements, branches or loops run on the way to the value.
pub fn runs_code(expr: &Expr) -> bool {
    contains(expr, |part| is_construct(part) && !only_braces(part))
}

/// Whether it builds a struct or a variant, which may have a destructor and then is no constant.
pub fn is_built(expr: &Expr) -> bool {
    only_builds(expr, &|_| true) && contains(expr, constructs)
}

fn constructs(expr: &Expr) -> bool {
    let Expr::Path(path) = expr else {
        return matches!(expr, Expr::Struct(_));
    };
    let name = last_name(&path.path);
    is_camel_case(name) && name != "None" && name != "Some"
}

fn varies(program: &Program, expr: &Expr) -> bool {
    let is_promoted = |function: &Expr| {
        matches!(bare(function), Expr::Path(function)
            if function.path.segments.iter().any(|name| lists(PROMOTED, &name.ident.to_string())))
    };
    match expr {
        Expr::Call(call) => match program.marker(expr).as_deref() {
            Some(Marker::Known(known)) => {
                !lists(INERT_MACROS, &last_name(&known.call.path).to_string())
            }
            _ => !is_constructor(&call.func) && !is_promoted(&call.func),
        },
        Expr::Path(_) => Use::of(expr).is_some(),
        Expr::Closure(_) => (mentions(expr).iter()).any(|mention| program[mention.var].depth == 0),
        Expr::MethodCall(_) | Expr::Await(_) | Expr::Async(_) => true,
        _ => never_ends(program, expr),
    }
}

/// Whether a construct has a constant on one way out, and perhaps no other way out.
fn may_end_in_one(program: &Program, construct: &Expr) -> bool {
    let mut exits = Exits::default();
    exits.add(program, construct, true);
    exits.constant > 0 && exits.certain < 2
}

#[derive(Default)]
struct Exits {
    constant: usize,
    /// Those that give a value for certain. Any call or statement might never end.
    certain: usize,
}

impl Exits {
    fn add(&mut self, program: &Program, expr: &Expr, is_certain: bool) {
        let mut block = |block: &syn::Block| {
            if let Some(value) = tail(block) {
                self.add(program, value, is_certain && block.stmts.len() == 1);
            }
        };
        match bare(expr) {
            Expr::Block(inner) => {
                block(&inner.block);
                if inner.label.is_some() {
                    self.add_breaks(program, expr);
                }
            }
            Expr::Unsafe(inner) => block(&inner.block),
            Expr::If(branch) => {
                block(&branch.then_branch);
                if let Some((_, otherwise)) = &branch.else_branch {
                    self.add(program, otherwise, is_certain);
                }
            }
            Expr::Match(choice) => {
                (choice.arms.iter()).for_each(|arm| self.add(program, &arm.body, is_certain))
            }
            Expr::Loop(_) => self.add_breaks(program, expr),
            Expr::While(_) | Expr::ForLoop(_) => {}
            value => {
                self.constant += usize::from(may_be(program, value));
                self.certain += usize::from(is_certain && only_builds(value, &|_| true));
            }
        }
    }

    /// A value with constructs of its own counts unread, or nested loops would be read over and over.
    fn add_breaks(&mut self, program: &Program, construct: &Expr) {
        self.constant += usize::from(contains(construct, |part| {
            matches!(part, Expr::Break(syn::ExprBreak { expr: Some(value), .. })
                if contains(&**value, is_construct) || may_be(program, value))
        }));
    }
}

/// Whether it is a block that holds nothing but its value.
fn only_braces(expr: &Expr) -> bool {
    match expr {
        Expr::Block(syn::ExprBlock { block, .. }) | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => {
            tail(block).is_some() && block.stmts.len() == 1
        }
        _ => false,
    }
}
