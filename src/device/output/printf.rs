//! Formats a kernel's `printf` with the C library's, one conversion at a time, and writes it to the C streams, so
//! that it mixes with the host's output in order.

use std::ffi::{CStr, CString, c_char, c_int};

#[derive(Clone, Copy)]
pub enum Item<'a> {
    Value(u64),
    Text(&'a [u8]),
}

/// Widths and precisions are cut to this, so that a wild one cannot exhaust memory. `printed.h` does the same.
const MAX_WIDTH: i64 = 1 << 26;

unsafe extern "C" {
    static mut stdout: *mut libc::FILE;
    static mut stderr: *mut libc::FILE;
    fn flockfile(stream: *mut libc::FILE);
    fn ftrylockfile(stream: *mut libc::FILE) -> c_int;
    fn funlockfile(stream: *mut libc::FILE);
}

/// Holds the locks of both C streams. A program may hold either while it waits for a kernel, and then prints that
/// kernel's output itself. So no thread may wait for one of them while it has the other, or the ring.
pub struct StreamLocks([*mut libc::FILE; 2]);

impl StreamLocks {
    pub fn take() -> Self {
        // SAFETY: the standard streams are valid, and this thread unlocks only what it has locked.
        unsafe {
            let mut streams = [stdout, stderr];
            loop {
                flockfile(streams[0]);
                if ftrylockfile(streams[1]) == 0 {
                    return Self(streams);
                }
                funlockfile(streams[0]);
                streams.reverse();
            }
        }
    }
}

impl Drop for StreamLocks {
    fn drop(&mut self) {
        // SAFETY: this thread has locked both.
        self.0.iter().for_each(|&stream| unsafe { funlockfile(stream) });
    }
}

pub fn write(is_error: bool, text: &[u8]) {
    // SAFETY: the standard streams are valid, and the text has this length.
    unsafe { libc::fwrite(text.as_ptr().cast(), 1, text.len(), if is_error { stderr } else { stdout }) };
}

pub fn flush() {
    // SAFETY: the standard stream is valid.
    unsafe { libc::fflush(stdout) };
}

/// The first item is the format.
pub fn format(items: &[Item]) -> Vec<u8> {
    let [Item::Text(format), arguments @ ..] = items else { return Vec::new() };
    let mut arguments = arguments.iter().copied();
    format_with(format, |_| arguments.next())
}

/// The same for a format and arguments that follow each other in whole words, with each string in place.
pub fn format_packed<'a>(mut words: &'a [u8]) -> Vec<u8> {
    let mut next = |is_text: bool| -> Option<Item<'a>> {
        if !is_text {
            return Some(Item::Value(u64::from_le_bytes(words.split_off(..8)?.try_into().ok()?)));
        }
        let text = CStr::from_bytes_until_nul(words).ok()?.to_bytes();
        words.split_off(..(text.len() + 1).next_multiple_of(8)).map(|_| Item::Text(text))
    };
    let Some(Item::Text(format)) = next(true) else { return Vec::new() };
    format_with(format, next)
}

/// `next` returns each argument, and is told whether that should be a string. A conversion that is malformed or lacks
/// its argument comes out as it stands.
fn format_with<'a>(format: &[u8], mut next: impl FnMut(bool) -> Option<Item<'a>>) -> Vec<u8> {
    let (mut rest, mut output) = (format, Vec::new());
    while let Some((&byte, after)) = rest.split_first() {
        rest = after;
        let mut specification = rest;
        if byte == b'%' && convert(&mut specification, &mut next, &mut output).is_some() {
            rest = specification;
        } else {
            output.push(byte);
        }
    }
    output
}

/// Takes one conversion, without its `%`, off the front of `text`.
fn convert<'a>(text: &mut &[u8], next: &mut impl FnMut(bool) -> Option<Item<'a>>, output: &mut Vec<u8>) -> Option<()> {
    fn take<'t>(text: &mut &'t [u8], allowed: &[u8]) -> &'t str {
        let count = text.iter().take_while(|byte| allowed.contains(byte)).count();
        str::from_utf8(text.split_off(..count).unwrap_or_default()).unwrap_or_default()
    }
    let mut number = |text: &mut &[u8]| match take(text, b"*") {
        "" => Some(take(text, b"0123456789").parse().map_or(0, |number: i64| number.min(MAX_WIDTH))),
        _ => Some(i64::from(value(next(false)?) as i32).clamp(-MAX_WIDTH, MAX_WIDTH)),
    };
    let mut head = format!("%{}", take(text, b"-+ #0"));
    let width = number(text)?;
    if width != 0 {
        head += &width.to_string();
    }
    if !take(text, b".").is_empty()
        && let precision @ 0.. = number(text)?
    {
        head += &format!(".{precision}");
    }
    let size = take(text, b"hljztLq");
    let conversion = char::from(*text.split_off_first()?);
    let with = |size: &str| CString::new(format!("{head}{size}{conversion}")).unwrap_or_default();

    macro_rules! print_as {
        ($format:expr, $argument:expr) => {{
            let (format, argument, start) = ($format, $argument, output.len());
            // SAFETY: the format has one conversion, of the argument's type, and the buffer has the size given.
            unsafe {
                let length = libc::snprintf(std::ptr::null_mut(), 0, format.as_ptr(), argument);
                let size = usize::try_from(length).ok()? + 1;
                output.resize(start + size, 0);
                libc::snprintf(output[start..].as_mut_ptr().cast::<c_char>(), size, format.as_ptr(), argument);
            }
            output.pop();
        }};
    }
    match conversion {
        '%' => output.push(b'%'),
        'd' | 'i' | 'o' | 'u' | 'x' | 'X' if ["", "h", "hh"].contains(&size) => {
            print_as!(with(size), value(next(false)?) as c_int);
        }
        'd' | 'i' | 'o' | 'u' | 'x' | 'X' => print_as!(with("ll"), value(next(false)?)),
        'c' => print_as!(with(""), value(next(false)?) as c_int),
        'p' => print_as!(with(""), value(next(false)?) as *const u8),
        'a' | 'A' | 'e' | 'E' | 'f' | 'F' | 'g' | 'G' => print_as!(with(""), f64::from_bits(value(next(false)?))),
        's' => {
            let text = match next(true)? {
                Item::Text(text) => text.to_vec(),
                // As on AMD.
                Item::Value(0) => Vec::new(),
                Item::Value(address) => format!("(text at {address:#x})").into_bytes(),
            };
            let text = CString::new(text).ok()?;
            print_as!(with(""), text.as_ptr());
        }
        // The kernel has gone on, so nothing can be stored.
        'n' => _ = next(false)?,
        _ => return None,
    }
    Some(())
}

pub fn value(item: Item) -> u64 {
    match item {
        Item::Value(value) => value,
        Item::Text(_) => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::Item::{Text, Value};
    use super::*;

    fn printed(text: &str, arguments: &[Item]) -> String {
        String::from_utf8(format(&[&[Text(text.as_bytes())], arguments].concat())).unwrap()
    }

    #[test]
    fn integers_take_their_size_from_the_format() {
        let minus_one = Value(u32::MAX.into());
        assert_eq!(printed("%d %u %ld %hhx", &[minus_one; 4]), "-1 4294967295 4294967295 ff");
        assert_eq!(printed("%+05d|%#zx|%c", &[Value(7), Value(1 << 40), Value(65)]), "+0007|0x10000000000|A");
    }

    #[test]
    fn stars_take_arguments() {
        let (left, half) = (Value(-6i32 as u32 as u64), Value(0.5f64.to_bits()));
        assert_eq!(printed("%*.*f|%.*g|%.f", &[left, Value(2), half, left, half, half]), "0.50  |0.5|0");
    }

    #[test]
    fn strings_and_oddities_come_out_safely() {
        assert_eq!(printed("%5.2s %s 100%%", &[Text(b"abc"), Value(0)]), "   ab  100%");
        assert_eq!(printed("%n%y %d %", &[Value(8)]), "%y %d %");
    }
}
