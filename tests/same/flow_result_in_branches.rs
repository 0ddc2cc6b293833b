//! A function with a `?` gives its result from the branches of an `if`, a `match` or a block.
use std::fmt::{Error, Write};
use unawait::{block_on, suspend, yield_now};

struct Noisy(&'static str);
impl Drop for Noisy {
    fn drop(&mut self) {
        println!("drop {}", self.0);
    }
}

async fn number(of: &Noisy, n: u32) -> Result<u32, Error> {
    yield_now().await;
    println!("{}", of.0);
    if n == 9 { Err(Error) } else { Ok(n) }
}

#[suspend]
async fn chosen(n: u32) -> Result<Box<dyn std::fmt::Debug>, Error> {
    let n = number(&Noisy("chosen"), n).await?;
    match n {
        0 => Ok(Box::new("none")),
        1 => return Err(Error),
        _ if n > 5 => {
            let _last = Noisy("last");
            Ok(Box::new(n))
        }
        _ => Err(Error),
    }
}

#[suspend]
async fn written(n: u32) -> Result<(), Error> {
    let n = number(&Noisy("written"), n).await?;
    let mut text = String::new();
    if n > 0 {
        write! { text, "{n}" }
    } else {
        Ok(())
    }
}

#[suspend]
async fn ended(n: u32) -> Result<(), Error> {
    let _outer = Noisy("outer");
    for round in [Noisy("first"), Noisy("second")] {
        number(&round, 0).await?;
    }
    if n > 0 {
        let (_older, younger) = (Noisy("older"), Noisy("younger"));
        number(&younger, n).await?;
    }
    Ok(())
}

fn main() {
    for n in [0, 1, 2, 6, 9] {
        println!("{:?}", block_on(chosen(n)));
        println!("{:?}", block_on(written(n)));
        println!("{:?}", block_on(ended(n)));
    }
}
