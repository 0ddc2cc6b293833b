//! After a temporary whose type has no values, the check must still find that the future is not `Send`.
use std::{
    convert::Infallible,
    rc::Rc,
    task::{Context, Waker},
    thread,
};
use unawait::{block_on, suspend, yield_now};
async fn get() -> Result<u8, (u8, Infallible)> {
    Ok(1)
}
thread_local!(static RC: Rc<u8> = Rc::new(1));
#[suspend(release_dead)]
async fn f() {
    let dead = std::sync::Arc::new(0);
    match get().await {
        Ok(_n) => get().await,
        Err((_code, _)) => get().await,
    }; // POISON
    let rc = RC.with(Rc::clone);
    println!("{rc:p} made on {:?}", thread::current().id());
    yield_now().await;
    println!("{rc:p} used on {:?}", thread::current().id());
}
fn main() {
    let mut fut = Box::pin(f());
    _ = fut.as_mut().poll(&mut Context::from_waker(Waker::noop()));
    thread::spawn(move || block_on(fut)).join().unwrap();
}
