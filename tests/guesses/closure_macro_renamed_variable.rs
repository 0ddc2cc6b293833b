//! The second `user` has another name in the arms, so the closure would borrow its slot.
use unawait::suspend;

#[suspend]
async fn subject(user: &(String,)) -> Box<dyn Fn() + '_> {
    std::future::ready(&user).await;
    let _first = || _ = dbg!(&user.0);
    let user = user;
    std::future::ready(&user).await;
    Box::new(|| _ = dbg!(&user.0))
}

fn main() {}
