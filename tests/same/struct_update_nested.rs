//! One literal takes the rest of a variable, and another inside it the rest of a field.
mod probe;
use probe::*;
use unawait::suspend;

#[derive(Debug)]
struct Limits {
    retries: u8,
    name: Noisy,
}

#[derive(Debug)]
struct Request {
    id: Noisy,
    body: Noisy,
    limits: Limits,
}

#[suspend]
async fn subject(again: bool) {
    let request = Request {
        id: Noisy::new("id"),
        body: Noisy::new("body"),
        limits: Limits {
            retries: 0,
            name: Noisy::new("limits"),
        },
    };
    later(&request).await;
    if again {
        let limits = &Request {
            id: Noisy::new("new id"),
            limits: Limits {
                retries: 1,
                ..request.limits
            },
            ..request
        };
        println!("{:?}", later(limits).await);
    }
    pause().await;
}

fn main() {
    cancel_at_each(|| subject(true));
    cancel_at_each(|| subject(false));
}
