//! Writes the address that opens the same board and view in a page.

use anyhow::{Context, Result};

use super::{
    action::Switch,
    controller::Controller,
    messages::{Command, Event},
    running::Session,
    speed::Speed,
};
use crate::{
    formats::link,
    model::{
        geometry::Rect,
        pattern::{Header, Pattern},
        topology::Universe,
    },
    simulation::start::Start,
};

/// An option's name and its value, which is empty for a flag.
pub(crate) type Options = Vec<(&'static str, String)>;

/// The options for a start, and its packed pattern if they need one.
fn describe(start: &Start) -> Option<(Options, Option<String>)> {
    let (rule, universe, soup, symmetry) = match start {
        Start::Pattern(pattern) => return Some((Vec::new(), Some(link::pack(pattern)?))),
        Start::Soup(rule, ..) if rule.to_string().parse().ok() != Some(*rule) && rule.get_file_text().is_some() => {
            return None;
        }
        Start::Soup(rule, universe, soup, symmetry) => (rule, *universe, soup, symmetry),
    };
    let mut options: Options = vec![
        ("rule", format!("{rule}{universe}")),
        ("seed", soup.seed.to_string()),
        ("density", soup.density.to_string()),
        ("symmetry", symmetry.name().into()),
    ];
    if universe == Universe::UNBOUNDED && soup.rect == Rect::centred(soup.rect.size()) {
        options.extend([("edges", universe.edges().name().into()), ("size", soup.rect.size().to_string())]);
    } else if universe.board() != Some(soup.rect) {
        return None;
    }
    Some((options, None))
}

impl Session {
    /// A board that has only run goes as its start, which may be far smaller. Any other goes as its cells.
    pub(super) async fn share(&mut self, view: Options) -> Result<Event> {
        let (start, board) = (self.history.as_start(), self.history.simulation());
        let is_later = start.as_ref().is_some_and(|start| start.header().generation != board.generation());
        let mut described = start.as_ref().and_then(describe);
        if let Some((options, _)) = described.as_mut().filter(|_| is_later) {
            options.push(("goto", board.generation().to_string()));
        }
        if described.is_none() && board.census().await?.population <= link::MOST_CELLS {
            let (Pattern { header, cells }, about) = (board.pattern().await?, &self.status.about);
            let header = Header { name: about.name.clone(), comments: about.comments.clone(), ..header };
            described = link::pack(&Pattern { header, cells }).map(|packed| (Vec::new(), Some(packed)));
        }
        let (options, packed) = described.context(match self.status.seed {
            Some(_) => "this board is too large for a link; save it as a file, or share a new soup before changing it",
            None => "this board is too large for a link; save it as a file",
        })?;
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.append_key_only(link::START_MARKER);
        for (name, value) in options.into_iter().chain(view) {
            _ = if value.is_empty() { query.append_key_only(name) } else { query.append_pair(name, &value) };
        }
        // A fragment is not sent to the server, which might refuse one so long.
        let fragment = packed.map(|text| format!("#rle={text}")).unwrap_or_default();
        Ok(Event::Shared(format!("?{}{fragment}&{}", query.finish(), link::END_MARKER)))
    }
}

impl Controller {
    pub(super) fn share(&mut self) {
        self.stop_long_run();
        let (viewpoint, tempo) = (&self.viewpoint, self.tempo);
        let mut view: Options = vec![("theme", self.theme.name.into())];
        // A fitted view is fitted again, to any screen. After a run that may be another view, unless the run goes on.
        if viewpoint.auto_fit && (self.running || self.status.generation == self.status.about.generation) {
            view.push(("zoom", "fit".into()));
        } else {
            let middle = viewpoint.viewport.cell([0.0; 2]);
            view.extend([("zoom", viewpoint.zoom().to_string()), ("center", middle.to_string())]);
            view.push(("scale", viewpoint.pixels_per_point.to_string()));
        }
        view.push((if self.is_on(Switch::Trails) { "trails" } else { "no-trails" }, String::new()));
        let speed = tempo.speed.to_string().trim_end_matches("/s").into();
        view.extend((tempo.speed != Speed::default()).then_some(("speed", speed)));
        view.extend(tempo.step.map(|step| ("step", step.to_string())));
        view.extend((!self.running).then(|| ("paused", String::new())));
        self.send(Command::Share(view));
    }
}
