//! The populations that have been sampled, for each board of a history.

use std::collections::HashMap;

use crate::simulation::history::History;

/// A board with this many samples has them thinned to at most half.
const MAX_SAMPLES: usize = 2048;

struct Sample {
    generation: u64,
    population: u128,
    /// The history's change number when it was taken.
    change: usize,
}

/// By the number of each board's origin.
#[derive(Default)]
pub(crate) struct PopulationGraphs(HashMap<usize, Vec<Sample>>);

impl PopulationGraphs {
    /// For a new board, as a history that was full starts its numbers again.
    pub fn clear_origin(&mut self, origin: usize) {
        self.0.remove(&origin);
    }

    /// Adds a sample of the current board. Returns the generations and populations that led to it.
    pub fn add_sample(&mut self, history: &History, generation: u64, population: u128) -> Vec<(u64, u128)> {
        let samples = self.0.entry(history.origin_number()).or_default();
        let is_off_timeline = |sample: &mut Sample| {
            sample.generation >= generation || history.find_node_at(sample.generation) != Some(sample.change)
        };
        while samples.pop_if(is_off_timeline).is_some() {}
        if samples.len() >= MAX_SAMPLES {
            let first = samples[0].generation;
            let interval = (generation - first).div_ceil(MAX_SAMPLES as u64 / 2);
            samples.dedup_by_key(|sample| (sample.generation - first) / interval);
        }
        samples.push(Sample { generation, population, change: history.change_number() });
        samples.iter().map(|sample| (sample.generation, sample.population)).collect()
    }
}
