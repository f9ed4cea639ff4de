//! The toolbar above the board.

use std::num::NonZeroU64;

use egui::Ui;

use super::{Frame, colour, entered, style};
use crate::{
    host::IS_BROWSER,
    model::{
        count::{grouped, parse_count},
        geometry::Point,
        rule::Rule,
    },
    session::{
        action::{Action, FileJob, Switch, Tool},
        messages::{Command, Goal},
    },
};

const MAX_BRUSH: i64 = 256;

#[derive(Default)]
pub(super) struct Toolbar {
    destination: String,
    step: String,
    is_unfolded: bool,
}

impl Toolbar {
    /// On a small screen it has one row, and the rest is folded away.
    pub fn show(&mut self, ui: &mut Ui, frame: &mut Frame) {
        ui.add_space(4.0);
        ui.spacing_mut().item_spacing.x = 5.0;
        if style::is_compact(ui.ctx()) {
            ui.horizontal_wrapped(|ui| {
                run_and_step(ui, frame);
                tools(ui, frame, &[Tool::Draw, Tool::Pan]);
                frame.button(ui, "Fit", Action::FitPattern);
                ui.toggle_value(&mut self.is_unfolded, "More");
                panel_switch(ui, frame);
                if self.is_unfolded {
                    self.groups(ui, frame, false);
                }
            });
        } else {
            ui.horizontal_wrapped(|ui| self.groups(ui, frame, true));
        }
        ui.add_space(2.0);
    }

    /// Unless it `is_whole`, it leaves out what a small screen has in its first row.
    fn groups(&mut self, ui: &mut Ui, frame: &mut Frame, is_whole: bool) {
        let (controller, gap) = (frame.controller, |ui: &mut Ui| _ = is_whole.then(|| ui.separator()));
        frame.button(ui, "Open", Action::ChooseFile(FileJob::Open));
        frame.button(ui, "Save", Action::ChooseFile(FileJob::Save));
        if IS_BROWSER {
            frame.button(ui, "Share", Action::Share);
        }
        gap(ui);
        frame.button(ui, "Reset", Action::Board(Command::GoTo(Goal::At(0))));
        frame.button(ui, "Back", Action::Board(Command::StepBack));
        if is_whole {
            run_and_step(ui, frame);
        }
        self.go_to(ui, frame);
        gap(ui);
        keep_together(ui, 115.0);
        frame.button(ui, "−", Action::Slower);
        ui.add_sized([54.0, ui.available_height()], egui::Label::new(controller.tempo.speed.to_string()))
            .on_hover_text(if controller.tempo.step.is_some() { "Steps a second" } else { "Generations a second" });
        frame.button(ui, "+", Action::Faster);
        self.step(ui, frame);
        gap(ui);
        tools(
            ui,
            frame,
            if is_whole { &[Tool::Draw, Tool::Erase, Tool::Select, Tool::Pan] } else { &[Tool::Erase, Tool::Select] },
        );
        if controller.status.rule.states() > 2 {
            tools(ui, frame, &[Tool::Pick]);
            state_menu(ui, frame);
        }
        let mut brush = controller.brush;
        if ui.add(egui::DragValue::new(&mut brush).range(1..=MAX_BRUSH).prefix("brush ")).changed() {
            frame.actions.push(Action::SetBrush(brush));
        }
        gap(ui);
        keep_together(ui, 100.0);
        frame.button_if(ui, controller.status.can_undo, "Undo", Action::Board(Command::Undo));
        frame.button_if(ui, controller.status.can_redo, "Redo", Action::Board(Command::Redo));
        gap(ui);
        if is_whole {
            frame.button(ui, "Fit", Action::FitPattern);
        } else {
            // There may be no keyboard.
            frame.button(ui, "Paste", Action::Paste);
        }
        frame.button(ui, "Controls", Action::Toggle(Switch::Controls));
        if is_whole {
            panel_switch(ui, frame);
        }
    }

    fn go_to(&mut self, ui: &mut Ui, frame: &mut Frame) {
        let field = typing_field(ui, &mut self.destination, ("Go to", 84.0), |text| {
            destination(text).map(|(meaning, _)| meaning)
        });
        let hint = "A generation such as 1e9, +100 or -100 from this one, or a cell such as 20, -5";
        if entered(field.on_hover_text(hint))
            && let Ok((_, action)) = destination(&self.destination)
        {
            frame.actions.push(action);
            self.destination.clear();
        }
    }

    fn step(&mut self, ui: &mut Ui, frame: &mut Frame) {
        let parse = |text: &str| if text.trim().is_empty() { Ok(None) } else { parse_count(text).map(NonZeroU64::new) };
        let meaning = |step: Option<NonZeroU64>| {
            step.map_or("As many generations a frame as the speed gives".into(), |step| {
                format!("{} generations a frame", grouped(step.get()))
            })
        };
        let field = typing_field(ui, &mut self.step, ("Step size", 70.0), |text| parse(text).map(meaning));
        if entered(field.clone().on_hover_text("Generations from one frame to the next, such as 30 or 2^14")) {
            frame.actions.extend(parse(&self.step).map(Action::SetStep));
        } else if !field.has_focus() {
            self.step = frame.controller.tempo.step.map(|step| grouped(step.get())).unwrap_or_default();
        }
    }
}

/// Starts a new row unless this one has so many `points` left.
fn keep_together(ui: &mut Ui, points: f32) {
    if ui.available_size_before_wrap().x < points {
        ui.end_row();
    }
}

fn run_and_step(ui: &mut Ui, frame: &mut Frame) {
    let run = egui::Button::new(if frame.controller.running { "Pause" } else { "Run" }).selected(true);
    frame.on_click(ui.add_sized([58.0, ui.available_height()], run), Action::RunOrPause);
    frame.button(ui, "Step", Action::Board(Command::Step));
}

fn tools(ui: &mut Ui, frame: &mut Frame, tools: &[Tool]) {
    for &tool in tools {
        frame.on_click(ui.selectable_label(frame.controller.tool == tool, format!("{tool:?}")), Action::SetTool(tool));
    }
}

fn panel_switch(ui: &mut Ui, frame: &mut Frame) {
    frame.on_click(ui.selectable_label(frame.controller.is_on(Switch::Panel), "Panel"), Action::Toggle(Switch::Panel));
}

/// A field that says, while it is typed in, what its text would mean.
fn typing_field(
    ui: &mut Ui,
    text: &mut String,
    (name, width): (&str, f32),
    meaning: impl Fn(&str) -> Result<String, &'static str>,
) -> egui::Response {
    let colour = meaning(text).is_err().then(|| ui.visuals().error_fg_color);
    let field = egui::TextEdit::singleline(text).hint_text(name).text_color_opt(colour);
    let field = ui.add_sized([width, ui.available_height()], field);
    if field.has_focus() && !text.is_empty() {
        egui::Area::new(field.id.with("meaning"))
            .order(egui::Order::Tooltip)
            .fixed_pos(field.rect.left_bottom() + egui::vec2(0.0, 6.0))
            .show(ui.ctx(), |ui| {
                ui.set_max_width(360.0);
                egui::Frame::popup(ui.style()).show(ui, |ui| ui.label(meaning(text).unwrap_or_else(Into::into)));
            });
    }
    field
}

/// What Go to does with a text. `100,200` is a count, as it is everywhere, so that cell needs a space after its comma.
fn destination(text: &str) -> Result<(String, Action), &'static str> {
    let cell = text.trim_matches([' ', '(', ')']).parse::<Point>().ok();
    match (text.parse::<Goal>(), cell) {
        (goal, Some(cell)) if goal.is_err() || text.contains(", ") => {
            Ok((format!("The cell {}, {}", cell.x, cell.y), Action::LookAt(cell)))
        }
        (goal, _) => {
            let goal = goal.or(Err("Type a generation such as 1e9 or +100, or a cell such as 20, -5"))?;
            let meaning = match goal {
                Goal::At(generation) => format!("Generation {}", grouped(generation)),
                Goal::Ahead(count) => format!("{} generations on", grouped(count)),
                Goal::Back(count) => format!("{} generations back", grouped(count)),
            };
            let other = cell.map(|cell| format!(". For the cell, type {}, {}", cell.x, cell.y)).unwrap_or_default();
            Ok((meaning + &other, Action::Board(Command::GoTo(goal))))
        }
    }
}

/// A state's number, and its name if it has one.
pub(super) fn state_label(rule: Rule, state: u8) -> String {
    rule.state_name(state).map_or_else(|| state.to_string(), |name| format!("{state} {name}"))
}

fn state_menu(ui: &mut Ui, frame: &mut Frame) {
    let (rule, chosen) = (frame.controller.status.rule, frame.controller.drawing_state());
    let colours = frame.controller.theme.state_colours(&rule);
    let entry = |ui: &Ui, state: u8, label: &str| {
        let mut text = egui::text::LayoutJob::default();
        let font = egui::TextStyle::Button.resolve(ui.style());
        let swatch = egui::TextFormat {
            background: colour(colours[usize::from(state)]),
            ..egui::TextFormat::simple(font.clone(), egui::Color32::TRANSPARENT)
        };
        text.append("MM", 0.0, swatch);
        text.append(label, 6.0, egui::TextFormat::simple(font, ui.visuals().strong_text_color()));
        text
    };
    let menu = egui::ComboBox::from_id_salt("state")
        .selected_text(entry(ui, chosen, &chosen.to_string()))
        .width(0.0)
        .height(420.0);
    let menu = menu.show_ui(ui, |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        for state in (1..rule.states()).map(|state| state as u8) {
            frame.on_click(
                ui.selectable_label(state == chosen, entry(ui, state, &state_label(rule, state))),
                Action::SetState(state),
            );
        }
    });
    menu.response.on_hover_text(format!("Draws state {}", state_label(rule, chosen))).accessible_name("State to draw");
}
