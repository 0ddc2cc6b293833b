//! One call of a `#[suspend]` function: how its arguments, arms and table become a coroutine.

use std::cell::Cell;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::task::Poll;

use super::arguments::{Argument, Arguments, Types};
use super::awaits::Current;
use super::checks::never;
use super::moves::{Gone, Parts};
use super::rows::Rows;
use super::slot::{Remains, Slot};
use super::step::{Fallible, Stepped};
use crate::frames::Coroutine;
use crate::frames::node::{self, Body, Continuation};
use crate::frames::table::Table;

/// Stands for the type of the function's result.
pub struct Returns<T>(PhantomData<fn() -> T>);

impl<T> Clone for Returns<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Returns<T> {}

impl<T> Returns<T> {
    /// Names the type.
    #[inline]
    #[allow(clippy::new_without_default, reason = "only generated code calls it")]
    pub fn new() -> Self {
        Returns(PhantomData)
    }

    /// In code that never runs, tells rustc what a `return` must give.
    pub fn any(self) -> T {
        never()
    }

    /// Starts a call, whose variables are an `F` and whose futures are a `W`.
    #[inline]
    pub fn call<F, W, L, C: Default>(self, start: L) -> Call<T, L, F, W, (), C> {
        Call {
            start,
            arguments: (),
            code: C::default(),
            types: PhantomData,
        }
    }
}

/// [`Returns::call`] for a function that returns nothing.
#[inline]
pub fn unit_call<F, W, L, C: Default>(start: L) -> Call<(), L, F, W, (), C> {
    Returns::new().call(start)
}

impl<T: Fallible> Returns<T> {
    /// What the arms of a function with a `?` return for this result.
    #[inline]
    pub fn done(self, result: T) -> T::Step {
        result.done()
    }
}

/// A call that is being put together.
pub struct Call<T, L, F, W, Arguments, Code> {
    start: L,
    arguments: Arguments,
    code: Code,
    types: PhantomData<Types<(T, F, W)>>,
}

impl<T, L, F, W, A, C> Call<T, L, F, W, A, C> {
    /// Gives the type of the next argument, and the way to its slot.
    #[inline]
    pub fn argument<V, R: Remains<V>, Find: Fn(&F) -> &Slot<V, R> + Copy>(
        self,
        _value: &V,
        slot: Find,
    ) -> Call<T, L, F, W, Argument<A, V, R, Find>, C> {
        Call {
            start: self.start,
            arguments: Argument(self.arguments, slot, PhantomData),
            code: self.code,
            types: PhantomData,
        }
    }
}

impl<'frame, T, L, F: 'frame, W: 'frame, A, R, S, D, Source>
    Call<T, L, F, W, A, Code<'frame, R, S, D, Source>>
{
    /// In code that never runs, gives the check. The coroutine has its lifetimes and auto traits.
    pub fn check(self, _check: Source) -> ! {
        never()
    }

    /// In code that never runs, asks rustc about the types that the arms have settled.
    pub fn ask<Answer>(&self, _never_called: fn(&F, &W) -> Answer) -> Answer {
        never()
    }

    /// Says how to drop a variable of which the arms move parts out.
    #[inline]
    pub fn replay<V, Replay: Fn(V, Gone) + Copy>(
        &self,
        _slot: fn(&F) -> &Slot<V, Parts<Replay>>,
        _replay: Replay,
    ) {
    }
}

impl<'frame, T, L, F: 'frame, W: 'frame, A, R, D, Source>
    Call<T, L, F, W, A, Code<'frame, R, Poll<T>, D, Source>>
{
    /// Gives the code that runs at each resume, until it is `Done` or `Suspended`.
    #[inline]
    pub fn arms(&self, arms: R)
    where
        R: Fn(&mut L, &'frame F, &'frame W, &mut Continuation<'_, '_>) -> Poll<T>,
    {
        self.code.arms.set(Some(arms));
    }
}

impl<'frame, T, L, F: 'frame, W: 'frame, A, R, S, D, Source>
    Call<T, L, F, W, A, Code<'frame, R, S, D, Source>>
{
    /// The same for a function with a `?`, which must be able to return an `Err` or a `None` as it
    /// is. `Done` and `Suspended` are then inside an `Ok` or a `Some`.
    #[inline]
    pub fn try_arms(&self, arms: R)
    where
        T: Fallible<Step = S>,
        R: Fn(&mut L, &'frame F, &'frame W, &mut Continuation<'_, '_>) -> S,
    {
        self.code.arms.set(Some(arms));
    }

    /// Gives the table for inspection.
    #[inline]
    pub fn table(&self, table: D)
    where
        D: for<'any> Fn(L, &'any F, &mut Rows<'any>),
    {
        self.code.table.set(Some(table));
    }

    /// Puts the frame on the heap.
    ///
    /// # Safety
    /// `F` is a struct of slots, all of which the table lists truly. `W` is an `Awaited`, a
    /// `repr(C)` union of those, or `()`. `L` has no fields. The arms do what the body `Source` does.
    #[inline]
    pub unsafe fn start(self, values: A::Values) -> Coroutine<T, Source>
    where
        A: Arguments<F>,
        R: Fn(&mut L, &'frame F, &'frame W, &mut Continuation<'_, '_>) -> S,
        S: Stepped<T>,
        D: for<'any> Fn(L, &'any F, &mut Rows<'any>),
    {
        // A name that the macro did not see would be captured here, and dangle after the call.
        const {
            assert!(
                size_of::<R>() + size_of::<D>() == 0,
                "`#[suspend]` has missed a variable that a macro uses: bind it with `let` first"
            );
        }
        let (start, arguments) = (self.start, self.arguments);
        let code = self
            .code
            .arms
            .into_inner()
            .zip(self.code.table.into_inner());
        let (arms, table) = code.expect("a call has its arms and its table before it starts");
        // SAFETY: every field is written, and zeroes are an empty slot. A label owns nothing.
        unsafe {
            let fill = |machine: *mut Machine<'frame, T, L, F, W, A, R, S, D>| {
                let frame = &raw mut (*machine).frame;
                frame.write_bytes(0, 1);
                if size_of::<W>() > 0 {
                    (&raw mut (*machine).wait)
                        .cast::<Current>()
                        .write(Current::none());
                }
                arguments.store(values, &*frame);
                (&raw mut (*machine).code).write((arguments, arms, table));
            };
            Coroutine::from_root(node::allocate(start, fill))
        }
    }
}

/// The closures of a call. `Step` is what the arms return, and `Source` is what they stand for.
pub struct Code<'frame, Arms, Step, Table, Source> {
    arms: Cell<Option<Arms>>,
    table: Cell<Option<Table>>,
    types: PhantomData<Types<(&'frame (), Step, Source)>>,
}

impl<Arms, Step, Table, Source> Default for Code<'_, Arms, Step, Table, Source> {
    #[inline]
    fn default() -> Self {
        Code {
            arms: Cell::new(None),
            table: Cell::new(None),
            types: PhantomData,
        }
    }
}

/// What lies on the heap. The awaited future is the youngest value, so it is dropped first.
struct Machine<'frame, T, L, F, W, Slots, R, S, D> {
    wait: Wait<W>,
    frame: F,
    code: (Slots, R, D),
    types: PhantomData<Types<(&'frame (), T, L, S)>>,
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
            // SAFETY: `W` is a union of `Awaited` fields, and a frame that is dropped is not running.
            unsafe { Current::clear(current) }
        }
    }
}

impl<'frame, T, L, F: 'frame, W: 'frame, Slots, R, S, D> Body
    for Machine<'frame, T, L, F, W, Slots, R, S, D>
where
    Slots: Arguments<F>,
    R: Fn(&mut L, &'frame F, &'frame W, &mut Continuation<'_, '_>) -> S,
    S: Stepped<T>,
    D: for<'any> Fn(L, &'any F, &mut Rows<'any>),
{
    type Label = L;
    type Output = T;

    #[inline]
    unsafe fn resume(&self, label: &mut L, continuation: &mut Continuation<'_, '_>) -> Poll<T> {
        // SAFETY: the frame is on the heap, and outlives whatever borrows its variables.
        let (frame, wait) = unsafe { (&*std::ptr::from_ref(&self.frame), &*self.wait.0.as_ptr()) };
        (self.code.1)(label, frame, wait, continuation).into_step()
    }

    unsafe fn drop_arguments(&self, _: L) {
        // SAFETY: the body has not run, so nothing borrows its arguments.
        unsafe { self.code.0.clear(&self.frame) }
    }

    unsafe fn describe(&self, label: L, table: &mut Table) {
        let current = self.wait.current();
        // SAFETY: `start` wrote the head of the union.
        if let Some(kind) = current.and_then(|current| unsafe { (*current).kind() }) {
            table.awaited((kind.type_name)(), kind.size);
        }
        // SAFETY: whoever started the call has promised that its table is true.
        unsafe {
            let mut rows = Rows::default();
            (self.code.2)(label, &self.frame, &mut rows);
            rows.describe(table);
        }
    }
}
