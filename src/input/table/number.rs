//! Numbers as locales, spreadsheets and Fortran write them.

use crate::units::split_number;

/// What a number's spelling shows of its decimal mark.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    /// It has no mark.
    Unknown,
    Point,
    Comma,
    /// `1.234` or `1,234`, where the mark may separate thousands.
    Either,
}

/// The finite number that `bytes` start with, as programs write it, and its length.
#[inline]
pub fn leading(bytes: &[u8]) -> Option<(f64, usize)> {
    fast_float2::parse_partial(bytes).ok().filter(|(number, _)| f64::is_finite(*number))
}

/// What a number as programs write it shows of the decimal mark.
#[inline]
pub fn mark_of_plain(bytes: &[u8]) -> Mark {
    match bytes.iter().position(|&byte| byte == b'.') {
        None => Mark::Unknown,
        Some(at) if may_group(bytes, at) => Mark::Either,
        Some(_) => Mark::Point,
    }
}

/// A finite number with a decimal point, or with a comma that can only be a decimal one.
#[inline]
pub fn plain(text: &str) -> Option<(f64, Mark)> {
    let bytes = text.as_bytes();
    let read = leading(bytes);
    if let Some((number, _)) = read.filter(|(_, length)| *length == bytes.len()) {
        return Some((number, mark_of_plain(bytes)));
    }
    let comma = read.map(|(_, length)| length).filter(|&at| bytes[at] == b',' && !may_group(bytes, at))?;
    let mut buffer = [0; 32];
    let pointed = buffer.get_mut(..bytes.len())?;
    pointed.copy_from_slice(bytes);
    pointed[comma] = b'.';
    leading(pointed).filter(|(_, length)| *length == bytes.len()).map(|(number, _)| (number, Mark::Comma))
}

/// A finite number, whose exponent Fortran may mark with `D`.
#[inline]
pub fn fortran_number(field: &str) -> Option<f64> {
    let number = fast_float2::parse(field).or_else(|_| fast_float2::parse(field.replacen(['D', 'd'], "E", 1)));
    number.ok().filter(|number| f64::is_finite(*number))
}

/// Whether the mark at `at` follows one to three digits, and has just three after it.
#[inline]
fn may_group(bytes: &[u8], at: usize) -> bool {
    bytes.len() == at + 4 && {
        let whole = &bytes[usize::from(matches!(bytes[0], b'-' | b'+')).min(at)..at];
        (1..=3).contains(&whole.len()) && whole[0] != b'0' && bytes[at + 1..].iter().all(u8::is_ascii_digit)
    }
}

/// Whether `text` stands where a number should, rather than being words.
pub fn is_figure(text: &str) -> bool {
    const GAPS: [&str; 10] = ["nan", "na", "n/a", "#n/a", "inf", "infinity", "null", "none", "∞", "?"];
    let unsigned = text.trim_start_matches(['-', '+', '−', '.', ',', '(', '<', '>', '~']);
    let is_spreadsheet_error = text.starts_with('#') && text.ends_with(['!', '?']) && !text.contains(' ');
    let is_unit = text.starts_with("1/") && text.ends_with(char::is_alphabetic) || text == "(1)";
    (unsigned.starts_with(|c: char| c.is_numeric()) && !is_unit)
        || is_spreadsheet_error
        || GAPS.iter().any(|gap| gap.eq_ignore_ascii_case(unsigned))
}

/// The digits, marks and signs that `text` starts with, without the gaps between thousands, and the rest.
fn digits(text: &str) -> (String, &str) {
    let is_gap = |c: char| c.is_whitespace() || "'’".contains(c);
    let mut digits = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let after = &text[at + c.len_utf8()..];
        match c {
            '0'..='9' | '.' | ',' | '+' | '-' => digits.push(c),
            '−' => digits.push('-'),
            'e' | 'E' | 'd' | 'D' if after.starts_with(|c: char| c.is_ascii_digit() || "+-−".contains(c)) => {
                digits.push('e')
            }
            _ if is_gap(c)
                && !digits.contains(['.', ','])
                && after.bytes().take(4).take_while(u8::is_ascii_digit).count() == 3 => {}
            _ => return (digits, text[at..].trim()),
        }
    }
    (digits, "")
}

fn mark_of_digits(digits: &str) -> Mark {
    let Some(at) = digits.rfind(['.', ',']) else { return Mark::Unknown };
    let (this, other) =
        if digits[at..].starts_with('.') { (Mark::Point, Mark::Comma) } else { (Mark::Comma, Mark::Point) };
    match digits[..at].contains(&digits[at..=at]) {
        true => other,
        false if !digits[..at].contains(['.', ',']) && may_group(digits.as_bytes(), at) => Mark::Either,
        false => this,
    }
}

/// What a figure shows of the decimal mark. A date shows nothing.
pub fn mark(text: &str) -> Mark {
    let mark = mark_of_digits(&digits(text).0);
    if figure(text, Mark::Point).is_some() { mark } else { Mark::Unknown }
}

/// A figure's number and the unit after it. `usual` is the decimal mark of the numbers around it.
pub fn figure(text: &str, usual: Mark) -> Option<(f64, &str)> {
    let (digits, unit) = digits(text);
    let mark = match mark_of_digits(&digits) {
        Mark::Either if usual == Mark::Unknown && digits.contains(',') => return None,
        Mark::Either => usual,
        mark => mark,
    };
    let (decimal, thousands) = if mark == Mark::Comma { (',', '.') } else { ('.', ',') };
    let whole = digits.split(decimal).next()?;
    if whole.split(thousands).skip(1).any(|group| group.len() != 3) {
        return None;
    }
    let plain: String =
        digits.chars().filter(|&c| c != thousands).map(|c| if c == decimal { '.' } else { c }).collect();
    split_number(&plain).filter(|(_, rest)| rest.is_empty()).map(|(number, _)| (number, unit))
}

/// The seconds in a time of day, `hh:mm:ss.s` or `mm:ss.s`, which may follow a date.
pub fn clock(text: &str) -> Option<f64> {
    let time = text.split([' ', 'T']).find(|part| part.contains(':'))?.trim_end_matches('Z');
    let part = |part: &str| fortran_number(&part.replace(',', "."));
    time.splitn(3, ':').try_fold(0.0, |sum, field| Some(60.0 * sum + part(field)?)).filter(|sum| sum.is_finite())
}
