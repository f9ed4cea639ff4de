//! Checks the GPU against the CPU reference, as a test of your own would.

use teralife::{Backend, Edges, Error, Gpu, Rect, Simulation, Size, Soup, Universe};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let size = Size::new(500, 300);
    let (rule, universe) = ("HighLife".parse()?, Universe::new(Edges::Klein, size)?);
    let soup = Soup { rect: Rect::centred(size), seed: 42, density: 0.35 };
    let [on_gpu, on_cpu] = [Backend::Gpu(Gpu::new()?), Backend::Cpu].map(|backend| -> Result<_, Error> {
        let mut life = Simulation::from_soup(&backend, rule, universe, soup)?;
        life.step(200)?;
        life.cells()
    });
    let cells = on_gpu?;
    assert_eq!(cells, on_cpu?);
    println!("both engines have the same {} cells", cells.population());
    Ok(())
}
