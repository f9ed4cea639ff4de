//! The fields for the rule, the size, the edges and the soup. Each takes effect when it is entered.

use egui::{ComboBox, TextEdit, Ui};

use super::{Frame, density::show_density_slider, entered};
use crate::{
    model::{
        geometry::{Rect, Size},
        rule::{NAMED, Rule, RuleString},
        symmetry::Symmetry,
        topology::{Edges, Universe},
    },
    session::{action::Action, messages::Command},
};

const FIELD_WIDTH: f32 = 132.0;
const SLIDER_WIDTH: f32 = 90.0;
const SQUARE_SIDES: [i64; 6] = [64, 256, 1024, 4096, 16384, 65536];

#[derive(Default)]
pub(super) struct BoardForm {
    rule: String,
    size: String,
    seed: String,
    /// What the fields were last filled from.
    shown: Option<(Rule, Universe)>,
    error: Option<String>,
}

struct Preset {
    /// The heading that it is under, if the menu has any.
    family: &'static str,
    name: String,
    value: String,
}

/// A labelled field with a menu of presets beside it. Tells whether its text is to be applied.
fn field(ui: &mut Ui, label: &str, text: &mut String, presets: impl Iterator<Item = Preset>) -> bool {
    let (presets_name, label) = (format!("{label} presets"), ui.label(label));
    let applied = ui.horizontal(|ui| {
        let mut applied = entered(ui.add(TextEdit::singleline(text).desired_width(FIELD_WIDTH)).labelled_by(label.id));
        let menu = ComboBox::from_id_salt(label.id).selected_text("").width(0.0).height(420.0).show_ui(ui, |ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            let mut last_family = "";
            for Preset { family, name, value } in presets {
                if std::mem::replace(&mut last_family, family) != family {
                    ui.strong(family);
                }
                let button = egui::Button::selectable(*text == value, &name);
                let meaning = egui::RichText::new(if value == name { "" } else { &value }).weak();
                if ui.add(button.right_text(meaning)).clicked() {
                    (*text, applied) = (value, true);
                }
            }
        });
        menu.response.accessible_name(presets_name);
        applied
    });
    ui.end_row();
    applied.inner
}

impl BoardForm {
    pub fn show(&mut self, ui: &mut Ui, frame: &mut Frame) {
        let status = &frame.controller.status;
        let (rule, universe) = (status.rule, status.universe);
        if ui.input(|input| input.key_pressed(egui::Key::Escape)) {
            self.shown = None;
        }
        if self.shown.replace((rule, universe)) != Some((rule, universe)) {
            self.rule = rule.to_string();
            self.size = if universe == Universe::UNBOUNDED { String::new() } else { universe.size().to_string() };
            self.error = None;
        }
        let mut change: Option<Result<Action, String>> = None;
        let reshape = |rule: Rule, universe: Universe| Action::Board(Command::Reshape(rule, universe));
        egui::Grid::new("board").num_columns(2).show(ui, |ui| {
            let presets = NAMED.iter().flat_map(|&(family, rules)| {
                rules.iter().map(move |&(name, rule)| Preset { family, name: name.into(), value: rule.into() })
            });
            if field(ui, "Rule", &mut self.rule, presets) {
                change = Some(if RuleString::may_be_file(RuleString::split(&self.rule).0) {
                    Ok(Action::Board(Command::FindRule(self.rule.clone())))
                } else {
                    let parsed = self.rule.parse::<RuleString>().map_err(|error| error.to_string());
                    parsed.map(|parsed| reshape(parsed.rule, parsed.universe.unwrap_or(universe)))
                });
            }
            let squares =
                SQUARE_SIDES.into_iter().map(|side| Size::new(side, side)).map(|size| (size.to_string(), size));
            let sizes = squares.chain(Size::RESOLUTIONS.map(|(name, size)| (name.to_owned(), size)));
            if field(
                ui,
                "Size",
                &mut self.size,
                sizes.map(|(name, size)| Preset { family: "", name, value: size.to_string() }),
            ) {
                change = Some(
                    self.size
                        .parse()
                        .and_then(|size| universe.with(None, Some(size)).map_err(|error| error.to_string()))
                        .map(|to| reshape(rule, to)),
                );
            }
            let label = ui.label("Edges");
            let menu = ComboBox::from_id_salt("edges")
                .selected_text(universe.edges().name())
                .width(FIELD_WIDTH)
                .show_ui(ui, |ui| {
                    for edges in Edges::ALL
                        .into_iter()
                        .filter(|&edges| ui.selectable_label(edges == universe.edges(), edges.name()).clicked())
                    {
                        let size = universe.board().map_or_else(|| room_for(status.census.bounds), Rect::size);
                        change = Some(
                            universe
                                .with(Some(edges), Some(size))
                                .map(|to| reshape(rule, to))
                                .map_err(|error| error.to_string()),
                        );
                    }
                });
            menu.response.labelled_by(label.id);
            ui.end_row();
        });
        if let Some(change) = change {
            let explain = |error: String| format!("{error}. The board is still {rule}{universe}.");
            self.error = change.map(|action| frame.actions.push(action)).map_err(explain).err();
        }
        if let Some(error) = &self.error {
            ui.colored_label(ui.visuals().error_fg_color, error);
        }
    }

    /// Each change lays the same seed again.
    pub fn show_soup(&mut self, ui: &mut Ui, frame: &mut Frame) {
        let (seed, symmetry) = (frame.controller.status.seed, frame.controller.symmetry);
        ui.spacing_mut().slider_width = SLIDER_WIDTH;
        egui::Grid::new("soup").num_columns(2).show(ui, |ui| {
            let label = ui.label("Seed");
            let colour = self.seed.trim().parse::<u64>().is_err().then(|| ui.visuals().error_fg_color);
            let field =
                ui.add(TextEdit::singleline(&mut self.seed).desired_width(FIELD_WIDTH + 12.0).text_color_opt(colour));
            if entered(field.clone().labelled_by(label.id).on_hover_text("A whole number, 0 or more")) {
                frame.actions.extend(self.seed.trim().parse().ok().map(|seed| Action::NewSoup(Some(seed))));
            } else if !field.has_focus() {
                self.seed = seed.unwrap_or_default().to_string();
            }
            ui.end_row();
            let label = ui.label("Density");
            let (slider, is_finished) = show_density_slider(ui, frame);
            slider.labelled_by(label.id);
            frame.actions.extend(is_finished.then_some(Action::NewSoup(seed)));
            ui.end_row();
            let label = ui.label("Symmetry");
            let name = |symmetry: Symmetry| {
                let meanings = ["none", "half turn", "quarter turn", "one mirror", "two mirrors", "four mirrors"];
                format!("{}: {}", symmetry.name(), meanings[symmetry as usize])
            };
            let menu = ComboBox::from_id_salt("symmetry")
                .selected_text(name(symmetry))
                .width(FIELD_WIDTH + 12.0)
                .show_ui(ui, |ui| {
                    for other in Symmetry::ALL
                        .into_iter()
                        .filter(|&other| ui.selectable_label(other == symmetry, name(other)).clicked())
                    {
                        frame.actions.extend([Action::SetSymmetry(other), Action::NewSoup(seed)]);
                    }
                });
            menu.response.labelled_by(label.id);
            ui.end_row();
        });
    }
}

/// A square board that holds `bounds` where they are, with room to spare.
fn room_for(bounds: Option<Rect>) -> Size {
    let bounds = bounds.unwrap_or_default();
    let reach =
        [bounds.x, bounds.y, bounds.right(), bounds.bottom()].map(i64::unsigned_abs).into_iter().fold(128, u64::max);
    let side = 2 * reach.next_power_of_two() as i64;
    Size::new(side, side)
}
