//! A list of patterns, with a search field and thumbnails.

use std::{collections::HashMap, path::Path};

use egui::{Rect, RichText, ScrollArea, Sense, TextureHandle, Ui, vec2};

use super::{Frame, colour, entered, pictures};
use crate::{
    host::files,
    model::count::grouped,
    render::Theme,
    session::{
        action::Action,
        listing::{Item, Listing},
        messages::Command,
        preferences::Tab,
        thumbnails::{Thumbnail, ThumbnailKey, Thumbnails},
    },
};

/// In points.
const PICTURE: f32 = 48.0;
const ROW_HEIGHT: f32 = PICTURE + 6.0;
/// Past this many thumbnails, those that are not on show are dropped.
const MOST_KEPT: usize = 512;

struct Shown {
    /// With its background.
    picture: Option<(TextureHandle, u32)>,
    /// Its size and rule, or why it cannot be read.
    caption: String,
}

#[derive(Default)]
pub(super) struct Gallery {
    maker: Option<Thumbnails>,
    shown: HashMap<ThumbnailKey, Shown>,
    /// The theme that those were made for.
    theme: Option<Theme>,
    /// The list and its current row, when it was last scrolled to that.
    scrolled_to: Option<(String, Option<usize>)>,
}

impl Shown {
    fn new(ui: &Ui, made: Result<Thumbnail, String>, theme: Theme) -> Self {
        match made {
            Err(caption) => Self { picture: None, caption },
            Ok(Thumbnail { preview, rule, size, population }) => Self {
                picture: Some((
                    pictures::texture(ui.ctx(), &preview, &theme.state_colours(&rule.unwrap_or_default())),
                    theme.under(&rule.unwrap_or_default()).background,
                )),
                caption: format!(
                    "{size}  ·  {} cells{}",
                    grouped(population),
                    rule.map(|rule| format!("  ·  {rule}")).unwrap_or_default()
                ),
            },
        }
    }
}

impl Gallery {
    pub fn show(&mut self, ui: &mut Ui, listing: &Listing, hint: &str, frame: &mut Frame) {
        let (controller, mut search) = (frame.controller, listing.search.clone());
        let field =
            ui.add(egui::TextEdit::singleline(&mut search).id_salt(hint).hint_text(hint).desired_width(f32::INFINITY));
        frame.actions.extend(field.changed().then_some(Action::Search(search)));
        frame.actions.extend(entered(field).then_some(Action::OpenRow(0)));
        let place = listing.current_row().map(|row| format!("{} of ", grouped(row as u64 + 1))).unwrap_or_default();
        // Among objects, those keys go through the ones of a kind.
        let more = if controller.preferences.panels.tab == Tab::Objects { "" } else { "  ·  Page Up, Page Down" };
        ui.weak(format!("{place}{} listed{more}", grouped(listing.rows() as u64)));

        let context = ui.ctx().clone();
        if self.theme.replace(controller.theme) != Some(controller.theme) {
            (self.shown, self.maker) = Default::default();
        }
        let side = ((PICTURE - 4.0) * ui.pixels_per_point()).max(1.0) as i64;
        let maker = self.maker.get_or_insert_with(|| {
            Thumbnails::new(controller.rule_folders.clone(), side, move || context.request_repaint())
        });
        self.shown.extend(maker.made.try_iter().map(|(key, made)| (key, Shown::new(ui, made, controller.theme))));

        ui.spacing_mut().item_spacing.y = 0.0;
        let position = (listing.title.clone(), listing.current_row());
        let has_moved = self.scrolled_to.replace(position.clone()) != Some(position);
        let area = ScrollArea::vertical().id_salt((&listing.title, &listing.search)).auto_shrink(false).animated(false);
        area.show_rows(ui, ROW_HEIGHT, listing.rows(), |ui, rows| {
            if let Some(row) = listing.current_row().filter(|_| has_moved) {
                let top = ui.cursor().min + vec2(0.0, (row as f32 - rows.start as f32) * ROW_HEIGHT);
                // The rows that come next are in sight too.
                let more = (ui.clip_rect().height() / 4.0).min(2.0 * ROW_HEIGHT) * f32::from(!ui.ui_contains_pointer());
                ui.scroll_to_rect(Rect::from_min_size(top, vec2(1.0, ROW_HEIGHT)).expand2(vec2(0.0, more)), None);
            }
            let paths = rows.clone().map(|row| &listing.item(row).path);
            let keys: Vec<ThumbnailKey> = paths.map(|path| (path.clone(), files::get_revision(path))).collect();
            maker.want(keys.iter().filter(|key| !key.0.is_empty() && !self.shown.contains_key(key)).cloned().collect());
            if self.shown.len() > MOST_KEPT {
                self.shown.retain(|key, _| keys.contains(key));
            }
            for (row, key) in rows.zip(&keys) {
                let (item, is_current) = (listing.item(row), listing.current_row() == Some(row));
                ui.push_id(row, |ui| show_row(ui, (row, item, is_current), self.shown.get(key), frame));
            }
        });
    }
}

fn show_row(ui: &mut Ui, (row, item, is_current): (usize, &Item, bool), shown: Option<&Shown>, frame: &mut Frame) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &item.name));
    let (visuals, is_hovered) = (ui.visuals().clone(), response.contains_pointer());
    if is_current || is_hovered {
        let fill =
            if is_current { visuals.selection.bg_fill.gamma_multiply(0.5) } else { visuals.widgets.inactive.bg_fill };
        ui.painter().rect_filled(rect, 4.0, fill);
    }
    let square = Rect::from_min_size(rect.min + vec2(3.0, 3.0), egui::Vec2::splat(PICTURE));
    let picture = shown.and_then(|shown| shown.picture.as_ref());
    ui.painter().rect_filled(
        square,
        3.0,
        picture.map_or(visuals.extreme_bg_color, |&(_, background)| colour(background)),
    );
    if let Some((texture, _)) = picture {
        // A small pattern has whole pixels a cell.
        let pixels = ((PICTURE - 4.0) * ui.pixels_per_point() / texture.resolution_vec2().max_elem())
            .min(8.0 * ui.pixels_per_point());
        let size =
            texture.resolution_vec2() * if pixels >= 2.0 { pixels.floor() } else { pixels } / ui.pixels_per_point();
        egui::Image::new(texture).paint_at(ui, Rect::from_center_size(square.center(), size));
    }
    let caption = shown.map_or("", |shown| &shown.caption);
    let (mut corner, mut is_cut) = (square.right_top() + vec2(8.0, 0.0), false);
    // A finger cannot hover.
    let has_stamp = is_hovered || ui.input(egui::InputState::has_touch_screen);
    let stamp = Rect::from_min_size(rect.right_top() + vec2(-70.0, 3.0), vec2(58.0, 17.0));
    let lines = [
        RichText::new(&item.name).strong(),
        RichText::new(&item.detail).size(11.5),
        RichText::new(caption).size(11.5).weak(),
    ];
    for (index, line) in lines.into_iter().enumerate().filter(|(_, line)| !line.is_empty()) {
        let width = if index == 0 && has_stamp { stamp.left() } else { rect.right() } - corner.x - 4.0;
        let galley = egui::WidgetText::from(line).into_galley(
            ui,
            Some(egui::TextWrapMode::Truncate),
            width,
            egui::TextStyle::Body,
        );
        is_cut |= galley.elided;
        ui.painter().galley(corner, galley, visuals.text_color());
        corner.y += if index == 0 { 18.0 } else { 14.0 };
    }
    if has_stamp && item.path != Path::new("") {
        let button = ui
            .place(stamp, egui::Button::new("Stamp").small().selected(true).wrap_mode(egui::TextWrapMode::Extend))
            .on_hover_text("Place it on this board");
        frame.on_click(button, Action::Board(Command::Stamp(item.path.clone())));
    }
    let whole = [&item.name, &item.detail, caption].join("\n").replace("\n\n", "\n");
    frame.on_click(if is_cut { response.on_hover_text(whole) } else { response }, Action::OpenRow(row));
}
