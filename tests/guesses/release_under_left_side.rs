//! `release_dead` would drop `text`, into which the left side of the `+=` points.
use unawait::suspend;

struct Pick<'a>(Option<&'a mut String>);

impl<'a> Pick<'a> {
    fn attach(&mut self, text: &'a mut String) {
        self.0 = Some(text);
    }

    fn target(&mut self) -> &mut String {
        self.0.as_mut().unwrap()
    }
}

#[suspend(release_dead)]
async fn subject(mut text: String) {
    std::future::ready(&text).await;
    let mut pick = Pick(None);
    pick.attach(&mut text);
    *pick.target() += std::future::ready("more").await;
}

fn main() {}
