// Turns the awake tiles into a list of strips, and sizes the dispatches that step them.

#include "activity.wgsl"
#include "strips.wgsl"

const SHORT_TILES: i32 = {{ SHORT_TILES }};

// The workgroups of each slice of the step, and the strips listed: long ones from the front of `strips`, and
// short ones from the back. A pass fills one of the two, and empties the other for the next.
struct List {
    groups: array<atomic<u32>, 3>,
    strips: atomic<u32>,
    long_strips: atomic<u32>,
    short_strips: atomic<u32>,
}

// Matches `gpu_data::Dispatches` in gpu/plan.rs.
struct Dispatches {
    lists: array<List, 2>,
    halo_groups: array<u32, 3>,
    step_group_size: u32,
}

@group(2) @binding(0) var<storage, read_write> strips: array<vec2<u32>>;
@group(2) @binding(1) var<storage, read_write> dispatches: Dispatches;

// What a strip reads above and below itself, in half tiles.
const OVERLAP: i32 = 3;

// The first of `tiles`, and those that a strip of `height` tiles from there reaches.
fn first_strip(tiles: u32, height: i32) -> u32 {
    return tiles & ((~0u >> u32(BLOCK_TILES - height)) << firstTrailingBit(tiles));
}

fn count_strips(tiles: u32, height: i32) -> i32 {
    var count = 0;
    for (var rest = tiles; rest != 0u; rest ^= first_strip(rest, height)) {
        count++;
    }
    return count;
}

// Long and short strips are listed apart, so that invocations that run together finish together.
// Gives how many there are.
fn list_tiles(column: i32, block_row: i32, tiles: u32) -> u32 {
    let heights = vec2(SHORT_TILES, clamp(slice.tiles, SHORT_TILES, BLOCK_TILES));
    let counts = vec2(count_strips(tiles, heights.x), count_strips(tiles, heights.y));
    let costs = counts * (2 * heights + OVERLAP);
    let is_long = costs.y < costs.x;
    let count = u32(select(counts.x, counts.y, is_long));
    var index: u32;
    if is_long {
        index = atomicAdd(&dispatches.lists[slice.list - 1u].long_strips, count);
    } else {
        index = arrayLength(&strips) - count - atomicAdd(&dispatches.lists[slice.list - 1u].short_strips, count);
    }
    for (var rest = tiles; rest != 0u; index++) {
        let taken = first_strip(rest, select(heights.x, heights.y, is_long));
        let first = i32(firstTrailingBit(taken));
        let height = i32(firstLeadingBit(taken)) + 1 - first;
        strips[index] = pack_strip(Strip(column, block_row * BLOCK_TILES + first, height));
        rest ^= taken;
    }
    return count;
}

// An invocation takes 32 blocks of a column, and looks only at those that may be awake.
@compute @workgroup_size(GROUP_SIZE)
fn list_awake(@builtin(global_invocation_id) id: vec3<u32>) {
    let with_rim = is_rim_awake();
    if id.x == 0u {
        count_pass();
        dispatches.halo_groups[0] = select(0u, slice.halo_groups, with_rim);
        let next = &dispatches.lists[2u - slice.list];
        atomicStore(&next.groups[0], 0u);
        atomicStore(&next.strips, 0u);
        atomicStore(&next.long_strips, 0u);
        atomicStore(&next.short_strips, 0u);
    }
    let column = place_of(id.x).x;
    let first = place_of(id.x).y * 32;
    let last = block_of(last_tile()) - first;
    if last < 0 {
        return;
    }
    var pending = atomicExchange(&activity.blocks[block_index(column, first)].awake_blocks[board.parity], 0u);
    pending |= select(0u, select(~bit_range(1 - first, last - 2), ~0u, is_side_column(column)), with_rim);
    var listed = 0u;
    for (pending &= bit_range(0, last); pending != 0u; pending &= pending - 1u) {
        let block_row = first + i32(firstTrailingBit(pending));
        let tiles = claim_tiles(column, block_row, tiles_between(block_row, 0, last_tile()), with_rim);
        if tiles != 0u {
            listed += list_tiles(column, block_row, tiles);
        }
    }
    if listed != 0u {
        let list = &dispatches.lists[slice.list - 1u];
        let per_turn = dispatches.step_group_size * slice.count;
        atomicMax(&list.groups[0], (atomicAdd(&list.strips, listed) + listed + per_turn - 1u) / per_turn);
    }
}

// The seen tiles of a block and of the blocks on either side of it, since the stagger may put a cell in any of them.
fn load_nearby_seen_tiles(column: i32, block_row: i32) -> u32 {
    if block_row < 0 || block_row > block_of(last_tile()) {
        return 0u;
    }
    let beside = clamp(column + vec2(-1, 1), vec2(0), vec2(board.columns - 1));
    return atomicLoad(&activity.blocks[block_index(column, block_row)].seen)
        | atomicLoad(&activity.blocks[block_index(beside.x, block_row)].seen)
        | atomicLoad(&activity.blocks[block_index(beside.y, block_row)].seen);
}

// For a pass of another kernel or depth than the last: a tile that slept through one number of generations may not
// sleep through this one. It wakes the seen tiles, and `slice.tiles` tiles above and below them.
@compute @workgroup_size(GROUP_SIZE)
fn wake_seen(@builtin(global_invocation_id) id: vec3<u32>) {
    let index = sliced_index(id, GROUP_SIZE);
    if index >= board.block_count {
        return;
    }
    if index == 0u {
        wake_rim(board.parity);
    }
    let place = place_of(index);
    let own = load_nearby_seen_tiles(place.x, place.y);
    var tiles = own;
    if slice.tiles > 0 {
        let above = load_nearby_seen_tiles(place.x, place.y - 1);
        let below = load_nearby_seen_tiles(place.x, place.y + 1);
        for (var distance = 1u; distance <= u32(slice.tiles); distance++) {
            tiles |= (own << distance) | (own >> distance) | (above >> (32u - distance)) | (below << (32u - distance));
        }
    }
    if tiles != 0u {
        wake_tiles(board.parity, place.x, place.y, vec2(0, last_tile()), tiles);
    }
}
