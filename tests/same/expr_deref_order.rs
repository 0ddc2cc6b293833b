//! A `Deref` runs on the same side of an await, and one of std's may be named on either.
mod probe;
use probe::*;
use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt::Write;
use std::ops::{Deref, DerefMut};
use std::rc::Rc;
use std::time::Duration;
use unawait::suspend;

#[derive(Debug, Default)]
struct Stats {
    count: u32,
    spent: Duration,
    text: String,
    rows: HashMap<u8, [u8; 2]>,
}

struct Counted(Stats);

impl Deref for Counted {
    type Target = Stats;
    fn deref(&self) -> &Stats {
        mark("deref", &self.0)
    }
}

impl DerefMut for Counted {
    fn deref_mut(&mut self) -> &mut Stats {
        mark("deref_mut", &mut self.0)
    }
}

#[repr(C, packed)]
struct Header {
    tag: u8,
    length: u32,
}

#[suspend]
async fn own(mut stats: Counted) -> Stats {
    stats.count += later(1).await;
    stats.text += &later("a".to_owned()).await;
    stats.text.push(later('b').await);
    stats.0
}

#[suspend]
async fn standard(shared: Rc<RefCell<Stats>>, mut header: Header) -> (u8, u32) {
    let mut stats = shared.borrow_mut();
    stats.rows.insert(1, [2, 3]);
    stats.spent += later(Duration::from_secs(1)).await;
    write!(stats.text, "{}", later(1).await).unwrap();
    header.length += later(u32::from(header.tag)).await;
    println!("{stats:?}");
    (stats.rows[&1][later(1).await], header.length)
}

fn main() {
    cancel_at_each(|| own(Counted(Stats::default())));
    cancel_at_each(|| standard(Rc::default(), Header { tag: 1, length: 2 }));
}
