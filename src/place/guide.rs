//! What an engineer can tell of a layout without shaking it: which storey each brace holds, and how alike two are.

use faer::Mat;
use itertools::Itertools;

use super::Objective;
use super::search::Search;
use super::shaker::Outcome;
use super::space::Layout;
use super::statics::Statics;
use super::symmetry::Images;

/// Each guess takes the wires to be stiffer by one of these factors. The stiffer, the fewer braces it moves.
const STIFFENINGS: [f64; 4] = [0.4, 1.6, 0.1, 6.4];

/// The power of the drifts whose sum stands in for the largest.
const SHARPNESS: i32 = 8;

/// The parts of two braces' likeness: for sharing a storey, for being the same, and what is left if they are opposed.
const SAME_STOREY: f64 = 0.3;
const SAME_BRACE: f64 = 0.1;
const OPPOSED: f64 = 0.25;

/// What a brace, or a class of them, does for the structure.
#[derive(Debug, Clone, Copy)]
struct Role {
    storey: usize,
    /// Whether a positive drift stretches it.
    rises: bool,
    /// Its stiffness as a share of the storey's.
    effect: f64,
}

pub(super) struct Guide<'a> {
    search: &'a Search<'a>,
    pub statics: Statics<'a>,
    roles: Vec<Role>,
    /// What the fixed positions add to each storey.
    fixed: Vec<f64>,
    /// A positive definite measure of how alike two classes are.
    pub likeness: Mat<f64>,
}

impl<'a> Guide<'a> {
    pub fn new(search: &'a Search<'a>) -> Self {
        let statics = Statics::new(search);
        let (among, first) = (&statics.flexibility, statics.springs.len());
        let storeys = search.simulator.reduced.floors.nrows();
        let role = |(port, spring): (usize, &f64)| {
            let stretch = |row: usize| among[(port, row)] / among[(row, row)].sqrt().max(f64::MIN_POSITIVE);
            let rows = first..first + storeys;
            let row = rows.max_by(|&a, &b| stretch(a).abs().total_cmp(&stretch(b).abs())).unwrap_or(first);
            Role { storey: row - first, rises: stretch(row) > 0.0, effect: spring * stretch(row).powi(2) }
        };
        let braces = statics.springs.iter().enumerate().map(role).collect_vec();
        let alike = |(a, b): (usize, usize)| {
            let correlation = among[(a, b)].powi(2) / (among[(a, a)] * among[(b, b)]).max(f64::MIN_POSITIVE);
            let shared = SAME_STOREY * f64::from(braces[a].storey == braces[b].storey) + correlation;
            shared * if braces[a].rises == braces[b].rises { 1.0 } else { OPPOSED } + SAME_BRACE * f64::from(a == b)
        };

        let ports_of = |positions: &[usize]| positions.iter().map(|&position| search.port(position)).collect_vec();
        let classes = search.space.classes.iter().map(|class| ports_of(&class.units[0])).collect_vec();
        let likeness = Mat::from_fn(classes.len(), classes.len(), |a, b| {
            classes[a].iter().copied().cartesian_product(classes[b].iter().copied()).map(alike).sum()
        });
        let together =
            |ports: &Vec<usize>| Role { effect: ports.iter().map(|&p| braces[p].effect).sum(), ..braces[ports[0]] };
        let mut fixed = vec![0.0; storeys];
        ports_of(&search.space.fixed).iter().for_each(|&port| fixed[braces[port].storey] += braces[port].effect);
        Self { search, roles: classes.iter().map(together).collect(), statics, fixed, likeness }
    }

    /// The image of `layout` on the other side of the plan, if the rules allow it. Where the plan is uneven the two
    /// differ a little, and no few swaps lead from one to the other.
    pub fn reflect(&self, layout: &Layout) -> Option<Layout> {
        let Search { space, simulator, .. } = self.search;
        let (images, axis) = (Images::new(&simulator.problem.structure), simulator.problem.axes()[0]);
        let mut draft = space.draft(space.positions(layout).len());
        for &class in layout {
            let image = images.mirrored(space.classes[class].units[0][0], axis)?;
            let class = space.classes.iter().position(|class| class.units.iter().flatten().contains(&image))?;
            draft.accepts(class).then(|| draft.push(class))?;
        }
        draft.is_full().then(|| draft.chosen.into_iter().sorted().collect())
    }

    /// The same number for layouts with as many braces each way in each storey.
    pub fn niche(&self, layout: &Layout) -> u64 {
        let mix = |role: Role| (2 * role.storey as u64 + u64::from(role.rises) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        layout
            .iter()
            .map(|&class| mix(self.roles[class]))
            .fold(0, |sum, mixed| sum.wrapping_add(mixed.wrapping_mul(mixed >> 29)))
    }

    /// Layouts of so many `wires` that even out the damage seen under another, of any count.
    pub fn guesses(&self, wires: usize, seen: &Layout, outcome: &Outcome) -> impl Iterator<Item = Layout> {
        STIFFENINGS.into_iter().map(move |stiffening| self.guess(wires, seen, outcome, stiffening))
    }

    /// Takes a storey's drift to be inversely as its stiffness, and adds the unit that helps most until it is full.
    fn guess(&self, wires: usize, seen: &Layout, outcome: &Outcome, stiffening: f64) -> Layout {
        let Search { goal, space, .. } = self.search;
        let mut before = self.fixed.clone();
        seen.iter().for_each(|&class| before[self.roles[class].storey] += self.roles[class].effect);
        let wants_sum = goal.objective == Objective::DriftSum && goal.is_met_by(&outcome.demand);
        let heights = &self.search.problem().structure.heights;
        let damage = |storey: usize, effect: f64| {
            let change = (1.0 + stiffening * before[storey]) / (1.0 + stiffening * effect);
            let ratio = f64::from(outcome.storeys[storey]) * change;
            if wants_sum { ratio * heights[storey % heights.len()] } else { ratio.powi(SHARPNESS) }
        };

        let (mut draft, mut effects, mut kept) = (space.draft(wires), self.fixed.clone(), seen.clone());
        let mut crowding = vec![1.0; self.roles.len()];
        while !draft.is_full() {
            // Within a storey, a unit stays where it was; a new one goes where it is least like those there.
            let merit = |class: usize| (kept.contains(&class), self.roles[class].effect / crowding[class]);
            let mut picks = vec![None; effects.len()];
            for class in (0..self.roles.len()).filter(|&class| draft.accepts(class)) {
                let pick = &mut picks[self.roles[class].storey];
                *pick = pick.filter(|&other| merit(other) >= merit(class)).or(Some(class));
            }
            let gain = |&class: &usize| {
                let Role { storey, effect, .. } = self.roles[class];
                let gain = damage(storey, effects[storey]) - damage(storey, effects[storey] + effect);
                gain / space.classes[class].size() as f64
            };
            let Some(class) = picks.into_iter().flatten().max_by(|a, b| gain(a).total_cmp(&gain(b))) else { break };
            draft.push(class);
            effects[self.roles[class].storey] += self.roles[class].effect;
            crowding.iter_mut().zip(self.likeness.col(class).iter()).for_each(|(crowding, like)| *crowding += like);
            kept.iter().position(|&other| other == class).map(|slot| kept.remove(slot));
        }
        draft.chosen.into_iter().sorted().collect()
    }
}
