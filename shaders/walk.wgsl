// Steps one strip by several generations.
//
// An invocation walks down a strip, two rows at a time, through a pipeline of one stage a generation.
// Each stage's output lags its input by a row, so the strip is read from STAGES rows above it to STAGES
// rows below. Every array here has constant indices only, and lives in registers.
//
// With one generation a pass there are still two stages. The first is stored, and the second only shows
// whether the tile comes back to what it was, so that blinkers can sleep.

#include "activity.wgsl"
#include "edges.wgsl"
#include "generation.wgsl"

// gpu/tuning.rs and gpu/edges.rs explain these.
const DEPTH: i32 = {{ DEPTH }};
const STAGES: i32 = {{ STAGES }};
const PAIRS: i32 = {{ PAIRS }};
const STEP_GROUP_SIZE: u32 = {{ STEP_GROUP_SIZE }};
const PREFETCH = {{ PREFETCH | lower }};
const STASH = {{ STASH | lower }};
const WRAPS_ACROSS = {{ WRAPS_ACROSS | lower }};
const WRAPS_DOWN = {{ WRAPS_DOWN | lower }};
const HAS_HALO = {{ HAS_HALO | lower }};

@group(2) @binding(2) var halo: texture_2d<u32>;

// What stays the same down a strip.
struct StripSetup {
    column: i32,
    top: i32,
    height: i32,
    part_shift: u32,
    // The slots that are between the side edges, and those that are stored.
    between: Texel,
    kept: Texel,
    // From the left source texel to the right one, and how far each is moved within its words.
    to_right: vec2<i32>,
    shifts: vec2<u32>,
    // Where the left source has row 0.
    first_row: vec2<i32>,
    side_index: i32,
}

// The source texels of two rows.
struct Sources {
    left: Pair,
    right: Pair,
}

// What an invocation carries from one pair of rows to the next.
struct Walk {
    stages: array<Stage, STAGES>,
    // The outlines of the rows that went in, kept until the same rows come out.
    earlier: array<Outlines, LAG>,
    // The next two rows, if they are loaded a turn early.
    ahead: Sources,
    left: vec2<i32>,
    out: vec2<i32>,
    // The slots that changed, with all words merged, and where down the strip they are.
    changes: u32,
    changed_parts: u32,
    // The place in `stash` of the oldest outlines.
    oldest: i32,
}

// As much of a row as tells whether a pass changed it. With many states that is not all of it: a dying cell
// cannot come back to its state within a pass, so it is enough to know where there are any.
const OUTLINE_PLANES: i32 = {{ OUTLINE_PLANES }};
const IS_OUTLINED = OUTLINE_PLANES < PLANES;
alias Outline = array<Texel, OUTLINE_PLANES>;
alias Outlines = array<Outline, 2>;
// Pairs of rows from one going in to its coming out.
const LAG = STAGES / 2;

fn outline(cells: Cells) -> Outline {
    var kept: Outline;
    #for outline in range(OUTLINE_PLANES)
    kept[{{ outline }}] = select(cells[{{ outline }}], dying(cells), IS_OUTLINED && {{ outline }} > 0);
    #endfor
    return kept;
}

fn difference(before: Outline, after: Outline) -> Texel {
    var any = Texel();
    #for outline in range(OUTLINE_PLANES)
    any |= select(before[{{ outline }}] ^ after[{{ outline }}], before[{{ outline }}] | after[{{ outline }}], IS_OUTLINED && {{ outline }} > 0);
    #endfor
    return any;
}

// With STASH, `earlier` is here and not in registers. Each invocation uses only its own part.
var<workgroup> stash: array<Outlines, select(1, LAG * i32(STEP_GROUP_SIZE), STASH)>;

// Keeps the outlines of the rows that are going in, and gives those of the rows that are coming out.
fn exchange(walk: ptr<function, Walk>, rows: Pair) -> Outlines {
    let newest = Outlines(outline(rows.upper), outline(rows.lower));
    var oldest = walk.earlier[0];
    if STASH {
        oldest = stash[walk.oldest];
        stash[walk.oldest] = newest;
        walk.oldest += i32(STEP_GROUP_SIZE);
        walk.oldest -= select(0, LAG * i32(STEP_GROUP_SIZE), walk.oldest >= LAG * i32(STEP_GROUP_SIZE));
    } else {
        #for lag in range(STAGES // 2 - 1)
        walk.earlier[{{ lag }}] = walk.earlier[{{ lag }} + 1];
        #endfor
        walk.earlier[LAG - 1] = newest;
    }
    return oldest;
}

// Loads rows y and y + 1, which are the next ones. With many planes, a software driver is quicker a row at a time.
fn fetch(walk: ptr<function, Walk>, setup: StripSetup, y: i32) -> Sources {
    var sources: Sources;
    let left = walk.left;
    let right = left + setup.to_right;
    #for plane in range(PLANES)
    sources.left.upper[{{ plane }}] = load(left, {{ plane }});
    sources.right.upper[{{ plane }}] = load(right, {{ plane }});
    #endfor
    #for plane in range(PLANES)
    sources.left.lower[{{ plane }}] = load(left + vec2(0, 1), {{ plane }});
    sources.right.lower[{{ plane }}] = load(right + vec2(0, 1), {{ plane }});
    #endfor
    walk.left = select(below(left, 2), setup.first_row, WRAPS_DOWN && (y == -2 || y == board.size.y - 2));
    return sources;
}

#if RESIDENT_TEXELS is undefined
fn load_halo(index: i32, plane: i32) -> Texel {
    return textureLoad(halo, halo_coordinates(index, plane), 0);
}
#endif

// All 128 slots of row y of the destination, from the two source texels that lie over it.
fn splice(left: Cells, right: Cells, setup: StripSetup, y: i32) -> Cells {
    var cells: Cells;
    #for plane in range(PLANES)
    cells[{{ plane }}] = (left[{{ plane }}] >> setup.shifts.xxxx) | (right[{{ plane }}] << setup.shifts.yyyy);
    #endfor
    let is_cap = u32(y) >= u32(board.size.y);
    if HAS_HALO && (is_cap || setup.side_index >= 0) {
        let index = select(setup.side_index + y, cap_index(setup.column, y), is_cap);
        #for plane in range(PLANES)
        cells[{{ plane }}] = select(cells[{{ plane }}], Texel(), is_cap) | load_halo(index, {{ plane }});
        #endfor
    }
    return cells;
}

// Feeds the pipeline two rows. What comes out are rows `row` and `row + 1` of the strip.
fn advance(walk: ptr<function, Walk>, setup: StripSetup, row: i32) {
    let y = setup.top + row + STAGES;
    var sources = fetch(walk, setup, y + select(0, 2, PREFETCH));
    if PREFETCH {
        let later = sources;
        sources = walk.ahead;
        walk.ahead = later;
    }
    var rows = Pair(
        splice(sources.left.upper, sources.right.upper, setup, y),
        splice(sources.left.lower, sources.right.lower, setup, y + 1),
    );
    let before = exchange(walk, rows);

    var window: Window;
    #for stage in range(STAGES)
    window = slide(walk.stages[{{ stage }}], rows);
    walk.stages[{{ stage }}] = window.fresh;
    #if FORM == "plain"
    rows = settle(window, rule_{{ (PHASE + stage) % PHASES }}(window), setup.between, y - 1 - {{ stage }});
    #else
    rows = confine(next_rows(window), setup.between, y - 1 - {{ stage }});
    #endif
    #endfor

    let different = difference(before[0], outline(rows.upper)) | difference(before[1], outline(rows.lower));
    if u32(row) < u32(setup.height) {
        if DEPTH < STAGES {
            rows = Pair(window.old.lower.cells, window.fresh.upper.cells);
        }
        #for plane in range(PLANES)
        store(walk.out, {{ plane }}, rows.upper[{{ plane }}] & setup.kept);
        #endfor
        #for plane in range(PLANES)
        store(walk.out + vec2(0, 1), {{ plane }}, rows.lower[{{ plane }}] & setup.kept);
        #endfor
        walk.out = below(walk.out, 2);
        let changed = merge_words(different & setup.kept);
        walk.changes |= changed;
        walk.changed_parts |= min(changed, 1u) << (u32(row) >> setup.part_shift);
    }
}

// A strip's changes are noted in at most 32 parts of 2 to this power rows. Up to the height of a block they are tiles.
fn part_shift(height: i32) -> u32 {
    return firstLeadingBit(u32(max(height, BLOCK_ROWS) - 1)) - 4u;
}

// The two source columns for a column of the destination, and then the x at which each of them counts as starting.
fn source_columns(column: i32) -> vec4<i32> {
    let parity = source_parity();
    let beside = column - i32(parity) + vec2(0, 1);
    // A column past either end is clamped: what it brings in stays far outside the board.
    var columns = clamp(beside, vec2(0), vec2(board.columns - 1));
    var starts = vec2(column_start(beside.x, parity), column_start(beside.y, parity));
    let start = column_start(column, 1u - parity);
    if WRAPS_ACROSS && parity == 1u && column == 0 {
        columns.x = column_of(board.size.x + start, parity);
        starts.x = column_start(columns.x, parity) - board.size.x;
    } else if WRAPS_ACROSS && parity == 0u && start + TEXEL_CELLS + HALO > board.size.x {
        let far = column_start(0, parity) + board.size.x;
        let side = vec2(start > far, start <= far);
        columns = select(columns, vec2(0), side);
        starts = select(starts, vec2(far), side);
    }
    return vec4(columns, starts);
}

// Steps a column from row `top` for `height` rows. Gives the `changes` and the `changed_parts`.
fn walk_down(column: i32, top: i32, height: i32, lane: u32) -> vec2<u32> {
    let parity = 1u - source_parity();
    let start = column_start(column, parity);
    let span = select(vec2(0, board.size.x), wrapped_span(parity), WRAPS_ACROSS) - start + FIRST_SLOT;
    let sources = source_columns(column);
    var setup: StripSetup;
    setup.column = column;
    setup.top = top;
    setup.height = height;
    setup.between = slots_from(span.x) & ~slots_from(span.y);
    setup.kept = setup.between & slots(FIRST_SLOT, END_SLOT);
    setup.part_shift = part_shift(height);
    setup.first_row = locate(sources.x, -HALO) + vec2(0, HALO);
    setup.to_right = locate(sources.y, -HALO) - locate(sources.x, -HALO);
    setup.shifts = vec2<u32>(vec2(start - sources.z, sources.w - start)) / 4u;
    setup.side_index = side_index(column, parity);

    var walk: Walk;
    walk.left = locate(sources.x, top - STAGES + select(0, board.size.y, WRAPS_DOWN && top < STAGES));
    walk.out = locate(column, top);
    walk.oldest = i32(lane);
    if PREFETCH {
        walk.ahead = fetch(&walk, setup, top - STAGES);
    }
    // Each turn of a loop copies all that is carried. More pairs of rows a turn spread that cost.
    for (var row = -2 * STAGES; row < height; row += 2 * PAIRS) {
        #for pair in range(PAIRS)
        advance(&walk, setup, row + 2 * {{ pair }});
        #endfor
    }
    return vec2(walk.changes, walk.changed_parts);
}
