//! A GIF frame that holds only the pixels that differ from the frame before.

use foldhash::HashMap;

use crate::host::tasks::tick;

type Pixel = [u8; 4];

/// One more entry of the palette stands for a pixel that stays as it is.
const MOST_COLOURS: usize = 255;
/// A palette that has to be chosen is learnt from about this many pixels.
const LEARNT_PIXELS: usize = 50_000;

/// What turns `last` into `next`, which are `width` RGBA pixels across. `last` is empty before the first frame.
pub(super) fn frame(last: &[u8], next: &[u8], width: u16) -> gif::Frame<'static> {
    let (last, next, width): (&[Pixel], &[Pixel], usize) = (last.as_chunks().0, next.as_chunks().0, width.into());
    let is_new = |index: usize| last.get(index) != Some(&next[index]);
    let (mut changed, mut columns, mut rows) = (Vec::<Pixel>::new(), (usize::MAX, 0), (usize::MAX, 0));
    for index in (0..next.len()).filter(|&index| is_new(index)) {
        changed.push(next[index]);
        tick();
        columns = (columns.0.min(index % width), columns.1.max(index % width));
        rows = (rows.0.min(index / width), index / width);
    }
    // A frame in which nothing changes is one clear pixel.
    let [columns, rows] = [columns, rows].map(|(first, last)| first.min(last)..last + 1);
    let (mut palette, indices) = palette_for(&changed);
    let clear = (palette.len() / 3) as u8;
    palette.extend([0; 3]);
    let places = rows.clone().flat_map(|y| columns.clone().map(move |x| y * width + x));
    gif::Frame {
        left: columns.start as u16,
        top: rows.start as u16,
        width: columns.len() as u16,
        height: rows.len() as u16,
        buffer: places.map(|index| if is_new(index) { indices[&next[index]] } else { clear }).collect(),
        palette: Some(palette),
        transparent: Some(clear),
        dispose: gif::DisposalMethod::Keep,
        ..Default::default()
    }
}

/// RGB entries, and the one for each colour of `pixels`. The commonest colours are exact, so that flat areas stay flat.
fn palette_for(pixels: &[Pixel]) -> (Vec<u8>, HashMap<Pixel, u8>) {
    const EXACT: usize = 31;
    let mut counts: HashMap<Pixel, usize> = HashMap::default();
    pixels.chunk_by(|a, b| a == b).for_each(|run| *counts.entry(run[0]).or_default() += run.len());
    let mut colours: Vec<Pixel> = counts.keys().copied().collect();
    colours.sort_unstable_by_key(|colour| (std::cmp::Reverse(counts[colour]), *colour));
    let (exact, others) = colours.split_at(if colours.len() > MOST_COLOURS { EXACT } else { colours.len() });
    let mut palette: Vec<u8> = exact.iter().flat_map(|colour| &colour[..3]).copied().collect();
    let mut indices: HashMap<Pixel, u8> = exact.iter().copied().zip(0..=u8::MAX).collect();
    if !others.is_empty() {
        let rest: Vec<Pixel> = pixels.iter().filter(|&pixel| !indices.contains_key(pixel)).copied().collect();
        let sample: Vec<Pixel> =
            rest.iter().cycle().step_by(rest.len() / LEARNT_PIXELS + 1).take(LEARNT_PIXELS).copied().collect();
        let network = color_quant::NeuQuant::new(3, MOST_COLOURS - EXACT, sample.as_flattened());
        palette.extend(network.color_map_rgb());
        indices.extend(others.iter().map(|colour| (*colour, (EXACT + network.index_of(colour)) as u8)));
    }
    (palette, indices)
}
