//! A handle may cross threads only if what it gives access to may.

use std::cell::Cell;
use std::marker::PhantomData;
use std::rc::Rc;

use unawait::*;

struct Probe<T>(PhantomData<T>);

/// An inherent constant wins over these wherever its bound holds.
trait Otherwise {
    const SEND: bool = false;
    const SYNC: bool = false;
}

impl<T> Otherwise for Probe<T> {}

impl<T: Send> Probe<T> {
    const SEND: bool = true;
}

impl<T: Sync> Probe<T> {
    const SYNC: bool = true;
}

macro_rules! check {
    ($($type:ty: $expected:expr,)*) => {$(
        let found = (Probe::<$type>::SEND, Probe::<$type>::SYNC);
        assert_eq!(found, $expected, stringify!($type));
    )*};
}

const BOTH: (bool, bool) = (true, true);
const NEITHER: (bool, bool) = (false, false);

#[test]
fn nothing_carries_an_rc_to_another_thread() {
    check! {
        // Through a shared `Job` one can only cancel, and read its name and state.
        Job<Rc<u8>>: (false, true),
        Promise<Rc<u8>>: NEITHER,
        Completer<Rc<u8>>: NEITHER,
        Sender<Rc<u8>>: NEITHER,
        Receiver<Rc<u8>>: NEITHER,
        Mutex<Rc<u8>>: NEITHER,
        MutexGuard<'_, Rc<u8>>: NEITHER,
    }
}

#[test]
fn a_cell_may_move_but_is_never_shared() {
    check! {
        Job<Cell<u8>>: BOTH,
        Promise<Cell<u8>>: BOTH,
        Completer<Cell<u8>>: BOTH,
        Sender<Cell<u8>>: BOTH,
        Receiver<Cell<u8>>: BOTH,
        Mutex<Cell<u8>>: BOTH,
        MutexGuard<'_, Cell<u8>>: (true, false),
    }
}

#[test]
fn a_delay_and_a_dispatcher_may_cross_a_catch_unwind() {
    let (wait, pool) = (delay(std::time::Duration::ZERO), Dispatcher::pool(1));
    assert!(std::panic::catch_unwind(|| block_on(with_context(&pool, wait))).is_ok());
}

#[test]
fn errors_and_settings_go_anywhere() {
    check! {
        JobError: BOTH,
        Failure: BOTH,
        Delay: BOTH,
        Dispatcher: BOTH,
        ThreadPool: BOTH,
        Permit: BOTH,
        Runtime: BOTH,
    }
}
