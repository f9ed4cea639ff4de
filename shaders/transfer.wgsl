// Moves a rectangle of cells between the board and a buffer that is laid out like the host's `Grid`.
//
// No pass can read and write one texture. So `merge` writes the new texels to the other texture, `commit`
// runs the other way round and copies them back, and `wake` has the next pass step all that they touched.

#include "activity.wgsl"

// Matches `gpu_data::Region` in gpu/transfer.rs.
struct Region {
    corner: vec2<i32>,
    size: vec2<i32>,
    // The x from which it is written, and up to which. A copy on a wrapped board may be less than all of it.
    span: vec2<i32>,
    // The texels that hold that.
    first_column: i32,
    columns: u32,
    // The blocks to wake: the first column and block row, and how many of each.
    first_block: vec2<i32>,
    blocks: vec2<u32>,
    // 64-cell words in one plane of one row.
    stride: u32,
    blend: u32,
}

// Match `Blend` in dense/spec.rs.
const BLEND_REPLACE = 0u;
const BLEND_ERASE = 2u;

@group(2) @binding(0) var<uniform> region: Region;
@group(2) @binding(1) var<storage, read_write> words: array<vec2<u32>>;

fn word_index(row: u32, plane: u32, word: u32) -> u32 {
    return (row * u32(PLANES) + plane) * region.stride + word;
}

fn read_word(start: vec2<i32>, plane: i32) -> vec2<u32> {
    let wanted = slots(FIRST_SLOT, FIRST_SLOT + region.corner.x + region.size.x - start.x);
    let cells = move_left(load_from(start, plane) & wanted, FIRST_SLOT);
    return vec2(deinterleave(cells), deinterleave(cells >> vec4(8u)));
}

@compute @workgroup_size(GROUP_SIZE)
fn read(@builtin(global_invocation_id) id: vec3<u32>) {
    let row = id.x / region.stride;
    let word = id.x - row * region.stride;
    if row < u32(region.size.y) {
        let start = region.corner + vec2(i32(word) * 64, i32(row));
        #for plane in range(PLANES)
        words[word_index(row, {{ plane }}u, word)] = read_word(start, {{ plane }});
        #endfor
    }
}

// The 128 cells of a row of the buffer from `x` on, with junk where they are outside it.
fn buffer_texel(x: i32, row: u32, plane: u32) -> Texel {
    let in_row = clamp((x >> 6u) + vec3(0, 1, 2), vec3(0), vec3(i32(region.stride) - 1));
    let indices = vec3<u32>(in_row) + word_index(row, plane, 0u);
    let first = vec4(words[indices.x], words[indices.y]);
    let last = words[indices.z];
    let odd = (x & 32) != 0;
    let low = select(first, vec4(first.yzw, last.x), odd);
    let high = vec4(low.yzw, select(last.x, last.y, odd));
    let shift = vec4(u32(x) & 31u);
    let cells = (low >> shift) | ((high << vec4(1u)) << (31u - shift));
    return interleave(cells.x) | (interleave(cells.y) << vec4(8u))
        | (interleave(cells.z) << vec4(16u)) | (interleave(cells.w) << vec4(24u));
}

// The column and the row within the region of an invocation's texel.
fn region_texel(id: vec3<u32>) -> vec2<i32> {
    let row = id.x / region.columns;
    return vec2(region.first_column + i32(id.x - row * region.columns), i32(row));
}

@compute @workgroup_size(GROUP_SIZE)
fn merge(@builtin(global_invocation_id) id: vec3<u32>) {
    let texel = region_texel(id);
    if texel.y < region.size.y {
        let at = locate(texel.x, region.corner.y + texel.y);
        let inside = slots_of_cells(texel.x, board.parity, region.span.x, region.span.y);
        let x = column_start(texel.x, board.parity) - FIRST_SLOT - region.corner.x;
        var given = array<Texel, PLANES>();
        var covered = select(Texel(), inside, region.blend == BLEND_REPLACE);
        #for plane in range(PLANES)
        given[{{ plane }}] = buffer_texel(x, u32(texel.y), {{ plane }}u) & inside;
        covered |= given[{{ plane }}];
        #endfor
        #for plane in range(PLANES)
        store(at, {{ plane }}, select(given[{{ plane }}], Texel(), region.blend == BLEND_ERASE) | (load(at, {{ plane }}) & ~covered));
        #endfor
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn commit(@builtin(global_invocation_id) id: vec3<u32>) {
    let texel = region_texel(id);
    if texel.y < region.size.y {
        let at = locate(texel.x, region.corner.y + texel.y);
        #for plane in range(PLANES)
        store(at, {{ plane }}, load(at, {{ plane }}));
        #endfor
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn wake(@builtin(global_invocation_id) id: vec3<u32>) {
    let offset = vec2(id.x % region.blocks.x, id.x / region.blocks.x);
    if offset.y < region.blocks.y {
        let place = region.first_block + vec2<i32>(offset);
        let edited = vec2(tile_of(region.corner.y), tile_of(region.corner.y + region.size.y - 1));
        let tiles = edited + vec2(-1, 1) * (MAX_DEPTH / TILE_ROWS);
        wake_tiles(board.parity, place.x, place.y, tiles, ~0u);
        mark_seen(place.x, place.y, tiles_between(place.y, edited.x - 1, min(edited.y + 1, last_tile())));
        mark_stale(0u, block_index(place.x, place.y));
        mark_stale(1u, block_index(place.x, place.y));
        wake_rim_near(board.parity, place.xx, tiles);
    }
}
