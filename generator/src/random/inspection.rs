//! Suspensions at which inspection must not print some variable, though the source names it later.

use super::Writer;
use super::ownership::Access;
use crate::construct::Construct as C;
use crate::tree::{Node, Role};
use crate::ty::Ty;

/// Ways to keep a mutable reference to the place `P` in a variable `H`, and to reach it from there.
const HOLDERS: &[(&str, &str)] = &[
    ("&mut P", "*H"),
    ("Box::new(&mut P)", "**H"),
    ("(&mut P, 0)", "*H.0"),
    ("holder(&mut P)", "*H.value"),
    ("vec![&mut P]", "*H[0]"),
];

impl Writer {
    /// Borrows a value mutably across a suspension.
    pub(super) fn exclusive(&mut self) -> Option<Node> {
        self.with_route(|w, place| {
            let (name, receiver) = (format!("v{}", w.serial()), place.trim_start_matches('*'));
            let lend = format!("let {name} = {receiver}.exclusive();");
            let template = match w.chance(50) {
                true => format!("{lend} $ drop({name});"),
                false => format!("{{ {lend} $ }}"),
            };
            Node::new(template, [w.pause().role(Role::Statement)])
        })
    }

    /// Frees what a reference points to, suspends, and gives the reference to a macro that ignores it.
    pub(super) fn dangling(&mut self) -> Option<Node> {
        self.with_route(|w, place| {
            let (name, receiver) = (format!("v{}", w.serial()), place.trim_start_matches('*'));
            let template = match w.chance(70) {
                true => format!("{receiver}.renew($);"),
                false => format!("{place} = $;"),
            };
            let free = Node::new(template, [w.literal(Ty::Noisy)]);
            let discard = w.macro_name(C::MacroDiscard).unwrap_or("ignore");
            let mention = w.macro_call(discard, vec![Node::text(&name)]);
            let parts = [free, w.pause(), Node::new("$;", [mention])];
            let template = format!("let {name} = {receiver}.view(); $ $ $");
            Node::new(template, parts.map(|part| part.role(Role::Statement)))
        })
    }

    /// Gives `rule` a mutable place of a `Noisy`, which is often reached through a new variable.
    fn with_route(&mut self, rule: impl FnOnce(&mut Self, &str) -> Node) -> Option<Node> {
        self.state.body.may_await.then_some(())?;
        let place = self.borrow(Ty::Noisy, Access::Write)?;
        if self.chance(50) {
            return Some(rule(self, &place.text));
        }
        let (name, (holder, route)) = (format!("v{}", self.serial()), self.pick(HOLDERS));
        let holder = holder.replace('P', &place.text);
        let inner = rule(self, &route.replace('H', &name));
        let look = Node::text(format!("show(&{name});")).role(Role::Statement);
        // Only indexing needs a `mut` variable. Without one, the source hides that it can change.
        let keyword = if route.contains('[') || self.chance(20) {
            "mut "
        } else {
            ""
        };
        let template = format!("{{ let {keyword}{name} = {holder}; $ $ }}");
        Some(Node::new(template, [inner, look]))
    }
}
