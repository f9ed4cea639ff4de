//! The part of a quadtree that is in view, as a texture for the render pass. Making it takes time that follows the
//! pixels. `shaders/raster.wgsl` reads it.

use crate::{
    gpu::Gpu,
    model::{
        geometry::{Point, Rect},
        grid::low_bits,
        quadtree::{CENTRE, LEAF_LEVEL, LEAF_SIDE, Nodes, Plane, Quadtree, occupied, slot, state_at},
    },
};

/// Textures have sides that are multiples of this, so that one serves many frames.
const TEXTURE_GRAIN: u32 = 256;

/// What a texel says about its square of cells.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Content {
    /// The state of its one cell.
    State,
    /// The cells that are not dead, and those of them that are dying. There are under 256.
    Counts,
    /// The cells that are not dead, however many.
    Total,
}

pub(super) struct Raster {
    /// The squares that it has, counted from the one whose top-left cell is (0, 0).
    pub squares: Rect,
    content: Content,
    bytes: Vec<u8>,
}

impl Raster {
    /// Of the squares of 2^`level` cells a side that have a cell of `tree` in `visible`.
    pub fn new(tree: &Quadtree, visible: Option<Rect>, level: u32, content: Content) -> Self {
        let cells = visible.zip(tree.census().bounds).and_then(|(visible, bounds)| visible.intersection(bounds));
        let Some(cells) = cells else { return Self { squares: Rect::default(), content, bytes: Vec::new() } };
        // Above the leaves a square is a node, and those lie a row lower, which cannot be seen from so far.
        let lower = if level >= LEAF_LEVEL { CENTRE.y } else { 0 };
        let square = |x: i64, y: i64| Rect::cell(Point::new(x >> level, (y - lower) >> level));
        let squares = square(cells.x, cells.y).union(square(cells.right() - 1, cells.bottom() - 1));
        let mut raster = Self { squares, content, bytes: Vec::new() };
        raster.bytes.resize(squares.area() as usize * raster.texel_bytes(), 0);
        tree.for_each_square(cells, level.max(LEAF_LEVEL), &mut |node| {
            if level >= LEAF_LEVEL {
                raster.add(square(node.corner.x, node.corner.y).corner(), [tree.population(node.id), 0.0]);
            } else {
                raster.add_leaf(&tree.leaf(node.id), node.corner, level);
            }
        });
        raster
    }

    fn texel_bytes(&self) -> usize {
        if self.content == Content::Total { 4 } else { 2 }
    }

    fn add_leaf(&mut self, leaf: &[Plane], corner: Point, level: u32) {
        let (cells, dying, mask) = (occupied(leaf), occupied(&leaf[1..]), low_bits(1 << level) as u32);
        for row in 0..LEAF_SIDE {
            let mut left = cells[slot(row)];
            while left != 0 {
                let column = left.trailing_zeros() >> level << level;
                let values = match self.content {
                    Content::State => [state_at(leaf, column, row).into(), 0.0],
                    _ => [left, dying[slot(row)]].map(|bits| (bits >> column & mask).count_ones() as f32),
                };
                self.add(Point::new((corner.x + i64::from(column)) >> level, (corner.y + row as i64) >> level), values);
                left &= !(mask << column);
            }
        }
    }

    fn add(&mut self, square: Point, [first, second]: [f32; 2]) {
        if self.squares.contains(square) {
            let index = ((square.y - self.squares.y) * self.squares.width + square.x - self.squares.x) as usize;
            if self.content == Content::Total {
                let texel: &mut [u8; 4] = &mut self.bytes.as_chunks_mut().0[index];
                *texel = (f32::from_le_bytes(*texel) + first).to_le_bytes();
            } else {
                self.bytes[2 * index] += first as u8;
                self.bytes[2 * index + 1] += second as u8;
            }
        }
    }

    /// Its texels, less any that a picture as wide as the largest texture has no room for.
    pub fn size(&self, gpu: &Gpu) -> [u32; 2] {
        [self.squares.width, self.squares.height]
            .map(|side| gpu.device.limits().max_texture_dimension_2d.min(side as u32))
    }

    /// Writes it to the corner of a texture: `last`, if that will do.
    pub fn upload(&self, gpu: &Gpu, last: Option<wgpu::TextureView>) -> wgpu::TextureView {
        let format =
            if self.content == Content::Total { wgpu::TextureFormat::R32Float } else { wgpu::TextureFormat::Rg8Unorm };
        let [width, height] = self.size(gpu);
        let will_do = |texture: &wgpu::Texture| {
            texture.format() == format && texture.width() >= width && texture.height() >= height
        };
        let view = last.filter(|view| will_do(view.texture())).unwrap_or_else(|| {
            let most = gpu.device.limits().max_texture_dimension_2d;
            let size = [width, height].map(|side| side.max(1).next_multiple_of(TEXTURE_GRAIN).min(most));
            gpu.texture("raster", size, format, wgpu::TextureUsages::COPY_DST).create_view(&Default::default())
        });
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(self.squares.width as u32 * self.texel_bytes() as u32),
            ..Default::default()
        };
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        gpu.queue.write_texture(view.texture().as_image_copy(), &self.bytes, layout, size);
        view
    }
}
