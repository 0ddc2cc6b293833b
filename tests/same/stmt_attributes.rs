//! Attributes on statements, arms and fields that await.
mod probe;
use probe::*;
use unawait::suspend;

struct P {
    a: u32,
    #[cfg(any())]
    b: u32,
}

#[suspend]
async fn subject() -> u32 {
    #![allow(unused_variables)]
    #[allow(unused_mut)]
    let mut a = later(1).await;
    #[cfg(any())]
    let a = later(2).await;
    #[cfg(all())]
    {
        pause().await;
    }
    #[rustfmt::skip] let p = P { a, #[cfg(any())] b: later(1).await };
    let v = [
        #[cfg(any())]
        later(1).await,
        later(2).await,
    ];
    #[expect(unused_assignments)]
    let mut z = 0;
    z = later(1).await;
    match later(p.a).await {
        #[cfg(any())]
        1 => later(7).await,
        #[allow(unused)]
        n => n + v[0] + z,
    }
}

/// A tail may have an attribute, which the value of a `return` may not.
#[suspend]
async fn tails() -> u32 {
    let sum = mark("first", 1) + later(2_u32).await;
    if sum > later(5).await {
        #[allow(unused_parens)]
        (sum + 1)
    } else if sum == 0 {
        #[allow(unused)]
        sum
    } else {
        #[allow(unused)]
        sum.max(later(7).await)
    }
}

fn main() {
    cancel_at_each(tails);
    cancel_at_each(subject);
}
