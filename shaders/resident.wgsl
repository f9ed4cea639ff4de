// Runs many passes over a tiny board in one dispatch, whose cost would otherwise dwarf that of a pass.
//
// One workgroup keeps both copies of the board and its halo in its own memory. This file has its own functions
// to load and store them, and with those the functions of halo.wgsl and walk.wgsl work there as on the textures.

#include "halo.wgsl"
#include "walk.wgsl"

// It is odd.
const PASSES: i32 = {{ PASSES }};
const RESIDENT_TEXELS: i32 = {{ RESIDENT_TEXELS }};

var<workgroup> copies: array<Texel, select(2, 3, HAS_HALO) * RESIDENT_TEXELS>;

fn resident_index(at: vec2<i32>, plane: i32, copy: u32) -> i32 {
    return i32(copy) * RESIDENT_TEXELS + at.y * board.columns * PLANES + at.x + plane;
}

fn load(at: vec2<i32>, plane: i32) -> Texel {
    return copies[resident_index(at, plane, swapped)];
}

fn store(at: vec2<i32>, plane: i32, cells: Texel) {
    copies[resident_index(at, plane, 1u - swapped)] = cells;
}

fn load_halo(index: i32, plane: i32) -> Texel {
    return copies[2 * RESIDENT_TEXELS + index * PLANES + plane];
}

fn store_halo(index: i32, plane: i32, cells: Texel) {
    copies[2 * RESIDENT_TEXELS + index * PLANES + plane] = cells;
}

@compute @workgroup_size(STEP_GROUP_SIZE)
fn run_resident(@builtin(local_invocation_index) local_index: u32) {
    const THREADS = i32(STEP_GROUP_SIZE);
    let thread = i32(local_index);
    let across = board.columns * PLANES;
    let texels = across * board.band_rows;
    for (var index = thread; index < texels; index += THREADS) {
        copies[index] = textureLoad(source, coordinates(vec2(index % across, index / across), 0), 0);
        copies[RESIDENT_TEXELS + index] = Texel();
    }
    workgroupBarrier();

    let strips_down = max(THREADS / board.columns, 1);
    let rows = (board.size.y + 4 * strips_down - 1) / (4 * strips_down) * 4;
    for (var turn = 0; turn < PASSES; turn++) {
        if HAS_HALO {
            for (var index = thread; index < board.halo_texels; index += THREADS) {
                gather_texel(index, false);
            }
            workgroupBarrier();
        }
        for (var index = thread; index < strips_down * board.columns; index += THREADS) {
            let top = index / board.columns * rows;
            if top < board.size.y {
                walk_down(index % board.columns, top, min(rows, board.size.y - top), local_index);
            }
        }
        workgroupBarrier();
        swapped ^= 1u;
    }

    for (var index = thread; index < texels; index += THREADS) {
        textureStore(destination, coordinates(vec2(index % across, index / across), 0), copies[RESIDENT_TEXELS + index]);
    }
    // Nothing was tracked, so anything may have changed.
    for (var index = local_index; index < board.block_count; index += STEP_GROUP_SIZE) {
        let place = place_of(index);
        wake_tiles(1u - board.parity, place.x, place.y, vec2(0, last_tile()), ~0u);
        mark_seen(place.x, place.y, tiles_between(place.y, 0, last_tile()));
        // Left awake, a tile of the rim would be stepped by a later pass that has not filled the halo.
        atomicStore(&activity.blocks[index].awake[board.parity], 0u);
        mark_stale(1u - board.parity, i32(index));
    }
    if thread == 0 {
        count_pass();
        wake_rim(1u - board.parity);
    }
}
