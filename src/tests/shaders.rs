//! Every variant of every shader is valid, and translates for every back end. No adapter is needed.

use naga::{back, valid};

use crate::{
    Rect, Tuning, Universe,
    dense::BoardSpec,
    gpu::{
        Hardware, PROGRAMS,
        kernel::Kernel,
        layout::ShaderVariant,
        resident,
        tile::{GateForm, TileConfig, TileSource},
    },
    model::rule::RuleString,
    render::{lattice::Lattice, renderer::DrawVariant, subject::Distance},
};

const VARIANTS: [ShaderVariant; 3] = [
    ShaderVariant { planes: 1, folded: false, transposed: false },
    ShaderVariant { planes: 2, folded: true, transposed: true },
    ShaderVariant { planes: 8, folded: true, transposed: false },
];

fn assert_translates(source: &str) {
    // Under Chromium on SwiftShader, a variable that a loop declares with no value keeps that of the last turn.
    let is_bare = |line: &&str| line.starts_with("     ") && line.trim().starts_with("var ") && !line.contains(" = ");
    assert_eq!(source.lines().find(is_bare), None);
    let module =
        naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let mut validator = valid::Validator::new(valid::ValidationFlags::all(), valid::Capabilities::empty());
    let info = validator.validate(&module).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    assert!(!module.entry_points.is_empty());

    let options = back::msl::Options { lang_version: (2, 0), ..Default::default() };
    let (_, translated) = back::msl::write_string(&module, &info, &options, &Default::default()).unwrap();
    assert!(translated.entry_point_names.iter().all(Result::is_ok));

    let (mut text, options, pipeline) = (String::new(), back::hlsl::Options::default(), Default::default());
    let translated = back::hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None).unwrap();
    assert!(translated.entry_point_names.iter().all(Result::is_ok));
    // naga emits an array's constructor once for its type and once for each alias, and Direct3D refuses the repeat.
    let mut typedefs = std::collections::HashSet::new();
    assert_eq!(text.lines().find(|line| line.starts_with("typedef") && !typedefs.insert(*line)), None);

    for entry in &module.entry_points {
        let pipeline =
            back::glsl::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone(), multiview: None };
        let options = back::glsl::Options::default();
        back::glsl::Writer::new(&mut text, &module, &info, &options, &pipeline, Default::default())
            .unwrap()
            .write()
            .unwrap();
    }
}

#[test]
fn compute_shaders_translate() {
    for program in PROGRAMS {
        VARIANTS.into_iter().for_each(|variant| assert_translates(&program.source(variant, &[])));
    }
}

#[test]
fn step_kernels_translate() {
    for (text, tuning) in [
        ("Life", "fused=1"),
        ("Life:P9", "fused=0,sleep=0"),
        ("Life:T64", "prefetch=1,stash=1,pairs=3"),
        ("Life:K64*,63", "pairs=1"),
        ("B0/S2", ""),
        ("tlife", ""),
        ("/2/3", ""),
        ("3/2/200", ""),
    ] {
        let RuleString { rule, universe, .. } = text.parse().unwrap();
        let spec = BoardSpec { rule, universe: universe.unwrap_or(Universe::UNBOUNDED), frame: Rect::default() };
        let kernel = Kernel::new(
            spec,
            tuning.parse().unwrap(),
            Hardware { kind: wgpu::DeviceType::DiscreteGpu, vendor: Hardware::AMD },
        );
        let variant = VARIANTS.into_iter().find(|variant| variant.planes == rule.planes()).unwrap();
        Tuning::DEPTHS.into_iter().for_each(|depth| assert_translates(&kernel.source(variant, depth, 1)));
        assert_translates(&resident::source(&kernel, variant, 0, 512));
    }
}

#[test]
fn tile_kernels_translate() {
    let hardware = Hardware { kind: wgpu::DeviceType::DiscreteGpu, vendor: Hardware::AMD };
    let limits = wgpu::Limits { max_compute_workgroup_storage_size: 1 << 15, ..Default::default() };
    for (text, segment_count, rows_per_lane) in [
        ("Life", 4, 8),
        ("Life:P9", 3, 2),
        ("B0/S2:K64*,63", 2, 4),
        ("tlife:T63,64+3", 4, 2),
        ("3/2/200:T64", 2, 2),
        ("WireWorld", 4, 4),
        ("LifeHistory", 2, 2),
    ] {
        let RuleString { rule, universe, .. } = text.parse().unwrap();
        let spec = BoardSpec { rule, universe: universe.unwrap_or(Universe::UNBOUNDED), frame: Rect::default() };
        let kernel = Kernel::new(spec, Tuning::default(), hardware);
        let (source, variant) =
            (TileSource::new(spec, &kernel, &limits, false), ShaderVariant { planes: rule.planes(), ..VARIANTS[1] });
        let config = TileConfig::new(segment_count, rows_per_lane, 64, 30)
            .unwrap()
            .with_gates(GateForm { is_fused: segment_count > 2, uses_multiply_add: rows_per_lane > 2 });
        assert!(source.supports_shape(config.shape), "{text}");
        assert_translates(&source.generate_wgsl(&kernel, variant, config.shape));
    }
}

#[test]
fn kernels_of_other_families_translate() {
    let hardware = Hardware { kind: wgpu::DeviceType::DiscreteGpu, vendor: Hardware::AMD };
    for text in [
        "WireWorld",
        "LifeHistory",
        "LifeSuper",
        "Bugs",
        "R2,C25,S2-5,B3-4",
        "R1,C4,S1,B1,N3",
        "R20,C5,S1,B1,NL",
        "R1,C3,S1,B1,NW1a3401b23,021",
    ] {
        let rule: crate::Rule = text.parse().unwrap();
        let variant = ShaderVariant { planes: rule.planes(), ..VARIANTS[1] };
        if let Some(wide) = rule.wide() {
            let kernel = |is_joined| crate::gpu::wide::WideKernel::new(wide, is_joined, Tuning::default(), hardware);
            assert_translates(&kernel(true).spread_source(variant));
            assert_translates(&kernel(true).source(variant, 0, true));
            assert_translates(&kernel(false).source(variant, 0, false));
        } else {
            let spec = BoardSpec { rule, universe: Universe::UNBOUNDED, frame: Rect::default() };
            assert_translates(&Kernel::new(spec, Tuning::default(), hardware).source(variant, 2, 0));
        }
    }
}

#[test]
fn drawing_shaders_translate() {
    for board in VARIANTS.map(Some).into_iter().chain([None]) {
        for distance in [Distance::Near, Distance::Middle, Distance::Far] {
            for (trails, format) in
                [(false, wgpu::TextureFormat::Bgra8UnormSrgb), (true, wgpu::TextureFormat::Rgba8Unorm)]
            {
                assert_translates(
                    &DrawVariant {
                        board,
                        distance,
                        trails,
                        contrast: trails,
                        has_states: trails,
                        lattice: [Lattice::Square, Lattice::Hexagonal][usize::from(trails)],
                        format,
                    }
                    .source(),
                );
            }
        }
    }
}
