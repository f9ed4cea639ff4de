// A pass: each invocation finds a strip of awake tiles, walks down it, and wakes what lies near its changes.
//
// In a direct pass each invocation has its own place on the board, and looks there for awake tiles. In a listed
// pass it takes a strip from plan.wgsl, so that a board that mostly sleeps needs few invocations.

#include "strips.wgsl"
#include "walk.wgsl"

const SLEEP = {{ SLEEP | lower }};

// Matches `List` in plan.wgsl.
struct ListSize {
    groups: array<u32, 3>,
    strips: u32,
    long_strips: u32,
    short_strips: u32,
}

@group(2) @binding(0) var<storage, read> strips: array<vec2<u32>>;
@group(2) @binding(1) var<storage, read> list_sizes: array<ListSize, 2>;

// Wakes what lies near the changes that `walk_down` found in a strip.
fn wake_around(strip: Strip, height: i32, changes: u32, parts: u32) {
    let parity = 1u - board.parity;
    let origin = column_start(strip.column, parity) - FIRST_SLOT;
    let top = strip.first_tile * TILE_ROWS;
    let shift = part_shift(height);
    let first = vec2(origin, top) + vec2<i32>(firstTrailingBit(vec2(changes, parts)) << vec2(2u, shift));
    let last = vec2(origin, top) + vec2<i32>((firstLeadingBit(vec2(changes, parts)) + 1u) << vec2(2u, shift)) - 1;
    let tiles = vec2(max(tile_of(first.y) - 1, 0), min(tile_of(last.y) + 1, last_tile()));
    let columns = vec2(column_of(first.x - HALO, board.parity), column_of(last.x + HALO, board.parity));
    // The copies of a wrapped board reach farther in from its right edge than the halo does.
    wake_rim_near(parity, vec2(columns.x, column_of(last.x + 2 * STAGGER, board.parity)), tiles);
    for (var block_row = block_of(tiles.x); block_row <= block_of(tiles.y); block_row++) {
        let near = tiles_near(parts, strip.first_tile - block_row * BLOCK_TILES);
        for (var column = columns.x; column <= columns.y; column++) {
            wake_tiles(parity, column, block_row, tiles, select(near, ~0u, height > BLOCK_ROWS));
        }
    }
}

// The tiles of a block that are among `tiles` or next to them, where the first of those is `offset` into it.
fn tiles_near(tiles: u32, offset: i32) -> u32 {
    let by = offset + vec3(-1, 0, 1);
    let moved = select(vec3(tiles) >> vec3<u32>(-by), vec3(tiles) << vec3<u32>(by), by >= vec3(0));
    let within = select(vec3(0u), moved, abs(by) < vec3(BLOCK_TILES));
    return within.x | within.y | within.z;
}

fn listed_strip(index: u32) -> Strip {
    let size = list_sizes[slice.list - 1u];
    if index >= size.strips {
        return Strip();
    }
    let from_back = arrayLength(&strips) - 1u - (index - size.long_strips);
    return unpack_strip(strips[select(from_back, index, index < size.long_strips)]);
}

// From the first to the last awake tile in an invocation's own place.
fn direct_strip(index: u32) -> Strip {
    if index == 0u {
        count_pass();
    }
    let place = place_of(index);
    let own = vec2(place.y * slice.tiles, min((place.y + 1) * slice.tiles - 1, last_tile()));
    let with_rim = is_rim_awake();
    var awake = vec2(own.y + 1, 0);
    for (var block_row = block_of(own.x); block_row <= block_of(own.y); block_row++) {
        let tiles = claim_tiles(place.x, block_row, tiles_between(block_row, own.x, own.y), with_rim);
        let ends = block_row * BLOCK_TILES + vec2<i32>(vec2(firstTrailingBit(tiles), firstLeadingBit(tiles) + 1u));
        awake = select(awake, vec2(min(awake.x, ends.x), ends.y), tiles != 0u);
    }
    return Strip(place.x, awake.x, awake.y - awake.x);
}

@compute @workgroup_size(STEP_GROUP_SIZE)
fn step(@builtin(global_invocation_id) id: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    var strip: Strip;
    if slice.list == 0u {
        strip = direct_strip(sliced_index(id, STEP_GROUP_SIZE));
    } else {
        strip = listed_strip(sliced_index(id, STEP_GROUP_SIZE));
    }
    if strip.tiles <= 0 {
        return;
    }
    let top = strip.first_tile * TILE_ROWS;
    let height = min(strip.tiles * TILE_ROWS, board.size.y - top);
    let found = walk_down(strip.column, top, height, lane);
    let all = vec2(merge_words(slots(FIRST_SLOT, END_SLOT)), bit_range(0, (height - 1) >> part_shift(height)));
    let changed = select(all, found | (all & vec2(slice.forced)), SLEEP);
    if changed.x != 0u {
        wake_around(strip, height, changed.x, changed.y);
    }
}
