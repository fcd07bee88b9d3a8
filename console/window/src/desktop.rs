//! Opens a window on a desktop, and runs a console in it.

use crate::{Console, ShopScreens, app};
use sandpit_report::Diagnostic;
use sandpit_session::Session;
use std::rc::Rc;
use winit::event_loop::EventLoop;

/// Why no window could be opened.
pub type NoWindow = Diagnostic;

/// Plays a session until it is over or the player closes the window, and gives it back to be finished.
pub fn show(session: Session) -> Result<Session, NoWindow> {
    show_hosted(session, None)
}

/// Like [`show`], with the host's screens in the menus.
pub fn show_hosted(session: Session, host: Option<Rc<dyn ShopScreens>>) -> Result<Session, NoWindow> {
    let console = run(Console::new(session.home().into(), Some(session), host))?;
    Ok(console.into_session().expect("only the library takes a game away"))
}

/// Shows the host's library, and the games that are started from it.
pub fn show_library(host: Rc<dyn ShopScreens>) -> Result<(), NoWindow> {
    if let Some(session) = run(Console::new(sandpit_session::home(), None, Some(host)))?.into_session() {
        session.finish();
    }
    Ok(())
}

fn run(console: Console) -> Result<Console, NoWindow> {
    let no_window = |cause: &str| {
        Diagnostic::error(format!("cannot open a window: {cause}"))
            .help("a game also runs with no window: add --headless --frames 600 --screenshot last.png")
    };
    let event_loop = EventLoop::with_user_event()
        .build()
        .map_err(|error| no_window("there is no display").note(without_source(&error)))?;
    sandpit_session::terminal::close_if_own();
    let mut app = app::App::new(console, event_loop.create_proxy());
    // A display that goes away ends the loop like a closed window, so that the game is still saved.
    let _ = event_loop.run_app(&mut app);
    match app.failure {
        Some(cause) => Err(no_window(&cause)),
        None => Ok(app.console),
    }
}

/// winit's errors open with the line of its own source that made them.
fn without_source(error: &winit::error::EventLoopError) -> String {
    let text = error.to_string();
    text.split_once(": ").map_or(&*text, |(_, cause)| cause).to_owned()
}
