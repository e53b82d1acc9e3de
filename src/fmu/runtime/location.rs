//! From the resource URI, as importers really spell it, to the resource file.

use std::path::PathBuf;

use percent_encoding::percent_decode;

use super::Fault;
use crate::fmu::content;

/// Reads the resource file under `uri`.
///
/// The standard asks for an escaped `file:` URI. Some importers do not escape, and then a `%20` in the text is a
/// folder's real name, so both readings are tried. A Modelica component cannot know where it lies, and gives the file
/// itself, as a `data:` URI.
pub fn read_resources(uri: &[u8]) -> Result<String, Fault> {
    if let Some(text) = strip(uri, b"data:,") {
        return Ok(percent_decode(text).decode_utf8_lossy().into_owned());
    }
    let folder = local_part(uri);
    let readings = [percent_decode(folder).collect(), folder.to_vec()];
    let text = readings.into_iter().find_map(|bytes| std::fs::read_to_string(path(bytes).join(content::FILE)).ok());
    text.ok_or_else(|| Fault::Location(String::from_utf8_lossy(uri).into_owned()))
}

/// Drops the scheme and a local host's name. Any other host stays, as in a Windows share.
fn local_part(uri: &[u8]) -> &[u8] {
    let rest = strip(uri, b"file:").unwrap_or(uri);
    let rest = strip(rest, b"//localhost").filter(|path| path.starts_with(b"/")).unwrap_or(rest);
    let slashes = rest.iter().take_while(|&&byte| byte == b'/').count();
    match rest[slashes..] {
        [_, b':', ..] | [_, b'%', b'3', b'A' | b'a', ..] if cfg!(windows) => &rest[slashes..],
        _ if cfg!(windows) && slashes != 3 => &rest[slashes.saturating_sub(2)..],
        _ => &rest[slashes.saturating_sub(1)..],
    }
}

fn strip<'a>(text: &'a [u8], prefix: &[u8]) -> Option<&'a [u8]> {
    text.split_at_checked(prefix.len()).filter(|(start, _)| start.eq_ignore_ascii_case(prefix)).map(|(_, rest)| rest)
}

#[cfg(unix)]
fn path(bytes: Vec<u8>) -> PathBuf {
    <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(bytes).into()
}

#[cfg(not(unix))]
fn path(bytes: Vec<u8>) -> PathBuf {
    String::from_utf8_lossy(&bytes).into_owned().into()
}
