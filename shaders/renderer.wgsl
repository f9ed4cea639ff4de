// Draws a board from its current texture, or a quadtree from a raster. Each pixel's work is bounded, whatever the
// size of the pattern. Either source is read in units, which are cells or squares of them, through `state_at`,
// `cells_under` and `four_totals`.

#if RASTER
#include "raster.wgsl"
#else
#include "texels.wgsl"
#endif
#include "contrast.wgsl"

// Which of three ways finds what a pixel covers.
const DISTANCE: u32 = {{ DISTANCE }};
const HAS_STATES = {{ HAS_STATES | lower }};
const HEXAGONS = {{ HEXAGONS | lower }};
const TRAILS = {{ TRAILS | lower }};
const CONTRAST = {{ CONTRAST | lower }};
const LINEAR_OUTPUT = {{ LINEAR_OUTPUT | lower }};

const NEAR = 0u;
const MIDDLE = 1u;

// Matches `gpu_data::Scene` in render/renderer.rs. Colours are gamma-encoded.
struct Scene {
    background: vec4<f32>,
    outside: vec4<f32>,
    lines: vec4<f32>,
    live: vec4<f32>,
    sparse: vec4<f32>,
    dying: vec4<f32>,
    trail: vec4<f32>,
    hot: vec4<f32>,
    // The pixels that are on show: left, top, right and bottom.
    shown: vec4<f32>,
    // The pixels at which the universe starts and ends: left, top, right and bottom.
    inside: vec4<f32>,
    // The top-left corner of the picture, in two parts so that huge boards lose no precision.
    corner_unit: vec2<i32>,
    corner_fraction: vec2<f32>,
    raster_size: vec2<i32>,
    // What to add to a cell to get its place in the universe, modulo 10.
    tens: vec2<i32>,
    // Takes a pixel to where it was in the last frame.
    trail_offset: vec2<f32>,
    trail_scale: f32,
    trail_fade: f32,
    units_per_pixel: f32,
    unit_area: f32,
    // Of the density pyramid.
    level: u32,
    line_strength: f32,
    line_pixels: f32,
    // Whether the board is stored with rows and columns swapped. So are the corner and `tens`.
    is_swapped: u32,
    // How much of the contrast to apply.
    contrast: f32,
    // What the last frame was.
    last_frame: u32,
    // Each state's colour, as 0xRRGGBB.
    palette: array<vec4<u32>, 64>,
}

// Matches `LastFrame` in render/renderer.rs.
const ELSEWHERE = 0u;
const EARLIER = 2u;
const LONG_AGO = 3u;

@group(1) @binding(0) var<uniform> scene: Scene;
@group(1) @binding(1) var counts: texture_2d<f32>;
@group(1) @binding(2) var last_memory: texture_2d<u32>;
@group(1) @binding(3) var survey: texture_2d<u32>;

// What a pixel shows of the cells: their colour, and how much of it.
alias Ink = vec4<f32>;

// The units under a pixel, and the shares of the first and the last that are outside it.
struct Cover {
    first: vec2<i32>,
    last: vec2<i32>,
    first_cut: vec2<f32>,
    last_cut: vec2<f32>,
}

// The share of a unit's width and of its height that is under the pixel.
fn share(cover: Cover, unit: vec2<i32>) -> vec2<f32> {
    let none = vec2(0.0);
    return 1.0 - select(none, cover.first_cut, unit == cover.first) - select(none, cover.last_cut, unit == cover.last);
}

// The one cell under the pixel.
fn near_ink(cell: vec2<i32>) -> Ink {
    let state = state_at(cell);
    var colour = scene.live.rgb;
    if HAS_STATES {
        colour = unpack4x8unorm(scene.palette[state / 4u][state % 4u]).bgr;
    }
    return Ink(colour, f32(state != 0u));
}

fn pixel_area() -> f32 {
    return select(scene.unit_area, scene.units_per_pixel * scene.units_per_pixel * scene.unit_area, DISTANCE == MIDDLE);
}

// Every cell under the pixel, each counted by the share of it that the pixel covers.
fn middle_cells(start: vec2<f32>) -> vec2<f32> {
    let end = start + scene.units_per_pixel;
    let first = scene.corner_unit + vec2<i32>(floor(start));
    let last = scene.corner_unit + vec2<i32>(ceil(end)) - 1;
    return max(cells_under(Cover(first, last, fract(start), ceil(end) - end)), vec2(0.0));
}

// The four nearest units, which are about as large as the pixel.
fn far_cells(centre: vec2<f32>) -> f32 {
    let totals = four_totals(scene.corner_unit + vec2<i32>(floor(centre - 0.5)));
    let row = mix(totals.xy, totals.zw, fract(centre.y - 0.5));
    return mix(row.x, row.y, fract(centre.x - 0.5));
}

// The cells of a pixel that are not dead, and those of them that are dying.
fn cells_at(along_board: vec2<f32>) -> vec2<f32> {
    if DISTANCE == MIDDLE {
        return middle_cells(scene.corner_fraction + floor(along_board) * scene.units_per_pixel);
    }
    return vec2(far_cells(scene.corner_fraction + along_board * scene.units_per_pixel), 0.0);
}

// Any one cell gives at least the sparse colour, so a lone glider never fades away.
fn density_ink(cells: vec2<f32>, exposure: Exposure, heat: f32) -> Ink {
    let area = pixel_area();
    let dense = mix(scene.live.rgb, scene.dying.rgb, cells.y / max(cells.x, 1e-6));
    let plain = Ink(mix(scene.sparse.rgb, dense, sqrt(min(cells.x / area, 1.0))), min(cells.x / min(area, 1.0), 1.0));
    if !CONTRAST {
        return plain;
    }
    let level = brightness(cells.x, area, exposure);
    let cold = mix(mix(scene.sparse.rgb, dense, max(level, 0.0)), scene.background.rgb, max(-level, 0.0));
    let ember = mix(scene.background.rgb, scene.hot.rgb * scene.hot.rgb, 0.35);
    let hot = mix(mix(ember, scene.hot.rgb, saturate(1.5 * level + 1.1)), dense, saturate(level) * 0.3);
    // Somewhere in a large pixel something is nearly always moving, so it takes more to make that glow.
    let glow = smoothstep(0.05, mix(0.5, 1.1, smoothstep(500.0, 8000.0, area)), heat);
    return Ink(mix(plain.rgb, mix(cold, hot, glow), scene.contrast), plain.a);
}

// render/lattice.rs explains these.
const ROW_PITCH = 0.8660254;

fn flattened(pixel: vec2<f32>) -> vec2<f32> {
    let offset = vec2(pixel.x, pixel.y / ROW_PITCH);
    return select(pixel, offset + vec2(offset.y / 2.0, 0.0), HEXAGONS);
}

fn sheared(pixel: vec2<f32>) -> vec2<f32> {
    return select(pixel, vec2(pixel.x - pixel.y / 2.0, pixel.y * ROW_PITCH), HEXAGONS);
}

// The hexagon that covers a place, and how far the place is from its edge, in cells.
fn hexagon_at(place: vec2<f32>) -> vec3<f32> {
    let corner = floor(place - 0.5);
    let dx = vec4(0.5, 1.5, 0.5, 1.5) + corner.x - place.x;
    let dy = vec4(0.5, 0.5, 1.5, 1.5) + corner.y - place.y;
    let squares = dx * dx - dx * dy + dy * dy;
    let least = min(squares.xy, squares.zw);
    let is_right = least.y < least.x;
    let is_lower = select(squares.z < squares.x, squares.w < squares.y, is_right);
    let second = min(max(least.x, least.y), select(max(squares.x, squares.z), max(squares.y, squares.w), is_right));
    return vec3(corner + vec2<f32>(vec2(is_right, is_lower)), (second - min(least.x, least.y)) / 2.0);
}

struct Output {
    @location(0) colour: vec4<f32>,
    // From the lowest: 8 bits of trail, 6 of heat, and 9 of each root.
    @location(1) memory: u32,
}

fn board_axes(pixel: vec2<f32>) -> vec2<f32> {
    return select(pixel, pixel.yx, scene.is_swapped != 0u);
}

fn is_in_universe(pixel: vec2<f32>) -> bool {
    return all(pixel >= scene.inside.xy) && all(pixel < scene.inside.zw);
}

fn shade(corner: Corner) -> Output {
    let pixel = flattened(corner.position.xy);
    let centre = scene.corner_fraction + board_axes(pixel) * scene.units_per_pixel;
    let hexagon = hexagon_at(centre);
    var memory = 0u;
    if TRAILS || CONTRAST {
        let before = vec2<i32>(floor(sheared(pixel * scene.trail_scale + scene.trail_offset)));
        let inside = clamp(before, vec2(0), vec2<i32>(textureDimensions(last_memory)) - 1);
        memory = select(0u, textureLoad(last_memory, inside, 0).x, all(inside == before));
    }
    var warmth = Warmth(0.0, vec2(0u));
    var ink: Ink;
    if DISTANCE == NEAR {
        ink = near_ink(scene.corner_unit + vec2<i32>(select(floor(centre), hexagon.xy, HEXAGONS)));
    } else {
        let cells = cells_at(board_axes(pixel));
        if CONTRAST {
            memory = select(memory, memory & 255u, scene.last_frame == LONG_AGO);
            let last = Warmth(f32((memory >> 8u) & 63u) / 63.0, (vec2(memory) >> vec2(14u, 23u)) & vec2(511u));
            let next = warmed(last, cells.x);
            // A pixel that was not drawn remembers nothing but zeros.
            let is_known = memory != 0u && scene.last_frame != ELSEWHERE;
            let is_later = is_known && scene.last_frame == EARLIER;
            let kept = select(vec2(root_code(cells.x)), last.roots, is_known);
            warmth = Warmth(select(last.heat, next.heat, is_later), select(kept, next.roots, is_later));
        }
        ink = density_ink(cells, Exposure(corner.exposure.x, corner.exposure.y, corner.exposure.z), warmth.heat);
    }
    // A hexagon is all inside or all outside.
    let to_middle = select(vec2(0.0), (hexagon.xy + 0.5 - centre) / scene.units_per_pixel, HEXAGONS && DISTANCE == NEAR);
    let is_outside = !is_in_universe(pixel + board_axes(to_middle));
    var colour = select(scene.background.rgb, scene.outside.rgb, is_outside);
    var trail = 0.0;
    if TRAILS {
        let faded = f32(memory & 255u) / 255.0 - scene.trail_fade;
        trail = max(faded, ink.a);
        colour = mix(colour, scene.trail.rgb, trail * trail * (1.0 - scene.contrast));
    }
    colour = mix(colour, ink.rgb, ink.a);
    if DISTANCE == NEAR {
        let width = scene.line_pixels * scene.units_per_pixel;
        let on_line = select(fract(centre) < vec2(width), vec2(hexagon.z < width / 2.0), HEXAGONS);
        let tenths = vec2<f32>(vec2<i32>(floor(centre)) + scene.tens) + 0.5;
        let on_tenth = on_line & (fract(tenths * 0.1) < vec2(0.1)) & vec2(!HEXAGONS);
        let line = mix(scene.background.rgb, scene.lines.rgb, select(0.5, 1.0, any(on_tenth)));
        colour = mix(colour, line, select(0.0, scene.line_strength, any(on_line) && !is_outside));
    }
    let fields = vec4(u32(round(trail * 255.0)), u32(round(warmth.heat * 63.0)), warmth.roots) << vec4(0u, 8u, 14u, 23u);
    return Output(vec4(colour, 1.0), fields.x | fields.y | fields.z | fields.w);
}

// Undoes the encoding that an sRGB target applies.
fn for_target(colour: vec4<f32>) -> vec4<f32> {
    if !LINEAR_OUTPUT {
        return colour;
    }
    let curved = pow((colour.rgb + 0.055) / 1.055, vec3(2.4));
    return vec4(select(curved, colour.rgb / 12.92, colour.rgb < vec3(0.04045)), 1.0);
}

struct Corner {
    @builtin(position) position: vec4<f32>,
    @location(0) @interpolate(flat, either) exposure: vec3<f32>,
}

// One triangle that covers the target.
@vertex
fn cover(@builtin(vertex_index) index: u32) -> Corner {
    var exposure: Exposure;
    if CONTRAST {
        exposure = exposure_of(survey);
    }
    let position = vec4(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 0.0, 1.0);
    return Corner(position, vec3(exposure.share, exposure.mean, exposure.spread));
}

// A texel of the survey. Its samples are scattered, so that no lattice in the pattern lines up with them.
@fragment
fn sample_view(corner: Corner) -> @location(0) vec4<u32> {
    const SIDE = SURVEY_SIDE * SAMPLES_A_SIDE;
    var sums = vec4(0.0);
    for (var index = 0; index < SAMPLES_A_SIDE * SAMPLES_A_SIDE; index++) {
        let square = floor(corner.position.xy) * SAMPLES_A_SIDE + vec2<f32>(vec2(index % SAMPLES_A_SIDE, index / SAMPLES_A_SIDE));
        let scatter = fract(vec2(0.7548777, 0.5698403) * (square.x + square.y * 67.0));
        let pixel = flattened(floor(mix(scene.shown.xy, scene.shown.zw, (square + scatter) / SIDE)) + 0.5);
        let cells = cells_at(board_axes(pixel)).x;
        let found = vec4(1.0, vec3(1.0, sqrt(cells), cells) * f32(cells > 0.5));
        sums += found * f32(is_in_universe(pixel)) / (SIDE * SIDE);
    }
    return bitcast<vec4<u32>>(sums);
}

@fragment
fn plain(corner: Corner) -> @location(0) vec4<f32> {
    return for_target(shade(corner).colour);
}

@fragment
fn with_memory(corner: Corner) -> Output {
    let output = shade(corner);
    return Output(for_target(output.colour), output.memory);
}
