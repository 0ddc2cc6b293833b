async fn fetch(i: u32) -> u32 {
    i
}

pub async fn sum(n: u32) -> u32 {
    let mut total = 0;
    let mut i = 0;
    while i < n {
        total += fetch(i).await;
        i += 1;
    }
    total
}
