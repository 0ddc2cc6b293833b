//! Each `Loud` is named after the variable that is to drop it. The first way of a branch is `true`.
#![allow(
    unused,
    clippy::all,
    reason = "what is unused is dropped, and that is the test"
)]

use unawait::suspend;

use crate::world::*;

#[suspend]
pub async fn arguments(first: Loud, second: Loud) {
    let local = Loud("local");
    let dead: u32 = 1;
    wait().await;
    let late = Loud("late");
    wait().await;
}

#[suspend]
pub async fn blocks() {
    let outer = Loud("outer");
    {
        let inner = Loud("inner");
        wait().await;
    }
    {
        let brief = Loud("brief");
    }
    let early = Loud("early");
    wait().await;
    drop(early);
    wait().await;
}

#[suspend]
pub async fn branches() -> u32 {
    let kept = Loud("kept");
    let given = Loud("given");
    if flip() {
        let left = Loud("left");
        wait().await;
        eat(given);
    } else if flip() {
        let right = Loud("right");
        return 1;
    }
    let count: u32 = 2;
    wait().await;
    count
}

#[suspend]
pub async fn loops() {
    let before = Loud("before");
    for item in items() {
        let round = Loud("round");
        if flip() {
            continue;
        }
        wait().await;
        if flip() {
            break;
        }
    }
    while flip() {
        let brief = Loud("brief");
    }
}

#[suspend]
pub async fn headless() {
    loop {
        wait().await;
        let round = Loud("round");
        if flip() {
            return;
        }
    }
}

#[suspend]
pub async fn nested_loops() {
    'outer: while flip() {
        let row = Loud("row");
        loop {
            let cell = Loud("cell");
            wait().await;
            if flip() {
                break 'outer;
            }
            if flip() {
                continue 'outer;
            }
        }
    }
}

#[suspend]
pub async fn questions() -> Result<(), ()> {
    let first = attempt("first")?;
    let second = Loud("second");
    let third = fetch("third").await?;
    eat_both(first, attempt("eaten")?);
    Ok(())
}

#[suspend]
pub async fn patterns() {
    let Some(bound) = maybe("bound") else {
        wait().await;
        return;
    };
    match maybe("found") {
        Some(found) => wait().await,
        None => eat(bound),
    }
    let held = maybe("inside");
    if let Some(inside) = held {
        wait().await;
    }
}

#[suspend]
pub async fn assignments() {
    let mut slot = Loud("slot");
    let late;
    let younger = Loud("younger");
    wait().await;
    slot = Loud("slot");
    if flip() {
        late = Loud("late");
    }
    wait().await;
}

#[suspend]
pub async fn parts() {
    let pair = (Loud("taken"), Loud("pair"));
    let taken = pair.0;
    wait().await;
}

#[suspend]
pub async fn futures() {
    let (lent, given) = (Loud("lent"), Loud("given"));
    borrow(&lent).await;
    hold(given).await;
    borrow(&Loud("temporary")).await;
    eat_both(Loud("operand"), make("eaten").await);
}

#[suspend]
pub async fn closures() {
    let captured = Loud("closure");
    let middle = Loud("middle");
    let closure = move || eat(captured);
    wait().await;
}

#[suspend(release_dead)]
pub async fn released() {
    let (older, needed, younger) = (Loud("older"), Loud("needed"), Loud("younger"));
    wait().await;
    eat(needed);
}

#[suspend]
pub async fn caller() {
    let above = Loud("above");
    callee(Loud("passed")).await;
    Box::pin(Service::serve()).await;
}

#[suspend]
async fn callee(passed: Loud) {
    let below = Loud("below");
    wait().await;
    if flip() {
        callee(Loud("passed")).await;
    }
}

struct Service;

impl Service {
    #[suspend]
    async fn serve() {
        let served = Loud("served");
        wait().await;
    }
}

#[suspend]
pub async fn panics() {
    let held = Loud("held");
    wait().await;
    if flip() {
        let last = Loud("last");
        panic!("chosen");
    }
}

#[suspend]
pub async fn never_waits(first: Loud, second: Loud) {
    let local = Loud("local");
    if flip() {
        eat(second);
    }
}
