// How renderer.wgsl reads a raster, which render/raster.rs makes for each frame. A unit is a texel.

fn texel_at(unit: vec2<i32>) -> vec2<f32> {
    let inside = max(min(unit, scene.raster_size - 1), vec2(0));
    return select(vec2(0.0), textureLoad(counts, inside, 0).xy, all(inside == unit) && scene.raster_size.x > 0);
}

fn bytes_at(unit: vec2<i32>) -> vec2<f32> {
    return round(texel_at(unit) * 255.0);
}

fn state_at(cell: vec2<i32>) -> u32 {
    return u32(bytes_at(cell).x);
}

fn cells_under(cover: Cover) -> vec2<f32> {
    var cells = vec2(0.0);
    let last = min(cover.last, scene.raster_size - 1);
    for (var y = max(cover.first.y, 0); y <= last.y; y++) {
        for (var x = max(cover.first.x, 0); x <= last.x; x++) {
            let sides = share(cover, vec2(x, y));
            cells += sides.x * sides.y * bytes_at(vec2(x, y));
        }
    }
    return cells;
}

fn four_totals(corner: vec2<i32>) -> vec4<f32> {
    return vec4(
        texel_at(corner).x, texel_at(corner + vec2(1, 0)).x, texel_at(corner + vec2(0, 1)).x, texel_at(corner + 1).x,
    );
}
