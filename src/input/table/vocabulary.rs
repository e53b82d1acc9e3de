//! What testing machines and archives call their columns, in many languages.
//!
//! Spaces separate the words of a list. A word is matched anywhere in a name, or as a whole word if it starts with `=`.
//! A `?` stands for any one letter, so that an accent may be missing or undecodable.

use Role::*;

use crate::units::Dimension;

/// What a column measures.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Time,
    Strain,
    Stress,
    Force,
    Elongation,
    Temperature,
    Acceleration,
    Velocity,
}

impl Role {
    pub const ALL: [Self; 8] = [Time, Strain, Stress, Force, Elongation, Temperature, Acceleration, Velocity];

    pub fn name(self) -> &'static str {
        self.describe().0
    }

    pub fn dimension(self) -> Dimension {
        self.describe().1
    }

    /// A likely unit, for messages.
    pub fn usual_unit(self) -> &'static str {
        self.describe().2
    }

    fn describe(self) -> (&'static str, Dimension, &'static str) {
        match self {
            Time => ("time", Dimension::TIME, "s"),
            Strain => ("strain", Dimension::NONE, "%"),
            Stress => ("stress", Dimension::STRESS, "MPa"),
            Force => ("force", Dimension::FORCE, "N"),
            Elongation => ("elongation", Dimension::LENGTH, "mm"),
            Temperature => ("temperature", Dimension::TEMPERATURE, "C"),
            Acceleration => ("acceleration", Dimension::ACCELERATION, "g"),
            Velocity => ("velocity", Dimension::VELOCITY, "cm/s"),
        }
    }

    /// The role that the same word has under another unit: `Elongation (%)` is a strain, `Tension (N)` a force.
    pub fn twin(self) -> Self {
        match self {
            Strain => Elongation,
            Elongation => Strain,
            Stress => Force,
            Force => Stress,
            other => other,
        }
    }
}

/// The first role with a matching word is taken.
const NAMES: [(Role, &str); 8] = [
    (Acceleration, "=acc accel acc?l aceler =ag beschl przysp ivme ускор 加速度 가속도"),
    (Time, "time zeit =temps =tempo tiempo czas godzina tijd =tid zaman =?as врем 时间 時間 시간"),
    (Temperature, "temp teplota темп 温度 溫度 온도"),
    (
        Stress,
        "stres spannung spanning contrainte =tensión =tensi\u{fffd}n tensione =tens?o esfuerzo sforzo \
         napr gerilme =sigma =sig =σ напряж 应力 応力 應力 응력",
    ),
    (Strain, "strain dehnung d?form odkszta =rek epsilon =eps =ε деформ 应变 應變 ひずみ 歪 변형"),
    (
        Force,
        "force load kraft kracht charge fuerza carga forza carico =for?a obci =si?a kuvvet =tension =last \
         =f нагруз сила усилие 力 载荷 负荷 荷重 하중",
    ),
    (
        Elongation,
        "elong extens =disp displ stroke travel position crosshead =ch laser lvdt weg verl?ngerung \
         l?ngen?nderung traverse d?placement allongement desplaz alargam desloc alongam spostam allungam \
         przemieszcz wyd?u verplaats =dl =δl удлин перемещ 位移 变形 伸 変位 ストローク 변위",
    ),
    (Velocity, "=vel veloc vitesse geschw speed скорость 速度"),
];

/// A column so named is worked out from a measurement, or is a demand on the machine.
pub const DERIVED: &str = "=rate =ratio =dot command =cmd setpoint target =soll error modul energy =max maxim =min minim \
    =peak lateral transvers =quer plastic residual =count =index humid";

/// A column so named serves only where there is no other of its kind.
pub const SECOND_BEST: &str = "crosshead =ch traverse position =date stamp";

/// A stress or a strain so named is referred to the stretched specimen.
pub const TRUE: &str = "=true =wahre =vraie logarithm";

/// Short words that stand in brackets and are no units.
pub const QUALIFIERS: &str = "=eng =true =nom =avg =mean =raw =corr";

/// A length so named is measured on the specimen itself.
pub const ON_SPECIMEN: &str = "extensom laser lvdt video";

pub const DIAMETER: &str = "di?met diam?tre =dia durchmesser ?rednica =d0 =ø диаметр 直径";
pub const AREA: &str = "=?rea querschnitt section =s0 =a0 площадь 面积 断面積";
pub const GAUGE_LENGTH: &str = "length l?nge longueur longitud lunghezza d?ugo =l0 =lo длина 标距";
pub const WIDTH: &str = "width breite largeur ancho larghezza szeroko";
pub const THICKNESS: &str = "thickness dicke ?paisseur espesor spessore grubo";

/// A size so named is not that of the specimen before the test.
pub const OTHER_SIZE: &str = "final =after break fracture bruch grip einspann total overall reduc =under extensom";

/// A temperature so named is a property of the alloy or of its making, not that of the test.
pub const OTHER_TEMPERATURE: &str = "=af =as =ms =mf transf anneal treat finish start";

/// The label of a row that sums up those above it.
pub const SUMMARY: &str = "=total =totals =sum =summe =mean =average mittelwert =max maximum =min minimum";

/// A name in lower case, split into words.
pub struct Name(Vec<Vec<char>>);

impl Name {
    pub fn new(text: &str) -> Self {
        let is_accent = |c: &char| ('\u{300}'..='\u{36f}').contains(c);
        let letters: Vec<char> =
            text.chars().take(200).filter(|c| !is_accent(c)).flat_map(char::to_lowercase).collect();
        let words = letters.split(|&c| !c.is_alphanumeric() && c != char::REPLACEMENT_CHARACTER);
        Self(words.filter(|word| !word.is_empty()).map(<[char]>::to_vec).collect())
    }

    /// Whether any of `patterns` is in the name.
    pub fn has(&self, patterns: &str) -> bool {
        let fits =
            |letters: &[char], pattern: &str| letters.iter().zip(pattern.chars()).all(|(&c, p)| c == p || p == '?');
        patterns.split(' ').any(|pattern| {
            let (whole, pattern) = pattern.strip_prefix('=').map_or((false, pattern), |rest| (true, rest));
            let length = pattern.chars().count();
            let mut words = self.0.iter().filter(|word| !whole || word.len() == length);
            words.any(|word| word.windows(length).any(|letters| fits(letters, pattern)))
        })
    }

    pub fn role(&self) -> Option<Role> {
        NAMES.iter().find(|(_, patterns)| self.has(patterns)).map(|&(role, _)| role)
    }
}
