// A dead variable stays behind
//
// `grams` is in scope to the end, but no line reads
// it after the await. Change the last line to
// `postage + grams`, and watch what Fetch keeps
// under Awaits.

#[suspend]
async fn parcel(grams: u32) -> u32 {
    let postage: u32 = grams / 100;
    fetch(postage).await;
    postage
}
