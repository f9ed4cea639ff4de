//! The population against the generation.

use egui::{Align2, Color32, FontId, Pos2, Rect, Sense, Stroke, Ui, pos2, vec2};

use super::status::prefixed;
use crate::model::count::grouped;

/// In points.
const HEIGHT: f32 = 104.0;
const COLUMN: f32 = 3.0;
const LABEL_SIZE: f32 = 10.5;
/// Samples with unsampled generations between them are joined only if they are no farther apart.
const MAX_JOINED_GAP: f32 = 4.0 * COLUMN;

/// Round numbers from `low` to `high`: two to five of them, or so.
fn ticks(low: f64, high: f64) -> impl Iterator<Item = f64> + Clone {
    let rough = ((high - low) / 4.0).max(1.0);
    let power = 10f64.powf(rough.log10().floor());
    let gap = [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power >= rough).unwrap_or(10.0) * power;
    (0..6).map(move |index| ((low / gap).ceil() + f64::from(index)) * gap).take_while(move |&tick| tick <= high)
}

/// For an axis that goes up to `high` over a `span`. It is short, unless that would not tell its ticks apart.
fn label(value: f64, (high, span): (f64, f64)) -> String {
    if high < 1e4 || span < high / 3.0 && high < 1e10 {
        grouped(value as u128)
    } else {
        prefixed(value).replace(".0", "")
    }
}

pub(super) fn show(ui: &mut Ui, points: &[(u64, u128)], colour: Color32) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::hover());
    let (Some(&(first, _)), Some(&(last, _))) = (points.first(), points.last()) else { return };
    let populations = points.iter().map(|&(_, population)| population as f64);
    let (least, most) = (populations.clone().fold(f64::MAX, f64::min), populations.fold(1.0, f64::max));
    // A population that hardly changes would be a flat line at the top.
    let room = ((most - least) * 0.1).max(1.0);
    let (low, high) = (if least > most * 0.6 { least - room } else { 0.0 }, most + room);
    let span = ((last - first) as f64).max(10.0);

    let (painter, visuals, font) = (ui.painter_at(rect), ui.visuals(), FontId::proportional(LABEL_SIZE));
    let (text, grid) = (visuals.weak_text_color(), visuals.widgets.noninteractive.bg_stroke);
    let width = |label: String| painter.layout_no_wrap(label, font.clone(), text).size().x;
    let labels = ticks(low, high).map(|tick| width(label(tick, (high, high - low)))).fold(12.0, f32::max);
    let plot = Rect::from_min_max(rect.min + vec2(labels + 4.0, 5.0), rect.max - vec2(2.0, LABEL_SIZE + 5.0));
    let x = |later: f64| plot.left() + plot.width() * (later / span) as f32;
    let y = |population: f64| plot.bottom() - plot.height() * ((population - low) / (high - low)) as f32;
    painter.rect_filled(plot, 0.0, visuals.extreme_bg_color);
    for tick in ticks(low, high) {
        painter.hline(plot.x_range(), y(tick), grid);
        painter.text(
            pos2(plot.left() - 4.0, y(tick)),
            Align2::RIGHT_CENTER,
            label(tick, (high, high - low)),
            font.clone(),
            text,
        );
    }
    let mut free = rect.left();
    for tick in ticks(first as f64, first as f64 + span) {
        let (at, label) = (x(tick - first as f64), label(tick, (first as f64 + span, span)));
        let left = (at - width(label.clone()) / 2.0).min(rect.right() - width(label.clone()));
        painter.vline(at, plot.y_range(), grid);
        if left >= free {
            free = painter.text(pos2(left, plot.bottom() + 2.0), Align2::LEFT_TOP, label, font.clone(), text).right()
                + 6.0;
        }
    }

    // Where several points share a column, the line has their mean and a band their range. It is drawn in strokes,
    // because a path's sharp corners would swell into wedges.
    let places: Vec<Pos2> = points
        .iter()
        .map(|&(generation, population)| pos2(x((generation - first) as f64), y(population as f64)))
        .collect();
    let (stroke, mut end, mut index) = (Stroke::new(1.2, colour), places[0], 0);
    for column in places.chunk_by(|a, b| (a.x / COLUMN).floor() == (b.x / COLUMN).floor()) {
        let (left, mean) = (
            (column[0].x / COLUMN).floor() * COLUMN,
            column.iter().map(|place| place.to_vec2()).fold(egui::Vec2::ZERO, |a, b| a + b),
        );
        painter.rect_filled(
            Rect::from_x_y_ranges(left..=left + COLUMN, Rect::from_points(column).y_range()),
            0.0,
            colour.gamma_multiply(0.3),
        );
        let mean = (mean / column.len() as f32).to_pos2();
        if index > 0
            && (points[index].0 - points[index - 1].0 == 1 || places[index].x - places[index - 1].x <= MAX_JOINED_GAP)
        {
            painter.line_segment([end, mean], stroke);
        } else {
            painter.circle_filled(mean, 1.5, colour);
        }
        (end, index) = (mean, index + column.len());
    }
    painter.circle_filled(end, 2.0, colour);
    if let Some(pointer) = response.hover_pos() {
        let index = places.partition_point(|place| place.x < pointer.x).min(places.len() - 1);
        painter.circle_filled(places[index], 3.0, visuals.strong_text_color());
        response.on_hover_text_at_pointer(format!(
            "{} at generation {}",
            grouped(points[index].1),
            grouped(points[index].0)
        ));
    }
}
