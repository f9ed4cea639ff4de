// How renderer.wgsl reads a board on the GPU. Far out, a unit is a square of the pyramid, and otherwise a cell.

#include "pyramid.wgsl"

fn state_at(cell: vec2<i32>) -> u32 {
    let inside = clamp(cell, vec2(0), board.size - 1);
    let column = column_of(inside.x, board.parity);
    let slot = u32(inside.x - column_start(column, board.parity) + FIRST_SLOT);
    let at = locate(column, inside.y);
    var state = 0u;
    #for plane in range(PLANES)
    state |= ((rotate_words(load(at, {{ plane }}), slot).x >> (slot >> 2u)) & 1u) << {{ plane }}u;
    #endfor
    return select(0u, state, all(inside == cell));
}

fn cells_under(cover: Cover) -> vec2<f32> {
    let first = cover.first;
    let last = cover.last;
    let rows = vec2(max(first.y, 0), min(last.y, board.size.y - 1));
    let last_column = select(-1, column_of(last.x, board.parity), rows.x <= rows.y);
    var cells = vec2(0.0);
    for (var column = column_of(first.x, board.parity); column <= last_column; column++) {
        let covered = slots_of_cells(column, board.parity, max(first.x, 0), min(last.x + 1, board.size.x));
        let left = covered & slots_of_cells(column, board.parity, first.x, first.x + 1);
        let right = covered & slots_of_cells(column, board.parity, last.x, last.x + 1);
        var at = locate(column, rows.x);
        for (var y = rows.x; y <= rows.y; y++) {
            var occupied = Texel();
            var dying = Texel();
            var bits = Texel();
            #for plane in range(PLANES)
            bits = load(at, {{ plane }});
            occupied |= bits;
            dying |= bits * u32({{ plane }} > 0);
            #endfor
            let height = share(cover, vec2(0, y)).y;
            let cuts = vec2(cover.first_cut.x, cover.last_cut.x);
            cells.x += height * weigh(occupied & covered, left, right, cuts);
            cells.y += height * weigh(dying & covered, left, right, cuts);
            at = below(at, 1);
        }
    }
    return cells;
}

// The number of `cells`, less the parts of the leftmost and the rightmost that are cut off.
fn weigh(cells: Texel, left: Texel, right: Texel, cuts: vec2<f32>) -> f32 {
    let ends = vec2(merge_words(cells & left), merge_words(cells & right)) != vec2(0u);
    return f32(count(cells)) - dot(cuts, vec2<f32>(ends));
}

fn four_totals(corner: vec2<i32>) -> vec4<f32> {
    return four_counts(counts, corner, scene.level);
}
