// One generation of two rows: the rule, as walk.wgsl and tile.wgsl apply it.

#include "states.wgsl"

const DEAD_EDGES = {{ DEAD_EDGES | lower }};

struct Pair {
    upper: Cells,
    lower: Cells,
}

// A row, with the count of live cells among each cell and its side neighbours.
struct Row {
    cells: Cells,
    ones: Texel,
    twos: Texel,
    #if TILE_WIDTH is defined
    // The adjacent segments of the same row. The strip kernel has none.
    left: Cells,
    right: Cells,
    #endif
}

// The last two rows that a stage was given.
struct Stage {
    upper: Row,
    lower: Row,
}

#if FORM == "plain"
fn live(cells: Cells) -> Texel {
    return cells[0] & ~dying(cells);
}
#endif

#for side in ["left", "right"]
fn get_{{ side }}(row: Row) -> Cells {
    return {{ "row." ~ side if TILE_WIDTH is defined else "Cells()" }};
}
#endfor

// `row` with the sums of `counted`, whose adjacent segments are `left` and `right`.
fn with_sums(row: Row, left: Texel, counted: Texel, right: Texel) -> Row {
    // Words 0 and 1 are each other's neighbours, as are 2 and 3, so each pair shares its work.
    let third = Texel(west(left, counted).x, counted.zy, east(counted, right).w);
    var summed = row;
    summed.twos = majority(counted.xxzz, counted.yyww, third);
    #if MULTIPLY_ADD is defined and MULTIPLY_ADD
    // For whole words, a + b + c = (a ^ b ^ c) + 2 * majority(a, b, c). Some GPUs run multiply-adds on a separate unit.
    let pair_sums = counted.xz * board.multipliers.x + counted.yw;
    summed.ones = summed.twos * board.multipliers.z + (third * board.multipliers.y + pair_sums.xxyy);
    #else
    summed.ones = counted.xxzz ^ counted.yyww ^ third;
    #endif
    return summed;
}

fn summarise_between(left: Cells, cells: Cells, right: Cells) -> Row {
    let row = Row(cells, Texel(), Texel(){{ ", left, right" if TILE_WIDTH is defined else "" }});
    return with_sums(row, live(left), live(cells), live(right));
}

fn summarise(cells: Cells) -> Row {
    return summarise_between(Cells(), cells, Cells());
}

// The slots in which row y may have live cells, given those that are `between` the side edges.
fn habitable(between: Texel, y: i32) -> Texel {
    if DEAD_EDGES {
        return between & Texel(select(0u, ~0u, u32(y) < u32(board.size.y)));
    }
    return Texel(~0u);
}

// Four rows at one generation: the stage's own two, and the two that it is given.
struct Window {
    old: Stage,
    fresh: Stage,
}

// A plain rule brings rule_0, and rule_1 if odd generations differ: where the middle two rows of a window are alive next.
// Any other brings `live`, and `next_rows`: the states that they are in next.
#if FORM == "lookup"
#include "lookup.wgsl"
#else
{{ RULES }}
#endif
fn slide(stage: Stage, rows: Pair) -> Window {
    return Window(stage, Stage(summarise(rows.upper), summarise(rows.lower)));
}

// The middle two rows of a window a generation later. The upper one is row y.
fn settle(window: Window, alive: array<Texel, 2>, between: Texel, y: i32) -> Pair {
    return Pair(
        age(window.old.lower.cells, alive[0] & habitable(between, y)),
        age(window.fresh.upper.cells, alive[1] & habitable(between, y + 1)),
    );
}

// The same, given the states that a rule that is not plain asks for.
fn confine(rows: Pair, between: Texel, y: i32) -> Pair {
    var kept: Pair;
    #for plane in range(PLANES)
    kept.upper[{{ plane }}] = rows.upper[{{ plane }}] & habitable(between, y);
    kept.lower[{{ plane }}] = rows.lower[{{ plane }}] & habitable(between, y + 1);
    #endfor
    return kept;
}
