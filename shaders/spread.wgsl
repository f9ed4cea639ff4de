// The first half of a generation of Larger than Life: lays out what the cells count for, so that wide.wgsl can read
// any 128 of them in a row from two texels, and needs no topology.
//
// The spread has the board and RANGE cells round it. Its texels are 112 cells apart, as the board's are, but all 128
// slots are filled. Each has a plane for each bit of a cell's value.

#include "activity.wgsl"
#include "states.wgsl"

const RANGE: i32 = {{ RANGE }};
const VALUE_BITS: i32 = {{ VALUE_BITS }};

// Matches `gpu_data::Spread` in gpu/wide.rs.
struct Spread {
    // Whether the board is joined along each axis.
    wraps: vec2<u32>,
    columns: i32,
    // The texture has 2 to this power texels in a row.
    shift: u32,
    strip_rows: i32,
    // The turns of a strip's walk that one dispatch takes.
    leg_turns: i32,
    // 1 if the board's top-left cell is a triangle that is upside down.
    parity: i32,
}

@group(2) @binding(0) var<uniform> spread: Spread;

// The x of slot 0 of the spread's column 0.
const SPREAD_START = -2 * STAGGER - RANGE;

// A column's rows lie one after another.
fn spread_coordinates(column: i32, y: i32, bit: i32) -> vec2<i32> {
    let at = (column * (board.size.y + 2 * RANGE) + y + RANGE) * VALUE_BITS + bit;
    return vec2(at & ((1 << spread.shift) - 1), at >> spread.shift);
}

// Whether the last generation or an edit may have changed a cell from `first` to `last`, which may be past the edges.
// Whatever changes a tile wakes only that one, and no tile is claimed.
fn is_stirred(first: vec2<i32>, last: vec2<i32>) -> bool {
    let rows_of_blocks = block_of(last_tile()) + 1;
    // Across a join, the last column or block may have next to none of the board.
    let slack = vec2(2, 1);
    let units = vec2(TEXEL_CELLS, BLOCK_ROWS);
    let size = vec2(board.columns, rows_of_blocks);
    let margin = vec2(2 * STAGGER, 0);
    let before = select(vec2(0), slack, first < vec2(0));
    // Nothing that is divided is negative, which not every driver defines.
    let start = (first + 8 * units) / units - 8 - before;
    let end = (last + margin + 8 * units) / units - 8 + select(vec2(0), slack, last >= board.size);
    let count = min(end - start + 1, size);
    let is_across_join = spread.wraps.y != 0u && (first.y < 0 || last.y >= board.size.y);
    var awake = slice.forced;
    for (var index = 0; index < count.x * count.y; index++) {
        let place = (start + 16 * size + vec2(index % count.x, index / count.x)) % size;
        let near = select(tiles_between(place.y, tile_of(first.y), tile_of(last.y)), ~0u, is_across_join);
        awake |= near & atomicLoad(&activity.blocks[block_index(place.x, place.y)].awake[board.parity]);
    }
    return awake != 0u;
}

#if IS_SPREADING
@group(2) @binding(1) var spread_destination: texture_storage_2d<rgba32uint, write>;

// The bits of each cell's value that differ from those of a dead cell.
fn values(cells: Cells) -> array<Texel, VALUE_BITS> {
{{ VALUES }}}

fn wrapped(at: i32, axis: i32) -> i32 {
    let side = board.size[axis];
    return select(at, (at + side * (RANGE / side + 1)) % side, spread.wraps[axis] != 0u);
}

// The same for a place that is at most just past the board.
fn next_place(at: i32, axis: i32) -> i32 {
    return select(at, 0, at == board.size[axis] && spread.wraps[axis] != 0u);
}

// An invocation fills a column for `slice.tiles` rows.
@compute @workgroup_size(GROUP_SIZE)
fn lay_out(@builtin(global_invocation_id) id: vec3<u32>) {
    let index = i32(sliced_index(id, GROUP_SIZE));
    // Invocations that are side by side read texels that are.
    let parts = (board.size.y + 2 * RANGE + slice.tiles - 1) / slice.tiles;
    let place = select(vec2(index % spread.columns, index / spread.columns), vec2(index / parts, index % parts), TRANSPOSED);
    let column = place.x;
    let first = vec2(SPREAD_START, -RANGE) + place * vec2(TEXEL_CELLS, slice.tiles);
    let end = min(first + vec2(128, slice.tiles), board.size + RANGE);
    let bottom = select(first.y, end.y, column < spread.columns && is_stirred(first, max(end - 1, first)));
    let left = max(first.x, select(0, -RANGE, spread.wraps.x != 0u));
    let own_left = wrapped(left, 0);
    var row = wrapped(first.y, 1);
    for (var y = first.y; y < bottom; y++) {
        var cells = Cells();
        // Each turn copies the cells that are in one texel of the board.
        var x = left;
        var own = own_left;
        loop {
            let source_column = column_of(own, board.parity);
            let start = column_start(source_column, board.parity);
            let length = min(start + TEXEL_CELLS, board.size.x) - own;
            let is_on_board = length > 0 && u32(row) < u32(board.size.y) && x < end.x;
            let at = locate(source_column, clamp(row, 0, board.size.y - 1));
            let slot = own - start + FIRST_SLOT;
            // A texel has nothing outside the board, and what it has before `own` is either moved off or the same.
            let by = clamp(x - first.x - slot, -124, 124);
            let wanted = select(Texel(), Texel(~0u), is_on_board);
            #for plane in range(PLANES)
            cells[{{ plane }}] |= move_by(load(at, {{ plane }}) & wanted, by);
            #endfor
            x += length;
            own = next_place(own + length, 0);
            continuing {
                break if !is_on_board || x >= end.x || own >= board.size.x;
            }
        }
        row = next_place(row + 1, 1);
        let bits = values(cells);
        #for bit in range(VALUE_BITS)
        textureStore(spread_destination, spread_coordinates(column, y, {{ bit }}), bits[{{ bit }}]);
        #endfor
    }
}
#endif
