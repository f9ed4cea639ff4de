//! Golly's macrocell format (`.mc`): a quadtree, a node a line, children first.

use std::io::{self, Write};

use foldhash::HashMap;

use super::{
    Draft,
    canvas::too_far,
    draft::Anchor,
    source::{Failure, Source, rule_line, write_notes, write_rule},
    text::{Fault, Text, excerpt, fault},
};
use crate::model::{
    cells::Cells,
    geometry::Point,
    pattern::Header,
    progress::Progress,
    quadtree::{
        self, Build, Builder, EMPTY, Id, LEAF_LEVEL, Nodes, Plane, Planes, Quadtree, Root, slot, state_at, sure,
    },
};

pub(super) const MAX_NODES: usize = if crate::host::IS_BROWSER { 1 << 24 } else { 1 << 28 };
/// A root may have empty levels above those that hold the whole plane.
const MAX_LEVEL: u32 = 2 * quadtree::MAX_LEVEL;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    /// 8x8 cells of two states, a byte a row.
    Bits(u64),
    /// 2x2 cells of any state.
    States([u8; 4]),
    /// A square with a side of 2 to the `level`. Its quarters are line numbers, with 0 for an empty one.
    Quarters { level: u32, quarters: [u32; 4] },
}

impl Node {
    fn level(self) -> u32 {
        match self {
            Self::Bits(_) => 3,
            Self::States(_) => 1,
            Self::Quarters { level, .. } => level,
        }
    }
}

/// The top-left cells of the quarters of a square within a leaf, in reading order.
fn quarter_corners([x, y]: [usize; 2], level: u32) -> [[usize; 2]; 4] {
    [0, 1, 2, 3].map(|quarter: usize| [x + ((quarter % 2) << (level - 1)), y + ((quarter / 2) << (level - 1))])
}

fn parse_leaf(line: &str) -> Result<Node, Fault> {
    let (mut bits, mut x, mut y) = (0, 0, 0);
    for next in line.bytes() {
        match next {
            b'$' => (x, y) = (0, y + 1),
            b'.' | b'*' if x < 8 && y < 8 => {
                bits |= u64::from(next == b'*') << (y * 8 + x);
                x += 1;
            }
            _ => return fault(format!("'{}' is no leaf of 8x8 cells", excerpt(line))),
        }
    }
    Ok(Node::Bits(bits))
}

fn parse_node(line: &str, nodes: &[Node], draft: &Draft) -> Result<Node, Fault> {
    let mut numbers = line.split_ascii_whitespace().map(|number| number.parse::<u32>().ok());
    let numbers: [Option<Option<u32>>; 6] = std::array::from_fn(|_| numbers.next());
    let [Some(Some(level)), Some(Some(a)), Some(Some(b)), Some(Some(c)), Some(Some(d)), None] = numbers else {
        return fault(format!("'{}' is no node; one is a level and four numbers", excerpt(line)));
    };
    if level == 1 {
        let state = |state: u32| draft.state(u8::try_from(state).or_else(|_| fault("a state is over 255"))?);
        return Ok(Node::States([state(a)?, state(b)?, state(c)?, state(d)?]));
    }
    if !(2..=MAX_LEVEL).contains(&level) {
        return fault(format!(
            "the tree is too large or has no size: its levels go from 1 to {}, not {level}",
            MAX_LEVEL
        ));
    }
    for quarter in [a, b, c, d].into_iter().filter(|&quarter| quarter != 0) {
        match nodes.get(quarter as usize - 1) {
            None => {
                return fault(format!(
                    "node {} refers to node {quarter}, which does not come before it",
                    nodes.len() + 1
                ));
            }
            Some(node) if node.level() + 1 != level => {
                return fault(format!("node {quarter} is not of level {}", level - 1));
            }
            Some(_) => {}
        }
    }
    Ok(Node::Quarters { level, quarters: [a, b, c, d] })
}

/// Draws a node that is no larger than a leaf, with its top-left cell at `corner`.
fn draw(node: Node, nodes: &[Node], corner @ [x, y]: [usize; 2], leaf: &mut [Plane]) {
    match node {
        Node::Bits(bits) => (y..).zip(bits.to_le_bytes()).for_each(|(y, row)| leaf[0][slot(y)] |= u32::from(row) << x),
        Node::States(states) => {
            for ([x, y], state) in quarter_corners(corner, 1).into_iter().zip(states) {
                (0..).zip(&mut *leaf).for_each(|(bit, plane)| plane[slot(y)] |= u32::from(state >> bit & 1) << x);
            }
        }
        Node::Quarters { level, quarters } => {
            for (corner, number) in quarter_corners(corner, level).into_iter().zip(quarters) {
                number.checked_sub(1).into_iter().for_each(|index| draw(nodes[index as usize], nodes, corner, leaf));
            }
        }
    }
}

/// The cells of the last of `nodes`.
fn build(nodes: &[Node], root: Node) -> Result<Cells, Fault> {
    let states = nodes.iter().flat_map(|node| if let Node::States(states) = *node { states } else { [0; 4] });
    let planes = states.fold(1, |any, state| any | state).ilog2() as usize + 1;
    let (mut builder, mut leaf) = (Builder::new(planes), Planes::default());
    let mut leaf_of = |node: Node, builder: &mut Builder| {
        leaf[..planes].fill(Plane::default());
        draw(node, nodes, [0, 0], &mut leaf[..planes]);
        sure(builder.intern(&leaf[..planes]))
    };
    if root.level() <= LEAF_LEVEL {
        let (quarters, half) = ([EMPTY, EMPTY, EMPTY, leaf_of(root, &mut builder)], 1 << (root.level() - 1));
        let root = Root { id: sure(builder.join(quarters)), level: LEAF_LEVEL + 1 };
        return Ok(Cells::from_tree(builder.finish_moved(root, [-half; 2])));
    }
    // By line number. Nodes below the leaves have none.
    let mut ids: Vec<Id> = vec![EMPTY];
    for &node in nodes {
        ids.push(match node {
            Node::Quarters { level: LEAF_LEVEL, .. } => leaf_of(node, &mut builder),
            Node::Quarters { level: LEAF_LEVEL.., quarters } => {
                sure(builder.join(quarters.map(|line| ids[line as usize])))
            }
            _ => EMPTY,
        });
    }
    builder
        .try_finish(Root { id: ids[nodes.len()], level: root.level() })
        .map(Cells::from_tree)
        .map_or_else(too_far, Ok)
}

pub(super) fn read(text: &mut Text, draft: &mut Draft) -> Result<(), Fault> {
    text.next_line()?;
    let (mut nodes, mut buffer) = (Vec::<Node>::new(), Vec::<u8>::new());
    while let Some(line) = text.next_line_in(&mut buffer)? {
        let line = line.trim();
        match line.split_at_checked(2) {
            _ if line.is_empty() => {}
            Some(("#R", rule)) => draft.set_rule(rule)?,
            Some(("#G", generation)) => draft.set_generation(generation)?,
            Some(("#N", name)) => draft.set_name(name)?,
            Some(("#C" | "#D" | "#O" | "# ", comment)) => draft.comment(comment)?,
            _ if let Some(line) = line.strip_prefix('#').and_then(rule_line) => draft.rule_line(text.line, line)?,
            _ if line.starts_with('#') => {}
            _ if nodes.len() == MAX_NODES => {
                return fault(format!("the tree is too large: it has over {MAX_NODES} nodes"));
            }
            _ if line.starts_with(['.', '*', '$']) => nodes.push(parse_leaf(line)?),
            _ => nodes.push(parse_node(line, &nodes, draft)?),
        }
        // The longest line of a node has 8 rows of 9 characters.
        text.earned = nodes.len() as u64 * 80;
    }
    draft.anchor = Anchor::At(Point::default());
    let Some(root) = nodes.len().checked_sub(1) else { return Ok(()) };
    let mut is_used = vec![false; nodes.len() + 1];
    for node in &nodes {
        if let Node::Quarters { quarters, .. } = node {
            quarters.iter().for_each(|&number| is_used[number as usize] = true);
        }
    }
    if is_used[1..=root].contains(&false) {
        draft.warnings.push("some of its nodes are not part of the last one, so it may have been cut short".into());
    }
    draft.cells = build(&nodes, nodes[root])?;
    Ok(())
}

/// Writes each node the first time that it is seen.
struct TreeWriter<'a> {
    out: &'a mut dyn Write,
    numbers: HashMap<Node, u32>,
    /// The line of each node of the tree that has been written.
    lines: HashMap<Id, u32>,
    two_states: bool,
    progress: Progress,
}

impl TreeWriter<'_> {
    fn number(&mut self, node: Node) -> io::Result<u32> {
        if matches!(node, Node::Bits(0) | Node::States([0, 0, 0, 0]) | Node::Quarters { quarters: [0, 0, 0, 0], .. }) {
            return Ok(0);
        }
        let next = self.numbers.len() as u32 + 1;
        let number = *self.numbers.entry(node).or_insert(next);
        match node {
            _ if number != next => {}
            _ if next as usize > MAX_NODES => {
                return Err(io::Error::other(format!("its tree has over {MAX_NODES} nodes; use .rle or .pbm")));
            }
            Node::Bits(bits) => {
                let mut line = Vec::with_capacity(80);
                for row in bits.to_le_bytes().into_iter().take(8 - bits.leading_zeros() as usize / 8) {
                    line.extend((0..8 - row.leading_zeros()).map(|x| b".*"[usize::from(row >> x & 1)]));
                    line.push(b'$');
                }
                line.push(b'\n');
                self.out.write_all(&line)?;
            }
            Node::States([a, b, c, d]) => writeln!(self.out, "1 {a} {b} {c} {d}")?,
            Node::Quarters { level, quarters: [a, b, c, d] } => writeln!(self.out, "{level} {a} {b} {c} {d}")?,
        }
        Ok(number)
    }

    /// A square within a leaf.
    fn square(&mut self, leaf: &[Plane], corner @ [x, y]: [usize; 2], level: u32) -> io::Result<u32> {
        let node = match level {
            3 if self.two_states => {
                Node::Bits(u64::from_le_bytes(std::array::from_fn(|row| (leaf[0][slot(y + row)] >> x) as u8)))
            }
            1 => Node::States(quarter_corners(corner, 1).map(|[x, y]| state_at(leaf, x as u32, y))),
            _ => {
                let [a, b, c, d] = quarter_corners(corner, level).map(|at| self.square(leaf, at, level - 1));
                Node::Quarters { level, quarters: [a?, b?, c?, d?] }
            }
        };
        self.number(node)
    }

    fn node(&mut self, tree: &Quadtree, id: Id, level: u32) -> io::Result<u32> {
        if let Some(&line) = self.lines.get(&id) {
            return Ok(line);
        }
        let line = if level == LEAF_LEVEL {
            self.square(&tree.leaf(id), [0, 0], level)?
        } else {
            self.progress.report(self.lines.len() as u64, tree.counts().iter().sum()).map_err(io::Error::other)?;
            let mut quarters = tree.quarters(id);
            for quarter in &mut quarters {
                *quarter = self.node(tree, *quarter, level - 1)?;
            }
            self.number(Node::Quarters { level, quarters })?
        };
        self.lines.insert(id, line);
        Ok(line)
    }
}

pub(super) async fn write<E>(out: &mut dyn Write, header: &Header, source: Source<'_, E>) -> Result<(), Failure<E>> {
    writeln!(out, "[M2] (teralife)\n#R {}\n#G {}", header.rule_string(), header.generation)?;
    write_notes(out, header, "#N", "#C")?;
    write_rule(out, header)?;
    let (progress, two_states, tree) = (source.progress.clone(), header.rule.states() == 2, source.tree().await?);
    let lines = [(EMPTY, 0)].into_iter().collect();
    let mut writer = TreeWriter { out, numbers: HashMap::default(), lines, two_states, progress };
    let written = writer.node(&tree, tree.root().id, tree.root().level);
    writer.progress.check().map_err(Failure::Cancelled)?;
    Ok(written.map(drop)?)
}
