//! A job in memory: one allocation, a header followed by the future, behind a one-word pointer.

use std::alloc::Layout;
use std::cell::UnsafeCell;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::panic::Location;
use std::pin::Pin;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU32, AtomicU64};
use std::task::{Context, Poll, RawWaker, RawWakerVTable, Waker, ready};

use once_cell::race::OnceBox;

use super::failure::BoxError;
use super::state::State;
use super::tree::Extra;
use super::{JobId, Parked};
use crate::recycle;

/// The part of a job that does not depend on its future.
pub(crate) struct Header {
    /// All references in the low half; in the high half, how many of them are `Waker`s.
    counts: AtomicU64,
    pub state: State,
    /// The [`Wait`](super::Wait) with which the last turn ended.
    pub wait: AtomicU8,
    /// Whether the handle was last polled where no other thread can reach it.
    pub handle_is_private: AtomicBool,
    /// What follows the header. Here it fills what would be padding.
    stage: UnsafeCell<Stage>,
    /// The job's index among its parent's children. The parent's lock guards it.
    pub index: AtomicU32,
    pub id: JobId,
    /// The job or scope that it was started in.
    pub parent: Option<JobRef>,
    pub location: &'static Location<'static>,
    /// What most jobs never need. A job without one shares its parent's surroundings.
    pub extra: OnceBox<Extra>,
    /// The job that awaits the handle. [`State`] says whose turn it is to touch this.
    joiner: UnsafeCell<Option<JobRef>>,
    vtable: &'static Vtable,
}

const REFERENCE: u64 = 1;
const WAKER: u64 = REFERENCE + (1 << 32);

#[repr(C)]
struct Allocation<F, T> {
    header: Header,
    contents: UnsafeCell<Contents<F, T>>,
}

#[repr(C)]
union Contents<F, T> {
    future: ManuallyDrop<F>,
    output: ManuallyDrop<T>,
    empty: (),
}

/// Which of its [`Contents`] a job holds. It is `Empty` by the time the last reference goes, so any
/// thread may free the allocation.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Future,
    Output,
    Empty,
}

/// Says whether a future's result is the job's output or its failure.
pub(super) trait Verdict<R> {
    type Output;
    fn judge(result: R) -> Result<Self::Output, BoxError>;
}

/// Any result is the output.
pub(super) struct Infallible;

impl<T> Verdict<T> for Infallible {
    type Output = T;

    fn judge(result: T) -> Result<T, BoxError> {
        Ok(result)
    }
}

/// An `Err` is a failure.
pub(super) struct Fallible;

impl<T, E: Into<BoxError>> Verdict<Result<T, E>> for Fallible {
    type Output = T;

    fn judge(result: Result<T, E>) -> Result<T, BoxError> {
        result.map_err(Into::into)
    }
}

type Resumed = Poll<Result<(), BoxError>>;

struct Vtable {
    resume: unsafe fn(&JobRef, &mut Context<'_>) -> Resumed,
    clear: unsafe fn(&JobRef),
    take_output: unsafe fn(&JobRef, *mut ()),
    free: unsafe fn(NonNull<Header>) -> Option<JobRef>,
    type_name: fn() -> &'static str,
    size: usize,
    output_size: usize,
}

/// What a new job starts with.
pub(super) struct Birth {
    pub id: JobId,
    pub state: State,
    pub parent: Option<JobRef>,
    pub location: &'static Location<'static>,
    pub extra: Option<Box<Extra>>,
}

impl Birth {
    #[inline]
    pub fn under(
        parent: JobRef,
        location: &'static Location<'_>,
        extra: Option<Box<Extra>>,
    ) -> Self {
        Self {
            id: parent.scheduler().next_id(),
            state: State::spawned(),
            parent: Some(parent),
            location,
            extra,
        }
    }
}

/// A counted reference to a job.
#[repr(transparent)]
pub(crate) struct JobRef(NonNull<Header>);

// SAFETY: the header is made of atomics and shareable values. The cells are reached only
// through unsafe code, which must show that it is on a thread that may touch them.
unsafe impl Send for JobRef {}
// SAFETY: as for `Send`.
unsafe impl Sync for JobRef {}

impl JobRef {
    /// Allocates a job, with `N` references to it.
    ///
    /// # Safety
    /// Unless the future and its output are `Send`, the job must get its turns on this thread.
    /// It must get no turn after anything that they borrow has gone.
    #[inline(always)]
    pub(super) unsafe fn allocate<F: Future, V: Verdict<F::Output>, const N: usize>(
        future: Option<F>,
        birth: Birth,
    ) -> [Self; N] {
        let memory = recycle::allocate(Layout::new::<Allocation<F, V::Output>>());
        let (stage, contents) = match future.map(ManuallyDrop::new) {
            Some(future) => (Stage::Future, Contents { future }),
            None => (Stage::Empty, Contents { empty: () }),
        };
        let allocation = Allocation::<F, V::Output> {
            header: Header {
                counts: AtomicU64::new(N as u64 * REFERENCE),
                state: birth.state,
                wait: AtomicU8::new(0),
                handle_is_private: AtomicBool::new(false),
                stage: UnsafeCell::new(stage),
                index: AtomicU32::new(0),
                id: birth.id,
                parent: birth.parent,
                location: birth.location,
                extra: birth.extra.map_or_else(OnceBox::new, OnceBox::with_value),
                joiner: UnsafeCell::new(None),
                vtable: &Vtable {
                    resume: resume::<F, V>,
                    clear: clear::<F, V::Output>,
                    take_output: take_output::<F, V::Output>,
                    free: free::<F, V::Output>,
                    type_name: std::any::type_name::<F>,
                    size: size_of::<Allocation<F, V::Output>>(),
                    output_size: size_of::<V::Output>(),
                },
            },
            contents: UnsafeCell::new(contents),
        };
        // SAFETY: the memory is fresh, and has this layout.
        unsafe { memory.cast().write(allocation) };
        std::array::from_fn(|_| Self(memory.cast()))
    }

    /// Polls the future, if it is still there. Its output takes its place.
    ///
    /// # Safety
    /// The caller must be in the job's turn.
    #[inline]
    pub(super) unsafe fn resume(&self) -> Resumed {
        // SAFETY: the waker borrows this reference, and is not dropped.
        let waker = ManuallyDrop::new(unsafe { Waker::new(self.0.as_ptr().cast(), &WAKERS) });
        // SAFETY: the vtable is this job's, and a turn owns the stage.
        unsafe { (self.vtable.resume)(self, &mut Context::from_waker(&waker)) }
    }

    /// Drops the future or the output, whichever is there.
    ///
    /// # Safety
    /// The caller must be in the job's turn, or be the handle of a job that is done.
    #[inline]
    pub(super) unsafe fn clear(&self) {
        // SAFETY: the vtable is this job's, and the caller owns the stage.
        unsafe { (self.vtable.clear)(self) }
    }

    /// Takes the output, if it is there.
    ///
    /// # Safety
    /// The caller must be the handle of a job that is done, and `T` the type of its output.
    #[inline]
    pub(super) unsafe fn take_output<T>(&self) -> Option<T> {
        let mut output = None;
        // SAFETY: the vtable is this job's, the handle owns the stage, and `output` is a `None::<T>`.
        unsafe { (self.vtable.take_output)(self, (&raw mut output).cast()) };
        output
    }

    /// Exchanges who awaits the handle. Mostly that is a job, which takes one word. Any other waker
    /// takes two, and so is kept with what most jobs never need.
    ///
    /// # Safety
    /// [`State`] must have given the joiner slot to the caller.
    #[inline]
    pub(super) unsafe fn replace_joiner(&self, joiner: Option<Parked>) -> Option<Parked> {
        // SAFETY: the slot is the caller's, so nothing else refers to it.
        let slot = unsafe { &mut *self.joiner.get() };
        let open = || {
            self.with_family(|family| family.joiner.take())?
                .map(Parked::Open)
        };
        let before = slot.take().map(Parked::Inside).or_else(open);
        match joiner {
            Some(Parked::Inside(job)) => *slot = Some(job),
            Some(Parked::Open(waker)) => self.family().joiner = Some(waker),
            None => {}
        }
        before
    }

    /// Whether `value` is a part of the job's future.
    #[inline]
    pub fn contains<T>(&self, value: &T) -> bool {
        let address = std::ptr::from_ref(value).addr();
        address.wrapping_sub(self.0.addr().get()) < self.vtable.size
    }

    /// The job that `waker` wakes, if it is one of ours.
    #[inline]
    pub fn of_waker(waker: &Waker) -> Option<Self> {
        // SAFETY: a waker with our vtable holds a reference to a job.
        std::ptr::eq(waker.vtable(), &WAKERS).then(|| (*unsafe { lent(waker.data()) }).clone())
    }

    /// How many `Waker`s for this job exist.
    pub fn wakers(&self) -> u64 {
        self.counts.load(Acquire) >> 32
    }

    /// False if its output is `()`, which only says that the job and its children are done.
    pub(super) fn gives_value(&self) -> bool {
        self.vtable.output_size > 0
    }

    pub fn future_type(&self) -> &'static str {
        (self.vtable.type_name)()
    }

    #[inline]
    fn acquire(&self, amount: u64) {
        // Like `Arc`, stop before leaked references wrap the count round to zero.
        if self.counts.fetch_add(amount, Relaxed) as u32 > u32::MAX / 2 {
            std::process::abort();
        }
    }
}

/// Gives up a reference. A job refers to its parent, so this may free a long line of ancestors.
///
/// # Safety
/// The caller must own `amount` of the job's counts.
unsafe fn release(mut job: NonNull<Header>, mut amount: u64) {
    // SAFETY: we own a reference to `job`, and free it only when that was the last.
    unsafe {
        // Nobody can add to the count of a job to which only we refer, so reading it is enough.
        while (*job.as_ptr()).counts.load(Acquire) == amount
            || (*job.as_ptr()).counts.fetch_sub(amount, AcqRel) == amount
        {
            let free = job.as_ref().vtable.free;
            let Some(parent) = free(job) else { return };
            (job, amount) = (ManuallyDrop::new(parent).0, REFERENCE);
        }
    }
}

impl Deref for JobRef {
    type Target = Header;

    #[inline]
    fn deref(&self) -> &Header {
        // SAFETY: this reference keeps the allocation alive.
        unsafe { self.0.as_ref() }
    }
}

impl Clone for JobRef {
    #[inline]
    fn clone(&self) -> Self {
        self.acquire(REFERENCE);
        Self(self.0)
    }
}

impl Drop for JobRef {
    fn drop(&mut self) {
        // SAFETY: a `JobRef` owns one reference.
        unsafe { release(self.0, REFERENCE) }
    }
}

// The functions of the vtable. Each requires a job allocated with these types, and a caller that
// owns its stage.

unsafe fn contents<F, T>(job: &JobRef) -> *mut Contents<F, T> {
    let allocation = job.0.cast::<Allocation<F, T>>().as_ptr();
    // SAFETY: the header is the first field of an allocation of this type.
    unsafe { UnsafeCell::raw_get(&raw const (*allocation).contents) }
}

unsafe fn resume<F: Future, V: Verdict<F::Output>>(job: &JobRef, cx: &mut Context<'_>) -> Resumed {
    // SAFETY: the stage is ours, and says that the future is there. That never moves: `clear` drops
    // it in place, and only then is the output written over it.
    unsafe {
        if *job.stage.get() == Stage::Future {
            let contents = contents::<F, V::Output>(job);
            let result = ready!(Pin::new_unchecked(&mut *contents.cast::<F>()).poll(cx));
            // The output is stored even if the future's destructor panics.
            let _output = scopeguard::guard(V::judge(result)?, |output| {
                contents.cast::<V::Output>().write(output);
                *job.stage.get() = Stage::Output;
            });
            clear::<F, V::Output>(job);
        }
    }
    Poll::Ready(Ok(()))
}

#[inline]
unsafe fn clear<F, T>(job: &JobRef) {
    // SAFETY: the stage is ours and says what is there. It changes first, so that a destructor
    // which panics does not run twice.
    unsafe {
        match job.stage.get().replace(Stage::Empty) {
            Stage::Future => contents::<F, T>(job).cast::<F>().drop_in_place(),
            Stage::Output => contents::<F, T>(job).cast::<T>().drop_in_place(),
            Stage::Empty => {}
        }
    }
}

unsafe fn take_output<F, T>(job: &JobRef, into: *mut ()) {
    // SAFETY: the stage is ours and says that the output is there. `into` points to a `None::<T>`.
    unsafe {
        if *job.stage.get() == Stage::Output {
            *job.stage.get() = Stage::Empty;
            let output = contents::<F, T>(job).cast::<T>().read();
            into.cast::<Option<T>>().write(Some(output));
        }
    }
}

unsafe fn free<F, T>(job: NonNull<Header>) -> Option<JobRef> {
    let allocation = job.cast::<Allocation<F, T>>().as_ptr();
    // SAFETY: `allocate` made this allocation, and no reference to it is left. A parent keeps each
    // child until that is done, and a handle clears the output, so the contents are empty.
    unsafe {
        let parent = (*allocation).header.parent.take();
        allocation.drop_in_place();
        recycle::free(job.cast(), Layout::new::<Allocation<F, T>>());
        parent
    }
}

/// A `Waker` is a reference to a job that is also counted apart, so that a job which nothing can
/// wake is known as such.
static WAKERS: RawWakerVTable =
    RawWakerVTable::new(clone_waker, wake, wake_by_reference, drop_waker);

/// Views a waker's data as the reference that it is, without taking it over.
///
/// # Safety
/// `data` is that of a live waker with the vtable [`WAKERS`], as in each function below.
unsafe fn lent(data: *const ()) -> ManuallyDrop<JobRef> {
    // SAFETY: the data of our wakers is the pointer of a `JobRef`.
    ManuallyDrop::new(JobRef(unsafe {
        NonNull::new_unchecked(data.cast_mut().cast())
    }))
}

unsafe fn clone_waker(data: *const ()) -> RawWaker {
    // SAFETY: called only with the data of a live waker.
    unsafe { lent(data) }.acquire(WAKER);
    RawWaker::new(data, &WAKERS)
}

unsafe fn wake(data: *const ()) {
    // SAFETY: called only with the data of a live waker, which it consumes.
    unsafe {
        wake_by_reference(data);
        drop_waker(data);
    }
}

unsafe fn wake_by_reference(data: *const ()) {
    // SAFETY: called only with the data of a live waker.
    unsafe { lent(data) }.wake();
}

unsafe fn drop_waker(data: *const ()) {
    // SAFETY: called only with the data of a live waker, which owns one `WAKER` count.
    unsafe { release(lent(data).0, WAKER) }
}
