// The tile kernel: a workgroup loads a tile of the board into registers, runs it for `slice.depth` generations, and
// stores the part that is still valid. The depth is a loop count, so it costs no registers.
//
//     +-----------------------------+
//     |            halo             |   lane 0: ROWS whole rows
//     |   +---------------------+   |   lane 1
//     |   |  stored: COLUMNS    |   |   ...
//     |   |  texels across      |   |
//     |   +---------------------+   |
//     |            halo             |   lane LANE_COUNT - 1
//     +-----------------------------+
//
// In each generation an invocation exchanges its first and last rows with its two neighbours, through workgroup memory.
// The tile runs if any activity tile (activity.wgsl) in its stored part is awake.

#include "generation.wgsl"
#include "tile_io.wgsl"

const LANE_COUNT: i32 = {{ TILE_LANE_COUNT }};
const TILE_HEIGHT: i32 = LANE_COUNT * ROWS;
// Whether the initial rows stay in registers for the final comparison. Otherwise they are loaded again.
const KEEPS_INITIAL_ROWS = {{ KEEPS_INITIAL_ROWS | lower }};
const SLEEP = {{ SLEEP | lower }};

// The most activity blocks that the stored part overlaps.
const CLAIM_COUNT: i32 = COLUMNS * ((TILE_HEIGHT + BLOCK_ROWS - 1) / BLOCK_ROWS + 1);
// Changes are located in a grid of at most 32x32 units of this size.
const CHANGE_UNIT = vec2(WIDTH_CELLS, TILE_HEIGHT) / 32;

// Indexed by buffer, then by edge (first row, last row), segment and field, and then by lane. With two buffers a
// generation needs one barrier, and with one it needs two.
#set exchange_count = 2 * TILE_WIDTH * EXCHANGE_TEXELS
var<workgroup> exchange: array<array<array<Texel, LANE_COUNT>, {{ exchange_count }}>, {{ EXCHANGE_BUFFERS }}>;
var<workgroup> claims: array<u32, CLAIM_COUNT>;
// The bits of the changed units along x and along y, and the number of rows in changed segments.
var<workgroup> changes: array<atomic<u32>, 3>;

// The part of the board that a workgroup stores.
struct StoredRegion {
    first_column: i32,
    start: vec2<i32>,
    end: vec2<i32>,
}

// Claims the activity tiles of `region`, and returns whether the workgroup has to run.
fn claim_region(region: StoredRegion, lane: i32) -> bool {
    let depth = i32(slice.depth);
    let reads_across_edge = any(IS_JOINED & ((region.start < vec2(depth)) | (region.end + depth > board.size)));
    let column = region.first_column + lane % COLUMNS;
    let block_row = block_of(tile_of(region.start.y)) + lane / COLUMNS;
    let own_tiles = tiles_between(block_row, tile_of(region.start.y), min(tile_of(region.end.y - 1), last_tile()));
    let has_block = lane < CLAIM_COUNT && column < board.columns && own_tiles != 0u;
    var awake_tiles = 0u;
    if has_block {
        awake_tiles = take_awake_tiles(block_index(column, block_row), own_tiles);
    }
    // The first use of `awake_tiles` follows this load, so that their latencies overlap.
    let is_woken_by_rim = reads_across_edge && is_rim_awake();
    if lane < CLAIM_COUNT {
        claims[lane] = (awake_tiles & own_tiles) | u32(is_woken_by_rim);
    }
    if lane < 3 {
        atomicStore(&changes[lane], 0u);
    }
    let all_claims = workgroupUniformLoad(&claims);
    var is_awake = false;
    #for index in range(TILE_COLUMNS * ((TILE_LANE_COUNT * TILE_ROWS_PER_LANE + 255) // 256 + 1))
    is_awake |= all_claims[{{ index }}] != 0u;
    #endfor
    if is_awake && has_block {
        record_stepped_tiles(column, block_row, own_tiles);
    }
    return is_awake;
}

#macro segment(name, index)
{{- name ~ "[" ~ index ~ "]" if 0 <= index < TILE_WIDTH else "Cells()" -}}
#endmacro

#macro summarise_segment(name, index)
summarise_between({{ segment(name, index - 1) }}, {{ segment(name, index) }}, {{ segment(name, index + 1) }})
#endmacro

// Publishes segment `index` of an edge row. `edge` is 0 for the first row and 1 for the last.
#macro send_row(row, edge, index)
#for field in range(EXCHANGE_TEXELS)
    exchange[buffer][{{ (edge * TILE_WIDTH + index) * EXCHANGE_TEXELS + field }}][lane] =
    #if EXCHANGES_SUMS
        {{ row }}.{{ ["ones", "twos"][field] }};
    #elif EXCHANGE_TEXELS < PLANES
        live({{ row }}.cells);
    #else
        {{ row }}.cells[{{ field }}];
    #endif
#endfor
#endmacro

// Declares `name`_`index`: that segment of an edge row of the invocation `name`_lane.
#macro receive_row(name, edge, index)
#set first = (edge * TILE_WIDTH + index) * EXCHANGE_TEXELS
#if EXCHANGES_SUMS
    let {{ name }}_{{ index }} = Row(
        Cells(), exchange[buffer][{{ first }}][{{ name }}_lane], exchange[buffer][{{ first + 1 }}][{{ name }}_lane], Cells(), Cells());
#else
    // The cells of the next segment are needed too, and those of the previous one are there already.
#for offset in [0, 1] if (offset == 1 or index == 0) and index + offset < TILE_WIDTH
#for field in range(EXCHANGE_TEXELS)
    {{ name }}[{{ index + offset }}][{{ field }}] = exchange[buffer][{{ first + offset * EXCHANGE_TEXELS + field }}][{{ name }}_lane];
#endfor
#endfor
    let {{ name }}_{{ index }} = {{ summarise_segment(name, index) }};
#endif
#endmacro

// Advances `rows` by one generation, with circuit `phase`. The first and last lanes receive invalid rows, which only
// reach the halo.
fn step_rows(rows: ptr<function, LaneRows>, lane: u32, buffer: u32, phase: u32) {
    #set last = TILE_ROWS_PER_LANE - 1
    let above_lane = max(lane, 1u) - 1u;
    let below_lane = min(lane + 1u, u32(LANE_COUNT - 1));
    let old = *rows;
    #for index in range(TILE_WIDTH)
    #for row in [0, last]
    let row_{{ row }}_{{ index }} = {{ summarise_segment("old[" ~ row ~ "]", index) }};
    {{ send_row("row_" ~ row ~ "_" ~ index, loop.index0, index) }}
    #endfor
    #endfor
    workgroupBarrier();
    #if not EXCHANGES_SUMS
    var above = array<Cells, WIDTH>();
    var below = array<Cells, WIDTH>();
    #endif
    // Each neighbour's segment is read just before its use, which keeps few of them in registers.
    #for circuit in range(PHASES)
    {{ "else" if circuit > 0 else "if phase == 0u" if PHASES > 1 else "" }} {
        #for index in range(TILE_WIDTH)
        #for row in range(0, TILE_ROWS_PER_LANE, 2)
        #for next in [row + 1, row + 2] if next < last
        let row_{{ next }}_{{ index }} = {{ summarise_segment("old[" ~ next ~ "]", index) }};
        #endfor
        {{ receive_row("above", 1, index) if row == 0 else "" }}
        {{ receive_row("below", 0, index) if row + 1 == last else "" }}
        {
            let pair = step_window_{{ circuit }}(Window(
                Stage({{ "above" if row == 0 else "row_" ~ (row - 1) }}_{{ index }}, row_{{ row }}_{{ index }}),
                Stage(row_{{ row + 1 }}_{{ index }}, {{ "below" if row + 1 == last else "row_" ~ (row + 2) }}_{{ index }}),
            ));
            (*rows)[{{ row }}][{{ index }}] = pair.upper;
            (*rows)[{{ row + 1 }}][{{ index }}] = pair.lower;
        }
        #endfor
        #endfor
    }
    #endfor
    #if EXCHANGE_BUFFERS == 1
    workgroupBarrier();
    #endif
}

#for circuit in range(PHASES)
// The middle two rows of `window`, one generation later.
fn step_window_{{ circuit }}(window: Window) -> Pair {
    #if FORM == "plain"
    let alive = rule_{{ circuit }}(window);
    return Pair(age(window.old.lower.cells, alive[0]), age(window.fresh.upper.cells, alive[1]));
    #else
    return next_rows(window);
    #endif
}
#endfor

// Kills the cells of `rows` that are past a dead edge. `corner` is the position of the first cell.
fn clear_outside(rows: ptr<function, LaneRows>, corner: vec2<i32>) {
    #for index in range(TILE_WIDTH)
    let mask_{{ index }} = mask_segment({{ index }}, vec2(0, board.size.x) - corner.x);
    #for row in range(TILE_ROWS_PER_LANE)
    #for plane in range(PLANES)
    (*rows)[{{ row }}][{{ index }}][{{ plane }}] &= habitable(mask_{{ index }}, corner.y + {{ row }});
    #endfor
    #endfor
    #endfor
}

// Adds the set bits of `difference` that are on the board and in `region` to `changes`.
fn record_changes(difference: ptr<function, LaneRows>, region: StoredRegion, corner: vec2<i32>, lane: i32) {
    let span = vec2(max(region.start.x, 0), min(region.end.x, board.size.x)) - corner.x;
    var extent = vec2(WIDTH_CELLS, -1);
    var changed_rows = 0u;
    #for index in range(TILE_WIDTH)
    {
        var changed = Texel(select(~0u, slice.forced, SLEEP));
        #for row in range(TILE_ROWS_PER_LANE)
        #for plane in range(PLANES)
        changed |= (*difference)[{{ row }}][{{ index }}][{{ plane }}] & mask_if(corner.y + {{ row }} < board.size.y);
        #endfor
        #endfor
        let bits = merge_words(changed & mask_segment({{ index }}, span));
        let ends = {{ index }} * SEGMENT_CELLS + 4 * vec2<i32>(vec2(firstTrailingBit(bits), firstLeadingBit(bits)));
        extent = select(extent, vec2(min(extent.x, ends.x), ends.y), bits != 0u);
        changed_rows += select(0u, u32(ROWS), bits != 0u);
    }
    #endfor
    if changed_rows != 0u {
        atomicOr(&changes[0], bit_range(extent.x / CHANGE_UNIT.x, extent.y / CHANGE_UNIT.x));
        atomicOr(&changes[1], bit_range(lane * ROWS / CHANGE_UNIT.y, (lane * ROWS + ROWS - 1) / CHANGE_UNIT.y));
        atomicAdd(&changes[2], changed_rows);
    }
}

// Wakes the activity tiles that the next pass could change, given `changes` in the tile at `origin`.
fn wake_near_changes(origin: vec2<i32>, lane: i32) {
    let units = vec2(atomicLoad(&changes[0]), atomicLoad(&changes[1]));
    if units.x == 0u {
        return;
    }
    let parity = 1u - board.parity;
    // The strip kernel relies on `seen` covering HALO cells round every live cell.
    let reach = max(i32(slice.depth), HALO);
    let first = origin + vec2<i32>(firstTrailingBit(units)) * CHANGE_UNIT - reach;
    let last = origin + vec2<i32>(firstLeadingBit(units) + 1u) * CHANGE_UNIT - 1 + reach;
    let columns = vec2(column_of(first.x, board.parity), column_of(last.x, board.parity));
    let tiles = vec2(max(tile_of(first.y), 0), min(tile_of(last.y), last_tile()));
    if lane == 0 {
        atomicAdd(&activity.changed_tiles[columns.x & 31], atomicLoad(&changes[2]) / u32(TILE_ROWS));
        // A torus keeps copies of the cells that are this close to its sides.
        let margin = vec2(STAGGER + HALO, 0);
        if any(first < margin) || any(last >= board.size - margin) {
            wake_rim(parity);
        }
    }
    // The changes reach at most one column past each side of the stored part.
    const STRIDE = COLUMNS + 2;
    let block_count = STRIDE * (block_of(tiles.y) - block_of(tiles.x) + 1);
    // Half of the lanes wake and half mark, so that the two round trips to memory overlap.
    const HALF = LANE_COUNT / 2;
    for (var index = lane % HALF; index < block_count; index += HALF) {
        let column = columns.x + index % STRIDE;
        let block_row = block_of(tiles.x) + index / STRIDE;
        if column <= columns.y && lane < HALF {
            wake_tiles(parity, column, block_row, tiles, ~0u);
        } else if column <= columns.y {
            mark_seen(column, block_row, tiles_between(block_row, tiles.x, tiles.y));
        }
    }
}

// `slice.tiles` is the height of the stored part, in activity tiles.
@compute @workgroup_size(LANE_COUNT)
fn step_tile(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local_index: u32) {
    let lane = i32(local_index);
    let index = group.x * slice.count + slice.index;
    if index == 0u && lane == 0 {
        count_pass();
    }
    let tiles_across = u32(board.columns + COLUMNS - 1) / u32(COLUMNS);
    let stored_height = slice.tiles * TILE_ROWS;
    let first_column = i32(index % tiles_across) * COLUMNS;
    let start = vec2(column_start(first_column, 1u - board.parity), i32(index / tiles_across) * stored_height);
    let region = StoredRegion(first_column, start, start + vec2(COLUMNS * TEXEL_CELLS, stored_height));
    if start.y >= board.size.y {
        return;
    }
    let origin = start - vec2(SIDE_HALO, (TILE_HEIGHT - stored_height) / 2);
    let corner = origin + vec2(0, lane * ROWS);
    let is_interior = all(origin >= vec2(0)) && all(origin + vec2(WIDTH_CELLS, TILE_HEIGHT) <= board.size);
    if !claim_region(region, lane) {
        return;
    }

    var rows = LaneRows();
    if is_interior && !KEEPS_INITIAL_ROWS {
        xor_board_rows(&rows, first_column, corner.y);
    } else {
        xor_joined_rows(&rows, corner, i32(slice.depth));
    }
    let initial = rows;
    for (var generation = 0u; generation < slice.depth; generation++) {
        step_rows(&rows, local_index, generation % {{ EXCHANGE_BUFFERS }}u, (slice.phase + generation) % {{ PHASES }}u);
        if DEAD_EDGES && !is_interior {
            clear_outside(&rows, corner);
        }
    }

    // The vertical halo is a multiple of ROWS, so an invocation stores all of its rows or none.
    if corner.y >= start.y && corner.y < min(region.end.y, board.size.y) {
        store_rows(&rows, first_column, corner.y);
        if KEEPS_INITIAL_ROWS {
            #for row in range(TILE_ROWS_PER_LANE)
            #for index in range(TILE_WIDTH)
            #for plane in range(PLANES)
            rows[{{ row }}][{{ index }}][{{ plane }}] ^= initial[{{ row }}][{{ index }}][{{ plane }}];
            #endfor
            #endfor
            #endfor
        } else if SLEEP {
            xor_board_rows(&rows, first_column, corner.y);
        }
        record_changes(&rows, region, corner, lane);
    }
    workgroupBarrier();
    wake_near_changes(origin, lane);
}
