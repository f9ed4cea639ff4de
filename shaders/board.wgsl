// The layout of a board in its two textures.
//
// A texel is 128 bits of one row, of which the middle 112 are cells. Bit i of word k is slot 4i + k, so
// a cell's side neighbours are in the adjacent words and a whole row needs only two shifts:
//
//     slot   0      8                                             120    128
//            | zero |                  112 cells                   | zero |
//
// A pass fills the outer slots with the neighbouring cells and can then run 8 generations on its own.
// The two textures are staggered by 16 cells, so it finds those 128 cells in two texels, not three:
//
//     x             -32  -16   0                80   96               192  208
//     texture 0      |        column 0          |       column 1       |
//     texture 1           |        column 0          |       column 1       |
//
// The 8 cells round the board are its halo. They are zero in the textures, except that a joined board may keep
// copies of its far side there, which readers must mask out: see edges.wgsl.
//
// Work is tracked in tiles and blocks, and done in strips:
//
//                 column c
//               +-----------+ --.
//       tile    | 8 rows    |   |
//               +-----------+   |  strip: any run of tiles, which one invocation steps
//               |           |   |
//               +-----------+ --'
//               :           :      block: 32 tiles, so that a word holds a bit for each
//               +-----------+
//
// A board too tall for a texture is folded into bands that lie side by side, and one too wide into
// shelves that lie one below another. The bit planes of a texel are side by side.
//
// gpu/shader.rs fills in the double braces, and carries out the lines that start with a hash sign.

const TEXEL_CELLS: i32 = {{ TEXEL_CELLS }};
const HALO: i32 = {{ HALO }};
const STAGGER: i32 = {{ STAGGER }};
const TILE_ROWS: i32 = {{ TILE_ROWS }};
const PLANES: i32 = {{ PLANES }};
const FOLDED = {{ FOLDED | lower }};
const TRANSPOSED = {{ TRANSPOSED | lower }};

// Matches `gpu_data::Board` in gpu/board.rs.
struct Board {
    size: vec2<i32>,
    // Which of the two textures `source` is.
    parity: u32,
    columns: i32,
    band_rows: i32,
    shelf_shift: u32,
    block_count: u32,
    rim: u32,
    // For crossing the top or bottom edge (x) and the left or right edge (y).
    reversed: vec2<u32>,
    shift: vec2<i32>,
    sphere: u32,
    // How many cells deep the halo is filled.
    reach: i32,
    halo_texels: i32,
    halo_shift: u32,
    // 1, 1 and -2. They are uniforms so that the compiler keeps the multiply-adds in generation.wgsl.
    multipliers: vec4<u32>,
}

@group(0) @binding(0) var<uniform> board: Board;
@group(0) @binding(1) var source: texture_2d<u32>;

alias Texel = vec4<u32>;

const WORDS = vec4(0u, 1u, 2u, 3u);
const FIRST_SLOT: i32 = HALO;
const END_SLOT: i32 = HALO + TEXEL_CELLS;

// 1 while the source is a copy of the other texture, which happens only in resident.wgsl.
var<private> swapped = 0u;

fn source_parity() -> u32 {
    return board.parity ^ swapped;
}

// The x of the first cell in a column of texture `parity`.
fn column_start(column: i32, parity: u32) -> i32 {
    return column * TEXEL_CELLS - STAGGER * (2 - i32(parity));
}

// The column of texture `parity` that holds x, or the nearest that there is.
fn column_of(x: i32, parity: u32) -> i32 {
    return min(i32(u32(max(x - column_start(0, parity), 0)) / u32(TEXEL_CELLS)), board.columns - 1);
}

// Where plane 0 of a texel is in either texture.
fn locate(column: i32, y: i32) -> vec2<i32> {
    let shelf = column >> board.shelf_shift;
    var at = vec2(column - (shelf << board.shelf_shift), y + HALO);
    if FOLDED {
        let band = i32(u32(at.y) / u32(board.band_rows));
        at += vec2(band * board.columns, (shelf - band) * board.band_rows);
    }
    return vec2(at.x * PLANES, at.y);
}

// The texel `rows` below the one at `at`, which ends a band or is at least that far from its end.
fn below(at: vec2<i32>, rows: i32) -> vec2<i32> {
    let next_band = FOLDED && at.y + rows == board.band_rows;
    return select(vec2(at.x, at.y + rows), vec2(at.x + board.columns * PLANES, 0), next_band);
}

// A software driver stores a texture row by row, so there the two axes are swapped: an invocation that
// walks down the board then reads consecutive memory.
fn coordinates(at: vec2<i32>, plane: i32) -> vec2<i32> {
    return select(vec2(at.x + plane, at.y), vec2(at.y, at.x + plane), TRANSPOSED);
}

#if RESIDENT_TEXELS is undefined
fn load(at: vec2<i32>, plane: i32) -> Texel {
    return textureLoad(source, coordinates(at, plane), 0);
}
#endif

// The cells of a texel that are in any state but dead.
fn load_occupied(at: vec2<i32>) -> Texel {
    var cells = Texel();
    #for plane in range(PLANES)
    cells |= load(at, {{ plane }});
    #endfor
    return cells;
}

fn slots_from(start: i32) -> Texel {
    let bits = (u32(max(start, 0)) + 3u - WORDS) >> vec4(2u);
    return select(Texel(~0u) << bits, Texel(), bits >= vec4(32u));
}

// The slots from `start` up to `end`, as far as they hold cells.
fn slots(start: i32, end: i32) -> Texel {
    return slots_from(max(start, FIRST_SLOT)) & ~slots_from(min(end, END_SLOT));
}

// The slots of a column that hold the cells from x = `start` up to `end`.
fn slots_of_cells(column: i32, parity: u32, start: i32, end: i32) -> Texel {
    let origin = column_start(column, parity) - FIRST_SLOT;
    return slots(start - origin, end - origin);
}

// The slots of a column that are on the board.
fn real_slots(column: i32, parity: u32) -> Texel {
    return slots_of_cells(column, parity, 0, board.size.x);
}

// The first and last slots that are set in `cells`, which is not empty.
fn slot_range(cells: Texel) -> vec2<i32> {
    let empty = cells == Texel();
    let first = select(firstTrailingBit(cells) * 4u + WORDS, vec4(128u), empty);
    let last = select(firstLeadingBit(cells) * 4u + WORDS, vec4(0u), empty);
    let least = min(first.xy, first.zw);
    let most = max(last.xy, last.zw);
    return vec2<i32>(vec2(min(least.x, least.y), max(most.x, most.y)));
}

fn merge_words(cells: Texel) -> u32 {
    return cells.x | cells.y | cells.z | cells.w;
}

fn count(cells: Texel) -> u32 {
    let counts = countOneBits(cells);
    return counts.x + counts.y + counts.z + counts.w;
}

// Each cell's left neighbour. `left` is the 128 slots before `cells`.
fn west(left: Texel, cells: Texel) -> Texel {
    return Texel((cells.w << 1u) | (left.w >> 31u), cells.xyz);
}

// Each cell's right neighbour. `right` is the 128 slots after `cells`.
fn east(cells: Texel, right: Texel) -> Texel {
    return Texel(cells.yzw, (cells.x >> 1u) | (right.x << 31u));
}

fn rotate_words(cells: Texel, by: u32) -> Texel {
    let turned = select(cells, cells.yzwx, (by & 1u) != 0u);
    return select(turned, turned.zwxy, (by & 2u) != 0u);
}

// Moves cells to the left, by 0 to 124 slots.
fn move_left(cells: Texel, by: i32) -> Texel {
    return rotate_words(cells, u32(by)) >> ((u32(by) + WORDS) >> vec4(2u));
}

fn move_right(cells: Texel, by: i32) -> Texel {
    return rotate_words(cells, u32(-by)) << ((u32(by) + 3u - WORDS) >> vec4(2u));
}

fn move_by(cells: Texel, by: i32) -> Texel {
    return select(move_right(cells, by), move_left(cells, -by), by < 0);
}

fn reverse_slots(cells: Texel) -> Texel {
    return reverseBits(cells.wzyx);
}

// A texel whose first cell is the one at `start`, which is on the board. Past the board's edge it holds junk.
fn load_from(start: vec2<i32>, plane: i32) -> Texel {
    let column = column_of(start.x, source_parity());
    let offset = start.x - column_start(column, source_parity());
    let left = move_left(load(locate(column, start.y), plane), offset);
    let right = move_right(load(locate(min(column + 1, board.columns - 1), start.y), plane), TEXEL_CELLS - offset);
    return (left | right) & slots(FIRST_SLOT, END_SLOT);
}

// Packs 32 consecutive cells into one byte of each word.
fn interleave(cells: u32) -> Texel {
    var words = (Texel(cells) >> WORDS) & Texel(0x11111111u);
    words = (words | (words >> vec4(3u))) & Texel(0x03030303u);
    words = (words | (words >> vec4(6u))) & Texel(0x000f000fu);
    return (words | (words >> vec4(12u))) & Texel(0xffu);
}

// The 32 consecutive cells in the lowest byte of each word.
fn deinterleave(cells: Texel) -> u32 {
    var words = cells & Texel(0xffu);
    words = (words | (words << vec4(12u))) & Texel(0x000f000fu);
    words = (words | (words << vec4(6u))) & Texel(0x03030303u);
    words = (words | (words << vec4(3u))) & Texel(0x11111111u);
    return merge_words(words << WORDS);
}
