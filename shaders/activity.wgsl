// Which parts of the board need work.
//
// A pass that changes a cell wakes the tiles within its depth of it, and at least within HALO cells. Any other tile
// would get from the next pass just what the destination texture already holds.
//
// The rim is the tiles that read across joined edges. It wakes and sleeps as one.
//
// Whatever a pass both reads and writes is kept twice. It takes from the copy of its source texture, and
// leaves work in the copy of its destination.

#include "board.wgsl"

const GROUP_SIZE: u32 = {{ GROUP_SIZE }};

const RIM_NONE = 0u;
const RIM_ON_DEMAND = 1u;
const RIM_ALWAYS = 2u;

// The most generations in a pass of any kernel.
const MAX_DEPTH: i32 = {{ MAX_DEPTH }};

const BLOCK_TILES: i32 = 32;
const BLOCK_ROWS: i32 = BLOCK_TILES * TILE_ROWS;

struct Block {
    // Tiles for the next pass to step.
    awake: array<atomic<u32>, 2>,
    // In every 32nd block down a column: which of the 32 from here may have tiles awake.
    awake_blocks: array<atomic<u32>, 2>,
    // A superset of the tiles that have ever been within HALO cells of a live cell, apart from those that are awake.
    seen: atomic<u32>,
    // The tiles that the census, and the levels that the density pyramid, must read again.
    uncounted: array<atomic<u32>, 2>,
    stale_levels: array<atomic<u32>, 2>,
}

// The fields before the blocks match `gpu_data::Activity` in gpu/board.rs.
struct Activity {
    // Running totals of the tiles that passes found awake. They are many so that few invocations share one.
    awake_tiles: array<atomic<u32>, 32>,
    seen_tiles: array<atomic<u32>, 32>,
    // The same for the approximate number of tiles that the tile kernel changed.
    changed_tiles: array<atomic<u32>, 32>,
    passes: array<u32, 2>,
    // The rim is awake if this equals `passes`.
    rim_pass: array<atomic<u32>, 2>,
    blocks: array<Block>,
}

// Long work is cut into slices, one a dispatch. Matches `Slice` in gpu/slice.rs.
struct Slice {
    index: u32,
    count: u32,
    // The tiles that an invocation takes.
    tiles: i32,
    // 0 for a direct pass, or else one more than the number of the list that it uses.
    list: u32,
    // Set bits count as changed or as out of date, whatever the cells say.
    forced: u32,
    // Workgroups in each slice of the halo.
    halo_groups: u32,
    // The generations in a pass of the tile kernel, and the circuit of the first.
    depth: u32,
    phase: u32,
}

@group(0) @binding(2) var destination: texture_storage_2d<rgba32uint, write>;
@group(0) @binding(3) var<storage, read_write> activity: Activity;
@group(1) @binding(0) var<uniform> slice: Slice;

// The index of an invocation in the whole of its work. Slices take workgroups in turn, so that each gets its
// share of whatever part of the board is busy.
fn sliced_index(id: vec3<u32>, group_size: u32) -> u32 {
    return (id.x / group_size * slice.count + slice.index) * group_size + id.x % group_size;
}

#if RESIDENT_TEXELS is undefined
fn store(at: vec2<i32>, plane: i32, cells: Texel) {
    textureStore(destination, coordinates(at, plane), cells);
}
#endif

fn block_index(column: i32, block_row: i32) -> i32 {
    return block_row * board.columns + column;
}

// The column and row of the thing with this index, where a row has one for each column of the board.
fn place_of(index: u32) -> vec2<i32> {
    let row = index / u32(board.columns);
    return vec2(i32(index - row * u32(board.columns)), i32(row));
}

// The rows of the board that a block has: the first, and the one after the last.
fn block_rows(block_row: i32) -> vec2<i32> {
    return min(vec2(block_row, block_row + 1) * BLOCK_ROWS, vec2(board.size.y));
}

fn tile_of(y: i32) -> i32 {
    return y >> firstTrailingBit(u32(TILE_ROWS));
}

fn block_of(tile: i32) -> i32 {
    return tile >> firstTrailingBit(u32(BLOCK_TILES));
}

fn last_tile() -> i32 {
    return tile_of(board.size.y - 1);
}

// The bits from `first` to `last`, as far as a word has them.
fn bit_range(first: i32, last: i32) -> u32 {
    let bits = (~0u << u32(max(first, 0))) & (~0u >> u32(max(31 - last, 0)));
    return select(0u, bits, first < 32 && last >= 0);
}

// The tiles of a block that are among those from `first` to `last` of its column.
fn tiles_between(block_row: i32, first: i32, last: i32) -> u32 {
    return bit_range(first - block_row * BLOCK_TILES, last - block_row * BLOCK_TILES);
}

// Wakes those `among` a block's tiles that are in a range (first and last), for the next pass that reads texture
// `parity`. A tile past the board is never claimed, and its bit would hide the block's next waking.
fn wake_tiles(parity: u32, column: i32, block_row: i32, range: vec2<i32>, among: u32) {
    let tiles = among & tiles_between(block_row, range.x, min(range.y, last_tile()));
    if atomicOr(&activity.blocks[block_index(column, block_row)].awake[parity], tiles) == 0u {
        let leader = block_index(column, block_row & ~31);
        atomicOr(&activity.blocks[leader].awake_blocks[parity], 1u << u32(block_row & 31));
    }
}

fn mark_stale(parity: u32, index: i32) {
    atomicStore(&activity.blocks[index].uncounted[parity], ~0u);
    atomicStore(&activity.blocks[index].stale_levels[parity], ~0u);
}

fn is_side_column(column: i32) -> bool {
    return column == 0 || column_start(column + 1, 1u) + HALO > board.size.x;
}

fn is_rim_awake() -> bool {
    let is_woken = atomicLoad(&activity.rim_pass[board.parity]) == activity.passes[board.parity];
    return board.rim == RIM_ALWAYS || (board.rim == RIM_ON_DEMAND && is_woken);
}

fn wake_rim(parity: u32) {
    atomicStore(&activity.rim_pass[parity], activity.passes[board.parity] + (parity ^ board.parity));
}

// Wakes the rim if any of it is in these `columns` and `tiles` (first and last). No tile of it steps otherwise,
// because the halo is filled only while it is awake.
fn wake_rim_near(parity: u32, columns: vec2<i32>, tiles: vec2<i32>) {
    if columns.x == 0 || is_side_column(columns.y) || tiles.x <= 0 || tiles.y >= tile_of(board.size.y - HALO) {
        wake_rim(parity);
    }
}

// One invocation of each pass calls this.
fn count_pass() {
    activity.passes[1u - board.parity] = activity.passes[board.parity] + 1u;
}

// Puts the tiles of `mask` to sleep in block `index`, and returns all of the block's tiles that were awake.
fn take_awake_tiles(index: i32, mask: u32) -> u32 {
    return atomicAnd(&activity.blocks[index].awake[board.parity], ~mask);
}

fn record_stepped_tiles(column: i32, block_row: i32, tiles: u32) {
    mark_stale(1u - board.parity, block_index(column, block_row));
    atomicAdd(&activity.awake_tiles[column & 31], countOneBits(tiles));
}

fn mark_seen(column: i32, block_row: i32, tiles: u32) {
    let seen = &activity.blocks[block_index(column, block_row)].seen;
    let unseen = tiles & ~atomicLoad(seen);
    if unseen != 0u {
        // Another invocation may be marking the same tiles.
        atomicAdd(&activity.seen_tiles[column & 31], countOneBits(unseen & ~atomicOr(seen, unseen)));
    }
}

// Those of a block's `requested` tiles that this pass has to step. The caller must step them.
fn claim_tiles(column: i32, block_row: i32, requested: u32, with_rim: bool) -> u32 {
    var tiles = take_awake_tiles(block_index(column, block_row), requested);
    let ends = u32(block_row == 0) | tiles_between(block_row, tile_of(board.size.y - HALO), last_tile());
    tiles |= select(0u, select(ends, ~0u, is_side_column(column)), with_rim);
    tiles &= requested;
    if tiles != 0u {
        record_stepped_tiles(column, block_row, tiles);
        mark_seen(column, block_row, tiles);
    }
    return tiles;
}
