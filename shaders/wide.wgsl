// The second half of a generation of Larger than Life. An invocation walks down a strip with the count of each cell, as
// bit planes. From one row to the next, it adds the cells that come into the neighbourhood and takes off those that leave.
// So it starts 2 * RANGE rows above the strip, where nothing has come in yet.
//
// Those cells lie in pieces of at most 17 along a row, which 128 slots hold for 112 cells at once. Pieces of one width
// are first added slot by slot, and then summed across that width just once. gpu/pieces.rs cuts them.
//
// With IS_DIRECT there is no first half. The range is within the stagger and the board has no joins, so all that a texel
// needs is in the two of the source that it overlaps.

#include "spread.wgsl"

const BITS: i32 = {{ BITS }};
const COUNTS: i32 = {{ COUNTS }};

// A number for each slot, modulo 2^BITS, with its lowest bit first.
alias Number = array<Texel, BITS>;

@group(2) @binding(1) var spread_source: texture_2d<u32>;
// The offsets, the weight and the value's bit of each piece that is not written out here.
@group(2) @binding(2) var<storage, read> pieces: array<vec4<i32>>;
// Where a walk that takes several dispatches keeps its counts. Loading whole arrays would make naga's HLSL define
// their constructor twice.
@group(2) @binding(3) var<storage, read_write> kept: array<Texel>;

fn bit_of(value: i32, bit: u32) -> Texel {
    return Texel(0u - ((u32(value) >> bit) & 1u));
}

// `value` in the slots of `among`, and 0 elsewhere.
fn number(value: i32, among: Texel) -> Number {
    return array<Texel, BITS>({% for bit in range(BITS) %}among & bit_of(value, {{ bit }}u), {% endfor %});
}

// The sum of two numbers that is known to have only so many `bits`.
fn add(a: Number, b: Number, bits: i32) -> Number {
    var sum: Number;
    var carry = Texel();
    #for bit in range(BITS)
    sum[{{ bit }}] = select(Texel(), a[{{ bit }}] ^ b[{{ bit }}] ^ carry, {{ bit }} < bits);
    carry = majority(a[{{ bit }}], b[{{ bit }}], carry);
    #endfor
    return sum;
}

// For each slot, the number that is `by` slots to its right.
fn further(own: Number, by: i32) -> Number {
    return array<Texel, BITS>({% for bit in range(BITS) %}move_left(own[{{ bit }}], by), {% endfor %});
}

fn is_at_least(own: Number, threshold: i32) -> Texel {
    var is = Texel(~0u);
    #for bit in range(BITS)
    is = select(is | own[{{ bit }}], is & own[{{ bit }}], ((threshold >> {{ bit }}u) & 1) != 0);
    #endfor
    return is;
}

// The slots of two texels that are side by side, from slot `turn + by` of the left one. `by` is a multiple of 4. Words
// are turned by as much in every column, and the compiler may know by how much.
fn across(left: Texel, right: Texel, turn: i32, by: i32) -> Texel {
    let gap = (TEXEL_CELLS - 4 - by) / 4;
    return (move_left(left, turn) >> vec4(u32(by / 4))) | ((move_right(right, 4 - turn) << vec4(u32(max(gap, 0)))) >> vec4(u32(max(-gap, 0))));
}

// A plane of the source, from `offset` cells to the right of the first in a column of the destination.
fn from_source(column: i32, y: i32, plane: i32, offset: i32) -> Texel {
    let columns = column - i32(board.parity) + vec2(0, 1);
    let held = clamp(columns, vec2(0), vec2(board.columns - 1));
    let row = clamp(y, 0, board.size.y - 1);
    let is_held = select(vec2(0u), vec2(~0u), held == columns) & vec2(select(0u, ~0u, row == y));
    let left = load(locate(held.x, row), plane) & is_held.xxxx;
    let right = load(locate(held.y, row), plane) & is_held.yyyy;
    let stagger = select(STAGGER, TEXEL_CELLS - STAGGER, board.parity == 1u);
    return across(left, right, offset & 3, stagger + FIRST_SLOT + (offset & ~3));
}

fn from_spread(column: i32, y: i32, piece: vec4<i32>) -> Texel {
    let offset = piece.x + RANGE + STAGGER * i32(1u - board.parity);
    // Where the stagger cannot reach the next texel, the compiler can see which pieces share their loads.
    let is_clear = (piece.x + RANGE) % TEXEL_CELLS < TEXEL_CELLS - STAGGER;
    let further = select(offset, piece.x + RANGE, is_clear) / TEXEL_CELLS;
    let row = clamp(y, -RANGE, board.size.y + RANGE - 1);
    let left = textureLoad(spread_source, spread_coordinates(column + further, row, piece.w), 0);
    let right = textureLoad(spread_source, spread_coordinates(column + further + 1, row, piece.w), 0);
    let turn = (piece.x + RANGE) & 3;
    return across(left, right, turn, offset - further * TEXEL_CELLS - turn);
}

// The 128 cells from `piece.x` to the right of a column's first, and `piece.y` below row y. Rows that are too far
// above the strip's `top` to matter to it are dead.
fn fetch(column: i32, y: i32, top: i32, piece: vec4<i32>) -> Texel {
    #if IS_DIRECT
    let cells = from_source(column, y + piece.y, 0, piece.x);
    #else
    let cells = from_spread(column, y + piece.y, piece);
    #endif
    return select(Texel(), cells, y + piece.y >= top - RANGE);
}

// A piece of weight -1 adds its complement, which is 1 too much. Then no sum is negative, and each has few bits.
fn term(cells: Texel, weight: i32, is_weighted: bool) -> Number {
    return number(select(1, weight, is_weighted), cells ^ Texel(select(0u, ~0u, weight < 0 && !is_weighted)));
}

#for count in GROUPS
// The count of row y, from that of the row above.
fn next_count_{{ loop.index0 }}(above: Number, column: i32, y: i32, top: i32) -> Number {
    var change = number(0, Texel());
    #for group in count.groups
    {
        var sum_1 = number(0, Texel());
        #for piece in group.written
        sum_1 = add(sum_1, term(fetch(column, y, top, vec4({{ piece[0] }}, {{ piece[1] }}, 0, {{ piece[3] }})), {{ piece[2] }}, {{ group.is_weighted | lower }}), {{ group.bits[0] }});
        #endfor
        #if group.end > group.start
        for (var index = {{ group.start }}; index < {{ group.end }}; index++) {
            let piece = pieces[index];
            sum_1 = add(sum_1, term(fetch(column, y, top, piece), piece.z, {{ group.is_weighted | lower }}), {{ group.bits[0] }});
        }
        #endif
        #for step in group.steps
        let sum_{{ step[0] + step[1] }} = add(sum_{{ step[0] }}, further(sum_{{ step[1] }}, {{ step[0] }}), {{ group.bits[step[0] + step[1] - 1] }});
        #endfor
        change = add(change, sum_{{ group.width }}, BITS);
    }
    #endfor
    return add(add(above, number({{ count.correction }}, Texel(~0u)), BITS), change, BITS);
}
#endfor

// Where a count makes a cell alive next: a dead one, and a live one.
fn verdicts(count: Number) -> array<Texel, 2> {
    var found: array<Texel, 2>;
    #for thresholds in THRESHOLDS
    #set list = loop.index0
    #for threshold in thresholds
    found[{{ list }}] ^= is_at_least(count, {{ threshold }});
    #endfor
    #endfor
    return found;
}

// `slice.list` is the leg of the walk.
@compute @workgroup_size({{ STEP_GROUP_SIZE }})
fn step(@builtin(global_invocation_id) id: vec3<u32>) {
    let index = sliced_index(id, {{ STEP_GROUP_SIZE }}u);
    let parity = 1u - board.parity;
    let column = place_of(index).x;
    let top = place_of(index).y * spread.strip_rows;
    if index == 0u {
        count_pass();
    }
    let start = column_start(column, parity);
    let end = min(top + spread.strip_rows, board.size.y);
    let tiles = vec2(tile_of(top), tile_of(end - 1));
    for (var block_row = block_of(tiles.x); slice.list == 0u && top < end && block_row <= block_of(tiles.y); block_row++) {
        atomicAnd(&activity.blocks[block_index(column, block_row)].awake[parity], ~tiles_between(block_row, tiles.x, tiles.y));
    }
    // The other texture has the strip as it will be, unless something near it has changed.
    if top >= end || !is_stirred(vec2(start, top) - RANGE, vec2(start + TEXEL_CELLS, end) + RANGE - 1) {
        return;
    }
    var counts: array<Number, COUNTS>;
    #for count in range(COUNTS)
    counts[{{ count }}] = number({{ FIRST_COUNT }}, Texel(~0u));
    #endfor
    #if HAS_LEGS
    if slice.list > 0u {
        #for offset in range(COUNTS * BITS)
        counts[{{ offset // BITS }}][{{ offset % BITS }}] = kept[index * u32(COUNTS * BITS) + {{ offset }}u];
        #endfor
    }
    #endif
    let first = top - 2 * RANGE + i32(slice.list) * spread.leg_turns;
    let last = min(first + spread.leg_turns, end);
    let real = real_slots(column, parity);
    var changes = Texel();
    for (var y = first; y < last; y++) {
        #for count in range(COUNTS)
        counts[{{ count }}] = next_count_{{ count }}(counts[{{ count }}], column, y, top);
        #endfor
        if y >= top {
            var count = counts[0];
            #if COUNTS > 1
            let is_flipped = select(Texel(), Texel(~0u), ((vec4<i32>(WORDS) + y + spread.parity) & vec4(1)) != vec4(0));
            #for bit in range(BITS)
            count[{{ bit }}] = pick(is_flipped, counts[1][{{ bit }}], count[{{ bit }}]);
            #endfor
            #endif
            var cells = Cells();
            #for plane in range(PLANES)
            cells[{{ plane }}] = real & from_source(column, y, {{ plane }}, -FIRST_SLOT);
            #endfor
            let found = verdicts(count);
            let next = age(cells, real & pick(cells[0], move_right(found[1], FIRST_SLOT), move_right(found[0], FIRST_SLOT)));
            #for plane in range(PLANES)
            store(locate(column, y), {{ plane }}, next[{{ plane }}]);
            changes |= next[{{ plane }}] ^ cells[{{ plane }}];
            #endfor
        }
    }
    #if HAS_LEGS
    #for offset in range(COUNTS * BITS)
    kept[index * u32(COUNTS * BITS) + {{ offset }}u] = counts[{{ offset // BITS }}][{{ offset % BITS }}];
    #endfor
    #endif
    let rows = vec2(max(first, top), last - 1);
    for (var block_row = block_of(tile_of(rows.x)); rows.x <= rows.y && block_row <= block_of(tile_of(rows.y)); block_row++) {
        mark_stale(parity, block_index(column, block_row));
        atomicOr(&activity.blocks[block_index(column, block_row)].awake[parity], select(0u, tiles_between(block_row, tiles.x, tiles.y), merge_words(changes) != 0u));
    }
    if slice.list == 0u {
        atomicAdd(&activity.awake_tiles[column & 31], u32(tiles.y - tiles.x + 1));
    }
}
