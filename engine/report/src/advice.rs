//! Keeps advice to what can be followed. A browser has no command line, so there a help or a note loses each clause
//! that names a command or an option.

/// `None` if nothing is left of it.
pub(crate) fn fitting(advice: String) -> Option<String> {
    if sandpit_page::IN_BROWSER { without_commands(&advice) } else { Some(advice) }
}

pub fn without_commands(advice: &str) -> Option<String> {
    // Several lines are a call stack or an excerpt, in which the words are the author's.
    if advice.contains('\n') || !names_a_command(advice) {
        return Some(advice.to_owned());
    }
    let other_ways = |clause: &str| {
        let ways: Vec<_> = clause.split(", or ").filter(|way| !names_a_command(way)).collect();
        (!ways.is_empty()).then(|| ways.join(", or "))
    };
    let clauses: Vec<_> = advice.split("; ").filter_map(other_ways).collect();
    (!clauses.is_empty()).then(|| clauses.join("; "))
}

fn names_a_command(text: &str) -> bool {
    let is_option = |word: &str| word.strip_prefix("--").is_some_and(|name| name.starts_with(char::is_alphabetic));
    let mut words = text.split(' ').map(|word| word.trim_start_matches(['(', '`']));
    words.any(|word| word == "sandpit" || is_option(word))
}
