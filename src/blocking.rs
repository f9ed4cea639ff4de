//! The library's calls, which block until the async ones under them are done.

use std::{num::NonZeroU64, path::Path};

use pollster::block_on;

use crate::{
    analysis::{
        identify::{self, Identity},
        objects::{self, Classifier, Objects},
        settle::Settling,
        verify::{self, Verdict},
    },
    engine::{Backend, EngineKind, Error},
    model::{
        cells::Cells,
        census::Census,
        geometry::Rect,
        pattern::{Header, Pattern},
        progress::Progress,
        rule::Rule,
        soup::Soup,
        symmetry::Symmetry,
        topology::Universe,
    },
    render::{Offscreen, Renderer, View},
    simulation::{
        self, Edit, populations,
        run::{self, Resumable, Run},
        start::Start,
    },
};

/// A board, its rule and its generation.
///
/// ```
/// use teralife::{Backend, Gpu, Pattern, Simulation};
///
/// let pattern = Pattern::built_in("r-pentomino")?;
/// let mut life = Simulation::from_pattern(&Backend::Gpu(Gpu::new()?), &pattern)?;
/// life.step(1103)?;
/// assert_eq!(life.census()?.population, 116);
/// # Ok::<(), teralife::Error>(())
/// ```
pub struct Simulation(pub(crate) simulation::Simulation);

impl Simulation {
    /// An empty board at generation 0.
    pub fn new(backend: &Backend, rule: Rule, universe: Universe) -> Result<Self, Error> {
        block_on(simulation::Simulation::around(
            backend,
            (rule, universe),
            (Rect::default(), false),
            &Progress::default(),
        ))
        .map(Self)
    }

    /// A board with the pattern's rule, universe, cells and generation.
    pub fn from_pattern(backend: &Backend, pattern: &Pattern) -> Result<Self, Error> {
        block_on(simulation::Simulation::from_pattern(backend, pattern, &Progress::default())).map(Self)
    }

    /// A board that starts as a soup.
    pub fn from_soup(backend: &Backend, rule: Rule, universe: Universe, soup: Soup) -> Result<Self, Error> {
        Self::from_symmetric_soup(backend, rule, universe, soup, Symmetry::C1)
    }

    /// The same with a symmetry. Each gives other cells for one seed.
    pub fn from_symmetric_soup(
        backend: &Backend,
        rule: Rule,
        universe: Universe,
        soup: Soup,
        symmetry: Symmetry,
    ) -> Result<Self, Error> {
        block_on(simulation::Simulation::from_soup(backend, (rule, universe), (soup, symmetry), &Progress::default()))
            .map(Self)
    }

    /// The rule that it runs.
    pub fn rule(&self) -> Rule {
        self.0.rule()
    }

    /// Its size and edges.
    pub fn universe(&self) -> Universe {
        self.0.universe()
    }

    /// The generation that it has reached.
    pub fn generation(&self) -> u64 {
        self.0.generation()
    }

    /// Its rule, universe and generation, for a file.
    pub fn header(&self) -> Header {
        self.0.header()
    }

    /// The engine that has the board now.
    pub fn engine(&self) -> EngineKind {
        self.0.engine().kind()
    }

    /// The choice of engine that it was made with.
    pub fn backend(&self) -> &Backend {
        self.0.backend()
    }

    /// A handle through which another thread can watch and cancel its long calls.
    pub fn progress(&self) -> Progress {
        self.0.progress.clone()
    }

    /// Reports its long calls to `progress` from now on.
    pub fn watch(&mut self, progress: &Progress) {
        self.0.progress = progress.clone();
    }

    /// Changes cells. An edit that does not fit the board or the rule changes nothing.
    pub fn edit(&mut self, edit: &Edit) -> Result<(), Error> {
        block_on(self.0.edit(edit))
    }

    /// Changes the rule or the universe. Cells stay where they are, unless a smaller board holds them all only if
    /// they are centred. Those that it cannot hold, and dying ones in states that the rule does not have, are gone.
    /// On an error nothing has changed.
    pub fn reshape(&mut self, rule: Rule, universe: Universe) -> Result<(), Error> {
        block_on(self.0.reshape(rule, universe))
    }

    /// Compiles the kernels for a step of `generations` and finishes all earlier work, so that timing that step
    /// times nothing else.
    pub fn warm_up(&mut self, generations: u64) -> Result<(), Error> {
        block_on(self.0.warm_up(generations))
    }

    /// Runs `generations` more and waits for them. On an error, [`Self::generation`] tells how far it got.
    pub fn step(&mut self, generations: u64) -> Result<(), Error> {
        block_on(run::step(&mut self.0, generations))
    }

    /// Runs `generations` more, and gives `sample` the census of this generation and of each `every`th from it.
    /// The censuses are read back in batches, so the engine does not wait for each.
    pub fn step_sampling<E: From<Error>>(
        &mut self,
        generations: u64,
        every: NonZeroU64,
        mut sample: impl FnMut(u64, Census) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut run = Run::new(&self.0, generations)?.sampling(every);
        block_on(run.complete(&mut self.0, |(generation, found)| sample(generation, found.census)))
    }

    /// As [`Self::step_sampling`], but for the population alone. At small gaps, HashLife is several times as quick so.
    pub fn step_counting<E: From<Error>>(
        &mut self,
        generations: u64,
        every: NonZeroU64,
        sample: impl FnMut(u64, u128) -> Result<(), E>,
    ) -> Result<(), E> {
        block_on(populations::step_counting(&mut self.0, generations, every, sample))
    }

    /// Runs until the first generation that equals an earlier one, and gives the period. If there is none
    /// within `generations`, it runs them all and gives `None`.
    pub fn step_until_stable(&mut self, generations: u64) -> Result<Option<u64>, Error> {
        self.settle(generations, true, |_, _| Ok(()))
    }

    /// As [`Self::step_until_stable`], but `sample` sees the census of each generation on the way.
    pub fn sample_until_stable<E: From<Error>>(
        &mut self,
        generations: u64,
        sample: impl FnMut(u64, Census) -> Result<(), E>,
    ) -> Result<Option<u64>, E> {
        self.settle(generations, false, sample)
    }

    fn settle<E: From<Error>>(
        &mut self,
        generations: u64,
        may_leap: bool,
        mut sample: impl FnMut(u64, Census) -> Result<(), E>,
    ) -> Result<Option<u64>, E> {
        let mut settling = block_on(Settling::new(&mut self.0, generations, may_leap))?;
        block_on(settling.complete(&mut self.0, |(generation, found)| sample(generation, found.census)))?;
        Ok(settling.period)
    }

    /// Runs the board until it repeats or dies, for at most `generations`, and for one period more to measure it.
    pub fn identify(&mut self, generations: u64) -> Result<Identity, Error> {
        block_on(identify::identify(&mut self.0, generations))
    }

    /// Runs the board until only still lifes, oscillators and departing spaceships remain, and counts them as apgsearch
    /// does. It needs a rule of two states on the 3x3 neighbourhood. The board is left at its lifespan, or if it takes over
    /// `generations` to settle, at some later generation.
    ///
    /// ```
    /// use teralife::{Backend, Objects, Pattern, Simulation};
    ///
    /// let mut life = Simulation::from_pattern(&Backend::default(), &Pattern::built_in("r-pentomino")?)?;
    /// let Objects { lifespan, counts } = life.objects(Objects::USUAL_GENERATIONS)?;
    /// assert_eq!((lifespan, counts[0].0.name, counts[0].1), (Some(1103), Some("block"), 8));
    /// # Ok::<(), teralife::Error>(())
    /// ```
    pub fn objects(&mut self, generations: u64) -> Result<Objects, Error> {
        block_on(async {
            let (mut classifier, start) =
                (Classifier::new(self.rule())?, std::sync::Arc::new(self.0.checkpoint().await?));
            let settled = objects::settle(&mut self.0, start.clone(), &mut classifier, (generations, 0)).await?;
            let Some((lifespan, ash)) = settled else { return Ok(Objects::default()) };
            if self.generation() > lifespan {
                self.0.restore(&start).await?;
            }
            let left = lifespan - self.generation();
            run::step(&mut self.0, left).await.map(|()| Objects { lifespan: Some(lifespan), counts: ash.counts })
        })
    }

    /// Runs `generations` more beside the CPU reference, and stops at the first difference.
    ///
    /// A board that is too large for the reference, or a run that is too long, is checked in regions: corners,
    /// edges, the seams of the texture and random places, each from the cells that can reach it.
    pub fn verify(&mut self, generations: u64) -> Result<Verdict, Error> {
        block_on(verify::verify(&mut self.0, generations, verify::WHOLE_CELLS))
    }

    /// Counts the board.
    pub fn census(&mut self) -> Result<Census, Error> {
        block_on(self.0.census())
    }

    /// The cells in a region, which may reach past the board.
    pub fn read(&mut self, region: Rect) -> Result<Cells, Error> {
        block_on(self.0.read(region))
    }

    /// Every cell of the board.
    pub fn cells(&mut self) -> Result<Cells, Error> {
        block_on(self.0.cells())
    }

    /// The board as a pattern, with no name or comments.
    pub fn pattern(&mut self) -> Result<Pattern, Error> {
        block_on(self.0.pattern())
    }

    /// Writes the board in the format that the extension of `path` names, a band at a time. The file is
    /// replaced only once the new one is whole. `about` gives the name and comments.
    pub fn save(&mut self, path: &Path, about: &Header) -> Result<(), Error> {
        block_on(self.0.save(path, about))
    }
}

impl Objects {
    /// What each pattern settles into within `generations`, as [`Simulation::objects`] finds it. Small patterns on the plane
    /// run side by side, on all cores.
    pub fn of_patterns(backend: &Backend, patterns: &[Pattern], generations: u64) -> Result<Vec<Self>, Error> {
        let mut all = vec![Self::default(); patterns.len()];
        let start = |index: usize| Ok(Start::Pattern(patterns[index].clone().into()));
        let take = |index: usize, objects: Result<Self, Error>| objects.map(|objects| all[index] = objects);
        objects::count_all((backend, generations, &Progress::default()), patterns.len(), start, take).map(|()| all)
    }
}

impl Renderer {
    /// Submits a pass that fills `target`, a 2D render attachment of any colour format. Nothing is read back.
    pub fn draw(&mut self, simulation: &mut Simulation, view: &View, target: &wgpu::Texture) -> Result<(), Error> {
        block_on(self.submit(&mut simulation.0, view.into(), target))
    }
}

impl Offscreen {
    /// Draws the board, and gives the pixels in reading order, four bytes each: red, green, blue and alpha.
    pub fn draw(&mut self, simulation: &mut Simulation, view: &View) -> Result<Vec<u8>, Error> {
        block_on(self.pixels(&mut simulation.0, view.into()))
    }
}
