//! What `record` shows from afar, and how it stores a GIF.

use std::{fs::File, io::BufReader, path::Path};

use crate::command_line::stdout;

pub fn picture(path: &Path) -> ((u32, u32), Vec<[u8; 4]>) {
    let mut reader = png::Decoder::new(BufReader::new(File::open(path).unwrap())).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    (reader.info().size(), pixels.as_chunks().0.into())
}

fn still(folder: &Path, options: &str) -> Vec<[u8; 4]> {
    stdout(folder, &format!("record {options} -o still.png"));
    picture(&folder.join("still.png")).1
}

#[test]
fn from_afar_a_soup_cools_and_what_is_sparse_is_bright() {
    let folder = tempfile::tempdir().unwrap();
    let share = |options: &str, is_it: fn(&[u8; 4]) -> bool| {
        let pixels = still(folder.path(), &format!("--window 64 {options}"));
        pixels.iter().filter(|pixel| is_it(pixel)).count() as f64 / pixels.len() as f64
    };
    for board in [
        "--size 512 --zoom 0.25",
        "--size 1024 --zoom 0.0625",
        "--size 1024 --zoom 0.0625 --edges unbounded --engine hashlife --center 0,0",
    ] {
        let hot = [30, 1000, 30_000]
            .map(|gens| share(&format!("{board} --seed 1 --gens {gens}"), |pixel| pixel[0] > pixel[2]));
        assert!(hot[0] > 0.4 && hot[1] < hot[0] / 2.0 && hot[1] > 0.01 && hot[2] < 0.005, "{board}: {hot:?}");
    }
    let is_bright = |pixel: &[u8; 4]| pixel[1] > 200;
    assert!(share("block --gens 0 --zoom 0.01", is_bright) > 0.0);
    assert_eq!(share("--size 6400 --density 0.001 --seed 1 --gens 0 --zoom 0.01", is_bright), 0.0);
}

#[test]
fn a_gif_stores_only_what_changed_and_plays_as_the_stills_do() {
    let folder = tempfile::tempdir().unwrap();
    for (options, exact) in
        [("gosper-glider-gun --zoom 4 --center 20,9 --counter", true), ("--size 900 --seed 1 --zoom 0.3", false)]
    {
        let options = format!("{options} --window 200x150");
        stdout(folder.path(), &format!("record {options} --from 1e3 --gens 5 -o a.gif"));
        stdout(folder.path(), &format!("record {options} --from 1e3 --gens 5 -o a.apng"));
        let mut film = gif::DecodeOptions::new();
        film.set_color_output(gif::ColorOutput::RGBA);
        let mut stills =
            png::Decoder::new(BufReader::new(File::open(folder.path().join("a.apng")).unwrap())).read_info().unwrap();
        let (mut screen, mut expected) = (vec![[0; 4]; 200 * 150], vec![0; 200 * 150 * 4]);
        for (index, frame) in
            film.read_info(File::open(folder.path().join("a.gif")).unwrap()).unwrap().into_iter().enumerate()
        {
            let (frame, mut stored) = (frame.unwrap(), 0);
            let [left, top, width] = [frame.left, frame.top, frame.width].map(usize::from);
            for (place, pixel) in frame.buffer.as_chunks::<4>().0.iter().enumerate().filter(|(_, pixel)| pixel[3] > 0) {
                (screen[(top + place / width) * 200 + left + place % width], stored) = (*pixel, stored + 1);
            }
            stills.next_frame(&mut expected).unwrap();
            let error: u64 = screen.as_flattened().iter().zip(&expected).map(|(a, b)| u64::from(a.abs_diff(*b))).sum();
            assert!(error <= if exact { 0 } else { expected.len() as u64 }, "frame {index} is off by {error}");
            assert!(index == 0 || stored < screen.len() / if exact { 10 } else { 2 }, "frame {index} stores {stored}");
        }
        assert!(!exact || screen == still(folder.path(), &format!("{options} --gens 1005")));
    }
    let [one, other] = [0, 10].map(|gens| still(folder.path(), &format!("block --window 99 --counter --gens {gens}")));
    assert!(one != other && one[99 * 30..] == other[99 * 30..], "only the counter differs");
}
