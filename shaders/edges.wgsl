// Where a pass finds the cells that lie across joined edges. There are three ways, and gpu/edges.rs picks one.
//
// A plain torus wraps within the pass. Rows past the bottom are read from the top. The texels at the sides
// also hold copies of the far side, so that an invocation there finds its 128 cells in two texels as any other
// does. One of the two comes from the far side, and the copies are stepped like the cells round them:
//
//     x            -24  -16   0                     W   W + 8
//     texture 0     |  copies |        board        |
//     texture 1          | .. |        board        | .. |
//
// For any other join, a dispatch before the pass fills the halo texture (halo.wgsl). It has a texel for each
// one of the destination that is near an edge, which holds the joined cells among its 128 slots.
//
// A large board whose halo is one cell deep gathers whole texels of the source instead, which margin.wgsl copies back.
// Then the pass reads no halo.

#include "activity.wgsl"

// The x from which a wrapped board has cells in texture `parity`, and the x up to which.
fn wrapped_span(parity: u32) -> vec2<i32> {
    return select(vec2(-STAGGER - HALO, board.size.x), vec2(-STAGGER, board.size.x + HALO), parity == 1u);
}

// The first column after column 0 that reads past the right edge. So may the next.
fn first_right_column(parity: u32) -> i32 {
    return max(column_of(board.size.x - HALO, parity), 1);
}

// The halo's texels are numbered in reading order for the rows above and below the board, and then by side for its rows.
const CAP_ROWS: i32 = 2 * HALO;

fn cap_index(column: i32, y: i32) -> i32 {
    return (HALO + select(y - board.size.y, y, y < 0)) * board.columns + column;
}

// The number of the texel for row 0 of a column of texture `parity`, or -1 if the column is at neither side.
fn side_index(column: i32, parity: u32) -> i32 {
    let side = select(column - first_right_column(parity) + 1, 0, column == 0);
    let is_side = column == 0 || (side > 0 && column_start(column, parity) < board.size.x);
    return select(-1, board.columns * CAP_ROWS + side * board.size.y, is_side);
}

// The column of texture `parity` and the row that a texel of the halo is for, or a column of -1.
fn halo_texel(index: i32, parity: u32) -> vec2<i32> {
    let in_sides = index - board.columns * CAP_ROWS;
    if in_sides < 0 {
        let row = place_of(u32(index)).y - HALO;
        let is_in_reach = row >= -board.reach && row < board.reach;
        return vec2(select(-1, place_of(u32(index)).x, is_in_reach), row + select(board.size.y, 0, row < 0));
    }
    let side = i32(in_sides >= board.size.y) + i32(in_sides >= 2 * board.size.y);
    let column = select(0, first_right_column(parity) + side - 1, side > 0);
    return vec2(select(-1, column, index < board.halo_texels), in_sides - side * board.size.y);
}

fn halo_coordinates(index: i32, plane: i32) -> vec2<i32> {
    let at = index * PLANES + plane;
    return vec2(at & ((1 << board.halo_shift) - 1), at >> board.halo_shift);
}
