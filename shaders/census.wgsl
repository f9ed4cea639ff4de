// Population, bounding box and hash of the board. An invocation counts `slice.tiles` tiles of a column, a power
// of two, and reads them again only if they were stepped or edited.

#include "activity.wgsl"

// Matches `gpu_data::Summary` in gpu/census.rs.
struct Summary {
    population: u32,
    // The first and last cell of the column (7 bits each), then the first and last row of the part (9 bits each).
    bounds: u32,
    hash: vec2<u32>,
}

// Matches `gpu_data::Totals`. Zero is the start for every field, so the least x and y are kept as complements.
struct Totals {
    population: array<atomic<u32>, 2>,
    hash: array<atomic<u32>, 2>,
    bounds: array<atomic<u32>, 4>,
}

// The frame's place in the universe, which keeps hashes the same when the frame moves.
@group(2) @binding(0) var<uniform> origin: vec4<i32>;
// One half for each texture.
@group(2) @binding(1) var<storage, read_write> summaries: array<Summary>;
@group(2) @binding(2) var<storage, read_write> totals: Totals;

fn scramble(value: vec2<u32>) -> vec2<u32> {
    let mixed = (value ^ (value >> vec2(15u))) * vec2(0x2c1b3c6du, 0x85ebca6bu);
    return mixed ^ (mixed >> vec2(13u));
}

// Each texel is a piece of 16 cells and one of 96, and both textures are made of the same pieces.
// A sum over pieces therefore does not depend on which texture holds the board.
fn hash_texel(cells: Texel, column: i32, y: i32, plane: i32) -> vec2<u32> {
    const NARROW = u32(STAGGER / 4);
    const WIDE = u32(TEXEL_CELLS / 4) - NARROW;
    let bits = cells >> vec4(u32(FIRST_SLOT / 4));
    let odd = board.parity == 1u;
    let narrow = merge_words(((bits >> vec4(select(0u, WIDE, odd))) & Texel((1u << NARROW) - 1u)) << (WORDS * NARROW));
    let wide = (bits >> vec4(select(NARROW, 0u, odd))) & Texel((1u << WIDE) - 1u);

    let row = scramble(vec2(u32(y + origin.y) * u32(PLANES) + u32(plane)) * vec2(0x9e3779b1u, 0x7feb352du) + 1u);
    let column_key = vec2(0x846ca68bu, 0xc2b2ae35u);
    let place = row + u32(column + origin.x) * column_key;
    let of_narrow = scramble(scramble(~(place + board.parity * column_key)) + narrow);
    let of_wide = scramble(scramble(scramble(scramble(scramble(place) + wide.x) + wide.y) + wide.z) + wide.w);
    return select(vec2(0u), of_narrow, narrow != 0u) + select(vec2(0u), of_wide, merge_words(wide) != 0u);
}

fn summarise(column: i32, rows: vec2<i32>) -> Summary {
    let real = real_slots(column, board.parity);
    var summary = Summary();
    var anywhere = Texel();
    var occupied_rows = vec2(rows.y, rows.x);
    var at = locate(column, rows.x);
    for (var y = rows.x; y < rows.y; y++) {
        var occupied = Texel();
        var cells = Texel();
        #for plane in range(PLANES)
        cells = load(at, {{ plane }}) & real;
        occupied |= cells;
        summary.hash += hash_texel(cells, column, y, {{ plane }});
        #endfor
        summary.population += count(occupied);
        anywhere |= occupied;
        occupied_rows = select(occupied_rows, vec2(min(occupied_rows.x, y), y), merge_words(occupied) != 0u);
        at = below(at, 1);
    }
    let bounds = vec4<u32>(vec4(slot_range(anywhere) - FIRST_SLOT, occupied_rows - rows.x));
    summary.bounds = merge_words(bounds << vec4(0u, 7u, 14u, 23u));
    return summary;
}

@compute @workgroup_size(GROUP_SIZE)
fn census(@builtin(global_invocation_id) id: vec3<u32>) {
    let index = sliced_index(id, GROUP_SIZE);
    let place = place_of(index);
    let first = place.y * slice.tiles;
    if first > last_tile() {
        return;
    }
    let rows = min(vec2(first, first + slice.tiles) * TILE_ROWS, vec2(board.size.y));
    let own = tiles_between(block_of(first), first, first + slice.tiles - 1);
    let uncounted = &activity.blocks[block_index(place.x, block_of(first))].uncounted[board.parity];
    let slot = board.parity * (arrayLength(&summaries) / 2u) + index;
    if ((atomicLoad(uncounted) | slice.forced) & own) != 0u {
        atomicAnd(uncounted, ~own);
        summaries[slot] = summarise(place.x, rows);
    }
    let summary = summaries[slot];
    if summary.population == 0u {
        return;
    }
    if atomicAdd(&totals.population[0], summary.population) > ~summary.population {
        atomicAdd(&totals.population[1], 1u);
    }
    atomicAdd(&totals.hash[0], summary.hash.x);
    atomicAdd(&totals.hash[1], summary.hash.y);
    let corner = vec2<u32>(vec2(column_start(place.x, board.parity), rows.x));
    let bounds = ((vec4(summary.bounds) >> vec4(0u, 7u, 14u, 23u)) & vec4(127u, 127u, 511u, 511u)) + corner.xxyy;
    atomicMax(&totals.bounds[0], ~bounds.x);
    atomicMax(&totals.bounds[1], bounds.y);
    atomicMax(&totals.bounds[2], ~bounds.z);
    atomicMax(&totals.bounds[3], bounds.w);
}
