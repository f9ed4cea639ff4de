//! The window's options as a page's address has them: `?size=1080p&seed=7&paused`.

use std::path::Path;

use anyhow::{Result, bail};
use clap::{CommandFactory, Parser};

use super::{Usage, one_line, window::Arguments};
use crate::{
    formats::{Reader, link},
    gpu::Tuning,
    model::count::grouped,
    simulation::start::Start,
};

/// A page has its own size and pace, and no terminal or folders.
const NOT_FOR_PAGES: [&str; 6] = ["window", "fullscreen", "no-vsync", "frames", "json", "rules"];
/// What stands for the pattern that an address carries.
const CARRIED: &str = "-";

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true, args_override_self = true)]
pub(crate) struct Address {
    #[command(flatten)]
    pub window: Arguments,
    #[arg(long)]
    pub tuning: Option<Tuning>,
    /// The pixels to a point of the screen that `zoom` is for.
    #[arg(long, value_parser = parse_scale)]
    scale: Option<f64>,
    /// A pattern, packed.
    #[arg(long, conflicts_with_all = ["pattern", "seed", "density", "symmetry"])]
    rle: Option<String>,
    /// What there is to say about it.
    #[arg(skip)]
    pub notices: Vec<String>,
}

fn parse_scale(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|scale| (0.1..=100.0).contains(scale)).ok_or("a scale is from 0.1 to 100")
}

impl Address {
    /// Takes the query and the fragment alike. Sites add names of their own to links, so an unknown one is no error.
    pub fn parse(text: &str) -> Result<Self> {
        if text.len() > link::MOST_CHARACTERS {
            bail!("it is too long, at over {} characters", grouped(link::MOST_CHARACTERS as u64));
        }
        let (command, mut words, mut pattern) = (Self::command(), Vec::<String>::new(), None);
        let (mut unknown, mut is_truncated) = (Vec::<String>::new(), false);
        for (name, value) in text.split(['?', '#']).flat_map(|part| form_urlencoded::parse(part.as_bytes())) {
            let option = command.get_arguments().find(|option| option.get_long() == Some(&name));
            match option.filter(|_| !NOT_FOR_PAGES.contains(&&*name)).map(|option| option.get_action().takes_values()) {
                None if name == link::START_MARKER => is_truncated = true,
                // A link that ends a sentence may take its punctuation along.
                None if name.trim_end_matches(|last: char| last.is_ascii_punctuation()) == link::END_MARKER => {
                    is_truncated = false
                }
                None if name == "pattern" => {
                    pattern = Some(value.into_owned()).filter(|name| !["", CARRIED].contains(&&**name))
                }
                None => unknown.push(name.chars().take(20).collect()),
                Some(false) if ["0", "false", "no"].contains(&&*value) => {}
                Some(false) => words.push(format!("--{name}")),
                Some(true) => words.push(format!("--{name}={value}")),
            }
        }
        if is_truncated {
            bail!("it is cut short, as it does not end in &{}; ask for the link again", link::END_MARKER);
        }
        let words = words.into_iter().chain(["--".into()]).chain(pattern);
        let mut address = Self::try_parse_from(words)
            .map_err(|error| Usage(one_line(&error).replace("'--", "'").replace("[PATTERN]", "pattern")))?;
        if let Some(name) = unknown.first() {
            address.notices.push(format!("The page has no option '{name}', so that part of the link is ignored"));
        }
        address.window.view.zoom_scale = address.scale;
        if address.rle.is_some() {
            address.window.board.pattern = Some(CARRIED.into());
        }
        Ok(address)
    }

    /// `max_area` is that of the largest board.
    pub fn start(&mut self, max_area: u64) -> Result<Start> {
        let carried = self.rle.as_deref().map(link::unpack).transpose()?;
        self.window.board.start(Some(max_area), |reader: &Reader, name: &Path| {
            let mut draft =
                carried.map_or_else(|| reader.named(name), |text| reader.stream("its pattern", &text[..]))?;
            self.notices.append(&mut draft.warnings);
            Ok(draft)
        })
    }
}
