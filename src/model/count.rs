//! Counts, as people type and read them.

/// Reads `1000000`, `1,000,000`, `1e6` or `2^20`.
pub(crate) fn parse_count(text: &str) -> Result<u64, &'static str> {
    let digits =
        |text: &str| text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse::<u64>().ok()).flatten();
    let power = |base: u64, exponent: &str| base.checked_pow(digits(exponent)?.try_into().ok()?);
    let text = text.replace([' ', '_'], "").to_lowercase();
    let text = text.strip_prefix('+').unwrap_or(&text);
    let count = if let Some((base, exponent)) = text.split_once('^') {
        digits(base).and_then(|base| power(base, exponent))
    } else if let Some((factor, exponent)) = text.split_once('e') {
        let (whole, fraction) = factor.split_once('.').unwrap_or((factor, ""));
        let scale = digits(exponent)
            .and_then(|exponent| 10u64.checked_pow(u32::try_from(exponent).ok()?.checked_sub(fraction.len() as u32)?));
        digits(&[whole, fraction].concat()).zip(scale).and_then(|(factor, scale)| factor.checked_mul(scale))
    } else {
        // A comma anywhere else may be a decimal one.
        text.split(',').skip(1).all(|group| group.len() == 3).then(|| digits(&text.replace(',', ""))).flatten()
    };
    count.ok_or("a count is a whole number below 2^64, such as 1000000, 1,000,000, 1e6 or 2^20")
}

/// A count with its digits in threes.
pub(crate) fn grouped(count: impl Into<u128>) -> String {
    let digits = count.into().to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

#[cfg(test)]
mod tests {
    use super::parse_count;

    #[test]
    fn counts_are_read_as_people_type_them() {
        for (text, count) in [
            ("0", 0),
            ("1,000,000", 1_000_000),
            ("1E9", 1_000_000_000),
            ("2.5e3", 2500),
            ("2^63", 1 << 63),
            ("18446744073709551615", u64::MAX),
        ] {
            assert_eq!(parse_count(text), Ok(count), "{text}");
        }
        for text in ["", "-1", "1,5", "1.5", "1.25e1", "2^64", "2e19", "e3", "2^", "1e-3", "18446744073709551616"] {
            assert!(parse_count(text).is_err(), "{text}");
        }
    }
}
