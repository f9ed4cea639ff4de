//! The constants that the step kernels need for a rule, a universe and a tuning, and the strip kernel's source.

use minijinja::Value;

use super::{
    Hardware, Tuning,
    edges::Joining,
    layout::{ShaderVariant, TEXEL_BYTES},
    shader::Program,
};
use crate::{
    circuit::Compiled,
    dense::BoardSpec,
    model::{rule::Rule, topology::Edges},
};

const PROGRAM: Program = Program("step");

/// The workgroup memory that every adapter has.
const WORKGROUP_BYTES: u64 = 16352;
/// Moving one plane of a texel takes about as long as this many gates.
const TRAFFIC_GATES: usize = 40;

/// A rule and a universe, compiled.
#[derive(Clone)]
pub(crate) struct Kernel {
    /// Identifies the rule, the universe and the settings that all kernels share, in the labels of pipelines.
    pub label: String,
    pub compiled: Compiled,
    /// Generations in a full pass of the strip kernel.
    pub depth: u32,
    pub group_size: u32,
    pub(super) tuning: Tuning,
    rule: Rule,
    planes: usize,
    dead_edges: bool,
    joining: Joining,
    pub(super) fused: bool,
    stash: bool,
}

impl Kernel {
    pub fn new(spec @ BoardSpec { rule, universe, .. }: BoardSpec, tuning: Tuning, hardware: Hardware) -> Self {
        let (fused, joining, planes) = (tuning.fused_for(hardware), Joining::of(spec), rule.planes());
        let compiled = Compiled::new(rule, fused);
        let tuning = tuning.for_rule(planes, &compiled, hardware);
        let (is_shallow, dead_edges) = (joining.is_shallow(), universe.edges() == Edges::Dead);
        Self {
            label: format!("{rule} {:?} {dead_edges} {joining:?} {fused} {:?}", rule.family(), tuning.sleep),
            depth: if is_shallow { 1 } else { tuning.depth_for(planes, &compiled, hardware) },
            stash: tuning.stash_for(planes, &compiled, hardware),
            compiled,
            group_size: tuning.group_size_for(hardware),
            tuning,
            rule,
            planes,
            dead_edges,
            joining,
            fused,
        }
    }

    /// The same kernel with its gates in the form that `fused` selects.
    pub(super) fn with_fused(&self, fused: bool) -> Self {
        let compiled = if fused == self.fused { self.compiled.clone() } else { Compiled::new(self.rule, fused) };
        Self { fused, compiled, ..self.clone() }
    }

    /// The shader for passes of `depth` generations that start with circuit `phase`.
    pub fn source(&self, variant: ShaderVariant, depth: u32, phase: usize) -> String {
        let stash_bytes = u64::from(depth.max(2) * self.group_size) * self.outline_planes() as u64 * TEXEL_BYTES;
        let stash = self.stash && stash_bytes <= WORKGROUP_BYTES;
        PROGRAM.source(variant, &self.constants(depth, phase, stash))
    }

    /// The size of the texture that holds the entries of its look-up, in reading order.
    pub(super) fn entry_texels(&self) -> [u32; 2] {
        let count = self.compiled.lookup().map_or(1, |lookup| lookup.entries.len() as u32);
        let height = 1 << (count.ilog2() / 2);
        [count / height, height]
    }

    /// The circuit that takes the board on from `generation`.
    pub(super) fn phase(&self, generation: u64) -> usize {
        (generation % self.compiled.phases() as u64) as usize
    }

    /// The work of a pass of `depth` generations, for each texel.
    pub(super) fn gates(&self, depth: u32) -> f64 {
        (depth.max(2) as usize * self.compiled.size() + TRAFFIC_GATES * self.planes) as f64
    }

    /// The planes of a row that walk.wgsl keeps to compare. If cells take longer to decay than a pass has
    /// generations, two do.
    fn outline_planes(&self) -> usize {
        if self.rule.states() > 8 && matches!(self.compiled, Compiled::Plain(_)) { 2 } else { self.planes }
    }

    /// What step.wgsl and the files that it includes need to be told.
    pub(super) fn constants(&self, depth: u32, phase: usize, stash: bool) -> Vec<(&'static str, Value)> {
        let Self { compiled, joining, tuning, .. } = self;
        let (form, rules): (&str, String) = match compiled {
            Compiled::Plain(circuits) => (
                "plain",
                circuits
                    .iter()
                    .zip(0..)
                    .map(|(circuit, phase)| circuit.wgsl(&format!("rule_{phase}"), "live"))
                    .collect(),
            ),
            Compiled::Gates(circuit) => ("gates", circuit.wgsl()),
            Compiled::Lookup(_) => ("lookup", String::new()),
        };
        let read = |read: &Vec<(usize, u32)>| {
            read.iter().map(|&(place, weight)| vec![place as u32, weight]).collect::<Value>()
        };
        vec![
            ("FORM", form.into()),
            ("RULES", rules.into()),
            ("READS", self.compiled.lookup().into_iter().flat_map(|lookup| &lookup.reads).map(read).collect()),
            ("ENTRY_SHIFT", self.entry_texels()[0].ilog2().into()),
            ("PHASES", compiled.phases().into()),
            ("PHASE", phase.into()),
            ("DEPTH", depth.into()),
            ("STAGES", depth.max(2).into()),
            ("PAIRS", tuning.pairs_for(self.planes, compiled).into()),
            ("STATES", self.rule.states().into()),
            ("OUTLINE_PLANES", self.outline_planes().into()),
            ("STEP_GROUP_SIZE", self.group_size.into()),
            ("FUSED", self.fused.into()),
            ("SLEEP", (tuning.sleep != Some(0)).into()),
            ("PREFETCH", (tuning.prefetch == Some(1)).into()),
            ("STASH", stash.into()),
            ("DEAD_EDGES", self.dead_edges.into()),
            ("WRAPS_ACROSS", matches!(joining, Joining::Wrapped { across: true, .. }).into()),
            ("WRAPS_DOWN", matches!(joining, Joining::Wrapped { down: true, .. }).into()),
            ("HAS_HALO", (joining.has_halo() && *joining != Joining::Margin).into()),
        ]
    }
}
