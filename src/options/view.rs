//! The options for the first view, which the window and `record` share.

use super::one_of;
use crate::{
    model::geometry::{Point, Size},
    render::{Camera, Framing, Theme},
};

#[derive(clap::Args, Clone, Default, PartialEq)]
pub(crate) struct ViewArguments {
    /// Pixels: WxH, 720p, 1080p, 1440p, 4k or 8k [default: 1280x720]
    #[arg(long, help_heading = "View", value_name = "SIZE")]
    pub window: Option<Size>,
    /// Pixels a cell, such as 8 or 0.25, or fit [default: fit, but a soup opens close up in the window]
    #[arg(long, help_heading = "View", value_name = "PIXELS|fit", value_parser = zoom)]
    zoom: Option<Zoom>,
    /// The cell in the middle [default: the middle of the pattern]
    #[arg(long, help_heading = "View", value_name = "X,Y", allow_hyphen_values = true)]
    center: Option<Point>,
    /// The colours [default: midnight]
    #[arg(long, help_heading = "View", value_name = "NAME", ignore_case = true, value_parser = one_of(Theme::ALL, |theme| theme.name))]
    pub theme: Option<Theme>,
    /// Let cells leave fading trails
    #[arg(long, help_heading = "View")]
    pub trails: bool,
    /// The pixels to a point of the screen that `zoom` is for. Only a page's address has it.
    #[arg(skip)]
    pub zoom_scale: Option<f64>,
}

/// Pixels a cell, or none to fit.
#[derive(Clone, Copy, PartialEq)]
struct Zoom(Option<f64>);

fn zoom(text: &str) -> Result<Zoom, String> {
    let (least, most) = Camera::ZOOMS;
    match text.parse() {
        _ if text.eq_ignore_ascii_case("fit") => Ok(Zoom(None)),
        Ok(zoom) if (least..=most).contains(&zoom) => Ok(Zoom(Some(zoom))),
        _ => Err(format!("a zoom is fit, or pixels a cell from {least:.1e} to {most}")),
    }
}

impl ViewArguments {
    pub const PIXELS: Size = Size::new(1280, 720);

    pub fn framing(&self) -> Framing {
        Framing {
            zoom: self.zoom.and_then(|zoom| zoom.0),
            zoom_scale: self.zoom_scale,
            centre: self.center,
            is_whole: self.zoom == Some(Zoom(None)),
        }
    }
}
