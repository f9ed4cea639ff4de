// Copies the texels that halo.wgsl has gathered back to the texture that they came from, which is the destination here.

#include "edges.wgsl"

@group(2) @binding(0) var halo: texture_2d<u32>;

@compute @workgroup_size(GROUP_SIZE)
fn copy_back(@builtin(global_invocation_id) id: vec3<u32>) {
    let index = i32(sliced_index(id, GROUP_SIZE));
    let texel = halo_texel(index, 1u - board.parity);
    if texel.x >= 0 {
        #for plane in range(PLANES)
        store(locate(texel.x, texel.y), {{ plane }}, textureLoad(halo, halo_coordinates(index, {{ plane }}), 0));
        #endfor
    }
}
