//! The step kernel's parameters, and where they start until a sweep has measured an adapter.

use std::{fmt, str::FromStr};

use super::layout::{MAX_DEPTH, MOST_STRIP_TILES, TILE_ROWS};
use crate::circuit::Compiled;

/// Parameters of the step kernel. They change speed and never results.
///
/// It parses from and prints as `kernel=strip,depth=6,group=64`. What is left out is chosen for the board, the rule
/// and the adapter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tuning {
    /// The kernel to use wherever it can run the board.
    pub(crate) kernel: Option<KernelKind>,
    /// The cells across a tile, halo included.
    pub(crate) tile_width: Option<u32>,
    /// The rows that one invocation of the tile kernel holds.
    pub(crate) tile_rows: Option<u32>,
    /// Invocations in a workgroup of the tile kernel.
    pub(crate) tile_group: Option<u32>,
    /// Generations in a full pass of the tile kernel.
    pub(crate) tile_depth: Option<u32>,
    /// 1 to compute row sums in the tile kernel with integer multiply-adds.
    pub(crate) tile_mad: Option<u32>,
    /// The most generations in a pass of the strip kernel.
    pub(crate) depth: Option<u32>,
    /// The most rows that one invocation walks down.
    pub(crate) strip_rows: Option<u32>,
    /// 1 to list the awake tiles before each pass, and 0 never to.
    pub(crate) listed: Option<u32>,
    /// Invocations in a workgroup.
    pub(crate) group_size: Option<u32>,
    /// 1 to lay the columns of the board along the rows of the texture.
    pub(crate) transposed: Option<u32>,
    /// 1 to write the gates for hardware that does any function of three inputs in one instruction.
    pub(crate) fused: Option<u32>,
    /// Pairs of rows in a turn of the kernel's loop.
    pub(crate) pairs: Option<u32>,
    /// 1 to load each pair of rows while the last is stepped.
    pub(crate) prefetch: Option<u32>,
    /// 1 to keep the rows that wait to be compared in workgroup memory, and not in registers.
    pub(crate) stash: Option<u32>,
    /// 0 to leave out the tracking of changes, so that no tile sleeps. It is for measuring.
    pub(crate) sleep: Option<u32>,
    /// Changes are tracked, but no tile that is stepped falls asleep. It lets a benchmark time a dense board for long.
    pub(crate) held_awake: bool,
    /// The settings are those that a sweep found best for Life, and not what the user asked for.
    pub(crate) is_measured: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum KernelKind {
    Strip,
    Tile,
}

impl KernelKind {
    pub fn get_name(self) -> &'static str {
        match self {
            Self::Strip => "strip",
            Self::Tile => "tile",
        }
    }
}

/// The values that a numeric setting may have.
enum AllowedValues {
    List(&'static [u32]),
    /// The multiples of `step` from `min` to `max`.
    Range {
        min: u32,
        max: u32,
        step: u32,
    },
}

impl AllowedValues {
    fn parse_value(&self, name: &str, text: &str) -> Result<u32, String> {
        let value: Option<u32> = text.parse().ok();
        match *self {
            Self::List(list) => value
                .filter(|value| list.contains(value))
                .ok_or_else(|| format!("{name} must be one of {list:?}, got '{text}'")),
            Self::Range { min, max, step } => {
                let kind = if step == 1 { "an integer".into() } else { format!("a multiple of {step}") };
                value
                    .filter(|value| (min..=max).contains(value) && value.is_multiple_of(step))
                    .ok_or_else(|| format!("{name} must be {kind} from {min} to {max}, got '{text}'"))
            }
        }
    }
}

/// What the defaults depend on.
#[derive(Clone, Copy)]
pub(crate) struct Hardware {
    pub kind: wgpu::DeviceType,
    /// The PCI vendor.
    pub vendor: u32,
}

impl Hardware {
    pub const AMD: u32 = 0x1002;
    const NVIDIA: u32 = 0x10de;
}

impl Tuning {
    pub(crate) const DEPTHS: [u32; 5] = [1, 2, 4, 6, 8];
    pub(crate) const GROUP_SIZES: [u32; 5] = [16, 32, 64, 128, 256];
    pub(crate) const PAIRS: [u32; 4] = [1, 2, 3, 4];

    /// Each numeric setting's name, its value and the values that it may have.
    fn settings(&mut self) -> [(&'static str, &mut Option<u32>, AllowedValues); 15] {
        use AllowedValues::{List, Range};
        const FLAG: AllowedValues = List(&[0, 1]);
        const ROWS: u32 = TILE_ROWS as u32;
        [
            ("tile_width", &mut self.tile_width, List(&[256, 384, 512])),
            ("tile_rows", &mut self.tile_rows, Range { min: 2, max: 16, step: 2 }),
            ("tile_group", &mut self.tile_group, Range { min: 32, max: 256, step: 32 }),
            ("tile_depth", &mut self.tile_depth, Range { min: 16, max: MAX_DEPTH, step: 1 }),
            ("tile_mad", &mut self.tile_mad, FLAG),
            ("depth", &mut self.depth, List(&Self::DEPTHS)),
            ("strip", &mut self.strip_rows, Range { min: ROWS, max: MOST_STRIP_TILES as u32 * ROWS, step: ROWS }),
            ("listed", &mut self.listed, FLAG),
            ("group", &mut self.group_size, List(&Self::GROUP_SIZES)),
            ("transposed", &mut self.transposed, FLAG),
            ("fused", &mut self.fused, FLAG),
            ("pairs", &mut self.pairs, List(&Self::PAIRS)),
            ("prefetch", &mut self.prefetch, FLAG),
            ("stash", &mut self.stash, FLAG),
            ("sleep", &mut self.sleep, FLAG),
        ]
    }

    /// Only the settings that need another pipeline of the strip kernel.
    pub(crate) fn of_kernel(self) -> Self {
        let Self { depth, group_size, transposed, fused, pairs, prefetch, stash, sleep, is_measured, .. } = self;
        Self { depth, group_size, transposed, fused, pairs, prefetch, stash, sleep, is_measured, ..Self::default() }
    }

    /// The kernel that the user chose, by name or by giving a setting that only that kernel has.
    pub(crate) fn get_required_kernel(self) -> Option<KernelKind> {
        let tile_settings = [self.tile_width, self.tile_rows, self.tile_group, self.tile_depth, self.tile_mad];
        let strip_settings =
            [self.depth, self.strip_rows, self.listed, self.group_size, self.pairs, self.prefetch, self.stash];
        let has_tile_setting = tile_settings.iter().any(Option::is_some);
        let has_strip_setting = !self.is_measured && strip_settings.iter().any(Option::is_some);
        self.kernel.or(match (has_tile_setting, has_strip_setting) {
            (true, false) => Some(KernelKind::Tile),
            (false, true) => Some(KernelKind::Strip),
            _ => None,
        })
    }

    /// What a sweep found out about registers holds only for Life, which it ran.
    pub(crate) fn for_rule(self, planes: usize, circuit: &Compiled, hardware: Hardware) -> Self {
        // Each row of a look-up is a loop of its own, and Mesa's software driver ends loops after 65535 turns in all.
        if let Compiled::Lookup(_) = circuit {
            let strip_rows = Some(self.strip_rows.unwrap_or(32).min(256));
            return Self { depth: self.depth.map(|depth| depth.min(2)), strip_rows, pairs: None, ..self };
        }
        if !self.is_measured || (planes == 1 && circuit.is_life()) {
            return self;
        }
        let usual = Self::default().depth_for(planes, circuit, hardware);
        Self { depth: self.depth.map(|depth| depth.min(usual)), pairs: None, prefetch: None, stash: None, ..self }
    }

    /// The deepest pipeline that stays in a GPU's registers. Large circuits are bound by their gates at any depth.
    /// The software driver has no registers to run out of.
    pub(crate) fn depth_for(self, planes: usize, circuit: &Compiled, hardware: Hardware) -> u32 {
        let is_software = hardware.kind == wgpu::DeviceType::Cpu;
        let is_small = circuit.is_small();
        self.depth.unwrap_or(match planes {
            1 if is_small && is_software => 8,
            // Depth 6 takes over 200 registers, which other makers' GPUs are not known to have.
            1 if is_small && [Hardware::AMD, Hardware::NVIDIA].contains(&hardware.vendor) => 6,
            2 | 3 if is_small && is_software => 6,
            1 if circuit.size() <= 64 => 4,
            2 if is_small => 4,
            _ => 2,
        })
    }

    /// A large kernel gains little from being twice as long, and takes twice as long to compile.
    pub(crate) fn pairs_for(self, planes: usize, circuit: &Compiled) -> u32 {
        self.pairs.unwrap_or(if circuit.size() <= 32 && planes <= 2 { 2 } else { 1 })
    }

    /// On an H100 this makes Life 6% faster, and most other rules slower.
    pub(crate) fn stash_for(self, planes: usize, circuit: &Compiled, hardware: Hardware) -> bool {
        self.stash.map_or(hardware.vendor == Hardware::NVIDIA && planes == 1 && circuit.is_life(), |stash| stash == 1)
    }

    pub(crate) fn group_size_for(self, hardware: Hardware) -> u32 {
        self.group_size.unwrap_or(if hardware.kind == wgpu::DeviceType::Cpu { 16 } else { 64 })
    }

    /// A GPU stores textures in small squares, and reads them as fast one way as the other.
    pub(crate) fn transposed_for(self, hardware: Hardware) -> bool {
        self.transposed.map_or(hardware.kind == wgpu::DeviceType::Cpu, |transposed| transposed == 1)
    }

    pub(crate) fn fused_for(self, hardware: Hardware) -> bool {
        self.fused.map_or(hardware.vendor != Hardware::AMD, |fused| fused == 1)
    }
}

impl FromStr for Tuning {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut tuning = Self::default();
        let names = tuning.settings().map(|(name, ..)| name).join(", ");
        for setting in text.split(',').filter(|setting| !setting.is_empty()) {
            let (name, value) = setting.split_once('=').unwrap_or((setting, ""));
            let (name, value) = (name.trim(), value.trim());
            if value.contains('=') {
                return Err(format!("settings must be separated by commas, as in depth=6,group=64, got '{setting}'"));
            }
            if name == "kernel" {
                let kind = [KernelKind::Strip, KernelKind::Tile].into_iter().find(|kind| kind.get_name() == value);
                tuning.kernel = Some(kind.ok_or_else(|| format!("kernel must be strip or tile, got '{value}'"))?);
                continue;
            }
            let found = tuning.settings().into_iter().find(|(known, ..)| *known == name);
            let (_, field, allowed) =
                found.ok_or_else(|| format!("unknown setting '{name}'; expected one of kernel, {names}"))?;
            *field = Some(allowed.parse_value(name, value)?);
        }
        Ok(tuning)
    }
}

impl fmt::Display for Tuning {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let settings = { *self }.settings().map(|(name, value, _)| value.map(|value| format!("{name}={value}")));
        let kernel = self.kernel.map(|kind| format!("kernel={}", kind.get_name()));
        f.write_str(&[kernel].into_iter().chain(settings).flatten().collect::<Vec<String>>().join(","))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::rule::Rule;

    #[test]
    fn what_was_measured_on_life_is_not_forced_on_other_rules() {
        let hardware = Hardware { kind: wgpu::DeviceType::DiscreteGpu, vendor: Hardware::NVIDIA };
        let measured = Tuning { is_measured: true, .."depth=8,stash=1,group=32".parse().unwrap() };
        for (rule, expected) in [("B3/S23", (8, true, 32)), ("B36/S23", (6, false, 32))] {
            let circuit = Compiled::new(rule.parse::<Rule>().unwrap(), true);
            let tuning = measured.for_rule(1, &circuit, hardware);
            let (depth, stash) = (tuning.depth_for(1, &circuit, hardware), tuning.stash_for(1, &circuit, hardware));
            assert_eq!((depth, stash, tuning.group_size_for(hardware)), expected, "{rule}");
        }
    }
}
