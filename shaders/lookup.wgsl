// One generation of a rule that has no small circuit: each cell is looked up. circuit/lookup.rs lays the entries out.

#include "generation.wgsl"

const ENTRY_SHIFT: u32 = {{ ENTRY_SHIFT }};

@group(2) @binding(3) var entries: texture_2d<u32>;

// Nothing is summed.
fn live(cells: Cells) -> Texel {
    return Texel();
}

fn entry(index: u32) -> u32 {
    return textureLoad(entries, vec2(index & ((1u << ENTRY_SHIFT) - 1u), index >> ENTRY_SHIFT), 0).x;
}

// The states of the four slots that are at one bit of a row's words.
fn states_at(cells: Cells, bit: u32) -> vec4<u32> {
    var states = vec4(0u);
    #for plane in range(PLANES)
    states |= ((cells[{{ plane }}] >> vec4(bit)) & vec4(1u)) << vec4({{ plane }}u);
    #endfor
    return states;
}

// The next states of four cells, from the states at the nine places round each.
fn look_up(nine: array<vec4<u32>, 9>) -> vec4<u32> {
    var at = vec4(0u);
    #for read in READS
    #for place, weight in read
    at += nine[{{ place }}] * {{ weight }}u;
    #endfor
    at = vec4(entry(at.x), entry(at.y), entry(at.z), entry(at.w));
    #endfor
    return at;
}

fn next_rows(window: Window) -> Pair {
    let rows = array(window.old.upper.cells, window.old.lower.cells, window.fresh.upper.cells, window.fresh.lower.cells);
    var next: Pair;
    // For each row: the states at this bit, and the last one at the bit before.
    #for row in range(4)
    var own{{ row }} = states_at(rows[{{ row }}], 0u);
    var before{{ row }} = 0u;
    #endfor
    for (var bit = 0u; bit < 32u; bit++) {
        #for row in range(4)
        let centre{{ row }} = own{{ row }};
        own{{ row }} = states_at(rows[{{ row }}], min(bit + 1u, 31u));
        let west{{ row }} = vec4(before{{ row }}, centre{{ row }}.xyz);
        let east{{ row }} = vec4(centre{{ row }}.yzw, own{{ row }}.x);
        before{{ row }} = centre{{ row }}.w;
        #endfor
        let upper = look_up(array(west0, centre0, east0, west1, centre1, east1, west2, centre2, east2));
        let lower = look_up(array(west1, centre1, east1, west2, centre2, east2, west3, centre3, east3));
        #for plane in range(PLANES)
        next.upper[{{ plane }}] |= ((upper >> vec4({{ plane }}u)) & vec4(1u)) << vec4(bit);
        next.lower[{{ plane }}] |= ((lower >> vec4({{ plane }}u)) & vec4(1u)) << vec4(bit);
        #endfor
    }
    return next;
}
