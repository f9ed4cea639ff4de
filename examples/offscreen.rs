//! Draws a glider gun on a device of your own, with no window, and saves the picture as `gun.ppm`.

use teralife::{Backend, Camera, Gpu, Offscreen, Pattern, Simulation, Size, View, wgpu};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let gpu = Gpu::from_device(&device, &queue);

    let mut life = Simulation::from_pattern(&Backend::Gpu(gpu.clone()), &Pattern::built_in("gosper-glider-gun")?)?;
    life.step(150)?;
    let bounds = life.census()?.bounds.ok_or("the gun is gone")?;
    let view = View { camera: Camera::fitting(bounds, [640.0, 480.0]), ..View::default() };

    // To keep the picture on the GPU, give `Renderer::draw` a texture instead.
    let rgba = Offscreen::new(&gpu, Size::new(640, 480))?.draw(&mut life, &view)?;
    let rgb = rgba.chunks(4).flat_map(|pixel| &pixel[..3]);
    std::fs::write("gun.ppm", b"P6 640 480 255\n".iter().chain(rgb).copied().collect::<Vec<u8>>())?;
    println!("saved gun.ppm");
    Ok(())
}
