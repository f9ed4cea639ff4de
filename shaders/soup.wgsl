// Generates rows of a soup into a buffer that is laid out like the host's `Grid`. An invocation generates one row.
//
// It must give the same cells as `Soup::grid` in model/soup.rs. A u64 is a vec2<u32> with its low half first.

const GROUP_SIZE: u32 = {{ GROUP_SIZE }};

// Matches `gpu_data::Parameters` in gpu/soup.rs.
struct Parameters {
    // The density, as a binary fraction.
    threshold: vec2<u32>,
    // Words in one plane of a row, and in all of its planes.
    plane_stride: u32,
    row_stride: u32,
}

// The state of a xoshiro256++ generator.
alias Generator = array<vec2<u32>, 4>;

@group(2) @binding(0) var<uniform> parameters: Parameters;
@group(2) @binding(1) var<storage, read> row_generators: array<Generator>;
@group(2) @binding(2) var<storage, read_write> words: array<vec2<u32>>;

fn add_wide(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    let sum = a + b;
    return vec2(sum.x, sum.y + u32(sum.x < a.x));
}

// `count` is from 1 to 31.
fn shift_left(value: vec2<u32>, count: u32) -> vec2<u32> {
    return (value << vec2(count)) | vec2(0u, value.x >> (32u - count));
}

// `count` is from 1 to 31.
fn rotate_left(value: vec2<u32>, count: u32) -> vec2<u32> {
    return (value << vec2(count)) | (value.yx >> vec2(32u - count));
}

fn draw_random(state: ptr<function, Generator>) -> vec2<u32> {
    let old = *state;
    let even = old[2] ^ old[0];
    let odd = old[3] ^ old[1];
    *state = Generator(old[0] ^ odd, old[1] ^ even, even ^ shift_left(old[1], 17u), rotate_left(odd.yx, 45u - 32u));
    return add_wide(rotate_left(add_wide(old[0], old[3]), 23u), old[0]);
}

@compute @workgroup_size(GROUP_SIZE)
fn generate_rows(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= arrayLength(&row_generators) {
        return;
    }
    var state = row_generators[id.x];
    for (var index = 0u; index < parameters.plane_stride; index++) {
        var digits = parameters.threshold;
        var alive = vec2(0u);
        var undecided = vec2(~0u);
        while any(digits != vec2(0u)) && any(undecided != vec2(0u)) {
            let decided = undecided & draw_random(&state);
            alive |= decided * (digits.y >> 31u);
            undecided &= ~decided;
            digits = shift_left(digits, 1u);
        }
        words[id.x * parameters.row_stride + index] = alive;
    }
}
