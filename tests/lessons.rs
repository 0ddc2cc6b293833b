//! Each example ends with the tests of its lesson. They are built here, as one binary.
//! `hundred_thousand` measures its whole process, so it has a binary to itself.
#![allow(dead_code, reason = "the tests do not call each example's `main`")]

#[path = "../examples"]
mod examples {
    mod blocking;
    mod context;
    mod in_flight;
    mod one_thread;
    mod retention;
    mod structured;
    mod thread_pool;
    mod threads;
    mod ticker;
    mod tiny_runtime;
    mod two_apis;
}
