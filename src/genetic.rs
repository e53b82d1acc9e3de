//! One genetic algorithm, for net weights and for layouts.
