//! Decides, from the time that each takes, when the other engine gets a trial and whether it keeps the board.
//!
//! A trial is no rehearsal: the challenger runs the real board, so only what it takes beyond the holder's time is
//! lost. That regret has a budget, which is a share of the time since the last trial. All times are in seconds.

use crate::model::census::Census;

/// Costs are measured over at least this long, and over a share of the time since the last change of engine.
const LEAST_LAP: f64 = 0.02;
const LAP_SHARE: f64 = 1.0 / 8.0;
/// The share of the time since the last trial that the next may lose.
const REGRET_SHARE: f64 = 1.0 / 6.0;
/// A smaller soup is quicker on HashLife than the GPU's kernels are to start.
const LEAST_SOUP_CELLS: u64 = 1 << 18;

/// Whether cells are like a soup, which has nothing for HashLife to use again.
pub(crate) fn is_busy(Census { population, bounds }: Census) -> bool {
    bounds.is_some_and(|bounds| bounds.area() >= LEAST_SOUP_CELLS && population >= u128::from(bounds.area() / 12))
}

/// How much further the board is likely to run.
#[derive(Clone, Copy, Default)]
pub(super) struct Horizon {
    /// What is left of the caller's request, and the whole of it.
    pub wanted: u64,
    asked: u64,
    run: u64,
}

impl Horizon {
    pub fn expect(&mut self, generations: u64) {
        self.asked = if generations > self.wanted { generations } else { self.asked };
        self.wanted = generations;
    }

    pub fn note(&mut self, generations: u64) {
        (self.wanted, self.run) = (self.wanted.saturating_sub(generations), self.run.saturating_add(generations));
    }

    /// How many times as long as the run so far some more `generations` are.
    pub fn share_of_run(self, generations: u64) -> f64 {
        if self.run == 0 { 0.0 } else { generations as f64 / self.run as f64 }
    }

    /// A caller that asks for a few generations at a time is taken to go on for twice as long again.
    pub fn likely(self) -> f64 {
        if self.asked >= self.run { self.wanted as f64 } else { 2.0 * self.run as f64 }
    }
}

/// What a trial would take.
#[derive(Clone, Copy)]
pub(super) struct Estimate {
    /// Moving the cells there.
    pub moving: f64,
    /// A generation there, at best.
    pub best_cost: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Call {
    /// Nothing changes.
    Stay,
    /// It is time to ask for an [`Estimate`].
    Consider,
    /// The challenger keeps the board.
    Won,
    /// The board goes back.
    Lost,
}

struct Trial {
    /// The holder's time for a generation.
    to_beat: f64,
    budget: f64,
    regret: f64,
    /// How long the holder had had the board.
    held_for: f64,
}

#[derive(Default)]
pub(super) struct Referee {
    /// The time since the board last changed engines.
    tenure: f64,
    /// The time and the generations since the last measurement.
    lap: (f64, u64),
    /// The time for a generation in the last lap, and in the one before.
    costs: [Option<f64>; 2],
    /// What a generation of the step in hand has cost so far.
    least_cost: f64,
    /// The tenure before which no trial is considered.
    wait: f64,
    trial: Option<Trial>,
}

impl Referee {
    /// Notes `time` that the engine took, in which it finished `generations` and is working on `in_hand` more.
    pub fn note(&mut self, time: f64, generations: u64, in_hand: u64) -> Call {
        self.tenure += time;
        self.lap = (self.lap.0 + time, self.lap.1.saturating_add(generations));
        let is_due = self.lap.0 >= LEAST_LAP.max(self.tenure * LAP_SHARE);
        let is_lap = is_due && generations > 0;
        if is_lap {
            let (time, generations) = std::mem::take(&mut self.lap);
            self.costs = [Some(time / generations as f64), self.costs[0]];
        }
        // A step that is not over has already cost this much, and a pattern that explodes may never end it.
        self.least_cost = if in_hand > 0 { self.lap.0 / (self.lap.1 as f64 + in_hand as f64) } else { 0.0 };
        let Some(trial) = &mut self.trial else {
            let is_slowing = is_due && self.least_cost > self.costs[0].unwrap_or(0.0);
            return if (is_lap || is_slowing) && self.tenure >= self.wait { Call::Consider } else { Call::Stay };
        };
        trial.regret += time - generations as f64 * trial.to_beat;
        if trial.regret < -trial.budget || is_lap && trial.regret < 0.0 && self.costs[0] < Some(trial.to_beat) {
            (self.wait, self.trial) = (2.0 * trial.held_for.min(1.0), None);
            return Call::Won;
        }
        if trial.regret <= trial.budget {
            return Call::Stay;
        }
        *self = Self { wait: 3.0 * (trial.held_for + trial.regret), ..Self::default() };
        Call::Lost
    }

    /// The holder's time for a generation, and what that was before. A step that is overdue is taken to be half done.
    fn trend(&self) -> [Option<f64>; 2] {
        let [last, _] = self.costs;
        if self.least_cost > last.unwrap_or(0.0) { [Some(2.0 * self.least_cost), last] } else { self.costs }
    }

    /// Whether a trial is worth its cost, with `ahead` generations to go.
    pub fn consider(&mut self, Estimate { moving, best_cost }: Estimate, ahead: f64) -> bool {
        let [Some(cost), earlier] = self.trend() else { return false };
        let gain = (cost - best_cost) * ahead;
        // An engine that is speeding up may soon win anyway.
        let patience = match earlier.map_or(1.0, |earlier| cost / earlier) {
            1.1.. => 1.0,
            ..0.7 => 10.0,
            _ => 3.0,
        };
        let is_worth = best_cost < cost / 2.0 && gain > 2.5 * moving && self.tenure >= patience * moving;
        self.wait = self.tenure * 1.2;
        is_worth
    }

    /// Starts a trial, once the board has moved in `moving` seconds.
    pub fn begin_trial(&mut self, moving: f64, ahead: f64) {
        let to_beat = self.trend()[0].unwrap_or(f64::INFINITY);
        // With most of the run still ahead, a win would repay more.
        let share = if to_beat * ahead > 20.0 * self.tenure { 1.0 } else { REGRET_SHARE };
        let budget = (self.tenure * share).max(moving).max(LEAST_LAP);
        let trial = Trial { to_beat, budget, regret: 0.0, held_for: self.tenure + 2.0 * moving };
        *self = Self { trial: Some(trial), ..Self::default() };
    }

    /// Has the next measurement considered, however soon it is.
    pub fn hurry(&mut self) {
        self.wait = 0.0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs engines that take `costs` for a generation. Gives the time, and the engine that has the board at the end.
    fn race(costs: impl Fn(u64) -> [f64; 2], generations: u64) -> (f64, usize) {
        const MOVING: f64 = 0.05;
        let (mut referee, mut engine, mut time, mut generation) = (Referee::default(), 0, 0.0, 0);
        while generation < generations {
            let cost = costs(generation)[engine];
            let done = ((0.004 / cost) as u64).clamp(1, generations - generation);
            (time, generation) = (time + cost * done as f64, generation + done);
            let (call, left) = (referee.note(cost * done as f64, done, 0), (generations - generation) as f64);
            let begins = call == Call::Consider && referee.consider(Estimate { moving: MOVING, best_cost: 0.0 }, left);
            if begins {
                referee.begin_trial(MOVING, left);
            }
            if begins || call == Call::Lost {
                (engine, time) = (1 - engine, time + MOVING);
            }
        }
        (time, engine)
    }

    #[test]
    fn the_time_is_close_to_that_of_the_better_engine() {
        for ratio in [0.001, 0.1, 0.5, 0.9, 1.1, 2.0, 10.0, 1000.0] {
            for seconds in [2.0, 5.0, 30.0, 600.0] {
                let costs = [1e-5 / f64::min(ratio, 1.0), 1e-5 * f64::max(ratio, 1.0)];
                let (time, _) = race(|_| costs, (seconds * 1e5) as u64);
                assert!(time < 1.5 * seconds, "{time} s for {seconds} s of work, at a ratio of {ratio}");
            }
        }
    }

    #[test]
    fn a_step_that_does_not_end_leads_to_a_trial() {
        let (mut referee, estimate) = (Referee::default(), Estimate { moving: 0.1, best_cost: 1e-6 });
        referee.note(0.03, 1024, 0);
        let mut begins = || referee.note(0.01, 0, 1024) == Call::Consider && referee.consider(estimate, 1e5);
        let slices = (1..100).find(|_| begins());
        assert!(slices.is_some_and(|slices| (7..12).contains(&slices)), "{slices:?}");
    }

    #[test]
    fn the_board_moves_when_the_better_engine_changes() {
        let cooling = |generation: u64| [1e-4, if generation < 50_000 { 1e-3 } else { 1e-8 }];
        let (time, engine) = race(cooling, 100_000_000);
        assert!(time < 20.0 && engine == 1, "{time} s");
    }
}
