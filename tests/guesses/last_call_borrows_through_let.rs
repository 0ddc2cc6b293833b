//! A last call gets a borrow of a constant with a cell, by way of a variable.
mod probe;
use probe::*;
use std::cell::Cell;
use unawait::suspend;

const COUNT: Cell<u32> = Cell::new(7);
struct Client;
impl Client {
    async fn send(&self, count: &Cell<u32>) -> u32 {
        pause().await;
        count.get()
    }
}

#[suspend]
async fn subject(client: Client) -> u32 {
    later(&client).await;
    let count = &COUNT;
    client.send(count).await
}

fn main() {
    show(subject(Client))
}
