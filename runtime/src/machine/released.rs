//! What only older expansions call: files that `cargo unawait expand` wrote keep building.

use std::fmt::Debug;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::{Deref, RangeInclusive};
use std::pin::Pin;
use std::task::Poll;

use super::awaits::{Await, finished};
use super::moves::Parts;
use super::opaque::{Exit, Opaque, opaque};
use super::slot::{Remains, Slot};
use crate::frames::Coroutine;
use crate::frames::chain::{Continuation, call};
use crate::frames::node::{self, Body};
use crate::frames::table::{self, Row};
use crate::frames::view::{Hidden, Reason};

impl<T, Source> Coroutine<T, Source> {
    /// Only for generated code: ties `Source` to the function's body, in code that never runs.
    #[doc(hidden)]
    pub fn checked(_source: Source) -> Self {
        unreachable!("the source is only there for rustc to check")
    }

    /// Only for generated code: puts a frame on the heap.
    ///
    /// # Safety
    /// `resume` must do what the body `Source` does, and `describe` must be true of `frame`.
    #[doc(hidden)]
    pub unsafe fn new<L, F, R, D>(label: L, frame: F, resume: R, describe: D) -> Self
    where
        R: Fn(&mut L, &F, &mut Continuation<'_, '_>) -> Poll<T>,
        D: Fn(L, &F, &mut Table<'_>),
    {
        let types = PhantomData;
        let body = Closures {
            frame,
            resume,
            describe,
            types,
        };
        // SAFETY: the body is written whole, and the frame is new.
        unsafe {
            Coroutine::from_root(node::allocate(
                label,
                |place: *mut Closures<T, L, F, R, D>| place.write(body),
            ))
        }
    }
}

struct Closures<T, L, F, R, D> {
    frame: F,
    resume: R,
    describe: D,
    types: PhantomData<(T, L)>,
}

impl<T, L, F, R, D> Body for Closures<T, L, F, R, D>
where
    R: Fn(&mut L, &F, &mut Continuation<'_, '_>) -> Poll<T>,
    D: Fn(L, &F, &mut Table<'_>),
{
    type Label = L;
    type Output = T;

    unsafe fn resume(&self, label: &mut L, continuation: &mut Continuation<'_, '_>) -> Poll<T> {
        (self.resume)(label, &self.frame, continuation)
    }

    unsafe fn drop_arguments(&self, label: L) {
        (self.describe)(label, &self.frame, &mut Table::Dropping(Vec::new()));
    }

    unsafe fn describe(&self, label: L, table: &mut table::Table) {
        (self.describe)(label, &self.frame, &mut Table::Describing(table));
    }
}

/// Collects the description of one frame.
pub enum Table<'table> {
    /// For inspection.
    Describing(&'table mut table::Table),
    /// The slots, oldest first, to be cleared when the table is dropped.
    Dropping(Vec<Clearing>),
}

/// Clears a slot when it is dropped.
pub struct Clearing(&'static dyn AnySlot);

impl Drop for Clearing {
    fn drop(&mut self) {
        // SAFETY: the frame never ran, so nothing borrows its arguments.
        unsafe { self.0.clear() }
    }
}

impl Table<'_> {
    /// Names the function, and says at which of its `labels`, each with its line, it stands.
    pub fn function(
        &mut self,
        function: &'static str,
        file: &'static str,
        label: usize,
        labels: &[(&'static str, u32)],
    ) {
        if let Table::Describing(table) = self {
            table.head((function, file), label, labels.iter().copied());
        }
    }

    /// Lists a variable. Older ones come first.
    ///
    /// # Safety
    /// Where `crosses` says `Live` or `Shared`, the value is whole and may be read.
    pub unsafe fn variable(&mut self, name: &'static str, shown: Shown<'_>, crosses: &[Crosses]) {
        let table = match self {
            Table::Describing(table) => table,
            Table::Dropping(slots) => {
                // SAFETY: the table is dropped before the frame is.
                let slot = unsafe { std::mem::transmute::<&dyn AnySlot, &dyn AnySlot>(shown.slot) };
                return slots.push(Clearing(slot));
            }
        };
        let at = |label| crosses.iter().find_map(|run| run.at(label));
        // Something else in the frame may have reborrowed a `&mut`.
        let is_readable = at(table.label()).is_some_and(|(_, readable)| readable)
            && !shown.type_name.starts_with("&mut ");
        let value = match shown.value {
            None => Err(Hidden::NoDebug),
            Some(_) if !shown.slot.is_full() || !shown.slot.is_whole() => Err(Hidden::Moved),
            // SAFETY: `crosses` says that it may be read here.
            Some(value) if is_readable => Ok(unsafe { &*value }),
            Some(_) => Err(Hidden::Lent),
        };
        table.row(Row {
            name,
            type_name: shown.type_name,
            size: shown.size,
            is_full: shown.slot.is_full(),
            reason_at: &|label| at(label).map(|(reason, _)| reason),
            value,
            in_snapshot: true,
            is_borrowed_by_awaited: false,
        });
    }
}

/// Why a variable crosses some labels, which are given by their numbers.
pub enum Crosses {
    /// It is read again.
    Live(RangeInclusive<usize>),
    /// It is read again, but is not whole or may be reborrowed mutably.
    LiveInUse(RangeInclusive<usize>),
    /// It is borrowed, perhaps mutably.
    Borrowed(RangeInclusive<usize>),
    /// It is borrowed only to be read, and is read again.
    Shared(RangeInclusive<usize>),
    /// It waits for its destructor.
    Destructor(RangeInclusive<usize>),
}

impl Crosses {
    /// The reason at this label, and whether the value may be read there.
    fn at(&self, label: usize) -> Option<(Reason, bool)> {
        let (labels, reason, readable) = match self {
            Crosses::Live(labels) => (labels, Reason::Live, true),
            Crosses::LiveInUse(labels) => (labels, Reason::Live, false),
            Crosses::Borrowed(labels) => (labels, Reason::Borrowed, false),
            Crosses::Shared(labels) => (labels, Reason::Borrowed, true),
            Crosses::Destructor(labels) => (labels, Reason::Destructor, false),
        };
        labels.contains(&label).then_some((reason, readable))
    }
}

/// A slot with its type hidden, and how to print its value if that has `Debug`.
pub struct Shown<'slot> {
    slot: &'slot dyn AnySlot,
    type_name: &'static str,
    size: usize,
    value: Option<*const (dyn Debug + 'slot)>,
}

trait AnySlot {
    fn is_full(&self) -> bool;
    fn is_whole(&self) -> bool;
    unsafe fn clear(&self);
}

impl<T, R: Remains<T>> AnySlot for Slot<T, R> {
    fn is_full(&self) -> bool {
        Slot::is_full(self)
    }

    fn is_whole(&self) -> bool {
        self.remains.is_whole()
    }

    unsafe fn clear(&self) {
        // SAFETY: only `Clearing` calls this, on a frame that never ran.
        unsafe { Slot::clear(self) }
    }
}

// This inherent method wins over `Show::show` wherever rustc knows that `T` has `Debug`.
impl<T: Debug, R: Remains<T>> Slot<T, R> {
    /// The slot for a [`Table`], with a way to print its value.
    pub fn show(&self) -> Shown<'_> {
        Shown {
            value: Some(self.in_place()),
            ..Show::show(self)
        }
    }
}

/// Describes a slot whose value cannot be printed.
pub trait Show {
    /// The slot for a [`Table`].
    fn show(&self) -> Shown<'_>;
}

impl<T, R: Remains<T>> Show for Slot<T, R> {
    fn show(&self) -> Shown<'_> {
        Shown {
            slot: self,
            type_name: std::any::type_name::<T>(),
            size: size_of::<T>(),
            value: None,
        }
    }
}

impl<T, R: Remains<T>> Slot<T, R> {
    /// An argument.
    pub fn new(value: T) -> Self {
        let slot = Self::empty();
        // SAFETY: nothing borrows a new slot.
        unsafe { slot.put(value) };
        slot
    }

    /// The slot itself, for a closure that outlives this resume.
    ///
    /// # Safety
    /// The slot is in a frame on the heap.
    pub unsafe fn detach<'any>(&self) -> &'any Self {
        // SAFETY: the frame outlives whatever borrows its variables.
        unsafe { &*std::ptr::from_ref(self) }
    }
}

// Awaiting a coroutine links its frames to the caller's. These inherent methods win over
// `Await::resume` wherever rustc knows the type.
impl<T, Source> Slot<Coroutine<T, Source>> {
    /// Runs the callee, and drops it once it has returned.
    ///
    /// # Safety
    /// The slot is full, and belongs to the frame that got `continuation`.
    #[inline]
    pub unsafe fn resume(&self, continuation: &mut Continuation<'_, '_>) -> Poll<T> {
        // SAFETY: the slot is full, and the running frame owns the future in it.
        unsafe { self.finish(call((*self.in_place()).root, continuation)) }
    }
}

impl<T, Source> Slot<Pin<Box<Coroutine<T, Source>>>> {
    /// The same for a recursive call that is boxed, as rustc demands of an `async fn`.
    ///
    /// # Safety
    /// The slot is full, and belongs to the frame that got `continuation`.
    #[inline]
    pub unsafe fn resume(&self, continuation: &mut Continuation<'_, '_>) -> Poll<T> {
        // SAFETY: the slot is full, and the running frame owns the future in it.
        unsafe { self.finish(call((*self.in_place()).deref().root, continuation)) }
    }
}

impl<F: Future> Await<F::Output> for Slot<F> {
    #[inline]
    unsafe fn resume(&self, continuation: &mut Continuation<'_, '_>) -> Poll<F::Output> {
        // SAFETY: the slot is full, and the running frame owns the future in it.
        unsafe { self.finish(Pin::new_unchecked(&mut *self.in_place()).poll(continuation.context)) }
    }
}

impl<F> Slot<F> {
    /// Keeps the future of an `.await`.
    ///
    /// # Safety
    /// The slot is empty.
    #[inline]
    pub unsafe fn begin(&self, future: impl IntoFuture<IntoFuture = F>) {
        // SAFETY: nothing borrows an empty slot.
        unsafe { self.put(future.into_future()) };
    }

    #[inline]
    unsafe fn finish<T>(&self, step: Poll<T>) -> Poll<T> {
        // SAFETY: nothing borrows a future that is being awaited.
        finished(step, || unsafe { self.clear() })
    }
}

/// Whether operators on `T` are built in. `TypeId` would need `'static`, so this goes by the name,
/// which for any other type has a path in it.
fn is_primitive<T: ?Sized>() -> bool {
    const PRIMITIVES: &str =
        "u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 bool char";
    PRIMITIVES
        .split(' ')
        .any(|name| name == std::any::type_name::<T>())
}

/// Whether `place += value` evaluates `value` first, as it does when both are primitive.
pub fn value_comes_first<P, V>(_place: &Slot<*mut P>, _value: &Slot<V>) -> bool {
    is_primitive::<P>() && is_primitive::<V>()
}

/// The left side of a comparison: a copy if it is primitive, and else a borrow.
pub struct Compared<T: ?Sized> {
    place: *const T,
    copy: MaybeUninit<u128>,
}

/// Evaluates the left side of a comparison.
///
/// # Safety
/// Unless `T` is primitive, `place` stays borrowed for as long as the result is used.
pub unsafe fn compared<T: ?Sized>(place: &T) -> Compared<T> {
    let mut copy = MaybeUninit::<u128>::uninit();
    if is_primitive::<T>() {
        let bytes = std::ptr::from_ref(place).cast::<u8>();
        // SAFETY: no primitive is larger than `u128`.
        unsafe { bytes.copy_to(copy.as_mut_ptr().cast(), size_of_val(place)) }
    }
    Compared { place, copy }
}

impl<T: ?Sized> Deref for Compared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        let mut place = self.place;
        // SAFETY: a pointer to a primitive is thin. Any other place is still borrowed.
        unsafe {
            if is_primitive::<T>() {
                (&raw mut place)
                    .cast::<*const u128>()
                    .write(self.copy.as_ptr());
            }
            &*place
        }
    }
}

/// Lets `release_dead` drop variables between making a future and awaiting it.
pub trait Release: Sized {
    /// Gives the future.
    #[must_use]
    fn after_release(self, _drops: ()) -> Self {
        self
    }
}

impl<T> Release for T {}

impl<V, T> Slot<Opaque<V, T>> {
    /// Keeps the block that runs a macro.
    ///
    /// # Safety
    /// See [`Slot`].
    pub unsafe fn enter<F: Future<Output = T>>(&self, block: impl FnOnce(Exit<V, T>) -> F) {
        // SAFETY: the slot is in a frame.
        unsafe { self.run(opaque(block), []) }
    }

    /// What the macro leaves of `variable` is dropped when that variable would be.
    ///
    /// # Safety
    /// `enter` has just filled the slot.
    pub unsafe fn bequeath<U>(&self, variable: &Slot<U, Parts<U>>) {
        // SAFETY: the slot is full, and the block has not started.
        unsafe { (*self.pointer()).heirs.push(variable.heir()) }
    }
}
