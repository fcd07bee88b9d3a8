//! The language, through the real binary: the conformance suite, the manual, and `sandpit test`.

mod charges;
mod conformance;
mod examples;
mod limits;
mod memory;
mod odd_arguments;
mod reference;
mod script;
mod tail_calls;
mod test_command;
