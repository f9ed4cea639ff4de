// Far out, brightness follows what is in view, and whatever keeps changing glows.
//
// A first pass samples the view. A view that is mostly empty gets bright lines on black. One that is full gets a dim
// ground, against which denser places stand out. All of it is in roots of counts, whose noise is about the same at any density.

const SURVEY_SIDE = {{ SURVEY_SIDE }};
const SAMPLES_A_SIDE = 4;

// Of the pixels that have cells: their share of the view, and the mean and the spread of their roots.
struct Exposure {
    share: f32,
    mean: f32,
    spread: f32,
}

// Coarse steps keep a picture from flickering, and a film from storing every pixel again.
fn stepped(value: f32) -> f32 {
    return exp2(round(log2(max(value, 1e-6)) * 4.0) / 4.0);
}

// Each texel of `survey` has sums over its samples: of 1, and where there are cells, of 1, the root and its square.
fn exposure_of(survey: texture_2d<u32>) -> Exposure {
    var sums = vec4(0.0);
    for (var index = 0; index < SURVEY_SIDE * SURVEY_SIDE; index++) {
        sums += bitcast<vec4<f32>>(textureLoad(survey, vec2(index % SURVEY_SIDE, index / SURVEY_SIDE), 0));
    }
    let means = sums.zw / max(sums.y, 1e-6);
    let spread = stepped(max(sqrt(max(means.y - means.x * means.x, 0.0)), 0.04 * means.x));
    return Exposure(stepped(sums.y / max(sums.x, 1e-6)), round(3.0 * means.x / spread) / 3.0 * spread, spread);
}

// From -1 for the background, through 0 for the sparse colour, to 1 for the live one.
fn brightness(cells: f32, area: f32, exposure: Exposure) -> f32 {
    let fullness = smoothstep(0.12, 0.7, exposure.share);
    let usual = max(mix(0.85, -0.45, fullness), 1.6 * exposure.mean * inverseSqrt(area) - 0.75);
    let excess = (sqrt(cells) - exposure.mean) / exposure.spread;
    // A few samples say little, and what they found is rare enough to be shown in full.
    let level = mix(1.0, usual + mix(0.4, 0.17, fullness) * excess, smoothstep(0.002, 0.02, exposure.share));
    return clamp(level, -0.8 * fullness, 1.0);
}

// What a pixel remembers besides its trail: how hot it is, and the last two different roots that it had.
struct Warmth {
    heat: f32,
    roots: vec2<u32>,
}

// In sixteenths, and modulo what nine bits hold.
fn root_code(cells: f32) -> u32 {
    return u32(min(sqrt(cells) * 16.0, 1e9)) & 511u;
}

// What goes to and fro between two counts, as blinkers do, has settled.
fn warmed(last: Warmth, cells: f32) -> Warmth {
    let root = root_code(cells);
    let gaps = (vec2(root) - last.roots) & vec2(511u);
    let nearest = min(gaps, 512u - gaps);
    let change = select(0.0, min(f32(min(nearest.x, nearest.y)) / 6.0, 1.0), last.roots.x != last.roots.y);
    let heat = select(max(last.heat * 0.9 - 0.02, 0.0), mix(last.heat, change, 0.6), change > last.heat);
    return Warmth(heat, select(vec2(root, last.roots.x), last.roots, root == last.roots.x));
}
