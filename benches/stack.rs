//! Finds the stack that a 256 KiB local needs, and prints it as a JSON object. The report builds
//! this without optimisation, where every move of the local is a copy on the stack.
//!
//! An overflow ends the process, so each size of stack is tried in a process of its own.

use std::pin::pin;
use std::process::{Command, Stdio};
use std::task::{Context, Poll, Waker};

const LOCAL: usize = 256 << 10;
const PAGE: usize = 4096;

macro_rules! keep_a_large_local {
    ($(#[$attribute:meta])? $name:ident) => {
        $(#[$attribute])?
        async fn $name() -> u8 {
            let mut buffer = [0; LOCAL];
            fill(&mut buffer);
            unawait::yield_now().await;
            buffer[0]
        }
    };
}

keep_a_large_local!(
    #[unawait::suspend]
    ours
);
keep_a_large_local!(native);

fn main() {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    if let [contender, bytes] = &arguments[..] {
        return run_on_a_stack_of(contender, bytes.parse().expect("a number of bytes"));
    }
    let (ours, native) = (least_stack("unawait"), least_stack("native"));
    println!(r#"{{"stack/unawait": {ours}, "stack/native": {native}}}"#);
}

fn least_stack(contender: &str) -> usize {
    let overflows = |bytes: &usize| {
        let mut child = Command::new(std::env::current_exe().expect("the program has a path"));
        child
            .args([contender, &bytes.to_string()])
            .stderr(Stdio::null());
        !child.status().expect("the program starts").success()
    };
    let sizes = Vec::from_iter((PAGE..32 * LOCAL).step_by(PAGE));
    *sizes
        .get(sizes.partition_point(overflows))
        .expect("8 MiB are enough")
}

fn run_on_a_stack_of(contender: &str, bytes: usize) {
    let run: fn() -> u8 = match contender {
        "unawait" => || finish(ours()),
        _ => || finish(native()),
    };
    let thread = std::thread::Builder::new().stack_size(bytes).spawn(run);
    assert_eq!(thread.expect("the thread starts").join().ok(), Some(1));
}

fn finish<F: Future>(future: F) -> F::Output {
    let mut future = pin!(future);
    loop {
        if let Poll::Ready(output) = future
            .as_mut()
            .poll(&mut Context::from_waker(Waker::noop()))
        {
            return output;
        }
    }
}

fn fill(buffer: &mut [u8]) {
    buffer[0] = 1;
}
