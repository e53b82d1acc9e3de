//! The wording of messages: counts, and parsers' phrases for users who do not know Rust.

/// Each phrase of serde's or of the standard library's, and what replaces it.
const PHRASES: [(&str, &str); 15] = [
    ("field `", "key `"),
    ("unknown variant", "unknown choice"),
    ("invalid type: map", "found a table"),
    ("invalid type: sequence", "found a list"),
    ("invalid type: string", "found the text"),
    ("invalid type: floating point", "found the number"),
    ("invalid type: integer", "found the number"),
    ("invalid type: boolean", "found"),
    ("invalid value: integer", "found the number"),
    ("invalid length", "found a list of"),
    ("wanted string or table", "expected a keyword in quotes"),
    ("invalid digit found in string", "expected a whole number, not negative"),
    ("cannot parse integer from empty string", "expected a whole number"),
    ("number would be zero for non-zero type", "expected a whole number from 1"),
    ("invalid float literal", "expected a number"),
];

/// Such as `1 row`, or `2 rows`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `message` without the names of Rust's types.
pub fn in_plain_words(message: &str) -> String {
    let message = match message.rsplit_once(", expected ") {
        Some((found, expected)) => format!("{found}, expected {}", expectation(expected)),
        // The TOML reader's complaint about a table in a keyword's place.
        None if message.starts_with("wanted exactly 1 element") => "expected a keyword in quotes".into(),
        None => message.replace("to fit in target type", "to be meant"),
    };
    PHRASES.iter().fold(message, |message, (rust, plain)| message.replacen(rust, plain, 1))
}

fn expectation(expected: &str) -> String {
    let is_type = |word: &str, first: char| {
        word.strip_prefix(first).is_some_and(|bits| bits == "size" || bits.parse::<u8>().is_ok())
    };
    match expected.split(' ').collect::<Vec<_>>()[..] {
        [word] if is_type(word, 'f') => "a number".into(),
        [word] if is_type(word, 'i') => "a whole number".into(),
        [word] if is_type(word, 'u') => "a whole number, not negative".into(),
        ["a", "nonzero", _] => "a whole number from 1".into(),
        ["a", "boolean"] => "true or false".into(),
        ["a", "string"] => "text in quotes".into(),
        ["path", "string"] => "a path in quotes".into(),
        ["a", "sequence"] => "a list in square brackets".into(),
        ["an" | "a", "array" | "tuple", "of", _, length] => format!("a list of {length}"),
        ["variant", "identifier"] | ["enum", _] | ["string", "or", "map"] => "a keyword in quotes".into(),
        ["a", "map"] | ["struct", ..] | [_, "tagged", "enum", _] => "a table".into(),
        _ => expected.into(),
    }
}
