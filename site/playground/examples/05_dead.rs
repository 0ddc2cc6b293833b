// A dead variable stays behind
//
// `grams` is in scope to the end, but no line reads
// it after the await. Change the last line to
// `postage + grams`, and watch the Frame.

#[suspend]
async fn parcel(items: u32) -> u32 {
    let grams: u32 = 250 * items;
    let postage: u32 = grams / 100;
    fetch(postage).await;
    postage
}
