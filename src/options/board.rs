//! The pattern and board options that most commands share, and the start that they describe.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, bail};

use super::{Usage, one_of, rule::RuleArguments};
use crate::{
    formats::{Draft, PatternError, Reader},
    model::{
        geometry::{Rect, Size},
        soup::{Soup, fresh_seed},
        symmetry::Symmetry,
        topology::{Edges, Universe},
    },
    simulation::start::Start,
};

const SOUP_SIZE: Size = Size::new(4096, 4096);

#[derive(clap::Args, Clone, Default, PartialEq)]
pub(crate) struct Board {
    /// A file, - for standard input, a built-in name or an apgcode; for the window and objects, also a folder [default: a random soup]
    pub pattern: Option<PathBuf>,
    /// Cells: N, WxH, 720p, 1080p, 1440p, 4k or 8k [default: 4096 for a soup; a pattern's own grid, else unbounded]
    #[arg(long, help_heading = "Board")]
    size: Option<Size>,
    /// What lies past the edge; with unbounded, --size is the soup's [default: the file's grid, else torus]
    #[arg(long, help_heading = "Board", ignore_case = true, value_parser = one_of(Edges::ALL, Edges::name))]
    edges: Option<Edges>,
    #[command(flatten)]
    rule: RuleArguments,
    /// Picks the soup [default: a fresh one, which is reported]
    #[arg(long, help_heading = "Board", conflicts_with = "pattern", value_name = "N")]
    seed: Option<u64>,
    /// The share of live cells in the soup, from 0 to 1 [default: 0.5]
    #[arg(long, help_heading = "Board", conflicts_with = "pattern", value_name = "P", value_parser = density)]
    density: Option<f64>,
    /// The soup's symmetry: Cn is the same when turned, and Dn has mirrors [default: C1, which is none]
    #[arg(long, help_heading = "Board", conflicts_with = "pattern", value_name = "NAME", ignore_case = true,
          value_parser = one_of(Symmetry::ALL, Symmetry::name))]
    symmetry: Option<Symmetry>,
}

fn density(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|density| (0.0..=1.0).contains(density)).ok_or("a density is from 0 to 1, such as 0.35")
}

impl Board {
    pub fn of_pattern(pattern: PathBuf, rule: RuleArguments) -> Self {
        Self { pattern: Some(pattern), rule, ..Self::default() }
    }

    pub fn with_pattern(&self, pattern: &Path) -> Self {
        Self { pattern: Some(pattern.into()), ..self.clone() }
    }

    pub fn rule_folders(&self) -> Vec<PathBuf> {
        self.rule.folders.clone()
    }

    pub fn has_seed(&self) -> bool {
        self.seed.is_some()
    }

    /// The flags come before the rule's suffix, and that before `fallback`.
    fn universe(&self, grid: Option<Universe>, fallback: Universe) -> Result<Universe, Usage> {
        let base = grid.unwrap_or(fallback);
        let universe = base.with(self.edges, self.size).map_err(|error| Usage(error.to_string()));
        match self.edges.filter(|&edges| edges != Edges::Unbounded) {
            Some(edges) if base == Universe::UNBOUNDED && self.size.is_none() => {
                Err(Usage(format!("--edges {} needs a --size, as the pattern names no grid", edges.name())))
            }
            _ => universe,
        }
    }

    /// Has the pattern `read`, or picks the soup. `max_area` is that of the largest board.
    pub fn start(
        &self,
        max_area: Option<u64>,
        read: impl FnOnce(&Reader, &Path) -> Result<Draft, PatternError>,
    ) -> Result<Start> {
        let Some(name) = &self.pattern else {
            let rule = self.rule.find()?;
            let universe =
                self.universe(rule.and_then(|given| given.universe), Universe::new(Edges::Torus, SOUP_SIZE)?)?;
            let rect = universe.span(Rect::centred(self.size.unwrap_or(SOUP_SIZE)));
            let seed = self
                .seed
                .map_or_else(fresh_seed, Ok)
                .context("the system gave no random seed; give one with --seed")?;
            return Ok(Start::Soup(
                rule.map(|given| given.rule).unwrap_or_default(),
                universe,
                Soup { rect, seed, density: self.density.unwrap_or(0.5) },
                self.symmetry.unwrap_or_default(),
            ));
        };
        let (mut reader, grid) = self.rule.reader(name)?;
        reader.max_area = max_area.unwrap_or(reader.max_area);
        let mut draft = read(&reader, name)?;
        if let Some(error) = draft.grid_error.as_ref().filter(|_| grid.is_none() && self.edges.is_none()) {
            bail!("{}: {error}; to replace its grid, give --edges or a grid in --rule", name.display());
        }
        draft.header.universe = self.universe(grid, draft.header.universe)?;
        Ok(Start::Pattern(Arc::new(draft.place())))
    }
}
