// The strips of a listed pass, which plan.wgsl writes and step.wgsl reads.

// Tiles one above another, which one invocation steps.
struct Strip {
    column: i32,
    first_tile: i32,
    tiles: i32,
}

// A listed strip lies within one block.
fn pack_strip(strip: Strip) -> vec2<u32> {
    return vec2<u32>(vec2((strip.column << 8u) | strip.tiles, strip.first_tile));
}

fn unpack_strip(packed: vec2<u32>) -> Strip {
    return Strip(i32(packed.x >> 8u), i32(packed.y), i32(packed.x & 0xffu));
}
