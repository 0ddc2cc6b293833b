//! One frame on the heap, behind a header that hides its types.

use std::alloc::Layout;
use std::cell::{Cell, UnsafeCell};
use std::mem::ManuallyDrop;
use std::pin::Pin;
use std::ptr::NonNull;
use std::task::{Context, Poll};

use super::table::Table;
use crate::recycle;

/// A pointer to a frame of any function. It is valid until [`Link::free`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Link(NonNull<Header>);

pub(crate) struct Header {
    methods: &'static Methods,
    /// In the root of a chain, its innermost frame. In any other frame, its caller.
    pub(crate) next: Cell<Link>,
    pub(crate) state: Cell<State>,
    /// A value of the function's own enum, and zeroes after it. Here it fills what would be padding.
    label: UnsafeCell<u32>,
}

/// It leaves no padding beside the label, so one store starts both.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub(crate) enum State {
    /// The variables are the arguments, and none of the body has run.
    Unstarted,
    /// The variables are in the frame.
    Started,
    /// The result is in the frame. Its caller takes it within the same poll.
    Returned,
    /// The frame is empty: its result was taken.
    Finished,
    /// The frame is empty: it panicked or was cancelled.
    Abandoned,
}

/// What a frame is resumed with: whom to wake, and where the chain goes on.
pub struct Continuation<'poll, 'waker> {
    pub(super) context: &'poll mut Context<'waker>,
    /// The frame that is running.
    pub(super) frame: Link,
    /// Why that frame suspends now, once it has a reason.
    pub(super) suspension: Option<Step>,
    pub(super) direct_calls_left: u32,
}

/// How a resume ended.
#[derive(Clone, Copy)]
pub(crate) enum Step {
    /// This frame, the resumed one or a callee of it, waits to be woken.
    Wait(Link),
    /// The suspension was only a call: this frame can run at once.
    Call(Link),
    /// The resumed frame holds its result.
    Return,
}

impl<'poll, 'waker> Continuation<'poll, 'waker> {
    #[inline]
    fn new(frame: Link, context: &'poll mut Context<'waker>, calls: u32) -> Self {
        Continuation {
            context,
            frame,
            suspension: None,
            direct_calls_left: calls,
        }
    }

    /// If the frame suspends now, it waits for nothing, and the chain resumes it at once.
    pub(crate) fn pause(&mut self) {
        self.suspension = Some(Step::Call(self.frame));
    }

    /// Polls a future that is no frame. If that is not ready, the frame waits to be woken.
    #[inline]
    pub(crate) fn poll<F: Future + ?Sized>(&mut self, future: Pin<&mut F>) -> Poll<F::Output> {
        let step = future.poll(self.context);
        self.suspension = step.is_pending().then_some(Step::Wait(self.frame));
        step
    }
}

/// One static table for each function.
struct Methods {
    resume: unsafe fn(Link, &mut Context<'_>, u32) -> Step,
    drop_variables: unsafe fn(Link),
    drop_arguments: unsafe fn(Link),
    describe: unsafe fn(Link, &mut Table),
    layout: Layout,
}

/// The result exists only once the variables are gone, so they share their bytes.
#[repr(C)]
union Node<T, M> {
    running: ManuallyDrop<Headed<M>>,
    returned: ManuallyDrop<Headed<T>>,
}

/// Where the contents lie follows from their type alone, so a caller can find a result.
#[repr(C)]
struct Headed<C> {
    header: Header,
    contents: C,
}

/// A function's variables, with the code that runs on them. Dropping it drops the variables.
pub(crate) trait Body {
    /// An enum without fields.
    type Label;
    type Output;

    /// # Safety
    /// `label` is where the last resume left off, and the body has not moved since.
    unsafe fn resume(
        &self,
        label: &mut Self::Label,
        continuation: &mut Continuation<'_, '_>,
    ) -> Poll<Self::Output>;

    /// Drops the arguments first to last, as a future does that was never polled.
    ///
    /// # Safety
    /// The body has not run, and will not.
    unsafe fn drop_arguments(&self, label: Self::Label);

    /// # Safety
    /// `label` is where the body stands, and it is not running.
    unsafe fn describe(&self, label: Self::Label, table: &mut Table);
}

/// Makes an unstarted frame that is a chain of its own. A large body never passes through the stack.
///
/// # Safety
/// `fill` leaves a valid body where it is told to, and does not panic.
#[inline]
pub(crate) unsafe fn allocate<B: Body>(label: B::Label, fill: impl FnOnce(*mut B)) -> Link {
    const { assert!(size_of::<B::Label>() <= size_of::<u32>()) };
    let methods = const { &Methods::of::<B>() };
    let link = Link(recycle::allocate(methods.layout).cast());
    let header = Header {
        methods,
        next: Cell::new(link),
        state: Cell::new(State::Unstarted),
        label: UnsafeCell::new(0),
    };
    // SAFETY: the memory is fresh and has the node's layout, and the label fits its place.
    unsafe {
        link.0.write(header);
        link.label::<B::Label>().write(label);
        fill(link.contents());
    }
    link
}

impl Methods {
    const fn of<B: Body>() -> Methods {
        Methods {
            resume: resume::<B>,
            // SAFETY: `Link` calls these only while the frame holds its variables and is not running.
            drop_variables: |link| unsafe { link.contents::<B>().drop_in_place() },
            // SAFETY: as above, and only for a frame that is unstarted.
            drop_arguments: |link| unsafe {
                (*link.contents::<B>()).drop_arguments(link.label::<B::Label>().read());
            },
            // SAFETY: as above.
            describe: |link, table| unsafe {
                (*link.contents::<B>()).describe(link.label::<B::Label>().read(), table);
            },
            layout: Layout::new::<Node<B::Output, B>>(),
        }
    }
}

const HIDDEN_RETURN: &str = "`#[suspend]` took a macro that returns for another: rename it";

/// The body is inlined here, so the continuation and the copy of the label stay in registers.
///
/// # Safety
/// The frame holds a `B`, and nothing else runs it meanwhile.
unsafe fn resume<B: Body>(link: Link, context: &mut Context<'_>, direct_calls_left: u32) -> Step {
    // SAFETY: the body is there until it is dropped below, and the state changes before that.
    unsafe {
        let body = link.contents::<B>();
        let mut continuation = Continuation::new(link, context, direct_calls_left);
        let on_panic = Abandon(link);
        let mut label = link.label::<B::Label>().read();
        let step = (*body).resume(&mut label, &mut continuation);
        let Poll::Ready(result) = step else {
            // A `return Poll::Pending` that hides in a macro would have the arm run twice.
            let suspension = continuation.suspension.expect(HIDDEN_RETURN);
            std::mem::forget(on_panic);
            link.label::<B::Label>().write(label);
            return suspension;
        };
        std::mem::forget(on_panic);
        // As in rustc's own code, the result leaks if a destructor panics now.
        let result = ManuallyDrop::new(result);
        link.header().state.set(State::Abandoned);
        body.drop_in_place();
        link.contents::<ManuallyDrop<B::Output>>().write(result);
        link.header().state.set(State::Returned);
        Step::Return
    }
}

/// Drops a frame's variables when it is dropped itself.
struct Abandon(Link);

impl Drop for Abandon {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: it is made only for a live frame whose callees are already empty.
        unsafe { self.0.abandon() }
    }
}

/// # Safety
/// Each method needs a frame that is not freed, in a chain that the caller owns or borrows.
impl Link {
    #[inline]
    pub(crate) unsafe fn header<'frame>(self) -> &'frame Header {
        // SAFETY: the frame is live.
        unsafe { self.0.as_ref() }
    }

    #[inline]
    unsafe fn label<L>(self) -> *mut L {
        // SAFETY: the frame is live.
        unsafe { self.header() }.label.get().cast()
    }

    /// `C` is the frame's body or its result.
    #[inline]
    unsafe fn contents<C>(self) -> *mut C {
        // SAFETY: the node has room for either.
        unsafe { &raw mut (*self.0.cast::<Headed<C>>().as_ptr()).contents }
    }

    /// Runs the frame until it suspends, or has [`State::Returned`].
    #[inline]
    pub(crate) unsafe fn resume(self, context: &mut Context<'_>, direct_calls_left: u32) -> Step {
        // SAFETY: the state says that the frame holds its variables.
        unsafe {
            match self.header().state.get() {
                State::Unstarted | State::Started => self.header().state.set(State::Started),
                _ => resumed_after_its_end(self.header()),
            }
            (self.header().methods.resume)(self, context, direct_calls_left)
        }
    }

    /// The frame must have [`State::Returned`] a `T`.
    #[inline]
    pub(crate) unsafe fn take_result<T>(self) -> T {
        // SAFETY: the result is there, and the new state keeps it from being read twice.
        unsafe {
            self.header().state.set(State::Finished);
            self.contents::<T>().read()
        }
    }

    /// Drops the variables, if there still are any.
    pub(crate) unsafe fn abandon(self) {
        // SAFETY: the state says whether the frame holds its variables, and changes first.
        unsafe {
            let header = self.header();
            match header.state.replace(State::Abandoned) {
                State::Unstarted => {
                    let _variables = DropVariables(self);
                    (header.methods.drop_arguments)(self);
                }
                State::Started => drop(DropVariables(self)),
                ended => header.state.set(ended),
            }
        }
    }

    /// The frame must hold its variables and not be running.
    pub(crate) unsafe fn describe(self, table: &mut Table) {
        // SAFETY: the methods are those of the body that the frame holds.
        unsafe { (self.header().methods.describe)(self, table) }
    }

    /// Two frames for which this is equal are of one function, and stand at one label.
    pub(super) unsafe fn place(self) -> (usize, u32) {
        // SAFETY: the frame is live, and an enum without fields has no padding.
        unsafe {
            (
                std::ptr::from_ref(self.header().methods).addr(),
                *self.label(),
            )
        }
    }

    pub(super) fn pointer(self) -> *const () {
        self.0.as_ptr().cast()
    }

    /// How many bytes the frame takes on the heap.
    pub(crate) unsafe fn size(self) -> usize {
        // SAFETY: the frame is live.
        unsafe { self.header() }.methods.layout.size()
    }

    /// The frame must be empty, and is not used again.
    #[inline]
    pub(crate) unsafe fn free(self) {
        // SAFETY: the frame was allocated with this layout.
        unsafe { recycle::free(self.0.cast(), self.header().methods.layout) }
    }
}

struct DropVariables(Link);

impl Drop for DropVariables {
    fn drop(&mut self) {
        // SAFETY: it is made once for a frame that holds its variables.
        unsafe { (self.0.header().methods.drop_variables)(self.0) }
    }
}

#[cold]
fn resumed_after_its_end(header: &Header) -> ! {
    match header.state.get() {
        State::Abandoned => panic!("`async fn` resumed after panicking"),
        _ => panic!("`async fn` resumed after completion"),
    }
}
