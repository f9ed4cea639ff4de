//! Rules out most pairs of signals by a few bits of their truth tables, so that the search compares few whole tables.

use super::Signal;
use crate::model::rule::Table;

/// A table's bits at a sample of neighbourhoods.
type Signature = u32;

/// Each `may_` method is true if a gate of that kind on `signal` could be 1 throughout `on` and 0 throughout `off`.
pub(super) struct Signatures {
    values: Vec<Signature>,
    /// The signature of that gate's output.
    expected: Signature,
}

/// At most half a signature's worth of the neighbourhoods that are set in `table`, evenly spread.
fn sample_table(table: Table) -> impl Iterator<Item = usize> {
    let neighbourhoods: Vec<usize> = table.list_set().collect();
    // An odd stride varies the low bits too.
    let stride = neighbourhoods.len().div_ceil(Signature::BITS as usize / 2) | 1;
    neighbourhoods.into_iter().step_by(stride)
}

impl Signatures {
    /// `tables` has the table of each signal.
    pub fn new(tables: &[Table], on: Table, off: Table) -> Self {
        let (mut values, mut expected) = (vec![0; tables.len()], 0);
        for (bit, neighbourhood) in sample_table(on).chain(sample_table(off)).enumerate() {
            let get_bit = |table: &Table| Signature::from(table.get(neighbourhood)) << bit;
            values.iter_mut().zip(tables).for_each(|(value, table)| *value |= get_bit(table));
            expected |= get_bit(&on);
        }
        Self { values, expected }
    }

    /// Whether any signal equals `expected` within `mask`. It has no early exit, so that it is vectorised.
    #[inline]
    fn has_match(&self, expected: Signature, mask: Signature) -> bool {
        self.values.iter().fold(false, |found, value| found | ((value ^ expected) & mask == 0))
    }

    /// With another signal, or with its complement.
    pub fn may_and(&self, signal: Signal) -> bool {
        [self.expected, !self.expected].into_iter().any(|expected| self.has_match(expected, self.values[signal]))
    }

    pub fn may_or(&self, signal: Signal) -> bool {
        self.has_match(self.expected, !self.values[signal])
    }

    pub fn may_xor(&self, signal: Signal) -> bool {
        self.has_match(self.expected ^ self.values[signal], Signature::MAX)
    }

    /// With `signal` as the selector.
    pub fn may_pick(&self, signal: Signal) -> bool {
        self.has_match(self.expected, self.values[signal]) && self.may_or(signal)
    }
}
