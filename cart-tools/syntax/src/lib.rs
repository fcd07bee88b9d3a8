//! The pit syntax tree, for the compiler, the formatter and the language server.
//!
//! [`parse`] always returns a tree. What it could not read is left as [`Kind::Missing`] and listed in
//! [`Tree::errors`].

mod comments;
mod format;
mod lexer;
mod parser;
mod symbols;
mod token;
mod tree;

pub use format::format;
pub use parser::{MAX_CHAIN, MAX_ERRORS, MAX_NESTING, MAX_NODES, MAX_SOURCE_BYTES, parse, parse_with_tokens};
pub use symbols::{Symbol, Symbols};
pub use token::{KEYWORDS, Token, TokenKind};
pub use tree::{
    BinaryOp, Function, FunctionForm, FunctionId, Handler, Kind, List, LogicalOp, Node, NodeId, Role, Span, Tree,
    UnaryOp,
};
