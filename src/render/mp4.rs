//! Has ffmpeg encode a film.

use std::{
    io::{self, Read, Seek, Write},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, bail};
use futures_lite::{Stream, StreamExt};

use super::recording::{Recording, Shot, ticker};

impl Recording {
    pub(super) async fn mp4(
        self,
        mut out: impl Write,
        mut frames: impl Stream<Item = Result<Shot>> + Unpin,
    ) -> Result<()> {
        /// Its sides must be even. Unless told, ffmpeg converts colours by BT.601, and players take them for BT.709.
        const FILTERS: &str = "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709:out_range=tv";
        // ffmpeg must seek in its output. A name of our own also keeps the user's out of its arguments.
        let (folder, mut log) = (tempfile::tempdir()?, tempfile::tempfile()?);
        let mut command = Command::new("ffmpeg");
        // In our process group, Ctrl-C in the terminal would end it before it has finished the file.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        #[cfg(windows)]
        {
            const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
            std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NEW_PROCESS_GROUP);
        }
        let spawned = command
            .args(["-loglevel", "error", "-f", "rawvideo", "-pix_fmt", "rgba", "-s", &self.size.to_string()])
            .args(["-r", &self.fps.to_string(), "-i", "-", "-vf", FILTERS])
            .args(["-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "bt709", "-color_range", "tv"])
            .args(["-pix_fmt", "yuv420p", "-movflags", "+faststart", "film.mp4"])
            .current_dir(folder.path())
            .stdin(Stdio::piped())
            .stderr(log.try_clone()?)
            .spawn();
        let mut ffmpeg = match spawned {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                bail!("MP4 needs ffmpeg on PATH; install it, or record a .gif or an .apng")
            }
            spawned => spawned.context("ffmpeg did not start")?,
        };
        let mut pipe = ffmpeg.stdin.take().expect("it was piped");
        let mut ticks = ticker(self.fps, 1);
        let fed = frames
            .try_for_each(move |shot| -> Result<()> {
                let (pixels, time) = shot?;
                Ok((0..ticks(time)).try_for_each(|_| pipe.write_all(&pixels))?)
            })
            .await;
        if !ffmpeg.wait()?.success() && !fed.as_ref().is_err_and(|error| !error.is::<io::Error>()) {
            let mut said = String::new();
            log.rewind().and_then(|()| log.read_to_string(&mut said))?;
            bail!("ffmpeg failed: {}", said.lines().next().unwrap_or("it gave no reason"));
        }
        fed?;
        io::copy(&mut std::fs::File::open(folder.path().join("film.mp4"))?, &mut out)?;
        Ok(())
    }
}
