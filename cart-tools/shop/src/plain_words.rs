//! What each grant lets a package do, as the install prompt, the pause menu and the manual tell it to a player.

/// Each grant, with words that complete "This lets it …".
pub const PLAIN_WORDS: &[(&str, &str)] = &[
    ("$self", "know its own address, so that its parts can message it"),
    ("$overling", "message the part of it that started it"),
    ("$receiver", "receive messages from its own parts"),
    ("$start", "run its own code in the background, within its limits"),
    ("$stop", "stop itself, or what it started"),
    ("$couple", "stop when another part stops"),
    ("$delay", "set timers"),
    ("$unneeded", "notice when it has been idle"),
    ("$time_limit", "give up on work that takes too long"),
    ("$clock", "read the time and date"),
    ("$cores", "count this computer's processors"),
    ("$args", "read the command line that started it"),
    ("$frame", "open a window and run every frame"),
    ("$screen", "draw on the game's screen, and read it"),
    ("$audio", "play sound and music"),
    ("$input", "read the keys, mouse and pads that you use in the game"),
    ("$assets", "load the pictures, sounds and data of the game and its mods"),
    ("$save", "keep saved data of its own"),
    ("$random", "roll random numbers"),
    ("$settings", "read and change its own settings"),
    ("$mods", "take mods"),
    ("$game", "change the game, as far as the game allows"),
    ("$inside", "change anything in this game, its saves included, and nothing else"),
    ("$compile", "build and run new code as a guest, within its limits"),
    ("$fs", "read, change and delete your files"),
    ("$fs:read", "read your files"),
    ("$fs:write", "create, change and delete your files"),
    ("$net", "send and fetch data over the internet and your local network"),
    ("$exec", "run any program as you, with no limits"),
    ("$env", "read environment variables, which can hold passwords, and set some"),
    ("$device", "talk to hardware on a serial port"),
    ("$inspect", "look inside the running game and its mods"),
    ("$trace", "see which code called it"),
    ("$profile", "measure where the game and its mods spend their time"),
    ("$pause", "pause the game"),
    ("native", "run machine code as you, with no limits"),
    ("*", "do anything that you can do on this computer"),
];

/// Completes "This lets it …" for a grant as policy spells it, such as `$net` or `$fs:write:./overlay`.
pub fn plain_words(grant: &str) -> Option<String> {
    let grant = grant.trim_start_matches('$');
    // The table lists `$fs` before its two halves, so the last match is the most exact.
    PLAIN_WORDS.iter().rev().find_map(|(name, words)| match grant.strip_prefix(name.trim_start_matches('$'))? {
        "" => Some((*words).to_owned()),
        rest => rest.strip_prefix(':').map(|scope| format!("{words}, but only in {scope}")),
    })
}
