//! The slider for the density of soups and fills. A finger that scrolls the panel from it leaves it unchanged.

use egui::{Event, Response, Ui};

use super::{Frame, entered};
use crate::session::action::Action;

/// A finger that has moved this many points has a direction.
const DIRECTION_POINTS: f32 = 8.0;

#[derive(Clone, Copy, Default, PartialEq)]
enum Gesture {
    #[default]
    Undecided,
    Sliding,
    Scrolling,
}

fn update_gesture(ui: &Ui, slider: &Response) -> Gesture {
    let previous: Gesture =
        ui.data(|data| data.get_temp(slider.id)).filter(|_| !slider.drag_started()).unwrap_or_default();
    let gesture = ui.input(|input| {
        let is_touch = input.any_touches() || input.events.iter().any(|event| matches!(event, Event::Touch { .. }));
        let offset = input.pointer.total_drag_delta().unwrap_or_default();
        match previous {
            _ if !is_touch || !(slider.dragged() || slider.drag_stopped()) => Gesture::Sliding,
            Gesture::Undecided if slider.drag_stopped() => Gesture::Sliding,
            Gesture::Undecided if offset.length() < DIRECTION_POINTS => Gesture::Undecided,
            Gesture::Undecided if offset.y.abs() > offset.x.abs() => Gesture::Scrolling,
            Gesture::Undecided => Gesture::Sliding,
            decided => decided,
        }
    });
    ui.data_mut(|data| data.insert_temp(slider.id, gesture));
    gesture
}

/// Returns the slider, and whether the user has just finished setting it.
pub(super) fn show_density_slider(ui: &mut Ui, frame: &mut Frame) -> (Response, bool) {
    let mut density = frame.controller.density;
    let slider = ui.add(egui::Slider::new(&mut density, 0.0..=1.0).clamping(egui::SliderClamping::Edits));
    let gesture = update_gesture(ui, &slider);
    if gesture == Gesture::Scrolling {
        ui.scroll_with_delta_animation(slider.drag_delta() * egui::Vec2::DOWN, egui::style::ScrollAnimation::none());
    }
    let is_sliding = gesture == Gesture::Sliding;
    frame.actions.extend((is_sliding && slider.changed()).then_some(Action::SetDensity(density)));
    let is_finished = is_sliding && (slider.drag_stopped() || entered(slider.clone()));
    (slider, is_finished)
}
