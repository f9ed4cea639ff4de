// How the levels of the density pyramid are stored. density.wgsl writes them and renderer.wgsl reads them.
//
// Level n counts the cells that are not dead in squares of STAGGER << n cells a side. Its counts fill a
// texture in reading order, whatever the shape of the board.

#include "board.wgsl"

fn level_size(level: u32) -> vec2<i32> {
    return ((board.size - 1) >> vec2(level + firstTrailingBit(u32(STAGGER)))) + 1;
}

// The texture's `width` is a power of two.
fn level_texel(square: vec2<i32>, level: u32, width: u32) -> vec2<u32> {
    let index = u32(square.y * level_size(level).x + square.x);
    return vec2(index & (width - 1u), index >> firstTrailingBit(width));
}

// The count of a square, which is zero off the board.
fn level_count(counts: texture_2d<f32>, square: vec2<i32>, level: u32) -> f32 {
    let inside = clamp(square, vec2(0), level_size(level) - 1);
    let texel = level_texel(inside, level, textureDimensions(counts).x);
    return select(0.0, textureLoad(counts, texel, 0).x, all(inside == square));
}

// The counts of two squares by two, in reading order.
fn four_counts(counts: texture_2d<f32>, corner: vec2<i32>, level: u32) -> vec4<f32> {
    return vec4(
        level_count(counts, corner, level), level_count(counts, corner + vec2(1, 0), level),
        level_count(counts, corner + vec2(0, 1), level), level_count(counts, corner + 1, level),
    );
}
