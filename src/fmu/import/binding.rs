//! A [`Mapping`] checked against an FMU's description, with every unit resolved.

use std::ffi::CString;

use itertools::Itertools;

use super::component::Value;
use super::mapping::{Mapping, Parameter, Target};
use crate::fmu::Drive;
use crate::fmu::variables::SiUnit;
use crate::fmu::xml::{ModelDescription, ScalarVariable};
use crate::units::{Dimension, Unit};

/// A variable of the FMU that stands for one of a wire's quantities. Its value is `(si - offset) / factor`.
#[derive(Debug, Clone, Copy)]
pub struct Mapped {
    pub reference: u32,
    factor: f64,
    offset: f64,
    /// In SI.
    pub start: Option<f64>,
    integer: bool,
    pub is_input: bool,
}

impl Mapped {
    #[inline(always)]
    pub fn to_own(self, si: f64) -> f64 {
        (si - self.offset) / self.factor
    }

    #[inline(always)]
    pub fn to_si(self, own: f64) -> f64 {
        own * self.factor + self.offset
    }

    /// The same variable, for the quantity `times * si + plus`.
    pub fn scaled(self, times: f64, plus: f64) -> Self {
        Self { factor: self.factor * times, offset: self.offset * times + plus, ..self }
    }

    pub fn setting(self, si: f64) -> Setting {
        let own = self.to_own(si);
        let value = if self.integer { Value::Integer(own.round() as i32) } else { Value::Real(own) };
        Setting { reference: self.reference, value, is_input: self.is_input }
    }
}

/// The value that a parameter or an input starts with.
#[derive(Debug, Clone)]
pub struct Setting {
    pub reference: u32,
    pub value: Value,
    pub is_input: bool,
}

/// How a wire's quantities reach an FMU.
#[derive(Debug, Clone)]
pub struct Binding {
    pub drive: Drive,
    /// Elongation or strain.
    pub motion: Mapped,
    pub is_strain: bool,
    /// Force or stress.
    pub load: Mapped,
    pub is_stress: bool,
    pub velocity: Option<Mapped>,
    pub stiffness: Option<Mapped>,
    pub temperature: Option<Mapped>,
    pub diameter: Option<Mapped>,
    pub length: Option<Mapped>,
    pub count: Option<Mapped>,
    pub prestrain: Option<Mapped>,
    pub rate: Option<Mapped>,
    pub convection: Option<Mapped>,
    pub self_heating: Option<Mapped>,
    pub wire_temperature: Option<Mapped>,
    pub parameters: Vec<Setting>,
    pub tension_only: Option<bool>,
}

const INPUT: &[&str] = &["input"];
const SETTABLE: &[&str] = &["parameter", "input"];
const OUTPUT: &[&str] = &["output"];
/// A local variable can be read too, and need not declare its causality.
const READABLE_OR_INPUT: &[&str] = &["input", "output", "local", ""];

/// A quantity to look for: its key in the mapping, its SI unit, and what the mapping says of it.
type Wanted<'a> = (&'static str, SiUnit, &'a Option<Target>);

impl Binding {
    /// The error says what is wrong with the mapping.
    pub fn new(xml: &ModelDescription, map: &Mapping) -> Result<Self, String> {
        let (motion, is_strain) =
            one_of(xml, [("elongation", SiUnit::METRE, &map.elongation), ("strain", SiUnit::ONE, &map.strain)])?;
        let (load, is_stress) =
            one_of(xml, [("force", SiUnit::NEWTON, &map.force), ("stress", SiUnit::PASCAL, &map.stress)])?;
        if motion.is_input == load.is_input {
            return Err(format!(
                "of the elongation and the force, one must be an input and one an output. {}",
                interface_in_words(xml)
            ));
        }
        if map.stiffness.is_some() && (is_strain || is_stress) {
            return Err("`stiffness` goes with `elongation` and `force`: leave it out, and a secant is used".into());
        }
        if map.step.is_some_and(|step| !(step.0 > 0.0 && step.0.is_finite())) {
            return Err("`step` must be above zero".into());
        }
        let settable = |wanted| mapped(xml, wanted, SETTABLE);
        Ok(Self {
            drive: if motion.is_input { Drive::Elongation } else { Drive::Force },
            motion,
            is_strain,
            load,
            is_stress,
            velocity: mapped(xml, ("velocity", SiUnit::VELOCITY, &map.velocity), INPUT)?,
            stiffness: mapped(xml, ("stiffness", SiUnit::STIFFNESS, &map.stiffness), OUTPUT)?
                .filter(|_| !is_strain && !is_stress),
            temperature: settable(("temperature", SiUnit::KELVIN, &map.temperature))?,
            diameter: settable(("diameter", SiUnit::METRE, &map.diameter))?,
            length: settable(("length", SiUnit::METRE, &map.length))?,
            count: settable(("count", SiUnit::ONE, &map.count))?,
            prestrain: settable(("prestrain", SiUnit::ONE, &map.prestrain))?,
            rate: settable(("rate", SiUnit::PER_SECOND, &map.rate))?,
            convection: settable(("convection", SiUnit::CONVECTION, &map.convection))?,
            self_heating: settable(("self_heating", SiUnit::ONE, &map.self_heating))?,
            wire_temperature: mapped(xml, ("wire_temperature", SiUnit::KELVIN, &map.wire_temperature), OUTPUT)?,
            parameters: map.parameters.iter().map(|(name, value)| parameter(xml, name, value)).try_collect()?,
            tension_only: map.tension_only,
        })
    }
}

/// The variable for one of two quantities that serve alike, and whether it is the second's.
fn one_of(xml: &ModelDescription, pair: [Wanted; 2]) -> Result<(Mapped, bool), String> {
    let [(first, _, first_target), (second, _, second_target)] = pair;
    if first_target.is_some() && second_target.is_some() {
        return Err(format!("map `{first}` or `{second}`, and not both"));
    }
    let mut found = Vec::new();
    for (index, wanted) in pair.into_iter().enumerate().filter(|(index, _)| pair[1 - index].2.is_none()) {
        found.extend(mapped(xml, wanted, READABLE_OR_INPUT)?.map(|variable| (variable, index == 1)));
    }
    // An FMU that takes a strain may well report an elongation too.
    let best = found.into_iter().min_by_key(|(variable, _)| !variable.is_input);
    best.ok_or_else(|| format!("it has no variable `{first}` or `{second}`. {}", interface_in_words(xml)))
}

fn interface_in_words(xml: &ModelDescription) -> String {
    format!("Its inputs are {}, and its outputs {}", names(xml, INPUT), names(xml, OUTPUT))
}

/// The variable that is mapped to a quantity, or else a fitting one of the quantity's own name.
fn mapped(xml: &ModelDescription, (key, si, target): Wanted, roles: &[&str]) -> Result<Option<Mapped>, String> {
    let (name, given) = target.as_ref().map_or((key, None), Target::parts);
    let variable = match (find(xml, name, roles), target) {
        (Ok(variable), _) => variable,
        (Err(_), None) => return Ok(None),
        (Err(cause), Some(_)) => return Err(format!("`{key}`: {cause}")),
    };
    let integer = key == "count" && variable.integer.is_some();
    if variable.real.is_none() && !integer {
        return Err(format!("`{key}`: the variable `{name}` is not a real"));
    }
    let declared = xml.unit_of(variable);
    let unit = given.or(declared).unwrap_or(si.name);
    let Unit { factor, offset, .. } = resolve_unit(xml, unit, si)
        .ok_or_else(|| format!("`{key}`: `{name}` is in `{unit}`, which does not convert to {}", si.name))?;
    let differs = |other: Unit| (other.factor / factor - 1.0).abs() + (other.offset - offset).abs() > 1e-6;
    if let Some(declared) = declared.filter(|declared| resolve_unit(xml, declared, si).is_some_and(differs)) {
        return Err(format!("`{key}`: the FMU declares `{name}` in `{declared}`, and the mapping says `{unit}`"));
    }
    let start = variable.start().and_then(|start| start.trim().parse().ok()).map(|start: f64| start * factor + offset);
    Ok(Some(Mapped {
        reference: variable.reference,
        factor,
        offset,
        start,
        integer,
        is_input: variable.causality == "input",
    }))
}

fn find<'a>(xml: &'a ModelDescription, name: &str, roles: &[&str]) -> Result<&'a ScalarVariable, String> {
    let fits = |variable: &&ScalarVariable| variable.name == name && roles.contains(&&*variable.causality);
    xml.model_variables.list.iter().find(fits).ok_or_else(|| {
        let roles = &roles[..roles.len().min(2)];
        format!("it has no {} `{name}`, only {}", roles.join(" or "), names(xml, roles))
    })
}

/// The first few variables with one of `roles`, for a message.
fn names(xml: &ModelDescription, roles: &[&str]) -> String {
    const SHOWN: usize = 20;
    let mut fitting = xml.model_variables.list.iter().filter(|variable| roles.contains(&&*variable.causality));
    let shown = fitting.by_ref().take(SHOWN).map(|variable| format!("`{}`", variable.name)).join(", ");
    match fitting.count() {
        0 if shown.is_empty() => "none".into(),
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// What `unit` means, if it is one of the same kind as `si`.
///
/// A name that is known here comes before the FMU's definition of it: OpenModelica leaves the offset out of `degC`.
fn resolve_unit(xml: &ModelDescription, unit: &str, si: SiUnit) -> Option<Unit> {
    let defined = || {
        let base = xml.unit_definitions.list.iter().find(|defined| defined.name == unit)?.base.as_ref()?;
        let (factor, offset) = (base.factor.unwrap_or(1.0), base.offset);
        let dimension = Dimension([base.kilogram, base.metre, base.second, base.kelvin]);
        let fits = dimension == si.dimension && factor.is_normal() && offset.is_finite();
        fits.then_some(Unit { dimension, factor, offset })
    };
    Unit::of(unit, si.dimension).or_else(defined)
}

fn parameter(xml: &ModelDescription, name: &str, value: &Parameter) -> Result<Setting, String> {
    let variable = find(xml, name, SETTABLE).map_err(|cause| format!("`parameters`: {cause}"))?;
    let kind = variable.kind().map_or("", |(kind, _)| kind);
    let value = match (kind, value) {
        ("real", &Parameter::Number(number)) => number.is_finite().then_some(Value::Real(number)),
        ("integer" | "enumeration", &Parameter::Number(number)) => {
            (f64::from(number as i32) == number).then_some(Value::Integer(number as i32))
        }
        ("boolean", &Parameter::Flag(flag)) => Some(Value::Boolean(flag)),
        ("string", Parameter::Text(text)) => CString::new(text.as_str()).ok().map(Value::String),
        _ => None,
    };
    let value = value.ok_or_else(|| format!("`parameters`: `{name}` takes a value of type {kind}"))?;
    Ok(Setting { reference: variable.reference, value, is_input: variable.causality == "input" })
}
