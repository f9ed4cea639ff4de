//! Makes WGSL from the templates in `shaders/`, which add what WGSL cannot say: imports, constants from Rust, and
//! unrolled loops. naga unrolls none itself, and an array stays in registers only if all its indices are constants.

use std::{collections::HashSet, sync::Mutex};

use minijinja::{Environment, UndefinedBehavior, Value, syntax::SyntaxConfig};

use super::layout::{HALO, MAX_DEPTH, SHORT_TILES, STAGGER, ShaderVariant, TEXEL_CELLS, TILE_ROWS};

/// Invocations in a workgroup, for every shader but the step kernel.
pub(super) const GROUP_SIZE: u32 = 64;

macro_rules! templates {
    ($($name:literal),*) => {
        [$((concat!($name, ".wgsl"), include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $name, ".wgsl")))),*]
    };
}

const TEMPLATES: [(&str, &str); 26] = templates![
    "activity",
    "board",
    "census",
    "contrast",
    "density",
    "edges",
    "generation",
    "halo",
    "lookup",
    "margin",
    "plan",
    "pyramid",
    "raster",
    "renderer",
    "resident",
    "soup",
    "spread",
    "states",
    "step",
    "strips",
    "texels",
    "tile",
    "tile_io",
    "transfer",
    "walk",
    "wide"
];

/// A shader: the name of its file, without the extension.
#[derive(Clone, Copy)]
pub(crate) struct Program(pub &'static str);

impl Program {
    /// The WGSL for a `variant` of board, with the `constants` that are this shader's own.
    pub fn source(self, variant: ShaderVariant, constants: &[(&'static str, Value)]) -> String {
        let shared: [(&'static str, Value); 10] = [
            ("PLANES", variant.planes.into()),
            ("FOLDED", variant.folded.into()),
            ("TRANSPOSED", variant.transposed.into()),
            ("TEXEL_CELLS", TEXEL_CELLS.into()),
            ("HALO", HALO.into()),
            ("MAX_DEPTH", MAX_DEPTH.into()),
            ("STAGGER", STAGGER.into()),
            ("TILE_ROWS", TILE_ROWS.into()),
            ("SHORT_TILES", SHORT_TILES.into()),
            ("GROUP_SIZE", GROUP_SIZE.into()),
        ];
        self.render(shared.iter().chain(constants))
            .unwrap_or_else(|error| panic!("a shader's template is broken: {error}"))
    }

    fn render<'a>(
        self,
        constants: impl Iterator<Item = &'a (&'static str, Value)>,
    ) -> Result<String, minijinja::Error> {
        // The other built-ins would only add to the page's size.
        let mut environment = Environment::empty();
        environment.add_filter("abs", minijinja::filters::abs);
        environment.add_filter("lower", minijinja::filters::lower);
        environment.add_function("range", minijinja::functions::range);
        environment.add_test("defined", minijinja::tests::is_defined);
        environment.add_test("undefined", minijinja::tests::is_undefined);
        environment.set_syntax(SyntaxConfig::builder().line_statement_prefix("#").build()?);
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        constants.for_each(|(name, value)| environment.add_global(*name, value.clone()));
        // Each file includes all that it needs, and only the first inclusion of a file counts.
        let included: Mutex<HashSet<String>> = Mutex::default();
        environment
            .add_function("is_new", move |name: String| included.lock().is_ok_and(|mut names| names.insert(name)));
        environment.set_loader(|wanted| {
            let found = TEMPLATES.iter().find(|(name, _)| *name == wanted);
            Ok(found.map(|(name, text)| format!("#if is_new('{name}')\n{text}\n#endif\n")))
        });
        environment.get_template(&format!("{}.wgsl", self.0))?.render(())
    }
}
