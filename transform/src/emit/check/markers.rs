//! The known macros, and the steps that Rust has no syntax for, as safe code.

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Expr;

use super::lifted::Lifted;
use crate::emit::output::Body;
use crate::emit::spelling::Spelling;
use crate::emit::template;
use crate::ir::marker::{Assumption, Family, Known, Marker};
use crate::ir::{Role, Use, place, query, tree::Statement};
use crate::plan::{Mode, Plan, Returning, script::Reached};
use crate::syntax::{self, verbatim};

impl Lifted<'_> {
    pub(super) fn marker(&mut self, marker: &Marker, arguments: Vec<Expr>) -> Expr {
        use Marker::{Iterate, Known, Moved, Never, Next};
        let plan = self.plan;
        self.differs |= !matches!(marker, Known(_) | Moved | Iterate | Next | Never);
        let ended = arguments.first().and_then(Use::of);
        let deferred = ended.and_then(|ended| self.deferred.remove(&ended.var));
        match (marker, deferred) {
            (Known(known), _) => return self.known(known, arguments),
            (Marker::Unknown(unknown), _) => return self.macro_in_closure(unknown, &arguments),
            (Marker::Outcome(_), Some(call)) => return Expr::Verbatim(call),
            (Marker::BeginCall(_), _) => return self.begun(&arguments[0]),
            (Marker::FinishCall(call), _) => return self.finished(call, arguments),
            _ => {}
        }
        let see = plan.word("See");
        let view = ended.map(|it| self.local(it.var));
        let mut arguments = arguments.into_iter().map(|it| self.rewritten(it));
        let mut next = || arguments.next().unwrap_or(Expr::PLACEHOLDER);
        let first = next();
        let second = matches!(marker, Iterate | Marker::See).then(next);
        Expr::Verbatim(match marker {
            Moved | Marker::Outcome(_) => return plan.helper("moved", [first]),
            Marker::Assumed(Assumption::TakenApart { .. }) if !self.asks() => return first,
            Marker::Assumed(assumption) => return assumed(plan, assumption, first),
            Iterate => quote!(#first = ::core::iter::IntoIterator::into_iter(#second)),
            Next => quote!(::core::iter::Iterator::next(&mut #first)),
            Marker::See => quote!(#view = unsafe { #see(&#second).seen() }),
            Marker::Order => self.activated(ended),
            _ => return plan.helper("never", []),
        })
    }

    /// The arms have `left_side(&mut place)` for the left of a `+=`, which the right side may read.
    pub(super) fn left_side(&mut self, place: Expr) -> Expr {
        // A shared borrow of a constant could last for ever, but the arm has it on its stack.
        let is_constant = place::Place::of(&self.plan.program, &place).is_none();
        let borrow = self.rewritten(syntax::borrow(place.clone(), is_constant));
        let pointer = self.rewritten(syntax::fill(syn::parse_quote!(&raw mut _), [place]));
        let any = self.plan.helper("any", []);
        let both = quote!(if false { (#borrow, #any) } else { (#any, #pointer) });
        self.plan
            .helper("borrowed_side", [syn::parse_quote!(#both)])
    }

    /// Just before a `+=` runs, its borrow of the left side becomes a mutable one. That ends those which
    /// the right side has made.
    fn activated(&mut self, target: Option<Use>) -> TokenStream {
        let (plan, target) = (self.plan, target.expect("it has a left side").var);
        let [never, any, moved] = plan.words(["never", "any", "moved"]);
        let mut expressions = plan.lifted.root.all().flat_map(Statement::expressions);
        let borrow = expressions.find_map(|it| match it {
            Expr::Assign(it) if Use::of(&it.left)?.var == target => {
                syntax::arguments(&it.right).pop()
            }
            _ => None,
        });
        let Some(Expr::Reference(mut borrow)) = borrow.cloned() else {
            return quote!(());
        };
        let mut part = &mut *borrow.expr;
        if !Use::of(place::root(part)).is_some_and(|it| plan[it.var].is_named()) {
            return quote!(());
        }
        // An index has been evaluated already, and now only lends its type.
        loop {
            part = match syntax::bare_mut(part) {
                Expr::Index(syn::ExprIndex { expr, index, .. }) => {
                    let dead = syn::parse_quote!(if false { #never(); _ } else { #any() });
                    **index = syntax::fill(dead, [syntax::take(index)]);
                    expr
                }
                Expr::Field(it) => &mut it.base,
                Expr::Unary(it) => &mut it.expr,
                _ => break,
            };
        }
        let (place, name) = (self.rewritten(*borrow.expr), self.local(target));
        quote!(if false { #moved(#name); _ = &raw mut #place; #name = #any(); })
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
        if pins {
            return plan.helper("pinned", [arguments.remove(0)]);
        }
        let lent = self.as_in_arm(known, &written, &mut arguments);
        let is_lifted = known.lifted > 0 && !matches!(known.family, Family::Pin | Family::Ensure);
        // `evaluated_2 = evaluated_1` compiles only if it runs once, and after `evaluated_1 = ()`.
        let mut evaluated = None;
        for at in early.into_iter().filter(|_| is_lifted) {
            let name = self.new_name("evaluated");
            let before = evaluated.map_or(quote!(()), |before| quote!(#before));
            let noted = self.own(Expr::Verbatim(quote!(#name = #before)));
            self.ahead.push(verbatim(quote!(let #name;)));
            // An `assert!` of the user's may only borrow its condition, which must then have no destructor.
            if known.family == Family::Assert && Use::of(&written[at]).is_some() {
                arguments[at] =
                    syntax::dereference(syntax::borrow(syntax::take(&mut arguments[at]), false));
            }
            arguments[at] = plan.helper("first", [syntax::take(&mut arguments[at]), noted]);
            evaluated = Some(name);
        }
        let mut call = self.confined(known, template::known(known, &arguments));
        if !lent.is_empty() {
            let note = syntax::doc("As in the arm, the macro gets references under these names.");
            call = Expr::Verbatim(quote!(match (#(&#lent,)*) { #note (#(#lent,)*) => #call }));
        }
        match evaluated {
            Some(evaluated) => plan.helper("first", [call, syntax::path(evaluated)]),
            None => call,
        }
    }

    /// The macro, where it compiles only if it awaits, declares and jumps no more than its name says.
    fn confined(&mut self, known: &Known, mut call: Expr) -> Expr {
        let plan = self.plan;
        // The arm polls such a macro once, in a block of its own. No closure can await.
        if known.family.may_return() && self.depth == 0 && plan.returning == Returning::Plain {
            let (never, typed) = (plan.word("never"), Body::Lifted.typed(plan));
            let question = quote!(if false { #never(); _ = || { #typed #call; #never() }; });
            let question = self.own(Expr::Verbatim(question));
            call = plan.helper("second", [question, call]);
        }
        if self.depth == 0 && matches!(known.family, Family::Panic | Family::Bail) {
            // It does not compile if the macro goes on.
            call = Expr::Verbatim(
                quote!(({ #[allow(clippy::diverging_sub_expression)] let _: ::core::convert::Infallible = { #call; }; })),
            );
        } else if known.is_statement {
            // If the macro hides a `let`, this does not parse.
            call = Expr::Verbatim(quote!((#call)));
        }
        // Nor does a hidden `break` compile in a labelled block. That would end the temporaries of a
        // `vec!` or the like, so there a probe asks whether it is std's.
        let has_value = matches!(known.family, Family::Open | Family::Pin | Family::Write)
            && !known.is_statement
            && known.lazy_from == usize::MAX;
        if known.in_loop && (!has_value || syntax::last_name(&known.call.path) == "json") {
            self.differs |= has_value;
            let label = plan.block_label("_no_jump");
            call = Expr::Verbatim(quote!((#label: { #call })));
        }
        call
    }

    /// An arm gives the macro the way to a variable in the frame, which is not the variable.
    ///
    /// If the macro is somebody's own, and has `move || println!("{}", $value)`, that closure would own
    /// the variable here. So such an argument is `stays.and(value)`, and nothing can move `stays`. For a
    /// `{name}` the arm may have a reference of that name. This gives those, to be references here too.
    fn as_in_arm(&mut self, known: &Known, written: &[Expr], arguments: &mut [Expr]) -> Vec<Expr> {
        let (plan, stays, mut lent) = (self.plan, self.plan.word("stays"), BTreeMap::new());
        // The value of these may be a temporary that a `let` extends.
        let is_asked =
            self.asks() && !syntax::lists("pin format_args", syntax::last_name(&known.call.path));
        for (at, argument) in arguments.iter_mut().enumerate().filter(|_| is_asked) {
            let mentions = query::mentions(&written[at]);
            let Some(&mention) = mentions
                .iter()
                .find(|it| plan.mode(it.var) == Mode::InPlace)
            else {
                continue;
            };
            if let Some(&needed) = mentions
                .iter()
                .find(|it| plan.captures.relied_on.contains(it))
            {
                self.must_be_used(argument, needed);
            }
            let is_lent = plan.scripts.reached.get(&mention) == Some(&Reached::Reference);
            match known.family {
                // It is a place. Like the arm's `*out`, this fits no rule for a bare name.
                Family::Write if at == 0 => *argument = Expr::Verbatim(quote!((#argument))),
                family if is_lent && !matches!(family, Family::Open | Family::Write) => {
                    lent.insert(mention.var, self.place_of(mention));
                }
                _ => {
                    *argument = Expr::Verbatim(quote!(#stays.and(#argument)));
                    self.needs_stays = true;
                }
            }
        }
        lent.into_values().collect()
    }

    /// Gives the argument a variable of its own, which is unused if the macro throws it away. rustc
    /// reports that lint only at the user's own tokens.
    fn must_be_used(&mut self, argument: &mut Expr, mention: Use) {
        let (mut name, span) = (
            self.new_name("argument_of_macro"),
            self.plan.program.span_of(mention),
        );
        name.set_span(span);
        self.types
            .extend(quote!(#[deny(unused_variables)] let #name = ();));
        *argument = self
            .plan
            .helper("first", [syntax::take(argument), syntax::path(name)]);
    }

    /// The declarations that the code so far needs, at the start of its closure or its function.
    pub fn declarations(&mut self) -> TokenStream {
        let [stays, ty, held] = self.plan.words(["stays", "Stays", "_held"]);
        let note =
            syntax::doc("No macro may put an argument that has `stays` in a `move` closure.");
        let stays = quote!(#note let #stays = #ty(()); let #held = #stays.held(););
        let stays = std::mem::take(&mut self.needs_stays).then_some(stays);
        let types = std::mem::take(&mut self.types);
        quote!(#stays #types)
    }
}

/// The value, in a form that compiles only if the assumption holds.
fn assumed(plan: &Plan, assumption: &Assumption, value: Expr) -> Expr {
    let [it, ty, never] = plan.words(["it", "Type", "never"]);
    let test = match assumption {
        Assumption::Consumed => return plan.helper("consumed", [value]),
        Assumption::Iterator => return plan.helper("used_up", [value]),
        // The call that is made on it has the question.
        Assumption::Taken => return value,
        Assumption::NoChangedCopy { at, is_held } => {
            let star = (!is_held).then(|| quote_spanned!(*at=> *));
            return Expr::Verbatim(quote_spanned!(*at=> (#star #ty::from(#value).place())));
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
