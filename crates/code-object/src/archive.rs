//! Static archives, in which relocatable device code travels.

const MAGIC: &[u8] = b"!<arch>\n";

/// The members of an archive, or the file itself if it is none. `None` if it is damaged.
pub fn members(file: &[u8]) -> Option<Vec<&[u8]>> {
    let Some(mut rest) = file.strip_prefix(MAGIC) else { return Some(vec![file]) };
    let mut members = Vec::new();
    // Each member has a header of 60 bytes, with its size in decimal at 48, and is padded to an even length.
    while let Some((header, body)) = rest.split_at_checked(60) {
        let size: usize = str::from_utf8(&header[48..58]).ok()?.trim().parse().ok()?;
        let is_index = [&b"/ "[..], b"// ", b"/SYM64/"].iter().any(|name| header.starts_with(name));
        members.extend(Some(body.get(..size)?).filter(|_| !is_index));
        rest = body.get(size.next_multiple_of(2)..).unwrap_or_default();
    }
    rest.is_empty().then_some(members)
}
