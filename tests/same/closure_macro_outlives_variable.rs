//! A closure gives a reference's field to an unknown macro, and is called after that reference has
//! got another value, or has gone with its frame.
mod probe;
use probe::*;
use unawait::suspend;

macro_rules! show {
    ($value:expr) => {
        println!("{}", $value)
    };
}

struct User {
    name: String,
    visits: u32,
}

impl User {
    #[suspend]
    async fn greeting(&mut self) -> impl Future<Output = ()> {
        later(&mut *self).await;
        let greeting = async { show!(self.name) };
        self.visits += 1;
        greeting
    }
}

#[suspend]
async fn greeters(users: &[User]) -> Vec<Box<dyn Fn() + '_>> {
    let mut all: Vec<Box<dyn Fn()>> = Vec::new();
    for user in users {
        later(&user).await;
        all.push(Box::new(|| show!(user.name)));
    }
    all
}

#[suspend]
async fn subject() -> u32 {
    let mut users = ["Ann", "Bob"].map(|name| User {
        name: name.into(),
        visits: 0,
    });
    for greet in greeters(&users).await {
        greet();
    }
    users[0].greeting().await.await;
    users[0].visits
}

fn main() {
    cancel_at_each(subject);
}
