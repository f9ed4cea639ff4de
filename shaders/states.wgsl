// Gates, and the states of a texel's cells as they decay.

#include "board.wgsl"

const STATES: u32 = {{ STATES }};
const FUSED = {{ FUSED | lower }};

alias Cells = array<Texel, PLANES>;

// FUSED hardware does any function of three inputs in one instruction, and its compilers find those best in
// the XOR forms below. AMD's has only a few, chiefly (a & b) | c, and its compilers want them spelt out.

// `yes` where `choice` is set, and `no` elsewhere.
fn pick(choice: Texel, yes: Texel, no: Texel) -> Texel {
    return select((choice & yes) | (~choice & no), no ^ (choice & (yes ^ no)), FUSED);
}

// Calls with the same `a` and `b` share some of the work.
fn majority(a: Texel, b: Texel, third: Texel) -> Texel {
    return select((a & b) | ((a ^ b) & third), pick(a ^ b, third, a), FUSED);
}

fn dying(cells: Cells) -> Texel {
    var any = Texel();
    #for plane in range(PLANES)
    any |= cells[{{ plane }}] * u32({{ plane }} > 0);
    #endfor
    return any;
}

// The next states, given where the rule asks for a live cell. Any cell that changes goes up by one.
fn age(cells: Cells, alive: Texel) -> Cells {
    var next: Cells;
    if PLANES == 1 {
        next[0] = alive;
        return next;
    }
    var oldest = Texel(select(~0u, 0u, STATES == 1u << u32(PLANES)));
    #for plane in range(PLANES)
    oldest &= cells[{{ plane }}] | Texel(select(~0u, 0u, ((STATES - 1u) & (1u << {{ plane }}u)) != 0u));
    #endfor
    var carry = dying(cells) | (cells[0] ^ alive);
    #for plane in range(PLANES)
    next[{{ plane }}] = (cells[{{ plane }}] ^ carry) & ~oldest;
    carry &= cells[{{ plane }}];
    #endfor
    return next;
}
