//! A last call borrows a constant with a destructor, which is gone before the await.
mod probe;
use probe::*;
use unawait::suspend;
struct Options {
    name: std::borrow::Cow<'static, str>,
    retries: [u64; 4],
}
impl Drop for Options {
    fn drop(&mut self) {
        self.retries = [0; 4];
        println!("drop options")
    }
}
const DEFAULT: Options = Options {
    name: std::borrow::Cow::Borrowed("default"),
    retries: [1, 2, 3, 4],
};
struct Client;
impl Client {
    async fn connect(&self) {
        pause().await
    }
    async fn send(&self, options: &Options) {
        pause().await;
        println!("{:?}", options.retries);
    }
}
#[suspend]
async fn subject(client: Client) {
    client.connect().await;
    client.send(&DEFAULT).await;
}
fn main() {
    show(subject(Client))
}
