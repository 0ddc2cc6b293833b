//! Finds the functions that lose data when they are cancelled: they receive something, keep it in a
//! variable of their own, and then await again. What receives is known by its name.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use syn::Expr;
use unawait_transform::Reason;

use super::calls::{Calls, unwrapped};
use super::subject::Subject;
use crate::source::{Extent, Usage, Wait, last_name};

/// Reads that take from a stream piece by piece, and forget how far they came.
const PIECEMEAL: &str = "read_exact read_line read_to_end read_to_string read_u16 read_u32 read_u64 \
                         read_u128 read_i16 read_i32 read_i64 read_i128 read_f32 read_f64";

/// What a function loses if it is dropped at the wrong await.
#[derive(Clone)]
pub struct Loss {
    /// The bodies that lead there, by their positions. The last one holds the data.
    pub way: Vec<usize>,
    /// The data.
    pub held: Held,
    /// The line at which it is received.
    pub received: usize,
}

/// Where received data is, while it can be lost.
#[derive(Clone)]
pub enum Held {
    /// In this variable, across the await at this line.
    Variable(String, usize),
    /// In the future of this method, which has read only a part.
    Inside(String),
}

#[derive(Clone, Default)]
struct Summary {
    receives: bool,
    loss: Option<Loss>,
}

/// Looks at each function once.
pub struct Losses<'a> {
    calls: &'a Calls<'a>,
    known: RefCell<HashMap<usize, Summary>>,
}

impl<'a> Losses<'a> {
    /// Looks at none yet.
    pub fn new(calls: &'a Calls<'a>) -> Self {
        let known = RefCell::default();
        Losses { calls, known }
    }

    /// What is lost if `future`, which `caller` made, is dropped before it ends.
    pub fn of(&self, caller: &Subject, future: &Expr) -> Option<Loss> {
        if let Some(callee) = self.calls.callee(caller, future) {
            let mut loss = self.summary(callee).loss?;
            loss.way.insert(0, callee.index);
            return Some(loss);
        }
        let Expr::MethodCall(call) = unwrapped(caller, future) else {
            return None;
        };
        let name = call.method.to_string();
        let is_piecemeal = PIECEMEAL
            .split(' ')
            .any(|it| it == name.trim_end_matches("_le"));
        (is_piecemeal && outlives(caller, &call.receiver)).then(|| Loss {
            way: Vec::new(),
            held: Held::Inside(name),
            received: Extent::of(&call.method).line(),
        })
    }

    fn summary(&self, subject: &Subject) -> Summary {
        if let Some(known) = self.known.borrow().get(&subject.index) {
            return known.clone();
        }
        // A function that calls itself learns nothing from that call.
        self.known
            .borrow_mut()
            .insert(subject.index, Summary::default());
        let waits = subject
            .outline
            .waits
            .iter()
            .filter(|it| subject.point_at(it).is_some());
        let futures: Vec<_> = waits
            .flat_map(|wait| wait.futures.iter().map(move |it| (wait, it)))
            .collect();
        let receipts: Vec<_> = futures
            .iter()
            .filter(|(_, it)| self.receives(subject, it))
            .collect();
        let own = receipts
            .iter()
            .find_map(|(wait, future)| own_loss(subject, wait, future));
        // What a callee takes from a source that this function owns is of no use to anyone else.
        let shared = futures
            .iter()
            .filter(|(_, it)| outlives(subject, &unwrapped(subject, it)));
        let summary = Summary {
            receives: !receipts.is_empty(),
            loss: own.or_else(|| shared.into_iter().find_map(|(_, it)| self.of(subject, it))),
        };
        self.known
            .borrow_mut()
            .insert(subject.index, summary.clone());
        summary
    }

    /// Whether a future takes something from a source that is still there when `subject` is gone.
    fn receives(&self, subject: &Subject, future: &Expr) -> bool {
        let future = unwrapped(subject, future);
        let (name, has_arguments) = match &future {
            Expr::MethodCall(call) => (call.method.to_string(), !call.args.is_empty()),
            Expr::Call(call) => match &*call.func {
                Expr::Path(function) => (last_name(&function.path), true),
                _ => return false,
            },
            _ => (String::new(), false),
        };
        let by_name = match name.split('_').next().unwrap_or_default() {
            // `lock.read()` takes a lock.
            "read" => has_arguments || name != "read" && name != "read_owned",
            "recv" | "receive" | "next" | "accept" => true,
            _ => name == "try_next",
        };
        let by_callee = || {
            self.calls
                .callee(subject, &future)
                .is_some_and(|it| self.summary(it).receives)
        };
        outlives(subject, &future) && (by_name || by_callee())
    }
}

/// Whether an expression may reach something that the function's caller keeps: it names a
/// parameter, a variable that was made from one, or a static.
fn outlives(subject: &Subject, expression: &Expr) -> bool {
    let source = match expression {
        Expr::MethodCall(call) => &call.receiver,
        _ => expression,
    };
    let outline = &subject.outline;
    let mut named = outline.mentions_in(Extent::of(source)).peekable();
    named.peek().is_none()
        || named.any(|mention| {
            let binding = &outline.bindings[mention.binding];
            // `TcpStream::connect(address).await` makes a new source, and `shared.lock().await` does not.
            let is_new = binding.value.as_ref().is_some_and(opens);
            binding.parameter || !is_new
        })
}

fn opens(value: &Expr) -> bool {
    match value {
        Expr::Try(outer) => opens(&outer.expr),
        Expr::Await(outer) => matches!(*outer.base, Expr::Call(_)),
        Expr::MethodCall(call) if call.method == "unwrap" || call.method == "expect" => {
            opens(&call.receiver)
        }
        _ => false,
    }
}

/// A variable that holds what `future` received at `wait`, across a later await.
fn own_loss(subject: &Subject, wait: &Wait, future: &Expr) -> Option<Loss> {
    let outline = &subject.outline;
    let holders = holders(subject, future);
    for point in subject.points_after(wait) {
        let later = outline.wait_at(point.span)?;
        let holds = |&(&binding, &is_buffer): &(&usize, &bool)| {
            let mut kept = point
                .kept
                .iter()
                .filter(|it| outline.binding_at(it.variable.span) == Some(binding));
            let is_kept =
                kept.any(|it| it.reason == Reason::Live || outline.is_used_after(binding, later));
            let is_handed_on = outline
                .mentions_of(binding)
                .any(|it| later.awaits(it.extent));
            // A buffer that is filled anew in each turn of a loop holds nothing while it waits.
            (is_kept || is_handed_on) && !(is_buffer && later.at == wait.at)
        };
        if let Some((&binding, _)) = holders.iter().find(holds) {
            return Some(Loss {
                way: Vec::new(),
                held: Held::Variable(outline.bindings[binding].name.to_string(), later.at.line()),
                received: wait.at.line(),
            });
        }
    }
    None
}

/// The function's own variables that get what `future` receives, and whether each is its buffer.
fn holders(subject: &Subject, future: &Expr) -> BTreeMap<usize, bool> {
    let (outline, extent) = (&subject.outline, Extent::of(future));
    let is_own = |binding: usize| {
        let binding = &outline.bindings[binding];
        !binding.is_reference() && binding.name != "self"
    };
    // `socket.read(&mut buffer)` returns only a count. If the buffer is the caller's, nothing is lost.
    let buffer = match unwrapped(subject, future) {
        Expr::MethodCall(call)
            if matches!(
                call.method.to_string().as_str(),
                "read"
                    | "read_buf"
                    | "recv"
                    | "recv_from"
                    | "recv_many"
                    | "read_exact"
                    | "read_until"
                    | "read_line"
                    | "read_to_end"
                    | "read_to_string"
            ) =>
        {
            call.args
                .iter()
                .find(|it| !matches!(it, Expr::Lit(_)))
                .map(Extent::of)
        }
        _ => None,
    };
    let mut holders: BTreeMap<_, _> = match buffer {
        Some(buffer) => {
            let filled = outline
                .mentions_in(buffer)
                .filter(|it| it.usage == Usage::BorrowMut);
            filled.map(|it| (it.binding, true)).collect()
        }
        None => {
            let stores = outline
                .stores
                .iter()
                .filter(|(_, value)| value.contains(extent));
            stores.map(|&(binding, _)| (binding, false)).collect()
        }
    };
    holders.retain(|&binding, _| is_own(binding));
    while let Some(&(binding, _)) = outline.stores.iter().find(|&&(binding, value)| {
        !holders.contains_key(&binding)
            && is_own(binding)
            && outline
                .mentions_in(value)
                .any(|it| holders.contains_key(&it.binding))
    }) {
        holders.insert(binding, false);
    }
    holders
}
