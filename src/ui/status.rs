//! The status line below the board.

use egui::{RichText, TextStyle, Ui};

use super::toolbar::state_label;
use crate::{
    model::{count::grouped, geometry::Point},
    session::controller::Controller,
};

/// Points between one field and the next.
const GAP: f32 = 8.0;

/// A figure with an SI prefix.
pub(super) fn prefixed(rate: f64) -> String {
    let thousands = (rate.max(1.0).log10() / 3.0) as usize;
    match ["", " k", " M", " G", " T", " P", " E"].get(thousands) {
        Some(prefix) => format!("{:.1}{prefix}", rate / 1e3f64.powi(thousands as i32)),
        None => format!("{rate:.1e}"),
    }
}

/// As Go to takes it.
fn position(cell: Point) -> String {
    format!("{}, {}", cell.x, cell.y)
}

/// A name and a value. When there is no room, those of the highest rank go first, and those of rank 0 wrap.
type Field = (u8, &'static str, String);

fn fields(controller: &Controller, cursor: Option<Point>, frame_rate: f32) -> Vec<Field> {
    let (status, zoom) = (&controller.status, controller.viewpoint.zoom());
    let sampled = (status.counted_at != status.generation).then(|| format!(" at {}", grouped(status.counted_at)));
    let mut fields: Vec<Field> = vec![
        (0, "Generation", grouped(status.generation)),
        (1, "Population", grouped(status.census.population) + &sampled.unwrap_or_default()),
        (5, "Engine", status.engine.name().into()),
    ];
    fields.extend(status.next_change.map(|generation| (1, "Next edit at", grouped(generation))));
    if controller.running {
        let cells = status.universe.span(status.census.bounds.unwrap_or_default());
        let updates = status.rate * cells.width as f64 * cells.height as f64;
        fields.push((4, "Generations/s", prefixed(status.rate)));
        // Past this it only says that a far-flung pattern is mostly space.
        fields.extend((updates < 1e18).then(|| (7, "Cells/s", prefixed(updates))));
        fields.push((6, "Frames/s", format!("{frame_rate:.0}")));
    }
    fields.push((
        3,
        "Zoom",
        if zoom >= 1.0 { format!("{zoom:.1}:1") } else { format!("1:{}", prefixed(zoom.recip())) },
    ));
    let by = controller.dragged.as_ref().map(|dragged| dragged.by).unwrap_or_default();
    match (controller.paste.as_ref().and_then(|paste| paste.rect(controller.paste_at)), controller.selection) {
        (Some(rect), _) => fields.push((0, "Paste", format!("{} at {}", rect.size(), position(rect.corner())))),
        (None, Some(rect)) => {
            let counted = status.selected.filter(|&(counted, _)| counted == rect);
            let cells = counted.map(|(_, population)| format!("; {} alive", grouped(population))).unwrap_or_default();
            let corner = rect.checked_moved(by).unwrap_or(rect).corner();
            fields.push((0, "Selection", format!("{} at {}{cells}", rect.size(), position(corner))));
        }
        (None, None) => {}
    }
    fields.extend(cursor.map(|cell| (2, "Cell", position(cell))));
    let watched = status.watched.filter(|&(cell, _)| Some(cell) == cursor);
    fields.extend(watched.map(|(_, state)| (2, "State", state_label(status.rule, state))));
    fields
}

/// All that a screen reader needs to know of the board.
#[cfg(target_family = "wasm")]
pub(crate) fn spoken_status(controller: &Controller) -> String {
    let (status, is_spoken) = (&controller.status, |(rank, ..): &Field| [0, 1, 5].contains(rank));
    let fields =
        fields(controller, None, 0.0).into_iter().filter(is_spoken).map(|(_, name, value)| format!("{name} {value}"));
    let state = match controller.long_work() {
        Some(work) => format!("Busy: {work:?}"),
        None if controller.running => "Running".into(),
        None => if controller.is_idle() { "Paused" } else { "Busy" }.into(),
    };
    let rest = [format!("Rule {}{}", status.rule, status.universe), state];
    let message = controller.message.iter().map(|message| message.text.clone());
    let recorded = status.recorded.map(|frames| format!("Recorded {frames} frames"));
    let offer = controller.recovery_copies.last().map(|_| super::overlays::RECOVERY_OFFER.into());
    fields.chain(rest).chain(recorded).chain(offer).chain(message).collect::<Vec<String>>().join(". ")
}

pub(super) fn show(ui: &mut Ui, controller: &Controller, cursor: Option<Point>) {
    let mut fields = fields(controller, cursor, frames_per_second(ui));
    let text_width = |text: &str, style: TextStyle| {
        ui.painter().layout_no_wrap(text.into(), style.resolve(ui.style()), egui::Color32::WHITE).size().x
    };
    let width = |(_, name, value): &Field| {
        text_width(name, TextStyle::Body) + text_width(value, TextStyle::Monospace) + 2.0 * GAP
    };
    for rank in (1..8).rev() {
        if fields.iter().map(width).sum::<f32>() > ui.available_width() {
            fields.retain(|field| field.0 < rank);
        }
    }
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = GAP / 2.0;
        for (_, name, value) in fields {
            ui.label(name);
            ui.label(RichText::new(value).monospace().strong());
            ui.add_space(GAP);
        }
    });
}

/// A running mean over about the last twenty frames.
fn frames_per_second(ui: &Ui) -> f32 {
    let seconds = ui.input(|input| input.unstable_dt).min(1.0);
    ui.data_mut(|data| {
        let mean = data.get_temp_mut_or(egui::Id::unique("frame time"), seconds);
        *mean += (seconds - *mean) / 20.0;
        mean.max(1e-4).recip()
    })
}
