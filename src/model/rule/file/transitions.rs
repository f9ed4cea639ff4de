//! Turns a list of transitions into a decision diagram.
//!
//! It reads one place after another, and keeps what each transition that still matches demands of the places that are
//! left. Equal lists of demands give one node. The neighbours of a `permute` transition may meet its demands in any order,
//! so their orders are never listed.

use foldhash::HashMap;

use crate::host::tasks::tick;
use crate::model::rule::diagram::{Builder, Diagram, MAX_ENTRIES};

/// Transitions, once for each choice of their repeated variables and each turn.
const MAX_TRANSITIONS: usize = 1 << 19;
/// Steps of work, which come to about a second and a few hundred MiB.
const MAX_WORK: usize = 1 << 26;
/// What remembering a demand or a node costs, in steps.
const KEEPING_WORK: usize = 24;

/// Some states.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Set([u64; 4]);

impl Set {
    pub fn of(state: u8) -> Self {
        let mut set = Self::default();
        set.insert(state);
        set
    }

    fn contains(&self, state: u8) -> bool {
        self.0[usize::from(state / 64)] >> (state % 64) & 1 == 1
    }

    /// Tells whether it is new.
    pub fn insert(&mut self, state: u8) -> bool {
        let is_new = !self.contains(state);
        self.0[usize::from(state / 64)] |= 1 << (state % 64);
        is_new
    }

    fn len(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    pub fn only(&self) -> Option<u8> {
        (0..=u8::MAX).find(|&state| self.contains(state)).filter(|_| self.len() == 1)
    }
}

/// The number of a demand, and the state that a cell takes if it is met.
type Claim = (u32, u8);

/// What is asked of some neighbours.
struct Demand {
    /// For each set that the next of them may be in, what is then asked of the others.
    ways: Vec<(u32, u32)>,
    /// The states in its smallest set.
    narrowest: u32,
}

#[derive(Default)]
pub(super) struct Transitions {
    /// With the states that the cell itself may be in.
    all: Vec<(Set, Claim)>,
    sets: Vec<Set>,
    set_numbers: HashMap<Set, u32>,
    demands: Vec<Demand>,
    /// By their sets, and whether those may be met in any order.
    demand_numbers: HashMap<(Vec<u32>, bool), u32>,
    work: usize,
}

impl Transitions {
    /// Refuses `more` transitions if they would be too many.
    pub fn afford(&self, more: usize) -> Result<(), String> {
        match self.all.len().saturating_add(more) <= MAX_TRANSITIONS {
            true => Ok(()),
            false => Err(format!(
                "the table is too large: its variables and symmetries make over {MAX_TRANSITIONS} transitions"
            )),
        }
    }

    fn spend(&mut self, work: usize) -> Result<(), String> {
        self.work += work;
        tick();
        match self.work <= MAX_WORK {
            true => Ok(()),
            false => Err(format!("the table is too large: compiling it takes over {MAX_WORK} steps")),
        }
    }

    pub fn add(&mut self, own: Set, neighbours: &[Set], in_any_order: bool, next: u8) -> Result<(), String> {
        self.afford(1)?;
        let demand = self.demand_of(neighbours, in_any_order)?;
        self.all.push((own, (demand, next)));
        Ok(())
    }

    fn demand_of(&mut self, neighbours: &[Set], in_any_order: bool) -> Result<u32, String> {
        let number = |&set: &Set| {
            *self.set_numbers.entry(set).or_insert_with(|| {
                self.sets.push(set);
                self.sets.len() as u32 - 1
            })
        };
        let mut sets: Vec<u32> = neighbours.iter().map(number).collect();
        if in_any_order {
            sets.sort_unstable();
        }
        self.demand(sets, in_any_order)
    }

    fn demand(&mut self, sets: Vec<u32>, in_any_order: bool) -> Result<u32, String> {
        let key = (sets, in_any_order);
        if let Some(&known) = self.demand_numbers.get(&key) {
            return Ok(known);
        }
        self.spend(KEEPING_WORK)?;
        let (sets, mut ways) = (&key.0, Vec::new());
        for first in (0..sets.len()).filter(|&at| at == 0 || in_any_order && sets[at] != sets[at - 1]) {
            ways.push((sets[first], self.demand([&sets[..first], &sets[first + 1..]].concat(), in_any_order)?));
        }
        let narrowest = sets.iter().map(|&set| self.sets[set as usize].len()).min().unwrap_or(u32::MAX);
        self.demands.push(Demand { ways, narrowest });
        self.demand_numbers.insert(key, self.demands.len() as u32 - 1);
        Ok(self.demands.len() as u32 - 1)
    }

    /// `places` starts with the cell's own. A cell that no transition matches stays as it is.
    pub fn diagram(mut self, states: u16, places: &'static [usize]) -> Result<Diagram, String> {
        let (mut any, all_states) = (Set::default(), (0..states).map(|state| state as u8));
        all_states.clone().for_each(|state| _ = any.insert(state));
        let anything = self.demand_of(&vec![any; places.len() - 1], false)?;
        self.spend(self.sets.len() * usize::from(states))?;
        // States that are in just the same sets are one kind of neighbour.
        let mut kinds: HashMap<Vec<bool>, usize> = HashMap::default();
        let mut kind = |state: u8| {
            let count = kinds.len();
            *kinds.entry(self.sets.iter().map(|set| set.contains(state)).collect()).or_insert(count)
        };
        let kind_of: Vec<usize> = all_states.clone().map(&mut kind).collect();
        let mut kinds_in = vec![Vec::new(); self.sets.len()];
        for (members, &kind) in &kinds {
            kinds_in.iter_mut().zip(members).filter(|(_, is_in)| **is_in).for_each(|(list, _)| list.push(kind));
        }
        let (all, stamps) = (std::mem::take(&mut self.all), vec![0; self.demands.len()]);
        let (builder, known) = Default::default();
        let mut unfolding = Unfolding {
            transitions: self,
            levels: places.len(),
            kinds: kinds.len(),
            kind_of,
            kinds_in,
            stamps,
            builder,
            known,
        };
        let own = |state: u8| {
            let claims = all.iter().filter(|(own, _)| own.contains(state)).map(|&(_, claim)| claim);
            unfolding.transitions.spend(all.len() / 8)?;
            unfolding.node(1, claims.chain([(anything, state)]).collect())
        };
        let entries = all_states.map(own).collect::<Result<_, _>>()?;
        let root = unfolding.add(0, entries)?;
        Ok(unfolding.builder.finish(states, places, root))
    }
}

struct Unfolding {
    transitions: Transitions,
    levels: usize,
    kinds: usize,
    /// By state, and by set.
    kind_of: Vec<usize>,
    kinds_in: Vec<Vec<usize>>,
    /// For each demand, the work done when it was last in a list.
    stamps: Vec<usize>,
    builder: Builder,
    known: HashMap<Vec<Claim>, u32>,
}

impl Unfolding {
    fn add(&mut self, level: usize, entries: Vec<u32>) -> Result<u32, String> {
        self.builder
            .node(level, entries)
            .ok_or_else(|| format!("the table is too large: it compiles to over {MAX_ENTRIES} entries"))
    }

    /// Drops the claims that can never be the first to be met, and orders those whose order does not matter.
    fn tidy(&mut self, claims: &mut Vec<Claim>) {
        let (stamp, demands) = (self.transitions.work, &self.transitions.demands);
        let is_sure = |&(demand, _): &Claim| demands[demand as usize].narrowest as usize >= self.kind_of.len();
        let sure = claims.iter().position(is_sure).expect("the last claim is always met");
        let last = claims[sure];
        claims.truncate(sure);
        claims.retain(|&(demand, _)| std::mem::replace(&mut self.stamps[demand as usize], stamp) != stamp);
        claims.truncate(claims.iter().rposition(|claim| claim.1 != last.1).map_or(0, |at| at + 1));
        claims.chunk_by_mut(|a, b| a.1 == b.1).for_each(<[Claim]>::sort_unstable);
        claims.push(last);
    }

    fn node(&mut self, level: usize, mut claims: Vec<Claim>) -> Result<u32, String> {
        if level == self.levels {
            return Ok(claims[0].1.into());
        }
        self.transitions.spend(claims.len())?;
        self.tidy(&mut claims);
        if let Some(&node) = self.known.get(&claims) {
            return Ok(node);
        }
        let mut lists: Vec<Vec<Claim>> = vec![Vec::new(); self.kinds];
        for &(demand, next) in &claims {
            for &(set, rest) in &self.transitions.demands[demand as usize].ways {
                self.kinds_in[set as usize].iter().for_each(|&kind| lists[kind].push((rest, next)));
            }
        }
        self.transitions.spend(KEEPING_WORK + self.kind_of.len() + lists.iter().map(Vec::len).sum::<usize>() / 4)?;
        let below: Vec<u32> = lists.into_iter().map(|list| self.node(level + 1, list)).collect::<Result<_, _>>()?;
        let node = self.add(level, self.kind_of.iter().map(|&kind| below[kind]).collect())?;
        self.known.insert(claims, node);
        Ok(node)
    }
}
