//! Folders, zip files, thumbnails and what is remembered.

use std::{io::Write, path::Path};

use super::*;
use crate::session::{
    preferences::{Preferences, Tab},
    thumbnails::Thumbnails,
};

/// Each pattern is a row of as many cells as its place in the list.
fn samples() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("a/P9.RLE", "o!"),
        ("a/p10.rle", "2o!"),
        ("broken.rle", "?"),
        ("z.cells", "OOOOOO"),
        ("notes.txt", "o!"),
        (".hidden/x.rle", "o!"),
    ];
    for (name, text) in files {
        std::fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let mut zip = zip::ZipWriter::new(std::fs::File::create(folder.path().join("pack.zip")).unwrap());
    for (name, text) in [("deep\\five.rle", "5o!"), ("../../a four.rle", "4o!"), ("script.lua", "")] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap();
    folder
}

fn paged(controller: &mut Controller, by: isize) -> u128 {
    act(controller, [Action::Page(by)]);
    if error(controller).is_empty() { controller.status.census.population } else { 0 }
}

#[test]
fn a_folder_is_paged_through_in_order_with_its_zip_files_and_past_a_bad_file() {
    let (mut controller, folder) = (controller("glider"), samples());
    act(&mut controller, [Action::Open(folder.path().into())]);
    assert_eq!((controller.status.census.population, controller.preferences.panels.tab), (1, Tab::Files));
    assert_eq!([-1, 1, 1, 1, 1, 1, 1, -1].map(|by| paged(&mut controller, by)), [1, 2, 0, 4, 5, 6, 6, 5]);
    act(&mut controller, [Action::Search("RLE a/".into())]);
    assert_eq!([1, 1, 1].map(|by| paged(&mut controller, by)), [1, 2, 2]);
    assert_eq!(controller.preferences.recent, [folder.path()], "paging adds nothing");

    act(&mut controller, [Action::Open(folder.path().join("pack.zip"))]);
    assert_eq!((controller.status.census.population, paged(&mut controller, 1)), (4, 5));
    act(&mut controller, [Action::Open(folder.path().join("z.cells")), Action::Open("acorn".into())]);
    assert_eq!(controller.preferences.recent, ["z.cells", "pack.zip", ""].map(|name| folder.path().join(name)));
    let empty = tempfile::tempdir().unwrap();
    act(&mut controller, [Action::Open(empty.path().into())]);
    assert!(error(&controller).contains("no pattern in it") && controller.status.census.population == 7);
}

#[test]
fn thumbnails_show_the_cells_or_say_why_not() {
    let (folder, mut thumbnails) = (samples(), Thumbnails::new(Vec::new(), 12, || {}));
    let others = ["pack.zip/deep/five.rle", "broken.rle"].map(|name| folder.path().join(name));
    thumbnails.want(
        ["glider".into(), "gosper-glider-gun".into()].into_iter().chain(others).map(|path| (path, None)).collect(),
    );
    let [glider, gun, five, broken] = [(); 4].map(|()| thumbnails.made.recv().unwrap().1);
    let lit: Vec<u8> = glider.unwrap().preview.pixels.iter().map(|&(_, strength)| strength / 255).collect();
    assert_eq!(
        (lit, gun.unwrap().preview.size, five.unwrap().population),
        (vec![0, 1, 0, 0, 0, 1, 1, 1, 1], [12, 3], 5)
    );
    assert!(broken.err().unwrap().contains("is not RLE"));
}

#[cfg(unix)]
#[test]
fn a_typed_path_completes() {
    use crate::session::paths::{completions, shared_start};
    let folder = samples();
    let root = folder.path().to_str().unwrap();
    let found = |typed: &str| {
        completions(&format!("{root}/{typed}")).iter().map(|path| path[root.len()..].into()).collect::<Vec<String>>()
    };
    assert_eq!(found(""), ["/a/", "/broken.rle", "/notes.txt", "/pack.zip", "/z.cells"]);
    assert_eq!(
        (found("a/p"), found("."), found("no/")),
        (vec!["/a/p10.rle".into(), "/a/P9.RLE".into()], vec!["/.hidden/".into()], vec![])
    );
    assert_eq!(shared_start(&["éa/x".into(), "éa/y".into(), "éè".into()]), "é");
}

#[test]
fn a_window_stores_only_what_it_changed() {
    let [one, two] = ["one", "two"].map(|name| std::path::absolute(Path::new(name)).unwrap());
    let mut stored = Preferences { theme: Some("paper".into()), recent: vec![one.clone()], ..Default::default() };
    stored.update(
        &Default::default(),
        Preferences { window: Some([700, 500]), recent: vec![two.clone()], ..Default::default() },
    );
    assert_eq!(
        (stored.theme.as_deref(), stored.window, stored.recent),
        (Some("paper"), Some([700, 500]), vec![two, one])
    );
}

#[test]
fn opening_a_pattern_closes_the_dialog_about_the_old_board() {
    let mut controller = controller("glider");
    act(&mut controller, [Action::ChooseFile(FileJob::Save), Action::Open("acorn".into())]);
    assert_eq!((controller.dialog, controller.status.census.population), (None, 7));
}
