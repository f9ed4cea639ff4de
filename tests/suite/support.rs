use std::sync::LazyLock;

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus, seq::IndexedRandom};
use teralife::{Backend, Cells, Edit, Gpu, Pattern, Point, Rect, Rule, Simulation, Size, Soup, Universe, wgpu};

pub type Random = Xoshiro256PlusPlus;

pub fn random(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

pub fn device() -> Gpu {
    static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::new().expect("the tests need an adapter"));
    GPU.clone()
}

pub fn gpu() -> Backend {
    Backend::Gpu(device())
}

pub fn hashlife() -> Backend {
    Backend::HashLife(Default::default())
}

pub fn tuned(tuning: &str) -> Backend {
    Backend::Gpu(device().tuned(tuning.parse().unwrap()))
}

/// A device as a caller would make it, with wgpu's checks on and textures of at most `side` texels.
pub fn own_device(side: u32) -> (wgpu::Device, wgpu::Queue) {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let required_limits = wgpu::Limits { max_texture_dimension_2d: side, ..wgpu::Limits::downlevel_defaults() };
    pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor { required_limits, ..Default::default() }))
        .unwrap()
}

pub fn cramped(side: u32) -> Gpu {
    let (device, queue) = own_device(side);
    Gpu::from_device(&device, &queue)
}

pub fn rule_and_universe(text: &str) -> (Rule, Universe) {
    let (rule, grid) = text.split_once(':').unwrap_or((text, ""));
    (rule.parse().unwrap(), grid.parse().unwrap())
}

/// A soup that fills the board, or 40 cells of it along an unbounded side.
pub fn soup(backend: &Backend, text: &str, seed: u64) -> Simulation {
    let (rule, universe) = rule_and_universe(text);
    soup_of(backend, rule, universe, seed)
}

pub fn soup_of(backend: &Backend, rule: Rule, universe: Universe, seed: u64) -> Simulation {
    let [width, height] = [universe.size().width, universe.size().height].map(|side| if side == 0 { 40 } else { side });
    Simulation::from_soup(
        backend,
        rule,
        universe,
        Soup { rect: Rect::centred(Size::new(width, height)), seed, density: 0.4 },
    )
    .unwrap()
}

pub fn built_in(name: &str) -> Cells {
    Pattern::built_in(name).unwrap().cells
}

pub fn cells(points: &[(i64, i64)]) -> Cells {
    points.iter().map(|&(x, y)| Point::new(x, y)).collect()
}

/// The same board on some engine and on the reference.
pub struct Twins {
    pub checked: Simulation,
    pub cpu: Simulation,
}

impl Twins {
    pub fn soup(backend: &Backend, text: &str, seed: u64) -> Self {
        Self { checked: soup(backend, text, seed), cpu: soup(&Backend::Cpu, text, seed) }
    }

    pub fn empty(backend: &Backend, text: &str) -> Self {
        let (rule, universe) = rule_and_universe(text);
        Self {
            checked: Simulation::new(backend, rule, universe).unwrap(),
            cpu: Simulation::new(&Backend::Cpu, rule, universe).unwrap(),
        }
    }

    pub fn edit(&mut self, edit: Edit) {
        self.checked.edit(&edit).unwrap();
        self.cpu.edit(&edit).unwrap();
    }

    pub fn paste(&mut self, cells: Cells) {
        self.edit(Edit::Paste(cells.into()));
    }

    /// Steps both, and checks cells, population and bounds.
    pub fn step(&mut self, generations: u64) {
        let [found, expected] = [&mut self.checked, &mut self.cpu].map(|simulation| {
            simulation.step(generations).unwrap();
            let census = simulation.census().unwrap();
            (simulation.cells().unwrap(), census.population, census.bounds)
        });
        assert!(
            found == expected,
            "{} at generation {}: {:?} is not {:?}",
            self.checked.header().rule_string(),
            self.checked.generation(),
            (found.1, found.2),
            (expected.1, expected.2)
        );
    }
}

pub const FAMILIES: [&str; 9] = ["life-like", "B0", "B0 S8", "V", "H", "Hensel", "MAP", "W", "Generations"];

pub fn random_rule(family: &str, random: &mut Random) -> String {
    let mut digits = |from: u32, to: u32| -> String {
        (from..=to).filter(|_| random.random_bool(0.4)).map(|digit| digit.to_string()).collect()
    };
    match family {
        "life-like" => format!("B3{}/S{}", digits(4, 8), digits(0, 8)),
        "B0" => format!("B0{}/S{}", digits(1, 8), digits(0, 7)),
        "B0 S8" => format!("B0{}/S{}8", digits(1, 8), digits(0, 7)),
        "V" => format!("B2{}/S{}V", digits(1, 4), digits(0, 4)),
        "H" => format!("B2{}/S{}H", digits(3, 6), digits(0, 6)),
        "Generations" => format!("{}/2{}/{}", digits(0, 8), digits(3, 8), [3, 4, 5, 17, 256].choose(random).unwrap()),
        "W" => format!("W{}", 2 * random.random_range(1..128)),
        "MAP" => {
            let alphabet = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
            let (length, last) = *[(86, "w"), (22, "A"), (6, "g")].choose(random).unwrap();
            // Generations rules may not have B0, which is the first bit.
            let (first, states) = *[("u", ""), ("A", ""), ("A", "/3")].choose(random).unwrap();
            format!(
                "MAP{first}{}{last}{states}",
                (2..length).map(|_| char::from(*alphabet.choose(random).unwrap())).collect::<String>()
            )
        }
        _ => {
            let letters = ["ce", "cekain", "cekainyqjr", "cekainyqjrtwz", "cekainyqjr", "cekain", "ce"];
            let mut half = |from: usize| -> String {
                let condition = |count: usize| {
                    format!(
                        "{count}{}",
                        letters[count - 1].chars().filter(|_| random.random_bool(0.3)).collect::<String>()
                    )
                };
                (from..=7).map(condition).filter(|condition| condition.len() > 1).collect()
            };
            format!("B{}/S{}", half(2), half(1))
        }
    }
}

/// One of each kind of universe, at a random size.
pub fn random_grids(random: &mut Random) -> Vec<String> {
    let forms = [
        "TW,H", "TW+3,H", "TW,H-5", "PW,H", "KW*,H", "KW,H*", "KE*+1,H", "KW,E*+1", "CW,H", "SW", "TW,0", "P0,H",
        "T0,0",
    ];
    let mut sized = |form: &str| {
        let [width, height, even] =
            [random.random_range(6..150), random.random_range(6..70), 2 * random.random_range(3..40)];
        form.replace('W', &width.to_string()).replace('H', &height.to_string()).replace('E', &even.to_string())
    };
    forms.map(&mut sized).to_vec()
}
