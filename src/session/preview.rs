//! A small picture of some cells, made on the host.

use crate::model::{
    cells::{Cells, Run},
    geometry::Size,
};

#[derive(Debug, PartialEq)]
pub(crate) struct Preview {
    pub size: [usize; 2],
    /// In reading order: a state that the pixel has, and how strongly to show it.
    pub pixels: Vec<(u8, u8)>,
}

impl Preview {
    /// Their bounding box, squeezed to `size` if it is larger.
    pub fn new(cells: &Cells, size: Size) -> Self {
        let bounds = cells.bounds().unwrap_or_default();
        let [width, height] = [size.width.min(bounds.width), size.height.min(bounds.height)].map(|side| side.max(1));
        let mut counts: Vec<(u8, f32)> = vec![(0, 0.0); (width * height) as usize];
        let pixel = |at: i64, pixels: i64, side: i64| match at.clamp(0, side - 1).checked_mul(pixels) {
            Some(product) => (product / side) as usize,
            None => (at / (side / pixels)).min(pixels - 1) as usize,
        };
        cells.outline(Size::new(width, height), &mut |Run { at, length, state }: Run| {
            let row = pixel(at.y - bounds.y, height, bounds.height) * width as usize;
            let [first, last] = [0, length - 1].map(|dx| row + pixel(at.x - bounds.x + dx, width, bounds.width));
            let share = length as f32 / (last + 1 - first) as f32;
            counts[first..=last].iter_mut().for_each(|count| *count = (state, count.1 + share));
        });
        let most = counts.iter().map(|&(_, count)| count).fold(1.0, f32::max);
        let strength = |count: f32| if count == 0.0 { 0 } else { (90.0 + 165.0 * (count / most).sqrt()) as u8 };
        let pixels = counts.into_iter().map(|(state, count)| (state, strength(count))).collect();
        Self { size: [width as usize, height as usize], pixels }
    }
}
