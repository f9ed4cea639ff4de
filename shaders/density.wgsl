// Brings one level of the density pyramid up to date, for the blocks that were stepped or edited.
//
// A block that sleeps with period 2 keeps the counts of one phase, which differ too little to be worth a recount.

#include "activity.wgsl"
#include "pyramid.wgsl"

@group(2) @binding(0) var<uniform> level: vec4<u32>;
@group(2) @binding(1) var finer: texture_2d<f32>;
@group(2) @binding(2) var counts: texture_storage_2d<r32float, write>;

// Whether this level is out of date for a block. Asking clears the mark.
fn take_stale(index: u32) -> bool {
    if index >= board.block_count {
        return false;
    }
    let stale = atomicLoad(&activity.blocks[index].stale_levels[board.parity]);
    let mark = 1u << level.x;
    if (stale & mark) != 0u {
        atomicStore(&activity.blocks[index].stale_levels[board.parity], stale ^ mark);
    }
    return (stale & mark) != 0u;
}

fn store_count(square: vec2<i32>, total: f32) {
    textureStore(counts, level_texel(square, level.x, textureDimensions(counts).x), vec4(total));
}

// A square's row is one nibble of each word, so all the squares of a texel are counted at once.
@compute @workgroup_size(GROUP_SIZE)
fn count_cells(@builtin(global_invocation_id) id: vec3<u32>) {
    if !take_stale(sliced_index(id, GROUP_SIZE)) {
        return;
    }
    let place = place_of(sliced_index(id, GROUP_SIZE));
    let rows = block_rows(place.y);
    let real = real_slots(place.x, board.parity);
    let first_square = column_start(place.x, board.parity) / STAGGER;
    var at = locate(place.x, rows.x);
    for (var top = rows.x; top < rows.y; top += STAGGER) {
        // A byte for each even square and each odd square, for two words at a time.
        var even = vec2(0u);
        var odd = vec2(0u);
        for (var y = top; y < min(top + STAGGER, rows.y); y++) {
            var cells = (load_occupied(at) & real) >> vec4(u32(FIRST_SLOT / 4));
            cells -= (cells >> vec4(1u)) & Texel(0x55555555u);
            cells = (cells & Texel(0x33333333u)) + ((cells >> vec4(2u)) & Texel(0x33333333u));
            let nibbles = cells.xy + cells.zw;
            even += nibbles & vec2(0x0f0f0f0fu);
            odd += (nibbles >> vec2(4u)) & vec2(0x0f0f0f0fu);
            at = below(at, 1);
        }
        let squares = min(TEXEL_CELLS / STAGGER, level_size(0u).x - first_square);
        for (var square = max(-first_square, 0); square < squares; square++) {
            let bytes = (select(even, odd, (square & 1) != 0) >> vec2(u32(square >> 1u) * 8u)) & vec2(0xffu);
            store_count(vec2(first_square + square, top / STAGGER), f32(bytes.x + bytes.y));
        }
    }
}

// Blocks that share a square each write the same count to it.
@compute @workgroup_size(GROUP_SIZE)
fn add_squares(@builtin(global_invocation_id) id: vec3<u32>) {
    if !take_stale(sliced_index(id, GROUP_SIZE)) {
        return;
    }
    let place = place_of(sliced_index(id, GROUP_SIZE));
    let rows = block_rows(place.y);
    let left = column_start(place.x, board.parity);
    let shift = vec2(level.x + firstTrailingBit(u32(STAGGER)));
    let first = vec2(max(left, 0), rows.x) >> shift;
    let last = (vec2(min(left + TEXEL_CELLS, board.size.x), rows.y) - 1) >> shift;
    for (var y = first.y; y <= last.y; y++) {
        for (var x = first.x; x <= last.x; x++) {
            store_count(vec2(x, y), dot(four_counts(finer, 2 * vec2(x, y), level.x - 1u), vec4(1.0)));
        }
    }
}
