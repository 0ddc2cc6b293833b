//! The control-flow graph. Each node is one thing that happens to a variable.

mod access;
mod closure;
mod expression;
mod flow;
mod matching;
mod statement;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use syn::{Expr, Lifetime, Pat};

use crate::ir::place::{Path, Step, overlap};
use crate::ir::{Program, Use, Var, Variable, tree::Block};
use crate::resolve::Resolved;

#[derive(Default)]
pub struct Graph {
    /// The first node is the entry.
    pub nodes: Vec<Node>,
    pub sites: Vec<Site>,
    /// The node after each statement that has no blocks, in the order of the source.
    pub after: Vec<usize>,
    /// The node of each label.
    pub labels: HashMap<usize, usize>,
    /// The variable may hold the loan, at some time.
    pub holds: Vec<(Var, Loan)>,
    /// Variables that are given loans after their declaration, perhaps of younger variables.
    pub stored_into: HashSet<Var>,
    /// The mentions that borrow a variable.
    pub borrows: HashSet<Use>,
    /// The nodes before and after each outermost closure is made, by its first mention.
    pub closures: HashMap<Use, (usize, usize)>,
    /// The nodes after a call that ends a block and so may never return, as `exit(1);` does not.
    pub may_exit: HashSet<usize>,
    /// One of those is called `exit` or the like, or is an unknown macro that ends an inner block, as
    /// `fail!("late")` may, or is a jump that such a macro may not make.
    pub has_likely_exit: bool,
    /// Variables that a returned reference seems to point into.
    pub returned: HashSet<Var>,
    /// Matched variables that no arm leaves anything of.
    pub emptied: HashSet<Use>,
    /// The variables that the macro at a label names.
    pub named_by_macro: HashMap<usize, Vec<Var>>,
    /// The variables that get their first value from the macro at a label.
    pub filled_by_macro: HashMap<Var, usize>,
}

pub struct Node {
    pub event: Event,
    pub next: Vec<usize>,
}

pub enum Event {
    /// Paths meet here.
    Pass,
    /// The variable's scope starts or ends, so it has no value.
    Reset(Var),
    /// It is declared with a value.
    Define(Var),
    Write(Use, Path),
    Read(Use, Path),
    /// A read that may be a move, by its position in [`Graph::sites`].
    Site(usize),
    /// Code that we cannot see gets the loan, and may keep a raw pointer.
    Lend(Loan),
    Label(usize),
}

/// What a value may point into.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Loan {
    /// The variable itself.
    Of(Var),
    /// Whatever the variable points into.
    From(Var),
}

/// A use by value. If something reads the value later, it only copies or reborrows.
pub struct Site {
    pub mention: Use,
    pub kind: Move,
    /// The part that it takes things out of.
    pub path: Path,
    /// The parts that it takes.
    pub takes: Vec<Path>,
    pub node: usize,
}

pub enum Move {
    /// An operand. `drop(x)` is known to keep no pointer.
    Value { dropped: bool },
    /// A receiver that may be consumed.
    Receiver,
    Pattern {
        /// The numbers of an arm and of its alternative.
        case: (usize, usize),
        /// What stands at the site's path.
        pat: Box<Pat>,
        /// The whole alternative, and how many steps of that path lead to it.
        outer: (Rc<Pat>, usize),
    },
    /// A pattern has left nothing of the variable.
    Emptied,
    /// `Name { given, ..base }`
    Base {
        name: Box<syn::Path>,
        given: Vec<syn::Member>,
    },
    /// A closure takes the variable.
    Capture,
    /// The same through an inner closure, which only borrows it if it is `Copy`: `|| async { f(x) }`.
    InnerCapture,
    /// A closure calls a method that is taken to consume the variable.
    GuessedCapture,
    /// A closure takes only parts of the variable.
    CaptureOfParts,
    /// A closure without `move` takes the variable apart with a pattern that cannot fail.
    Patterned,
}

impl Loan {
    pub fn var(self) -> Var {
        let (Loan::Of(var) | Loan::From(var)) = self;
        var
    }
}

impl Move {
    const VALUE: Move = Move::Value { dropped: false };
}

impl Site {
    /// Whether it can take a part of the variable and leave the rest.
    pub fn is_partial(&self) -> bool {
        let takes_apart = matches!(self.kind, Move::Pattern { .. } | Move::Base { .. });
        !self.path.is_empty() || takes_apart || self.is_in_closure()
    }

    /// Whether a closure takes parts there that perhaps cannot move, so that only a `move` closure can replay it.
    pub fn is_in_closure(&self) -> bool {
        matches!(self.kind, Move::CaptureOfParts | Move::Patterned)
    }

    /// Whether it may take something out of the part at `path`.
    pub fn touches(&self, path: &[Step]) -> bool {
        // `Job { id, ..old }` leaves `old.id` alone.
        let is_given = |member: &syn::Member| path.get(self.path.len()) == Some(&Step::of(member));
        self.takes.iter().any(|taken| overlap(taken, path))
            && !matches!(&self.kind, Move::Base { given, .. } if given.iter().any(is_given))
    }
}

impl Graph {
    /// The mention that the node reads, if it reads one.
    pub fn read_at(&self, node: usize) -> Option<Use> {
        match &self.nodes[node].event {
            Event::Read(mention, _) => Some(*mention),
            Event::Write(mention, path) => (!path.is_empty()).then_some(*mention),
            Event::Site(site) => Some(self.sites[*site].mention),
            _ => None,
        }
    }

    /// Whether some path leads from one node to the other.
    pub fn reaches(&self, from: usize, to: usize) -> bool {
        let (mut pending, mut seen) = (vec![from], HashSet::new());
        while let Some(node) = pending.pop().filter(|_| !seen.contains(&to)) {
            pending.extend(self.nodes[node].next.iter().filter(|&&it| seen.insert(it)));
        }
        seen.contains(&to)
    }

    /// The graph of the function as it was written, for lowering to learn of last uses.
    pub fn of_source(program: &Program, function: &Resolved) -> Graph {
        let mut builder = Builder::new(program, |variable| variable.depth == 0);
        for unpack in function.parameters.iter().flat_map(|it| &it.unpack) {
            builder.plain(unpack);
        }
        builder.plain_block(&function.body);
        builder.graph
    }

    /// The graph of the machine. It follows the variables whose scope has a label or a temporary.
    pub fn of_machine(program: &Program, root: &Block) -> Graph {
        Builder::new(program, |variable| variable.scope.is_some()).function(root)
    }

    /// The same, but it follows every variable outside the closures.
    #[cfg(feature = "views")]
    pub fn of_every_variable(program: &Program, root: &Block) -> Graph {
        Builder::new(program, |variable| variable.depth == 0).function(root)
    }
}

type Loans = Vec<Loan>;

struct Builder<'a> {
    program: &'a Program,
    follows: fn(&Variable) -> bool,
    graph: Graph,
    /// The nodes from which control arrives here.
    frontier: Vec<usize>,
    exits: Vec<Exit>,
    /// For each suspension point, the node at which its future starts to be made.
    starts: HashMap<usize, usize>,
    /// Inside a closure, nothing happens yet: uses are only collected.
    enclosure: Option<closure::Enclosure>,
}

/// A loop or a labelled block that is open.
#[derive(Default)]
struct Exit {
    label: Option<Lifetime>,
    /// Where `continue` goes, if it is a loop.
    head: Option<usize>,
    breaks: Vec<usize>,
    loans: Loans,
}

impl<'a> Builder<'a> {
    fn new(program: &'a Program, follows: fn(&Variable) -> bool) -> Builder<'a> {
        let mut builder = Builder {
            program,
            follows,
            graph: Graph::default(),
            frontier: Vec::new(),
            exits: Vec::new(),
            starts: HashMap::new(),
            enclosure: None,
        };
        builder.add(Event::Pass);
        builder
    }

    fn follows(&self, var: Var) -> bool {
        (self.follows)(&self.program[var])
    }

    fn add(&mut self, event: Event) -> usize {
        let (node, next) = (self.graph.nodes.len(), Vec::new());
        self.graph.nodes.push(Node { event, next });
        self.jump(node);
        self.frontier = vec![node];
        node
    }

    fn jump(&mut self, node: usize) {
        for from in std::mem::take(&mut self.frontier) {
            self.graph.nodes[from].next.push(node);
        }
    }

    fn join(&mut self, others: Vec<usize>) {
        self.frontier.extend(others);
        if self.frontier.len() > 1 {
            self.add(Event::Pass);
        }
    }

    /// Walks code that may be skipped.
    fn maybe(&mut self, inside: impl FnOnce(&mut Self) -> Loans) -> Loans {
        let skipped = self.frontier.clone();
        let loans = inside(self);
        self.join(skipped);
        loans
    }

    /// Walks each of the expressions with `walk`, and gives all their loans.
    fn each<'e>(&mut self, all: impl IntoIterator<Item = &'e Expr>, walk: Walk<Self>) -> Loans {
        all.into_iter().flat_map(|expr| walk(self, expr)).collect()
    }
}

type Walk<Builder> = fn(&mut Builder, &Expr) -> Loans;
