//! One call of a `#[suspend]` function: how its arguments, arms and table become a coroutine.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::task::Poll;

use super::awaits::Current;
use super::checks::{Type, never};
use super::moves::{Gone, Parts};
use super::rows::Rows;
use super::slot::Slot;
use super::step::{Fallible, Stepped};
use crate::frames::Coroutine;
use crate::frames::node::{self, Body, Continuation};
use crate::frames::table;

/// Stands for the type of the function's result.
pub type Returns<T> = Type<T>;

impl<T> Returns<T> {
    /// Names the type.
    #[inline]
    #[allow(clippy::new_without_default, reason = "only generated code calls it")]
    pub fn new() -> Self {
        Type::UNKNOWN
    }

    /// Gives back a copy of the body, whose result must have just this type, with its lifetimes.
    pub fn from_block<Block: Future<Output = T>>(self, block: Block) -> Block {
        block
    }

    /// Starts a call, whose variables are an `F` and whose futures are a `W`.
    #[inline]
    pub fn call<'frame, F, W, L, Source>(self, start: L) -> Call<'frame, T, L, F, W, Source> {
        let types = PhantomData;
        Call { start, types }
    }
}

/// [`Returns::call`] for a function that returns nothing.
#[inline]
pub fn unit_call<'frame, F, W, L, Source>(start: L) -> Call<'frame, (), L, F, W, Source> {
    Returns::new().call(start)
}

impl<T: Fallible> Returns<T> {
    /// What the arms of a function with a `?` return for this result.
    #[inline]
    pub fn done(self, result: T) -> T::Step {
        T::Step::from_step(Poll::Ready(result))
    }

    /// What they return to suspend.
    #[inline]
    pub fn suspended(self) -> T::Step {
        T::Step::from_step(Poll::Pending)
    }
}

/// Names types exactly, and owns no value of them.
type Types<T> = PhantomData<fn(T) -> T>;

/// A call that is being put together. `Source` is the check, which its arms stand for.
///
/// The closures are no part of this type: rustc would go through all of them at each use of it.
pub struct Call<'frame, T, L, F, W, Source> {
    start: L,
    types: Types<(&'frame (), T, F, W, Source)>,
}

impl<'frame, T, L, F: 'frame, W: 'frame, Source> Call<'frame, T, L, F, W, Source> {
    /// In code that never runs, the frame, to tell rustc its types or to ask about them.
    pub fn frame(&self) -> &F {
        never()
    }

    /// The same for the awaited futures.
    pub fn wait(&self) -> &W {
        never()
    }

    /// In code that never runs, gives the check. The coroutine has its lifetimes and auto traits.
    pub fn check(self, _check: Source) -> !
    where
        Source: Future<Output = T>,
    {
        never()
    }

    /// The same if the result may be a closure, which has another type in the check than in the arms.
    pub fn check_apart(self, _check: Source) -> ! {
        never()
    }

    /// Room for the closures.
    #[inline]
    pub fn code<Arms, Table>(&self) -> Code<'frame, T, L, F, W, Arms, Table> {
        Code(None, None, PhantomData)
    }

    /// Says how to drop a variable of which the arms move parts out.
    #[inline]
    pub fn replay<V, Replay: Fn(V, Gone) + Copy>(
        &self,
        _slot: fn(&F) -> &Slot<V, Parts<Replay>>,
        _replay: Replay,
    ) {
    }

    /// Puts an empty frame on the heap, for the arguments to be saved in. If the coroutine is
    /// dropped before its first poll, `unpolled` runs before the frame's own drop.
    ///
    /// # Safety
    /// `F` is a struct of slots, all of which the table lists truly. `W` is an `Awaited`, a
    /// `repr(C)` union of those, or `()`. `L` has no fields. The arms do what the body `Source`
    /// does. The frame is used only until the coroutine is.
    #[inline]
    pub unsafe fn start<Arms, Step, Table, Unpolled>(
        self,
        code: Code<'frame, T, L, F, W, Arms, Table>,
        unpolled: Unpolled,
    ) -> (Coroutine<T, Source>, &'frame F)
    where
        Arms: Fn(&mut L, &'frame F, &'frame W, &mut Continuation<'_, '_>) -> Step,
        Step: Stepped<Result = T>,
        Table: for<'any> Fn(L, &'any F, &mut Rows<'any>),
        Unpolled: Fn(&F),
    {
        // A name that the macro did not see would be captured here, and dangle after the call.
        const {
            assert!(
                size_of::<Arms>() + size_of::<Table>() == 0,
                "`#[suspend]` has missed a variable that a macro uses: bind it with `let` first"
            );
        }
        let (arms, table) = code
            .0
            .zip(code.1)
            .expect("a call has its arms and its table");
        let mut frame = std::ptr::null_mut();
        // SAFETY: every field is written, and zeroes are an empty slot, or no future. A label owns nothing.
        unsafe {
            let fill = |machine: *mut Machine<'frame, L, F, W, Arms, Table, Unpolled>| {
                frame = &raw mut (*machine).frame;
                frame.write_bytes(0, 1);
                if size_of::<W>() > 0 {
                    std::ptr::write_bytes((&raw mut (*machine).wait).cast::<Current>(), 0, 1);
                }
                (&raw mut (*machine).code).write((arms, table, unpolled));
            };
            let root = node::allocate(self.start, fill);
            (Coroutine::from_root(root), &*frame)
        }
    }
}

/// The two closures of a call.
pub struct Code<'frame, T, L, F, W, Arms, Table>(
    Option<Arms>,
    Option<Table>,
    Types<(&'frame (), T, L, F, W, Arms)>,
);

impl<'frame, T, L, F: 'frame, W: 'frame, Arms, Table> Code<'frame, T, L, F, W, Arms, Table> {
    /// Gives the code that runs at each resume, until it is `Done` or `Suspended`.
    #[inline]
    pub fn arms(&mut self, arms: Arms)
    where
        Arms: Fn(&mut L, &'frame F, &'frame W, &mut Continuation<'_, '_>) -> Poll<T>,
    {
        self.0 = Some(arms);
    }

    /// The same for a function with a `?`, which must be able to return an `Err` or a `None` as it
    /// is. `Done` and `Suspended` are then inside an `Ok` or a `Some`.
    #[inline]
    pub fn try_arms<Step>(&mut self, arms: Arms)
    where
        T: Fallible<Step = Step>,
        Arms: Fn(&mut L, &'frame F, &'frame W, &mut Continuation<'_, '_>) -> Step,
    {
        self.0 = Some(arms);
    }

    /// The same with code that tells rustc some types. rustc reads a closure after the other
    /// arguments. It learns the closure's signature from a call of one of those two that never runs.
    #[inline]
    pub fn typed_arms(&mut self, arms: Arms, _never_runs: ()) {
        self.0 = Some(arms);
    }

    /// Gives the table for inspection.
    #[inline]
    pub fn table(&mut self, table: Table)
    where
        Table: for<'any> Fn(L, &'any F, &mut Rows<'any>),
    {
        self.1 = Some(table);
    }
}

/// What lies on the heap. The awaited future is the youngest value, so it is dropped first.
struct Machine<'frame, L, F, W, Arms, Table, Unpolled> {
    wait: Wait<W>,
    frame: F,
    code: (Arms, Table, Unpolled),
    types: Types<(&'frame (), L)>,
}

#[repr(transparent)]
struct Wait<W>(MaybeUninit<W>);

impl<W> Wait<W> {
    #[inline]
    fn current(&self) -> Option<*const Current> {
        (size_of::<W>() > 0).then_some(self.0.as_ptr().cast())
    }
}

impl<W> Drop for Wait<W> {
    #[inline]
    fn drop(&mut self) {
        if let Some(current) = self.current() {
            // SAFETY: `W` is a union of `Awaited` fields, and a frame that is dropped is not
            // running.
            unsafe { Current::clear(current) }
        }
    }
}

impl<'frame, T, L, F: 'frame, W: 'frame, Arms, Step, Table, Unpolled> Body
    for Machine<'frame, L, F, W, Arms, Table, Unpolled>
where
    Arms: Fn(&mut L, &'frame F, &'frame W, &mut Continuation<'_, '_>) -> Step,
    Step: Stepped<Result = T>,
    Table: for<'any> Fn(L, &'any F, &mut Rows<'any>),
    Unpolled: Fn(&F),
{
    type Label = L;
    type Output = T;

    #[inline]
    unsafe fn resume(&self, label: &mut L, continuation: &mut Continuation<'_, '_>) -> Poll<T> {
        // SAFETY: the frame is on the heap, and outlives whatever borrows its variables.
        let (frame, wait) = unsafe { (&*std::ptr::from_ref(&self.frame), &*self.wait.0.as_ptr()) };
        (self.code.0)(label, frame, wait, continuation).into_step()
    }

    unsafe fn drop_arguments(&self, _: L) {
        (self.code.2)(&self.frame);
    }

    unsafe fn describe(&self, label: L, table: &mut table::Table) {
        let current = self.wait.current();
        // SAFETY: `start` wrote the head of the union.
        if let Some(kind) = current.and_then(|current| unsafe { (*current).kind() }) {
            table.awaited((kind.type_name)(), kind.size);
        }
        // SAFETY: whoever started the call has promised that its table is true.
        unsafe {
            let mut rows = Rows::default();
            (self.code.1)(label, &self.frame, &mut rows);
            rows.describe(table);
        }
    }
}
