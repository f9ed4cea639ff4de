//! Chooses between the strip kernel and the tile kernel's configurations, by timing the run itself.
//!
//! A trial runs the real board with another candidate, so it costs only its compilation and the time by which it is
//! slower than the incumbent. That cost is paid from a budget, which is a share of the time spent stepping. All times
//! are in seconds.

use super::{layout::HALO, tile::TileConfig};

/// A cost is measured over at least this long.
const MIN_SAMPLE_SECONDS: f64 = 1e-3;
/// A challenger replaces the incumbent if it takes less than this share of the time.
const WIN_RATIO: f64 = 0.98;
/// A trial continues while each sample takes less than this share of the best before it. The strip kernel
/// needs several samples to find its strip height.
const IMPROVEMENT_RATIO: f64 = 0.9;
/// A shape's other forms of gates are tried if its first form is within this factor of the incumbent.
const MAX_GATE_FORM_GAIN: f64 = 1.25;
/// The share of the stepping time for first trials, on a GPU and on a software driver, where the strip kernel wins.
const EXPLORATION_SHARES: [f64; 2] = [0.1, 0.005];
/// The share for repeated trials.
const RETRIAL_SHARE: f64 = 0.005;
/// The estimate for compiling a candidate until one has been timed, on a GPU and on a software driver.
const COMPILE_SECONDS: [f64; 2] = [0.1, 1.0];
/// How many times as long as the incumbent an untried candidate is assumed to take, on each of those.
const EXPECTED_SLOWDOWNS: [f64; 2] = [1.0, 20.0];
/// Below this share of changed tiles in the stepped ones, the strip kernel's finer sleeping may win.
const SPARSE_OCCUPANCY: f64 = 0.25;
/// A shorter tile pass is bound by latency, so skipping more of the board cannot shorten it.
const MIN_THROUGHPUT_PASS_SECONDS: f64 = 1e-4;

/// A step kernel, with its configuration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum KernelChoice {
    Strip,
    Tile(TileConfig),
}

impl KernelChoice {
    /// The generations after a switch to this choice in which settled parts of the board are not yet asleep again.
    fn get_waking_generations(self) -> f64 {
        match self {
            // The second pass is still sized for the tiles that the first one stepped.
            Self::Strip => 2.0 * HALO as f64,
            Self::Tile(config) => config.depth.into(),
        }
    }

    /// Whether the two differ at most in their form of gates.
    fn has_geometry_of(self, other: Self) -> bool {
        match (self, other) {
            (Self::Tile(own), Self::Tile(other)) => own.with_gates(other.shape.gates) == other,
            _ => self == other,
        }
    }
}

/// The device time of one submission.
#[derive(Clone, Copy, Debug)]
pub(super) struct KernelTiming {
    pub choice: KernelChoice,
    pub seconds: f64,
    pub generations: f64,
}

#[derive(Clone, Debug)]
struct Candidate {
    choice: KernelChoice,
    /// Seconds per generation, when it last ran.
    cost: Option<f64>,
    /// The time that its last trial lost, without compilation.
    trial_loss: f64,
}

#[derive(Clone, Debug)]
struct Trial {
    index: usize,
    best_cost: f64,
    loss: f64,
    generations: f64,
}

#[derive(Clone, Debug)]
pub(super) struct KernelSelector {
    candidates: Vec<Candidate>,
    incumbent: usize,
    trial: Option<Trial>,
    /// The timings of the current candidate that do not yet fill a sample.
    pending: Option<KernelTiming>,
    /// Stepping time since the last trial.
    elapsed: f64,
    exploration_share: f64,
    compile_seconds: f64,
    expected_slowdown: f64,
    retrial_count: usize,
    /// The strip kernel is tried early once the occupancy is below this.
    occupancy_threshold: f64,
}

impl KernelSelector {
    /// `choices` is not empty, and its first element is the initial incumbent.
    pub fn new(choices: impl IntoIterator<Item = KernelChoice>, is_software: bool) -> Self {
        let create_candidate = |choice: KernelChoice| Candidate { choice, cost: None, trial_loss: 0.0 };
        Self {
            candidates: choices.into_iter().map(create_candidate).collect(),
            incumbent: 0,
            trial: None,
            pending: None,
            elapsed: 0.0,
            exploration_share: EXPLORATION_SHARES[usize::from(is_software)],
            compile_seconds: COMPILE_SECONDS[usize::from(is_software)],
            expected_slowdown: EXPECTED_SLOWDOWNS[usize::from(is_software)],
            retrial_count: 0,
            occupancy_threshold: SPARSE_OCCUPANCY,
        }
    }

    /// Tries every candidate at once, whatever that costs. A benchmark then measures the steady state of a long run.
    pub fn explore_eagerly(&mut self) {
        self.exploration_share = f64::INFINITY;
    }

    /// Whether an eager selector has candidates left to try.
    pub fn is_exploring(&self) -> bool {
        self.exploration_share.is_infinite() && (self.trial.is_some() || self.find_untried().is_some())
    }

    /// Continues from the selector of the previous frame of a growing board.
    pub fn inherit(&mut self, previous: &Self) {
        (self.elapsed, self.compile_seconds) = (previous.elapsed, previous.compile_seconds);
        self.incumbent = self.find_index(previous.get_incumbent()).unwrap_or(self.incumbent);
    }

    pub fn get_incumbent(&self) -> KernelChoice {
        self.candidates[self.incumbent].choice
    }

    /// The choice for the next submission.
    pub fn get_current(&self) -> KernelChoice {
        self.candidates[self.trial.as_ref().map_or(self.incumbent, |trial| trial.index)].choice
    }

    /// Records that compiling a candidate took `seconds`, as the estimate for the next.
    pub fn record_compilation(&mut self, seconds: f64) {
        self.compile_seconds = seconds;
    }

    /// Excludes the current choice, which the device could not compile.
    pub fn reject_current(&mut self) {
        let index = self.trial.take().map_or(self.incumbent, |trial| trial.index);
        (self.candidates[index].cost, self.pending) = (Some(f64::INFINITY), None);
        if index == self.incumbent {
            self.incumbent = self.find_index(KernelChoice::Strip).unwrap_or_else(|| {
                self.candidates.push(Candidate { choice: KernelChoice::Strip, cost: None, trial_loss: 0.0 });
                self.candidates.len() - 1
            });
        }
    }

    /// Records `timing`. `occupancy` is the share of the recently stepped tiles that the tile kernel changed.
    pub fn record_timing(&mut self, mut timing: KernelTiming, occupancy: f64) {
        if timing.choice != self.get_current() {
            return;
        }
        if let Some(pending) = self.pending.take() {
            timing.seconds += pending.seconds;
            timing.generations += pending.generations;
        }
        if timing.seconds < MIN_SAMPLE_SECONDS {
            self.pending = Some(timing);
        } else if let Some(trial) = self.trial.take() {
            self.continue_trial(trial, timing);
        } else {
            self.elapsed += timing.seconds;
            let cost = timing.seconds / timing.generations;
            // Noise only adds time, so the estimate rises by a limited factor for each sample.
            let previous = self.candidates[self.incumbent].cost;
            self.candidates[self.incumbent].cost = Some(previous.map_or(cost, |previous| cost.min(1.25 * previous)));
            if previous.is_some() {
                let challenger = self.find_challenger(occupancy);
                self.trial =
                    challenger.map(|index| Trial { index, best_cost: f64::INFINITY, loss: 0.0, generations: 0.0 });
            }
        }
    }

    fn find_index(&self, choice: KernelChoice) -> Option<usize> {
        self.candidates.iter().position(|candidate| candidate.choice == choice)
    }

    fn get_incumbent_cost(&self) -> f64 {
        self.candidates[self.incumbent].cost.unwrap_or(f64::INFINITY)
    }

    fn continue_trial(&mut self, mut trial: Trial, timing: KernelTiming) {
        let (cost, incumbent_cost) = (timing.seconds / timing.generations, self.get_incumbent_cost());
        // On a large board one pass takes many samples, and those of the first passes show none of the sleeping.
        let is_waking = trial.generations < timing.choice.get_waking_generations();
        let is_improving = cost < IMPROVEMENT_RATIO * trial.best_cost;
        trial.generations += timing.generations;
        if !is_waking {
            trial.best_cost = trial.best_cost.min(cost);
        }
        // Even an equal candidate costs the passes that wake the board.
        trial.loss += (timing.seconds - timing.generations * incumbent_cost).max(timing.seconds / 4.0);
        if is_waking || is_improving {
            self.trial = Some(trial);
            return;
        }
        let candidate = &mut self.candidates[trial.index];
        (candidate.cost, candidate.trial_loss) = (Some(trial.best_cost), trial.loss);
        self.elapsed = 0.0;
        if trial.best_cost < WIN_RATIO * incumbent_cost {
            self.candidates[self.incumbent].trial_loss = trial.loss;
            self.incumbent = trial.index;
        }
    }

    fn find_untried(&self) -> Option<usize> {
        let limit = MAX_GATE_FORM_GAIN * self.get_incumbent_cost();
        let is_worth_trying = |candidate: &Candidate| {
            let first_form = self.candidates.iter().find(|other| other.choice.has_geometry_of(candidate.choice));
            candidate.cost.is_none() && first_form.and_then(|first| first.cost).is_none_or(|cost| cost < limit)
        };
        self.candidates.iter().position(is_worth_trying)
    }

    /// The other kernel, if the board has changed in its favour since it last ran.
    fn find_promising_kernel(&self, occupancy: f64) -> Option<usize> {
        let cost = self.get_incumbent_cost();
        match self.get_incumbent() {
            KernelChoice::Tile(config) => self.find_index(KernelChoice::Strip).filter(|_| {
                occupancy > 0.0
                    && occupancy < self.occupancy_threshold
                    && cost * f64::from(config.depth) > MIN_THROUGHPUT_PASS_SECONDS
            }),
            KernelChoice::Strip => {
                self.candidates.iter().position(|candidate| candidate.cost.is_some_and(|known| known < 0.8 * cost))
            }
        }
    }

    /// The candidate whose trial the budget covers now.
    fn find_challenger(&mut self, occupancy: f64) -> Option<usize> {
        let estimate_loss = |index: usize| match &self.candidates[index] {
            Candidate { cost: None, choice, .. } => {
                let generation_seconds = self.expected_slowdown * self.get_incumbent_cost();
                self.compile_seconds + MIN_SAMPLE_SECONDS + 2.0 * choice.get_waking_generations() * generation_seconds
            }
            candidate => candidate.trial_loss,
        };
        if let Some(index) = self.find_promising_kernel(occupancy).filter(|&index| self.elapsed >= estimate_loss(index))
        {
            self.occupancy_threshold =
                if self.get_incumbent() == KernelChoice::Strip { SPARSE_OCCUPANCY } else { occupancy / 1.5 };
            return Some(index);
        }
        if let Some(index) = self.find_untried() {
            return (self.elapsed * self.exploration_share >= estimate_loss(index)).then_some(index);
        }
        let tried = (0..self.candidates.len())
            .filter(|&index| index != self.incumbent && self.candidates[index].cost.is_some_and(f64::is_finite));
        let index = tried.clone().nth(self.retrial_count.checked_rem(tried.count())?)?;
        let is_covered = self.elapsed * RETRIAL_SHARE >= estimate_loss(index);
        self.retrial_count += usize::from(is_covered);
        is_covered.then_some(index)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::tile::GateForm;

    const COMPILE_TIME: f64 = 0.2;

    fn list_choices() -> Vec<KernelChoice> {
        let configs = [8, 4, 2].map(|rows| TileConfig::new(4, rows, 128, 30).unwrap());
        let tiles = configs
            .into_iter()
            .flat_map(|config| [config, config.with_gates(GateForm { is_fused: true, uses_multiply_add: true })]);
        tiles.map(KernelChoice::Tile).chain([KernelChoice::Strip]).collect()
    }

    struct Outcome {
        incumbent: usize,
        seconds: f64,
        compiled_count: usize,
    }

    /// Simulates `total` generations. `get_cost` takes a candidate's index and the generation.
    fn simulate_run(
        mut selector: KernelSelector,
        total: f64,
        get_cost: impl Fn(usize, f64) -> f64,
        get_occupancy: impl Fn(f64) -> f64,
    ) -> Outcome {
        let (mut generation, mut seconds, mut compiled, mut in_flight) = (0.0, 0.0, vec![0], None);
        selector.record_compilation(COMPILE_TIME);
        while generation < total {
            let choice = selector.get_current();
            let index = selector.find_index(choice).unwrap();
            if !compiled.contains(&index) {
                compiled.push(index);
                seconds += COMPILE_TIME;
            }
            let timing = KernelTiming { choice, seconds: 0.004, generations: 0.004 / get_cost(index, generation) };
            (generation, seconds) = (generation + timing.generations, seconds + timing.seconds);
            // A timing arrives only once the next submission is queued.
            if let Some(timing) = in_flight.replace(timing) {
                selector.record_timing(timing, get_occupancy(generation));
            }
        }
        Outcome { incumbent: selector.incumbent, seconds, compiled_count: compiled.len() }
    }

    fn create_selector() -> KernelSelector {
        KernelSelector::new(list_choices(), false)
    }

    #[test]
    fn a_long_run_ends_on_the_fastest_candidate_and_loses_little() {
        for costs in [
            [1.1, 1.0, 1.3, 1.2, 1.6, 1.5, 1.7],
            [1.5, 4.0, 1.0, 3.0, 1.2, 3.0, 1.7],
            [3.0, 3.0, 4.0, 4.0, 5.0, 5.0, 1.0],
        ] {
            let outcome = simulate_run(create_selector(), 3e7, |index, _| costs[index] * 1e-5, |_| 1.0);
            assert_eq!(costs[outcome.incumbent], 1.0, "{costs:?}");
            assert!(outcome.seconds < 1.05 * 300.0, "{costs:?}: {} s", outcome.seconds);
        }
    }

    #[test]
    fn a_short_run_compiles_no_other_candidate() {
        let outcome = simulate_run(create_selector(), 1e5, |_, _| 1e-5, |_| 1.0);
        assert_eq!(outcome.compiled_count, 1);
    }

    #[test]
    fn an_eager_selector_tries_every_candidate_at_once() {
        let mut selector = create_selector();
        selector.explore_eagerly();
        assert!(selector.is_exploring());
        let outcome = simulate_run(selector, 2e4, |index, _| 1e-5 * (1.0 - 0.05 * index as f64), |_| 1.0);
        assert_eq!((outcome.compiled_count, outcome.incumbent), (7, 6));
    }

    #[test]
    fn a_trial_is_judged_after_the_passes_that_wake_the_board() {
        let mut selector = KernelSelector::new([list_choices()[0], KernelChoice::Strip], false);
        selector.explore_eagerly();
        let mut strip_generations = 0.0;
        for _ in 0..200 {
            let choice = selector.get_current();
            // Each pass takes many samples, and the strip kernel is slower until its tiles sleep.
            let generations = match choice {
                KernelChoice::Strip if strip_generations < 12.0 => 0.25,
                KernelChoice::Strip => 5.0,
                KernelChoice::Tile(_) => 0.5,
            };
            strip_generations += if choice == KernelChoice::Strip { generations } else { 0.0 };
            selector.record_timing(KernelTiming { choice, seconds: 0.004, generations }, 1.0);
        }
        assert_eq!(selector.get_incumbent(), KernelChoice::Strip);
    }

    #[test]
    fn a_board_moves_to_the_strip_kernel_as_it_cools_and_back_as_it_heats() {
        let get_occupancy = |generation: f64| if (1e4..1e6).contains(&generation) { 0.01 } else { 1.0 };
        let get_cost = |index: usize, generation: f64| if index == 6 { 2e-4 * get_occupancy(generation) } else { 1e-4 };
        let cooled = simulate_run(create_selector(), 9e5, get_cost, get_occupancy);
        assert!(cooled.incumbent == 6 && cooled.seconds < 3.5, "{} s", cooled.seconds);
        assert_ne!(simulate_run(create_selector(), 1.003e6, get_cost, get_occupancy).incumbent, 6);
    }
}
