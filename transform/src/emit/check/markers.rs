//! The known macros, and the steps that Rust has no syntax for, as safe code.

use quote::{quote, quote_spanned};
use syn::Expr;

use super::lifted::Lifted;
use crate::emit::output::Body;
use crate::emit::spelling::Spelling;
use crate::emit::template;
use crate::ir::marker::{Assumption, Family, Known, Marker, Piece};
use crate::ir::{Role, Use, place, query};
use crate::plan::{Mode, Plan, Returning, script::Reached};
use crate::syntax::{self, verbatim};

impl Lifted<'_> {
    pub(super) fn marker(&mut self, marker: &Marker, mut arguments: Vec<Expr>) -> Expr {
        use Marker::{Iterate, Known, Moved, Never, Next};
        let plan = self.plan;
        self.differs |= !matches!(marker, Known(_) | Moved | Iterate | Next | Never);
        let ended = arguments.first().and_then(Use::of);
        let target = ended.filter(|_| matches!(marker, Marker::Order));
        self.targets.extend(target.map(|it| it.var));
        let deferred = ended.and_then(|ended| self.deferred.remove(&ended.var));
        match (marker, deferred) {
            (Known(known), _) => return self.known(known, arguments),
            (Marker::Unknown(unknown), _) => return self.macro_in_closure(unknown),
            (Marker::Outcome(_), Some(call)) => return Expr::Verbatim(call),
            // The source holds the receiver's borrow from here on, as the machine does.
            (Marker::BeginCall(_), _) => return syn::parse_quote!(()),
            (Marker::FinishCall(call), _) => {
                let mut call = (**call).clone();
                call.arguments = arguments.split_off(1);
                return self.call(call);
            }
            _ => {}
        }
        let like = plan.word("like");
        let mut arguments = arguments.into_iter().map(|it| self.rewritten(it));
        let mut next = || arguments.next().unwrap_or(Expr::PLACEHOLDER);
        let first = next();
        let second = matches!(marker, Iterate | Marker::See).then(next);
        Expr::Verbatim(match marker {
            Moved | Marker::Outcome(_) => return plan.helper("moved", [first]),
            Marker::Assumed(assumption) => return assumed(plan, assumption, first),
            Iterate => quote!(#first = ::core::iter::IntoIterator::into_iter(#second)),
            Next => quote!(::core::iter::Iterator::next(&mut #first)),
            Marker::See => quote!(#first = #like(&#second)),
            Marker::Order => quote!(()),
            _ => return plan.helper("never", []),
        })
    }

    /// The arms have `left_side(&raw mut place)` for the left of a `+=`, and here that is a borrow too.
    pub(super) fn left_side(&mut self, pointer: Expr) -> Expr {
        let Expr::RawAddr(address) = &pointer else {
            return pointer;
        };
        // A shared borrow of a constant could last for ever, but the arm has it on its stack.
        let is_constant = place::Place::of(&self.plan.program, &address.expr).is_none();
        let borrow = self.rewritten(syntax::borrow((*address.expr).clone(), is_constant));
        let (pointer, any) = (self.rewritten(pointer), self.plan.helper("any", []));
        let both = quote!(if false { (#borrow, #any) } else { (#any, #pointer) });
        self.plan
            .helper("borrowed_side", [syn::parse_quote!(#both)])
    }

    /// A macro may be anybody's. If the machine has evaluated an argument for it, so must it.
    fn known(&mut self, known: &Known, arguments: Vec<Expr>) -> Expr {
        let plan = self.plan;
        let pins = template::pins_in_frame(self.plan, known, &arguments);
        let is_operand = |it: &Use| plan[it.var].role == Role::Operand;
        let is_early = |&at: &usize| {
            at + 1 == known.lifted || query::mentions(&arguments[at]).iter().any(is_operand)
        };
        // The first argument of `write!` is a place, which must stay one.
        let start = usize::from(known.family == Family::Write && known.lifted > 1);
        let early = Vec::from_iter((start..known.lifted).filter(is_early));
        let (mut arguments, written) = (self.all_rewritten(arguments.clone()), arguments);
        as_in_arm(plan, &known.pieces, &written, &mut arguments);
        // A `move` closure would own a variable here, but in an arm it only has the way to the frame.
        // It would take `stays` too, which is used again.
        let is_in_place = |it: &Use| plan.mode(it.var) == Mode::InPlace;
        let names_frame = |it: &Expr| query::mentions(it).iter().any(is_in_place);
        let is_doubted = |&at: &usize| known.family == Family::Log && names_frame(&written[at]);
        let doubted = Vec::from_iter((0..written.len()).filter(is_doubted));
        let [stays, first, boxed] = plan.words(["stays", "first", "boxed"]);
        for &at in &doubted {
            let argument = &arguments[at];
            arguments[at] = Expr::Verbatim(quote!(#first(#argument, &#stays)));
        }
        if pins {
            return plan.helper("pinned", [arguments.remove(0)]);
        }
        let is_lifted = known.lifted > 0 && !matches!(known.family, Family::Pin | Family::Ensure);
        // `evaluated_2 = evaluated_1` compiles only if it runs once, and after `evaluated_1 = ()`.
        let mut evaluated = None;
        for at in early.into_iter().filter(|_| is_lifted) {
            let name = self.new_name("evaluated");
            let before = evaluated.map_or(quote!(()), |before| quote!(#before));
            let noted = self.own(Expr::Verbatim(quote!(#name = #before)));
            self.ahead.push(verbatim(quote!(let #name;)));
            arguments[at] = plan.helper("first", [syntax::take(&mut arguments[at]), noted]);
            evaluated = Some(name);
        }
        let mut call = template::known(known, &arguments);
        // The arm polls such a macro once, in a block of its own. No closure can await.
        if known.family.may_return() && self.depth == 0 && plan.returning == Returning::Plain {
            let (never, typed) = (plan.word("never"), Body::Lifted.typed(plan));
            let question = quote!(if false { #never(); _ = || { #typed #call; #never() }; });
            let question = self.own(Expr::Verbatim(question));
            call = plan.helper("second", [question, call]);
        }
        let is_doubted = is_lifted || plan.proofs.doubts_divergence;
        if is_doubted && matches!(known.family, Family::Panic | Family::Bail) {
            call = plan.helper("diverges", [Expr::Verbatim(quote!({ #call; }))]);
        } else if known.is_log_line {
            // If the macro is no log line after all and hides a `let`, this does not parse.
            call = Expr::Verbatim(quote!(() = #call));
        }
        if !doubted.is_empty() {
            call = Expr::Verbatim(quote!(match #boxed::<()>() { #stays => #first(#call, #stays) }));
        }
        match evaluated {
            Some(evaluated) => plan.helper("first", [call, syntax::path(evaluated)]),
            None => call,
        }
    }
}

/// A macro may have one rule for `name`, and another for the `*name` of an arm. So a variable in the
/// frame is no bare name here either: it is `*&name` where it is borrowed, and else `(name)`.
fn as_in_arm(plan: &Plan, pieces: &[Piece], written: &[Expr], arguments: &mut [Expr]) {
    let is_in_frame = |place: &Expr| {
        Use::of(place::root(place)).is_some_and(|root| {
            plan.mode(root.var) == Mode::InPlace
                && plan.scripts.reached.get(&root) != Some(&Reached::Reference)
        })
    };
    for piece in pieces {
        match *piece {
            Piece::Group(_, ref inside) => as_in_arm(plan, inside, written, arguments),
            Piece::Value(at) if is_in_frame(&written[at]) => {
                let value = &arguments[at];
                arguments[at] = Expr::Verbatim(quote!((#value)));
            }
            Piece::Place(at) | Piece::Capture(_, at) | Piece::Field { argument: at, .. } => {
                if matches!(&written[at], Expr::Reference(it) if is_in_frame(&it.expr)) {
                    let place = syntax::dereference(syntax::take(&mut arguments[at]));
                    arguments[at] = syntax::borrow(place, false);
                }
            }
            _ => {}
        }
    }
}

/// The value, in a form that compiles only if the assumption holds.
fn assumed(plan: &Plan, assumption: &Assumption, value: Expr) -> Expr {
    let [it, ty, never] = plan.words(["it", "Type", "never"]);
    let test = match assumption {
        Assumption::Consumed => return plan.helper("consumed", [value]),
        Assumption::Iterator => return plan.helper("used_up", [value]),
        Assumption::NoChangedCopy(at) => {
            return Expr::Verbatim(quote_spanned!(*at=> (*#ty::from(#value).place())));
        }
        // A function or a constant cannot stand in a pattern.
        Assumption::Constructor(path) => quote!(|#it| if let #path(..) = #it {}),
        Assumption::TakenApart { enums, .. } if enums.is_empty() => {
            return plan.helper("moved", [value]);
        }
        Assumption::TakenApart { enums, .. } => {
            let test = quote!(#ty::of(&#it).has_no_destructor());
            quote!(|#it| match #it { #(#enums => #test,)* _ => #never() })
        }
    };
    plan.helper("taken_apart", [value, Expr::Verbatim(test)])
}
