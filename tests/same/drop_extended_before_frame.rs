//! What is on an arm's stack is dropped before the older variable in the frame that it borrows.
use std::sync::{Arc, Mutex};
use unawait::{block_on, suspend, yield_now};

struct Owner(String);
impl Drop for Owner {
    fn drop(&mut self) {
        println!("drop owner {}", self.0);
    }
}

struct View<'a>(&'a Owner);
impl Drop for View<'_> {
    fn drop(&mut self) {
        println!("drop view of {}", self.0.0);
    }
}

trait Count {
    fn count(&self) -> View<'_>;
}
impl Count for Vec<Owner> {
    fn count(&self) -> View<'_> {
        View(&self[0])
    }
}

fn view(owner: &Owner) -> Option<View<'_>> {
    Some(View(owner))
}

#[suspend]
async fn locked() {
    for round in 0..2 {
        let shared = Arc::new(Mutex::new(Vec::<u8>::new()));
        let lock = &*shared;
        yield_now().await;
        let list = &mut *lock.lock().unwrap();
        list.push(round);
    }
}

/// One function for each form of `let`, which ends its block.
macro_rules! forms {
    ($($name:ident, $owner:ident: { $($last:tt)* })*) => {$(
        #[suspend]
        async fn $name() {
            {
                let whole = Owner(stringify!($name).to_owned());
                let $owner = &whole;
                yield_now().await;
                $($last)*
            }
            println!("after");
        }
    )*};
}

forms! {
    unnamed, owner: { let _ = &view(owner); }
    by_ref, owner: { let ref _kept = view(owner); }
    field, owner: { let _kept = &(view(owner), 1).1; }
    cast, owner: { let _kept = &view(owner) as *const _; }
    nested, owner: { let _kept = (1, [&view(owner)]); }
    branch, owner: { let _kept = if owner.0.is_empty() { &None } else { &view(owner) }; }
    or_else, owner: { let Some(_) = &view(owner) else { return }; }
}

#[suspend]
async fn named_like_a_number() {
    {
        let owners: Vec<Owner> = vec![Owner("counted".to_owned())];
        let all = &owners;
        yield_now().await;
        let _count = all.count();
    }
    println!("after");
}

fn main() {
    block_on(locked());
    block_on(unnamed());
    block_on(by_ref());
    block_on(field());
    block_on(cast());
    block_on(nested());
    block_on(branch());
    block_on(or_else());
    block_on(named_like_a_number());
}
