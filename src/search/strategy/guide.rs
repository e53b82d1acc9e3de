//! What an engineer can tell of a layout without shaking it: which storey each brace holds, and how alike two are.

use faer::Mat;
use itertools::{Itertools, iproduct};

use super::statics::{Role, Statics, Sway};
use crate::genetic::Random;
use crate::search::evaluate::{Layout, Models, Outcome};
use crate::search::space::Space;
use crate::search::{Goal, Objective};

/// Each guess takes the braces to be stiffer by one of these factors, since yielding softens a storey by an unknown
/// amount. The stiffer, the fewer braces it moves.
const STIFFENINGS: [f64; 4] = [0.4, 1.6, 0.1, 6.4];

/// The moves tried on the static sway for each unit of a layout: about as many as there are places to go.
const STATIC_MOVES: usize = 60;

/// The power of the drifts whose sum stands in for the largest.
const SHARPNESS: i32 = 8;

/// Two braces are as alike as their stretching is correlated. Sharing a storey adds a little, and so does being the
/// same, which keeps the measure positive definite. Opposed braces work in turn, and keep only a share.
const SAME_STOREY: f64 = 0.3;
const SAME_BRACE: f64 = 0.1;
const OPPOSED: f64 = 0.25;

pub struct Guide<'a> {
    pub space: &'a Space,
    goal: Goal,
    statics: Statics,
    /// The position of each port.
    positions: Vec<usize>,
    /// By storey of each axis: its height, and the effect of the fixed braces.
    heights: Vec<f64>,
    fixed: Vec<f64>,
    /// By class.
    roles: Vec<Role>,
    /// How alike two classes are.
    pub likeness: Mat<f64>,
}

impl<'a> Guide<'a> {
    pub fn new(space: &'a Space, models: &Models<'_>) -> Self {
        let (plant, statics) = (&models.simulator.plant, Statics::new(models));
        let (flexibility, ports, storeys) = (&statics.flexibility, plant.first_hinge, plant.floors.count());
        let own = |row: usize| flexibility[(row, row)].max(f64::MIN_POSITIVE);
        let braces = (0..ports).map(|port| statics.role(port)).collect_vec();
        let alike = |(&a, &b): (&usize, &usize)| {
            let correlation = flexibility[(a, b)].powi(2) / own(a) / own(b);
            let shared = SAME_STOREY * f64::from(braces[a].storey == braces[b].storey) + correlation;
            shared * if braces[a].rises == braces[b].rises { 1.0 } else { OPPOSED } + SAME_BRACE * f64::from(a == b)
        };

        let positions = space.all_positions();
        let port = |position: &usize| positions.partition_point(|other| other < position);
        let classes = space.classes.iter().map(|class| class.units[0].iter().map(port).collect_vec()).collect_vec();
        let likeness =
            Mat::from_fn(classes.len(), classes.len(), |a, b| iproduct!(&classes[a], &classes[b]).map(alike).sum());
        let together =
            |unit: &Vec<usize>| Role { effect: unit.iter().map(|&p| braces[p].effect).sum(), ..braces[unit[0]] };
        let mut fixed = vec![0.0; storeys];
        space.fixed.iter().map(port).for_each(|port| fixed[braces[port].storey] += braces[port].effect);
        let heights = plant.heights.iter().copied().cycle().take(storeys).collect();
        let roles = classes.iter().map(together).collect();
        Self { space, goal: models.goal, statics, positions, heights, fixed, roles, likeness }
    }

    pub fn sway(&self, layout: &Layout) -> Sway {
        let port = |position: usize| self.positions.partition_point(|&other| other < position);
        self.statics.sway(self.space.positions(layout).into_iter().map(port))
    }

    /// A random layout of so many `braces`, after a `share` of the moves that would make its static sway least.
    pub fn stiffened(&self, braces: usize, share: f64, random: &mut Random) -> Layout {
        let start = self.space.random(braces, random);
        let moves = (share * (STATIC_MOVES * start.len()) as f64) as usize;
        let improve = |best: (f64, Layout), _| {
            let moved = self.space.moved(&best.1, random).map(|moved| (self.sway(&moved).total, moved));
            moved.filter(|moved| moved.0 < best.0).unwrap_or(best)
        };
        (0..moves).fold((self.sway(&start).total, start), improve).1
    }

    /// The same for layouts with as many braces each way in each storey.
    pub fn niche(&self, layout: &Layout) -> Vec<usize> {
        layout
            .iter()
            .map(|&class| 2 * self.roles[class].storey + usize::from(self.roles[class].rises))
            .sorted()
            .collect()
    }

    /// Layouts of so many `braces` that even out the damage seen under another, of any count.
    pub fn guesses(&self, braces: usize, seen: &Layout, outcome: &Outcome) -> impl Iterator<Item = Layout> {
        STIFFENINGS.into_iter().map(move |stiffening| self.guess(braces, seen, outcome, stiffening)).unique()
    }

    /// Takes a storey's drift to be inversely as its stiffness, and adds the unit that helps most until it is full.
    fn guess(&self, braces: usize, seen: &Layout, outcome: &Outcome, stiffening: f64) -> Layout {
        let mut before = self.fixed.clone();
        seen.iter().for_each(|&class| before[self.roles[class].storey] += self.roles[class].effect);
        let wants_sum = self.goal.objective == Objective::DriftSum && self.goal.is_met_by(&outcome.demand);
        let damage = |storey: usize, effect: f64| {
            let change = (1.0 + stiffening * before[storey]) / (1.0 + stiffening * effect);
            let ratio = outcome.storeys.get(storey).unwrap_or(&1.0) * change;
            if wants_sum { ratio * self.heights[storey] } else { ratio.powi(SHARPNESS) }
        };

        let (mut draft, mut effects, mut kept) = (self.space.draft(braces), self.fixed.clone(), seen.clone());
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
                gain / self.space.classes[class].size() as f64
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
