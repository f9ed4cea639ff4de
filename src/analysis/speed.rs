//! Speeds in c notation.

use super::divisors::gcd;

/// Of what moves `dx` and `dy` in a `period`. There is none if it stays in place.
pub(super) fn speed(dx: i64, dy: i64, period: u64) -> Option<String> {
    let (far, near) = (dx.abs().max(dy.abs()) as u64, dx.abs().min(dy.abs()) as u64);
    let common = (far > 0).then(|| gcd(far, period))?;
    let unless_one = |prefix: &str, value: u64| if value == 1 { String::new() } else { format!("{prefix}{value}") };
    let fraction = format!("{}c{}", unless_one("", far / common), unless_one("/", period / common));
    Some(match near {
        0 => format!("{fraction} orthogonal"),
        _ if near == far => format!("{fraction} diagonal"),
        _ => format!("({far},{near})c/{} oblique", period),
    })
}
