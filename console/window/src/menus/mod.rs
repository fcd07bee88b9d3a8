//! The screens that every game has, with or without a shop behind it.

mod backups;
mod controls;
mod crash;
mod display;
mod online;
mod overlay;
mod pause;
mod questions;
mod rescue;
mod settings;
mod states;

pub(crate) use backups::MissingMods;
pub(crate) use crash::CrashScreen;
pub use display::DisplayPage;
pub(crate) use online::{OnlinePage, Parting};
pub(crate) use overlay::Overlay;
pub(crate) use pause::PauseMenu;
pub use pause::mod_summary;
pub use questions::{Confirm, Message, TextPrompt};
pub(crate) use rescue::{Rescue, show_hold_up, show_way_back};
pub use settings::setting_rows;
pub use states::ask_about_save;
