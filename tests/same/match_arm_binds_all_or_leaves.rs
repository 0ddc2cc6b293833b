//! A branch that awaits binds all of the `&mut` that is matched, or never ends.
mod probe;
use probe::*;
use unawait::suspend;

macro_rules! fail {
    ($text:expr) => {
        return Err($text)
    };
}

#[suspend]
async fn replace(slot: &mut Option<Noisy>) {
    match slot {
        None => {}
        other => *other = later(None).await,
    }
}

#[suspend]
async fn runs(keys: Vec<u8>) -> Option<u8> {
    let mut current = None;
    for key in keys {
        match &mut current {
            Some(same) if *same == key => {}
            slot => println!("{:?}", later(slot.replace(key)).await),
        }
    }
    current
}

#[suspend]
async fn fails(key: u8) -> Result<u8, &'static str> {
    Ok(match key {
        0 => {
            fail!("no key");
        }
        key => later(key).await,
    })
}

#[suspend]
async fn forwards(request: Noisy, origin: Option<u8>) -> usize {
    let origin = match origin {
        Some(origin) => origin,
        None => {
            return later(request).await.name().len();
        }
    };
    later((request, origin)).await.1.into()
}

#[suspend]
async fn gives_up(request: Noisy, is_late: bool) -> usize {
    if is_late {
        later(request).await;
        std::process::exit(1);
    }
    later(request).await.name().len()
}

fn main() {
    show(gives_up(Noisy::new("request"), false));
    cancel_at_each(|| forwards(Noisy::new("request"), None));
    cancel_at_each(|| forwards(Noisy::new("request"), Some(1)));
    let mut slot = Some(Noisy::new("old"));
    show(replace(&mut slot));
    cancel_at_each(|| runs(vec![1, 1, 2]));
    show(fails(0));
    show(fails(1));
}
