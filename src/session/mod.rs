//! The board behind the window: commands in, status out, with no winit or egui.
//!
//! Keys, mouse and panel all emit an [`action::Action`], which the [`controller::Controller`] applies. Whatever
//! touches the board goes on to the [`running::Session`] as a command, so the frame loop never waits for a
//! generation, a file or a readback.

// What both sides use.
pub(crate) mod brush;
mod link;
pub(crate) mod messages;
pub(crate) mod paste;
pub(crate) mod preview;
pub(crate) mod speed;

// The worker's side.
mod clipboard;
mod commands;
mod film;
mod graph;
mod objects;
pub(crate) mod recovery;
pub(crate) mod rescue;
pub(crate) mod running;
mod selection;
mod worker;

// The window's side.
pub(crate) mod action;
pub(crate) mod controller;
mod editing;
mod filing;
pub(crate) mod inventory;
pub(crate) mod listing;
pub(crate) mod paths;
pub(crate) mod preferences;
pub(crate) mod thumbnails;
mod viewing;
mod viewpoint;

#[cfg(test)]
pub(crate) mod tests;
