//! A glob imports variants that have the names of the machine's own.
mod probe;
use probe::*;
use unawait::suspend;

#[allow(dead_code)]
enum Token {
    Row(u8),
    Done(u8),
    Suspended,
    Slot,
    Label,
}

#[suspend]
async fn first_row(token: Token) -> Option<u8> {
    use Token::*;
    match later(Some(token)).await? {
        Row(row) => Some(later(row).await),
        _ => None,
    }
}

#[suspend]
async fn nothing() {
    use Token::*;
    later(Row(1)).await;
}

fn main() {
    show(first_row(Token::Row(1)));
    show(nothing());
}
