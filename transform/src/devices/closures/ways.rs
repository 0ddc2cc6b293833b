//! The ways in which a closure can get a variable of the frame.

use syn::Ident;

use crate::ir::place::Place;
use crate::ir::{Use, Var};

#[derive(Default)]
pub struct Closure {
    /// Each with the closure's first mention of the variable.
    pub ways: Vec<(Use, Way)>,
    /// The sites of the fields that it uses by value, as in `|_| Bad(request.id)`.
    pub fields: Vec<usize>,
    /// It is made `move`, so that it owns what it is given.
    pub adds_move: bool,
    /// It is kept in a variable, and stays an `Fn` if it consumes a receiver.
    pub is_stored: bool,
    /// What must still be there once it has been made, since the machine only lends that.
    pub lent: Vec<Place>,
    /// The fields that it may move or reborrow, without taking what is around them.
    pub apart: Vec<Place>,
    /// The check has it borrow these variables themselves, and not only what they point to.
    pub borrows_whole: Vec<Var>,
    /// The variables that it takes although no syntax proves that. The check moves them.
    pub guessed: Vec<Var>,
    /// It may borrow the variable of a block, and so its lifetimes are erased. This names its new type.
    pub erased: Option<Ident>,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Way {
    /// `|| list.len()`: its name stands for a reference, through which the closure captures as the
    /// source does.
    Lent(Reference),
    /// The same for a closure that we make `move` in 2018. Its name stands for its slot, so it stays `Copy`.
    Slot,
    /// The same in 2018, where a closure without `move` would borrow our reference's variable. It
    /// is made in a match guard, where the name is the slot itself.
    InFrame,
    /// `move || send(job)`, where nothing reads `job` afterwards.
    Taken,
    /// `move || show(id)`, where something does: it is a copy, unless that read cannot be reached.
    Reused,
    /// `move || println!("{id}")` likewise. The macro might ignore `id`, so rustc checks that it is
    /// `Copy`.
    Copied,
    /// `move || unknown!(job.id)` likewise, or the same without `move`. The closure is made in a match
    /// guard, where it can copy or borrow parts of a place and move none.
    Read,
    /// `move || send(job.text)`: it takes parts from a copy that is never dropped, at this site.
    Duplicated(usize),
    /// `|| send(job)`, which borrows `job` exactly if it is `Copy`.
    Used,
    /// `|| job.finish()` at these mentions, which takes `job` exactly if one of the calls consumes
    /// it.
    Receiver(Vec<Use>),
    /// `move || unknown!(job.text)`: it moves into a block that makes the closure, and that drops
    /// what is left in its turn.
    InBlock,
}

/// A `&mut` that a closure does not need would end the other borrows of its variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reference {
    Shared,
    Mutable,
    /// Mutable only if the variable is a `&mut` itself.
    ByType,
    /// `|| list.sort()`, where only its uses can tell a `&` from a `&mut`. Through an `Alias` the closure
    /// captures either as the source does, and so is `Copy` just if that is.
    ByUse,
}

impl Closure {
    /// The variables that it gets in this way.
    pub fn those(&self, way: &Way) -> impl Iterator<Item = Var> {
        (self.ways.iter()).filter_map(move |(mention, other)| (other == way).then_some(mention.var))
    }
}

impl Way {
    pub fn is_lent(&self) -> bool {
        matches!(self, Way::Lent(_) | Way::Slot | Way::InFrame)
    }
}
