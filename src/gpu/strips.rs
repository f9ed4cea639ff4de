//! Finds, by timing a run as it goes, how its passes are best cut into strips.
//!
//! Tall strips waste less on the rows above and below them, but there must be enough to fill the device, and a
//! few more than fill it take a whole second round. So the search is over the number of invocations, which
//! carries over from one board to the next. It also tries direct passes against listed ones.

use std::time::Duration;

use super::layout::{BLOCK_TILES, MOST_STRIP_TILES, SHORT_TILES};

/// A choice is judged on at least this much time.
const LAP: Duration = Duration::from_millis(1);
/// A challenger wins if it takes less than this share of the time.
const MARGIN: f64 = 0.98;
/// Unless it takes less than this share, that may be noise, and it has to do so again.
const CLEAR_MARGIN: f64 = 0.75;
/// Once nothing wins, the best choice runs this many times as long as its challengers have lost.
const MOST_PATIENCE: f64 = 100.0;
/// The invocations double every four rungs.
const RUNGS: std::ops::RangeInclusive<i32> = 16..=84;
/// The moves to try, in rungs. A move of 0 changes between direct and listed passes.
const MOVES: [i32; 11] = [8, -4, 0, 4, -2, 2, -1, 1, 0, -3, 3];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Choice {
    rung: i32,
    listed: bool,
}

impl Default for Choice {
    /// Too few invocations cost a large GPU less time, until it has found out, than too many cost a small one.
    fn default() -> Self {
        Self { rung: 28, listed: false }
    }
}

/// A pass that is to be cut.
#[derive(Clone, Copy, Debug)]
pub(super) struct Demand {
    pub columns: u64,
    pub rows_of_tiles: u64,
    pub awake_tiles: u64,
    pub slices: u32,
    /// What is not open to choice.
    pub tiles: Option<u32>,
    pub listed: Option<bool>,
}

/// How one pass is cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Cut {
    /// The most tiles in a strip.
    pub tiles: u32,
    pub listed: bool,
}

impl Choice {
    /// The most invocations for one dispatch.
    pub fn threads(self) -> u64 {
        (f64::from(self.rung) / 4.0).exp2().round() as u64
    }

    pub fn cut(self, demand: Demand) -> Cut {
        let (threads, listed) = (self.threads() * u64::from(demand.slices), demand.listed.unwrap_or(self.listed));
        let (fitting, heights) = match listed {
            true => ((demand.awake_tiles / threads).next_power_of_two(), SHORT_TILES..=BLOCK_TILES),
            false => (demand.rows_of_tiles.div_ceil((threads / demand.columns).max(1)), 1..=MOST_STRIP_TILES),
        };
        let tiles = demand.tiles.map_or(fitting as i64, i64::from).clamp(*heights.start(), *heights.end());
        Cut { tiles: tiles as u32, listed }
    }

    /// The nearest choice at least `by` rungs away that cuts the pass differently.
    fn moved(self, by: i32, demand: Demand) -> Option<Self> {
        let rungs = std::iter::successors(Some(self.rung + by), |rung| (by != 0).then_some(rung + by.signum()));
        let choices = rungs.take_while(|rung| RUNGS.contains(rung));
        choices
            .map(|rung| Self { rung, listed: self.listed ^ (by == 0) })
            .find(|choice| choice.cut(demand) != self.cut(demand))
    }
}

pub(super) struct Search {
    best: Choice,
    /// The seconds a gate in its last two laps.
    costs: [f64; 2],
    challenger: Option<Choice>,
    /// The last challenger, if it has won once.
    contender: Option<Choice>,
    /// The choice, the time and the gates of the lap so far.
    lap: (Choice, Duration, f64),
    next_move: usize,
    /// Seconds for the best choice to run before the next challenge, and how many each lost second adds.
    rest: f64,
    patience: f64,
}

impl Search {
    pub fn new(best: Choice) -> Self {
        let (lap, rest) = ((best, Duration::ZERO, 0.0), 2.0 * LAP.as_secs_f64());
        Self {
            best,
            costs: [f64::INFINITY; 2],
            challenger: None,
            contender: None,
            lap,
            next_move: 0,
            rest,
            patience: 4.0,
        }
    }

    pub fn best(&self) -> Choice {
        self.best
    }

    /// The choice for the next submission.
    pub fn choose(&mut self, demand: Demand) -> Choice {
        if self.challenger.is_none() && self.rest <= 0.0 {
            let mut moves = (self.next_move..).take(MOVES.len());
            let found = moves.find_map(|index| Some((index, self.best.moved(MOVES[index % MOVES.len()], demand)?)));
            match found {
                Some((index, choice)) => (self.next_move, self.challenger) = (index, Some(choice)),
                None => self.rest = MOST_PATIENCE * LAP.as_secs_f64(),
            }
        }
        self.challenger.unwrap_or(self.best)
    }

    /// Takes in that a submission of `gates`, cut by `choice`, took `time`.
    pub fn observe(&mut self, choice: Choice, time: Duration, gates: f64) {
        let lost = (time.as_secs_f64() - gates * self.costs[1]).max(time.as_secs_f64() / 20.0);
        self.rest = match choice == self.best {
            true => (self.rest - time.as_secs_f64()).max(0.0),
            false => self.rest + lost * self.patience,
        };
        let (_, earlier_time, earlier_gates) = if self.lap.0 == choice { self.lap } else { Default::default() };
        self.lap = (choice, earlier_time + time, earlier_gates + gates);
        if self.lap.1 < LAP {
            return;
        }
        let (_, time, gates) = std::mem::take(&mut self.lap);
        let cost = time.as_secs_f64() / gates;
        if choice == self.best {
            self.costs = [self.costs[1], cost];
        } else if self.challenger.take_if(|challenger| *challenger == choice).is_some() {
            let (share, has_won) = (cost / self.costs[0].min(self.costs[1]), self.contender.take() == Some(choice));
            // After a win the same move is tried again.
            if share < if has_won { MARGIN } else { CLEAR_MARGIN } {
                (self.best, self.costs, self.rest) = (choice, [cost; 2], 0.0);
            } else if share < MARGIN {
                (self.contender, self.rest) = (Some(choice), LAP.as_secs_f64());
            } else {
                self.next_move += 1;
                self.patience = (self.patience * 1.5).min(MOST_PATIENCE);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seconds for a pass on a device that runs `capacity` invocations at once, and `dispatch` for each dispatch.
    fn seconds(cut: Cut, demand: Demand, capacity: u64, dispatch: f64) -> f64 {
        let tiles = u64::from(cut.tiles);
        let threads = match cut.listed {
            true => demand.awake_tiles.div_ceil(tiles),
            false => demand.columns * demand.rows_of_tiles.div_ceil(tiles),
        };
        (threads.div_ceil(capacity) * (8 * tiles + 12)) as f64 * 2e-7 + dispatch * f64::from(1 + u8::from(cut.listed))
    }

    /// The best cut after two seconds of submissions, and the share of the next two that was wasted.
    fn search(demand: Demand, seconds: impl Fn(Cut) -> f64) -> (Cut, f64) {
        let (mut search, mut in_flight, mut passes) = (Search::new(Choice::default()), None, 0.0);
        for submission in 0..1000 {
            // A result comes back only when the next submission is on its way.
            if let Some(choice) = in_flight.replace(search.choose(demand)) {
                let done = 0.004 / seconds(choice.cut(demand));
                search.observe(choice, Duration::from_millis(4), done);
                passes += if submission < 500 { 0.0 } else { done };
            }
        }
        let cut = search.best().cut(demand);
        (cut, 1.0 - passes * seconds(cut) / 2.0)
    }

    fn square(side: u64, awake_share: f64) -> Demand {
        let (columns, rows_of_tiles) = (side / 112 + 1, side / 8);
        let awake_tiles = ((columns * rows_of_tiles) as f64 * awake_share) as u64;
        Demand { columns, rows_of_tiles, awake_tiles, slices: 1, tiles: None, listed: None }
    }

    #[test]
    fn it_comes_near_the_best_height_for_any_device_and_then_wastes_little() {
        for capacity in [64, 5120, 11776, 33792] {
            for side in [2048, 8192, 16384, 32768] {
                let demand = square(side, 1.0);
                let seconds = |cut: Cut| seconds(cut, demand, capacity, 5e-6);
                let best = (1..=256).map(|tiles| seconds(Cut { tiles, listed: false })).fold(f64::MAX, f64::min);
                let (cut, wasted) = search(demand, seconds);
                assert!(seconds(cut) < 1.2 * best && wasted < 0.03, "{capacity} {side}: {cut:?} {wasted}");
            }
        }
    }

    #[test]
    fn passes_are_listed_only_where_that_saves_more_than_its_dispatch() {
        for (side, awake_share, listed) in [(8192, 0.05, true), (8192, 1.0, false), (256, 0.05, false)] {
            let demand = square(side, awake_share);
            assert_eq!(search(demand, |cut| seconds(cut, demand, 256, 4e-5)).0.listed, listed, "{side}");
        }
    }

    #[test]
    fn what_is_fixed_stays_so() {
        let demand = Demand { tiles: Some(5), listed: Some(false), ..square(8192, 0.05) };
        assert_eq!(search(demand, |cut| seconds(cut, demand, 256, 0.0)).0, Cut { tiles: 5, listed: false });
    }
}
