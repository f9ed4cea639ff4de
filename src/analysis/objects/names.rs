//! The common names of the objects that soups of B3/S23 usually leave. None has a comma.

#[rustfmt::skip]
pub(super) const NAMES: &[(&str, &str)] = &[
    ("xs4_33", "block"),
];
