//! Reads Golly's three notations: `R5,C0,M1,S34..58,B34..45,NM`, `5,34,45,34,58`, and HROT's `R2,C2,S6-9,11,B7-8`.

use super::{Thresholds, Tiling, WideRule, holds, shape};
use crate::model::rule::RuleError;

/// Each of them is a comparison in the kernel.
const MAX_THRESHOLDS: usize = 1024;
/// Changes of weight from one row to the next. Each is a read in the kernel.
const MAX_CHANGES: usize = 1 << 14;

/// The part that is wrong, and why.
type Fault<'a> = (&'a str, String);

fn number<'a>(part: &'a str, digits: &str, (least, most): (i64, i64), what: &str) -> Result<i64, Fault<'a>> {
    let found = digits.parse().ok().filter(|number| (least..=most).contains(number) && !digits.starts_with('+'));
    found.ok_or_else(|| (part, format!("{what} is {least} to {most}")))
}

/// Reads counts such as `3`, `4-7` and `4..7`, from 0 to `most`.
fn counts<'a>(parts: &[(&'a str, &str)], most: i64) -> Result<Thresholds, Fault<'a>> {
    let mut spans: Vec<[i64; 2]> = Vec::new();
    for &(part, text) in parts.iter().filter(|(_, text)| !text.is_empty()) {
        let (first, last) = text.split_once("..").or(text.split_once('-')).unwrap_or((text, text));
        let first = number(part, first, (0, most), "a count here")?;
        spans.push([first, number(part, last, (first, most), "the end of these counts")? + 1]);
    }
    spans.sort_unstable();
    let mut thresholds = Thresholds::new();
    for [start, end] in spans {
        match thresholds.last_mut() {
            Some(last) if start <= *last => *last = end.max(*last),
            _ => thresholds.extend([start, end]),
        }
    }
    match thresholds.len() <= MAX_THRESHOLDS {
        true => Ok(thresholds),
        false => Err((parts[0].0, format!("a list has at most {} stretches of counts", MAX_THRESHOLDS / 2))),
    }
}

fn listed(thresholds: &[i64], is_hrot: bool) -> String {
    let stretch = |&[start, end]: &[i64; 2]| match end - start {
        _ if !is_hrot => format!("{start}..{}", end - 1),
        1 => start.to_string(),
        _ => format!("{start}-{}", end - 1),
    };
    thresholds.as_chunks().0.iter().map(stretch).collect::<Vec<String>>().join(",")
}

struct Neighbourhood {
    reach: i64,
    tiling: Tiling,
    weights: Vec<i16>,
    /// By state, if they are given.
    values: Option<Vec<u8>>,
}

/// `text` is what follows the N, in upper case.
fn neighbourhood(text: &str, (range, states, middle): (i64, u16, i64)) -> Result<Neighbourhood, String> {
    let (cells, letter) = (((2 * range + 1) * (2 * range + 1)) as usize, text.chars().next().unwrap_or(' '));
    if text.len() == 1 && shape::LETTERS.contains(letter) {
        let ((most, tiling), reach) = (shape::properties(letter), shape::reach(letter, range));
        if range > most {
            return Err(format!("the range of this neighbourhood is 1 to {most}"));
        }
        let weight =
            |dx: i64, dy: i64| (shape::weight(letter, range, dx, dy) + middle * i64::from([dx, dy] == [0; 2])) as i16;
        let weights = (-reach..=reach).flat_map(|dy| (-reach..=reach).map(move |dx| weight(dx, dy))).collect();
        return Ok(Neighbourhood { reach, tiling, weights, values: None });
    }
    let Some(rest) = text.strip_prefix(['W', '@']) else {
        return Err(format!("N is followed by one of {}, or by W or @ and hexadecimal digits", shape::LETTERS));
    };
    let (rest, tiling) = [('H', Tiling::Hexagons), ('L', Tiling::Triangles)]
        .into_iter()
        .find_map(|(suffix, tiling)| Some((rest.strip_suffix(suffix)?, tiling)))
        .unwrap_or((rest, Tiling::Squares));
    let (rest, values) = rest.split_once(',').map_or((rest, None), |(rest, values)| (rest, Some(values)));
    let digits = |text: &str| -> Result<Vec<u8>, &str> {
        text.chars()
            .map(|digit| Some(digit.to_digit(16)? as u8))
            .collect::<Option<_>>()
            .ok_or("its digits are hexadecimal")
    };
    let (given, values) = (digits(rest)?, values.map(digits).transpose()?);
    let signed = |bits: u8, sign: u8| if bits & sign == 0 { i16::from(bits) } else { -i16::from(bits ^ sign) };
    let weights: Vec<i16> = match letter {
        '@' if given.len() == cells / 4 && values.is_none() => {
            let mut bits: Vec<i16> =
                given.iter().flat_map(|digit| [3, 2, 1, 0].map(|bit| i16::from(digit >> bit & 1))).collect();
            bits.insert(cells / 2, middle as i16);
            bits
        }
        '@' => return Err(format!("at this range, N@ is followed by {} digits", cells / 4)),
        _ if values.as_ref().is_some_and(|values| values.len() != usize::from(states)) => {
            return Err(format!("the weights of states are {states} digits"));
        }
        _ if given.len() == cells => given.iter().map(|&digit| signed(digit, 8)).collect(),
        _ if given.len() == 2 * cells => given.chunks(2).map(|pair| signed(pair[0] << 4 | pair[1], 128)).collect(),
        _ => return Err(format!("at this range, NW is followed by {cells} or {} digits", 2 * cells)),
    };
    let changes =
        weights.iter().zip(&weights[2 * range as usize + 1..]).filter(|(above, below)| above != below).count();
    if changes > MAX_CHANGES {
        return Err(format!(
            "it is too irregular: its weights change over {MAX_CHANGES} times from one row to the next"
        ));
    }
    Ok(Neighbourhood { reach: range, tiling, weights, values })
}

/// Birth and survival for each phase. Under a B0 rule the board holds a complement, as for the rules of range 1.
fn phases([birth, survival]: [Thresholds; 2], all: i64) -> Vec<[Thresholds; 2]> {
    // No count is as low as this.
    const LOWEST: i64 = -(1 << 40);
    let not = |thresholds: &[i64]| [&[LOWEST], thresholds].concat();
    let on_complement =
        [&survival, &birth].map(|own| own.iter().rev().map(|threshold| all + 1 - threshold).collect::<Thresholds>());
    match (holds(&birth, 0), holds(&survival, all)) {
        (false, _) => vec![[birth, survival]],
        (true, true) => vec![on_complement.map(|own| not(&own))],
        (true, false) => vec![[not(&birth), not(&survival)], on_complement],
    }
}

fn read(text: &str) -> Result<WideRule, Fault<'_>> {
    let mut parts: Vec<&str> = text.split(',').map(str::trim).collect();
    // What follows an N may have a comma of its own.
    let shape = parts.iter().position(|part| part.starts_with('N')).map(|at| parts.split_off(at));
    let (mut fields, mut lists) = ([None; 3], [Vec::<(&str, &str)>::new(), Vec::new()]);
    let stretches: [String; 2];
    if let ([range, b1, b2, s1, s2], true) = (&parts[..], text.starts_with(|next: char| next.is_ascii_digit())) {
        stretches = [format!("{b1}..{b2}"), format!("{s1}..{s2}")];
        fields = [Some((*range, *range)), None, Some((text, "1"))];
        lists = [vec![(*b1, &stretches[0][..])], vec![(*s1, &stretches[1][..])]];
    } else {
        let mut open: Option<usize> = None;
        for &part in &parts {
            let (letter, rest) = part.split_at_checked(1).unwrap_or(("-", ""));
            match ("RCM".find(letter), "BS".find(letter), open) {
                (Some(field), ..) if fields[field].replace((part, rest)).is_none() => open = None,
                (_, Some(list), _) if lists[list].is_empty() => (lists[list], open) = (vec![(part, rest)], Some(list)),
                (None, None, Some(list)) => lists[list].push((part, part)),
                _ => return Err((part, "this has no meaning here; rules look like R5,C2,S33-57,B34-45".into())),
            }
        }
    }
    let field = |index: usize, limits: (i64, i64), what: &str| {
        fields[index].map(|(part, digits)| number(part, digits, limits, what)).transpose()
    };
    let (Some(range), false) = (field(0, (1, 500), "the range")?, lists.iter().any(Vec::is_empty)) else {
        return Err((text, "it needs R, S and B, as in R5,C2,S33-57,B34-45".into()));
    };
    let states = field(1, (0, 256), "the number of states")?.unwrap_or(0).max(2) as u16;
    let middle = field(2, (0, 1), "M")?;
    let (part, shape) = shape.map_or((text, "M".into()), |shape| (shape[0], shape.join(",")[1..].to_owned()));
    let Neighbourhood { reach, tiling, weights, values } =
        neighbourhood(&shape, (range, states, middle.unwrap_or(0))).map_err(|cause| (part, cause))?;
    let values = values.unwrap_or_else(|| (0..states).map(|state| u8::from(state == 1)).collect());
    let mut rule = WideRule { text: String::new(), states, tiling, range: reach, weights, values, phases: Vec::new() };
    let ([negative, positive], highest) = (rule.weight_sums(), rule.values.iter().copied().max().unwrap_or(0));
    let most = positive * i64::from(highest) + middle.unwrap_or(0);
    let [birth, survival] = [counts(&lists[0], most)?, counts(&lists[1], most)?];
    if holds(&birth, (negative + positive) * i64::from(rule.values[0])) && rule.values != [0, 1] {
        return Err((lists[0][0].0, "it brings empty space to life, which only a rule of two plain states may".into()));
    }
    let is_hrot = middle.is_none();
    let shape = shape.split_at(shape.trim_end_matches(['H', 'L']).len().max(1));
    let shape = format!(",N{}{}{}", &shape.0[..1], shape.0[1..].to_lowercase(), shape.1);
    rule.text = format!(
        "R{range},C{}{},S{},B{}{}",
        if states == 2 { 0 } else { states },
        middle.map(|middle| format!(",M{middle}")).unwrap_or_default(),
        listed(&survival, is_hrot),
        listed(&birth, is_hrot),
        if is_hrot && shape == ",NM" { "" } else { &shape }
    );
    rule.phases =
        if rule.values[0] == 0 { phases([birth, survival], negative + positive) } else { vec![[birth, survival]] };
    Ok(rule)
}

pub(super) fn parse(text: &str) -> Result<WideRule, RuleError> {
    let upper = text.to_ascii_uppercase();
    read(&upper).map_err(|(part, cause)| {
        let at = upper[..(part.as_ptr().addr() - upper.as_ptr().addr()).min(upper.len())].chars().count();
        let shown = |text: &str| text.chars().take(80).collect();
        RuleError::Syntax { rule: shown(text), part: shown(part), at, cause }
    })
}
