//! The dispatch that fills the halo across joined edges.

use super::{
    batch::Batch,
    bindings::{Binding, Bound},
    board::Board,
    edges::Joining,
    layout::TILE_ROWS,
    pace::Work,
    plan::Plan,
    shader::{GROUP_SIZE, Program},
    slice::Slice,
};
use crate::dense::EngineError;

pub(super) const PROGRAM: Program = Program("halo");
pub(super) const MARGIN: Program = Program("margin");

/// Gathering one plane of a texel takes about as long as this many gates.
const GATES: f64 = 200.0;

pub(super) struct Halo {
    /// The one that fills it, and for a margin the one that copies it back, which runs from the other texture.
    dispatches: Vec<(wgpu::ComputePipeline, Bound)>,
    texels: u64,
}

impl Halo {
    /// There is none unless the board's joining needs it.
    pub fn new(board: &Board) -> Option<Self> {
        let dispatch = |program: Program, entry: &str, binding: Binding| {
            let bound = board.gpu.bind_compute("halo", &[binding]);
            (board.pipeline(program, entry, Some(&bound)), bound)
        };
        board.joining.has_halo().then(|| {
            let (written, read) = (Binding::Written(&board.halo), Binding::Sampled(&board.halo));
            let dispatches = match board.joining {
                Joining::Margin => {
                    vec![dispatch(PROGRAM, "gather_margin", written), dispatch(MARGIN, "copy_back", read)]
                }
                _ => vec![dispatch(PROGRAM, "gather", written)],
            };
            Self { dispatches, texels: board.joining.halo_texels(&board.layout) }
        })
    }

    /// Its work, its first slice, and the workgroups in each.
    pub fn cut(&self, batch: &Batch) -> (Work, Slice, u32) {
        let gates = GATES * batch.board.layout.variant.planes as f64;
        // While it is filled the whole rim is awake, so a board with few tiles awake is not filling it.
        let expected = self.texels.min(batch.forecast.awake_tiles() * 2 * TILE_ROWS as u64);
        let work = Work::dispatched(expected as f64 * gates, self.texels as f64 * gates);
        let first = Slice::first(batch.slices_for(work), self.texels, GROUP_SIZE);
        (work, first, first.groups(self.texels))
    }

    /// In a listed pass, the `plan` makes the dispatches empty while the rim sleeps.
    pub async fn record(
        &self,
        batch: &mut Batch,
        (work, first, groups): (Work, Slice, u32),
        plan: Option<&Plan>,
    ) -> Result<(), EngineError> {
        for ((pipeline, bound), source) in self.dispatches.iter().zip([batch.parity, 1 - batch.parity]) {
            for slice in first.all() {
                batch
                    .record(pipeline, (source, slice, work), |pass| {
                        pass.set_bind_group(2, &bound.group, &[]);
                        match plan {
                            Some(plan) => pass.dispatch_workgroups_indirect(&plan.dispatches, Plan::HALO_OFFSET),
                            None => pass.dispatch_workgroups(groups, 1, 1),
                        }
                    })
                    .await?;
            }
        }
        Ok(())
    }
}
