// A ? is only a return
//
// An error leaves the machine from its arm. It
// needs no label, and no state of its own.

#[suspend]
async fn port(id: u32) -> Result<u16, Error> {
    let text: String = read_setting(id).await?;
    let port: u16 = text.parse()?;
    Ok(port)
}
