//! A closure without `move` has a `move` block inside it, which names only fields of a variable.
mod probe;
use probe::*;
use unawait::suspend;

struct Request {
    id: u32,
    path: Noisy,
    body: Noisy,
}

fn request(name: &str) -> Request {
    Request {
        id: 7,
        path: Noisy::new(format!("{name} path")),
        body: Noisy::new(format!("{name} body")),
    }
}

async fn once<F: Future>(make: impl FnOnce() -> F) -> F::Output {
    pause().await;
    make().await
}

async fn twice<F: Future<Output = u32>>(make: impl Fn() -> F) -> u32 {
    make().await + make().await
}

#[suspend]
async fn subject() -> usize {
    let (first, second) = later((request("first"), request("second"))).await;
    later(&second.body).await.touch();
    let extra = Noisy::new("extra");
    let taken = once(|| async move { extra.name().len() + later(first.path.name().len()).await }).await;
    let copied = twice(|| async move { later(second.id).await }).await;
    first.body.touch();
    pause().await;
    taken + copied as usize
}

#[suspend]
async fn behind_pointers() -> usize {
    let shared = later(std::rc::Rc::new(request("shared"))).await;
    let boxed = later(Box::new(request("boxed"))).await;
    let length = once(|| async move { shared.path.name().len() + boxed.body.name().len() }).await;
    pause().await;
    length
}

fn main() {
    cancel_at_each(subject);
    cancel_at_each(behind_pointers);
}
