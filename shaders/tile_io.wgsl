// Moves the rows of one invocation of tile.wgsl between the textures and its registers.
//
// A row is WIDTH segments of 128 cells. A segment is interleaved like a texel, but all of its slots hold cells. So word
// k of consecutive texels is a bit stream in 28-bit digits, and word k of a row is the same stream in 32-bit digits:
//
//     source texels    |  112  |  112  |  112  |  112  |  112  |  112  |
//     segments               |   128   |   128   |   128   |   128   |
//     stored texels            |  112  |  112  |  112  |  112  |
//                            '-' SIDE_HALO
//
// Cells across joined edges are gathered here, so this kernel reads neither the halo texture nor a torus's copies.

#include "edges.wgsl"
#include "states.wgsl"

// gpu/tile/shape.rs documents these.
const WIDTH: i32 = {{ TILE_WIDTH }};
const ROWS: i32 = {{ TILE_ROWS_PER_LANE }};
const COLUMNS: i32 = {{ TILE_COLUMNS }};
const SEGMENT_CELLS: i32 = 128;
const WIDTH_CELLS: i32 = WIDTH * SEGMENT_CELLS;
const SIDE_HALO: i32 = (WIDTH_CELLS - COLUMNS * TEXEL_CELLS) / 2;

const IS_JOINED = vec2({{ IS_JOINED[0] | lower }}, {{ IS_JOINED[1] | lower }});
// Crossing the edges of CROSSING_AXIS may shift or reverse the position along SHIFTED_AXIS. The other join is plain.
const SHIFTED_AXIS: i32 = {{ SHIFTED_AXIS }};
const CROSSING_AXIS: i32 = 1 - SHIFTED_AXIS;
const IS_TWISTED = {{ IS_TWISTED | lower }};
// Whether every join moves cells by a multiple of 4, which keeps each cell in its word of the texel.
const IS_WORD_ALIGNED = {{ IS_WORD_ALIGNED | lower }};

alias Segments = array<Texel, WIDTH>;
alias LaneRows = array<array<Cells, WIDTH>, ROWS>;

// One plane of WIDTH_CELLS cells of row `y` of the source, from `offset` cells into `column`. Cells that are off the
// board have arbitrary values.
fn load_segments(column: i32, offset: i32, y: i32, plane: i32) -> Segments {
    let word_rotation = select(u32(offset), 0u, IS_WORD_ALIGNED) & 3u;
    #set texel_count = (111 + 128 * TILE_WIDTH + 111) // 112
    #for index in range(texel_count)
    let texel_{{ index }} = load(locate(clamp(column + {{ index }}, 0, board.columns - 1), y), plane);
    #endfor
    // Bit 0 of the first digit is bit 0 of the first texel. The outer bits of a texel are zero, so no mask is needed.
    #for digit in range(TILE_WIDTH + 1)
    let digit_{{ digit }} = rotate_words(Texel()
        #for index in range(texel_count) if -30 < 28 * index - 32 * digit < 30
        #set shift = 28 * index - 32 * digit
        | (texel_{{ index }} {{ "<<" if shift > 0 else ">>" }} vec4({{ shift | abs }}u))
        #endfor
    , word_rotation);
    #endfor
    let shifts = vec4(u32(offset + FIRST_SLOT) >> 2u) + ((WORDS + word_rotation) >> vec4(2u));
    return array(
        #for segment in range(TILE_WIDTH)
        (digit_{{ segment }} >> shifts) | (digit_{{ segment + 1 }} << (32u - shifts)),
        #endfor
    );
}

// The slots of `segment` that hold the cells from index `span.x` of a row up to `span.y`.
fn mask_segment(segment: i32, span: vec2<i32>) -> Texel {
    return slots_from(span.x - segment * SEGMENT_CELLS) & ~slots_from(span.y - segment * SEGMENT_CELLS);
}

fn mask_if(condition: bool) -> Texel {
    return Texel(select(0u, ~0u, condition));
}

// A rectangle of the tiled plane that lies within one copy of the board.
struct Patch {
    // The board cell at its top-left corner.
    cell: vec2<i32>,
    // The distance to the edges of that copy.
    size: vec2<i32>,
    // Whether board coordinates decrease along SHIFTED_AXIS.
    is_reversed: bool,
}

// The quotient and the non-negative remainder of `value` / `divisor`.
fn divide_euclidean(value: i32, divisor: i32) -> vec2<i32> {
    let sign = value >> 31u;
    let quotient = i32(u32(value ^ sign) / u32(divisor)) ^ sign;
    return vec2(quotient, value - quotient * divisor);
}

fn find_patch(position: vec2<i32>) -> Patch {
    if !any(IS_JOINED) {
        return Patch(position, board.size - position, false);
    }
    let crossings = divide_euclidean(position[CROSSING_AXIS], board.size[CROSSING_AXIS]);
    let is_reversed = IS_TWISTED && (crossings.x & 1) != 0;
    let side = board.size[SHIFTED_AXIS];
    let shift = board.shift[SHIFTED_AXIS];
    let shifted = position[SHIFTED_AXIS] + select(crossings.x * shift, 0, IS_TWISTED);
    let along = divide_euclidean(select(shifted, side - 1 - shifted - shift, is_reversed), side).y;
    let cell = vec2(along, crossings.y);
    let size = vec2(select(side - along, along + 1, is_reversed), board.size[CROSSING_AXIS] - crossings.y);
    return Patch(select(cell, cell.yx, SHIFTED_AXIS == 1), select(size, size.yx, SHIFTED_AXIS == 1), is_reversed);
}

// XORs the cells of `found` into `rows`, from index `start` (x, row) up to `end`.
fn xor_patch(rows: ptr<function, LaneRows>, found: Patch, start: vec2<i32>, end: vec2<i32>) {
    let is_mirrored = found.is_reversed && SHIFTED_AXIS == 0;
    let row_step = select(1, -1, found.is_reversed && SHIFTED_AXIS == 1);
    let x = found.cell.x + select(-start.x, start.x - (WIDTH_CELLS - 1), is_mirrored);
    let column = divide_euclidean(x - column_start(0, board.parity), TEXEL_CELLS);
    #for segment in range(TILE_WIDTH)
    let mask_{{ segment }} = mask_segment({{ segment }}, vec2(start.x, end.x));
    #endfor
    #for row in range(TILE_ROWS_PER_LANE)
    {
        // Row -1 is zero in both textures.
        let y = select(-1, found.cell.y + ({{ row }} - start.y) * row_step, start.y <= {{ row }} && {{ row }} < end.y);
        #for plane in range(PLANES)
        let loaded_{{ plane }} = load_segments(column.x, column.y, y, {{ plane }});
        #for segment in range(TILE_WIDTH)
        (*rows)[{{ row }}][{{ segment }}][{{ plane }}] ^= mask_{{ segment }}
            & select(loaded_{{ plane }}[{{ segment }}], reverse_slots(loaded_{{ plane }}[{{ TILE_WIDTH - 1 - segment }}]), is_mirrored);
        #endfor
        #endfor
    }
    #endfor
}

// XORs the source's cells from `corner` into `rows`, following the joins, as far as `reach` cells from the board.
fn xor_joined_rows(rows: ptr<function, LaneRows>, corner: vec2<i32>, reach: i32) {
    let margin = select(vec2(0), vec2(reach + 2 * STAGGER, reach), IS_JOINED);
    let first = max(-margin - corner, vec2(0));
    let limit = min(board.size + margin - corner, vec2(WIDTH_CELLS, ROWS));
    var start = first;
    while all(start < limit) {
        let found = find_patch(corner + start);
        let end = min(start + found.size, limit);
        xor_patch(rows, found, start, end);
        let is_line_complete = end[SHIFTED_AXIS] == limit[SHIFTED_AXIS];
        start[SHIFTED_AXIS] = select(end[SHIFTED_AXIS], first[SHIFTED_AXIS], is_line_complete);
        start[CROSSING_AXIS] = select(start[CROSSING_AXIS], end[CROSSING_AXIS], is_line_complete);
    }
}

// XORs the source's cells into `rows`, for a tile that stores from `column`. It ignores the joins, so only the cells on
// the board are valid. Each branch has constant shifts, which takes a third of the instructions of `xor_patch`.
fn xor_board_rows(rows: ptr<function, LaneRows>, column: i32, top: i32) {
    #for parity in range(2)
    {{ "if board.parity == 0u" if parity == 0 else "else" }} {
        const START = 2 * TEXEL_CELLS + STAGGER * {{ 1 - 2 * parity }} - SIDE_HALO;
        #for row in range(TILE_ROWS_PER_LANE)
        #for plane in range(PLANES)
        {
            let y = clamp(top + {{ row }}, 0, board.size.y - 1);
            let loaded = load_segments(column - 2 + START / TEXEL_CELLS, START % TEXEL_CELLS, y, {{ plane }});
            #for segment in range(TILE_WIDTH)
            (*rows)[{{ row }}][{{ segment }}][{{ plane }}] ^= loaded[{{ segment }}];
            #endfor
        }
        #endfor
        #endfor
    }
    #endfor
}

// Stores `rows`, less the side halos, from `first_column` and row `top` of the destination.
fn store_rows(rows: ptr<function, LaneRows>, first_column: i32, top: i32) {
    let parity = 1u - board.parity;
    let span = select(vec2(0, board.size.x), wrapped_span(parity), {{ WRAPS_ACROSS | lower }});
    #set halo_bits = (128 * TILE_WIDTH - 112 * TILE_COLUMNS) // 8
    #for column in range(TILE_COLUMNS)
    let mask_{{ column }} = slots_of_cells(first_column + {{ column }}, parity, span.x, span.y);
    #endfor
    #for row in range(TILE_ROWS_PER_LANE)
    #for column in range(TILE_COLUMNS)
    if top + {{ row }} < board.size.y && first_column + {{ column }} < board.columns {
        #for plane in range(PLANES)
        store(locate(first_column + {{ column }}, top + {{ row }}), {{ plane }}, mask_{{ column }} & (Texel()
            #for segment in range(TILE_WIDTH) if -32 < 32 * segment - 28 * column - halo_bits < 28
            #set shift = 32 * segment - 28 * column - halo_bits + 2
            | ((*rows)[{{ row }}][{{ segment }}][{{ plane }}] {{ "<<" if shift > 0 else ">>" }} vec4({{ shift | abs }}u))
            #endfor
        ));
        #endfor
    }
    #endfor
    #endfor
}
