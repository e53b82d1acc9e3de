//! A flag whose value is one of a few keywords.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

/// Parses one of `choices`, each a keyword with its value and its help.
pub fn keywords<T: Copy + Send + Sync>(choices: &'static [(&str, T, &str)]) -> impl TypedValueParser<Value = T> {
    let names = PossibleValuesParser::new(choices.iter().map(|&(name, _, help)| PossibleValue::new(name).help(help)));
    names.try_map(|given| {
        let chosen = choices.iter().find(|(name, ..)| name.eq_ignore_ascii_case(&given));
        chosen.map(|&(_, value, _)| value).ok_or("is not one of the choices")
    })
}
