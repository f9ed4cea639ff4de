// Fills the halo texture with the cells that the universe joins there, so that the step kernel needs no topology.

#include "activity.wgsl"
#include "edges.wgsl"

@group(2) @binding(0) var halo_destination: texture_storage_2d<rgba32uint, write>;

#if RESIDENT_TEXELS is undefined
fn store_halo(index: i32, plane: i32, cells: Texel) {
    textureStore(halo_destination, halo_coordinates(index, plane), cells);
}
#endif

// Where a place beside the board leads, and whether going right from it goes left there.
struct Joined {
    cell: vec2<i32>,
    reversed: bool,
}

fn cross_edge(along: i32, axis: i32, direction: i32) -> i32 {
    let reversed = board.size[axis] - 1 - along - board.shift[axis];
    return select(along + direction * board.shift[axis], reversed, board.reversed[axis] != 0u);
}

// -1 before the board, 1 past it and 0 on it, along each axis.
fn beyond(at: vec2<i32>) -> vec2<i32> {
    return vec2<i32>(at >= board.size) - vec2<i32>(at < vec2(0));
}

fn follow_joins(start: vec2<i32>) -> Joined {
    if board.sphere != 0u {
        let nearest = clamp(start, vec2(0), board.size - 1);
        return Joined(select(nearest.yx, nearest, all(beyond(start) != vec2(0))), false);
    }
    var at = start;
    var reversed = false;
    for (var side = beyond(at); any(side != vec2(0)); side = beyond(at)) {
        if side.y != 0 {
            at = vec2(cross_edge(at.x, 0, side.y), at.y - side.y * board.size.y);
            reversed = reversed != (board.reversed.x != 0u);
        } else {
            at = vec2(at.x - side.x * board.size.x, cross_edge(at.y, 1, side.x));
        }
    }
    return Joined(at, reversed);
}

fn gather_texel(index: i32, is_margin: bool) {
    let parity = select(1u - source_parity(), source_parity(), is_margin);
    let texel = halo_texel(index, parity);
    if texel.x < 0 {
        return;
    }
    let start = column_start(texel.x, parity);
    let end = min(start + TEXEL_CELLS + HALO, board.size.x + board.reach);
    let on_board = u32(texel.y) < u32(board.size.y);
    var cells: array<Texel, PLANES>;

    // Each turn copies a run of cells that is in one piece on the board.
    var x = max(start - HALO, -board.reach);
    loop {
        x = select(x, board.size.x, on_board && x >= 0 && x < board.size.x);
        if x >= end {
            break;
        }
        let joined = follow_joins(vec2(x, texel.y));
        let room = select(board.size.x - joined.cell.x, joined.cell.x + 1, joined.reversed);
        let length = select(min(min(room, end - x), TEXEL_CELLS), 1, board.sphere != 0u);
        let first = joined.cell - vec2(select(0, length - 1, joined.reversed), 0);
        #for plane in range(PLANES)
        cells[{{ plane }}] |= move_by(fetch_run(first, {{ plane }}, length, joined.reversed), x - start);
        #endfor
        x += length;
        continuing {
            // The same test as above, early: a software driver would run one more whole turn before it saw that.
            break if x >= end || (on_board && x == 0 && end <= board.size.x);
        }
    }
    #for plane in range(PLANES)
    if is_margin {
        let own = select(Texel(), load(locate(texel.x, texel.y), {{ plane }}) & real_slots(texel.x, parity), on_board);
        cells[{{ plane }}] = own | (cells[{{ plane }}] & slots(FIRST_SLOT, END_SLOT));
    }
    store_halo(index, {{ plane }}, cells[{{ plane }}]);
    #endfor
}

fn fetch_run(first: vec2<i32>, plane: i32, length: i32, reversed: bool) -> Texel {
    let run = load_from(first, plane) & slots(FIRST_SLOT, FIRST_SLOT + length);
    return select(run, move_left(reverse_slots(run), TEXEL_CELLS - length), reversed);
}

@compute @workgroup_size(GROUP_SIZE)
fn gather(@builtin(global_invocation_id) id: vec3<u32>) {
    if is_rim_awake() {
        gather_texel(i32(sliced_index(id, GROUP_SIZE)), false);
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn gather_margin(@builtin(global_invocation_id) id: vec3<u32>) {
    gather_texel(i32(sliced_index(id, GROUP_SIZE)), true);
}
