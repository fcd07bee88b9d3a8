//! A recursive-descent parser: its state, its limits and how it moves through tokens.

mod expressions;
mod functions;
mod recovery;
mod statements;

use crate::lexer::Lexer;
use crate::{Kind, List, Node, NodeId, Span, Symbols, Token, TokenKind, Tree};
use sandpit_report::{Diagnostic, SourceFile};

/// The longest source file.
pub const MAX_SOURCE_BYTES: usize = 64 << 20;
/// The most names, literals, operators and statements in a file, which bounds the memory that compiling it takes.
pub const MAX_NODES: usize = 8_000_000;
/// How deep statements and expressions may nest.
pub const MAX_NESTING: u32 = 256;
/// The most links in a chain of operators, calls, fields or `else if`s.
/// A browser has a small stack, and no thread with a larger one.
pub const MAX_CHAIN: u32 = if cfg!(target_family = "wasm") { 600 } else { 10_000 };
/// The most errors reported for one file.
pub const MAX_ERRORS: usize = 50;

pub fn parse<'a>(file: &'a str, source: &'a str) -> Tree<'a> {
    Parser::new(file, source, false).finish()
}

/// Parses and fills [`Tree::tokens`], for tools that show or rewrite the source.
pub fn parse_with_tokens<'a>(file: &'a str, source: &'a str) -> Tree<'a> {
    Parser::new(file, source, true).finish()
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    tree: Tree<'a>,
    token: Token,
    previous: Token,
    /// The members of the lists that are being read, the innermost last.
    pending: Vec<NodeId>,
    /// Whether the innermost open bracket is one in which a newline ends a statement.
    lines_matter: bool,
    /// Where the innermost statement began.
    statement_start: u32,
    nesting: u32,
    /// Set by an error until reading is back on track. No further errors are reported meanwhile.
    lost: bool,
    /// Set by a limit, for good.
    gave_up: bool,
    /// How many records the statement that is lost has left open.
    open_records: u32,
}

impl<'a> Parser<'a> {
    fn new(file: &'a str, source: &'a str, keep_tokens: bool) -> Self {
        let too_long = source.len() > MAX_SOURCE_BYTES;
        let source = if too_long { "" } else { source };
        let refusal = too_long.then(|| {
            Diagnostic::error(format!("a source file may have at most {} MiB", MAX_SOURCE_BYTES >> 20))
                .in_file(file)
                .help("split it into modules, or move its data into assets")
        });
        let mut lexer = Lexer::new(source, keep_tokens);
        let token = Token { starts_line: true, ..lexer.next() };
        let tree = Tree {
            file: SourceFile::new(file, source),
            root: List::default(),
            symbols: Symbols::default(),
            tokens: Vec::new(),
            errors: refusal.into_iter().collect(),
            chain: 0,
            depth: 0,
            nodes: Vec::with_capacity((source.len() / 4).min(MAX_NODES)),
            lists: Vec::new(),
            functions: Vec::new(),
        };
        Self {
            lexer,
            tree,
            token,
            previous: Token { kind: TokenKind::End, span: Span::default(), starts_line: true },
            pending: Vec::new(),
            lines_matter: true,
            statement_start: 0,
            nesting: 0,
            lost: false,
            gave_up: false,
            open_records: 0,
        }
    }

    fn finish(mut self) -> Tree<'a> {
        let root = self.file();
        let Self { lexer, mut tree, .. } = self;
        let mut faults = lexer.faults;
        faults.sort_by_key(|fault| fault.span.start);
        let more = faults.len() > MAX_ERRORS;
        for fault in faults.into_iter().take(MAX_ERRORS) {
            let error = Diagnostic::error(fault.message).at(tree.file.place(fault.span.range()));
            tree.errors.push(error.maybe_help(fault.help));
        }
        if more {
            tree.errors.push(Diagnostic::error("too many errors; the rest are not shown").in_file(tree.file.name));
        }
        Tree { root, symbols: lexer.symbols, tokens: lexer.kept.unwrap_or_default(), ..tree }
    }

    #[inline]
    fn advance(&mut self) {
        if !self.at(TokenKind::End) {
            self.previous = self.token;
            self.token = self.lexer.next();
        }
    }

    #[inline(always)]
    fn at(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    fn at_word(&self, word: &str) -> bool {
        self.at(TokenKind::Name) && self.tree.source(self.token.span) == word
    }

    #[inline(always)]
    fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.at(kind) && !self.lost;
        if found {
            self.advance();
        }
        found
    }

    fn expect(&mut self, kind: TokenKind, what: &str) -> bool {
        let found = self.eat(kind);
        if !found {
            self.expected(what);
        }
        found
    }

    /// Whether the token is on a new line, in a place where that ends a statement.
    #[inline]
    fn line_ended(&self) -> bool {
        self.token.starts_line && self.lines_matter
    }

    /// Adds a node that runs from `start` to the end of the last token read.
    #[inline]
    fn add(&mut self, start: u32, kind: Kind) -> NodeId {
        if self.tree.nodes.len() == MAX_NODES {
            self.give_up(format!("a file may have at most {MAX_NODES} names, literals, operators and statements"));
        }
        self.tree.nodes.push(Node { kind, span: Span { start, end: self.previous.span.end.max(start) } });
        NodeId::from_index(self.tree.nodes.len() - 1)
    }

    /// Adds a node for the current token.
    #[inline]
    fn leaf(&mut self, kind: Kind) -> NodeId {
        let start = self.token.span.start;
        self.advance();
        self.add(start, kind)
    }

    fn missing(&mut self, what: &str) -> NodeId {
        self.expected(what);
        self.add(self.previous.span.end, Kind::Missing)
    }

    /// Makes a list of what has been pending since `mark`.
    fn list_since(&mut self, mark: usize) -> List {
        let list = List { start: self.tree.lists.len() as u32, length: (self.pending.len() - mark) as u32 };
        self.tree.lists.extend_from_slice(&self.pending[mark..]);
        self.pending.truncate(mark);
        list
    }

    /// Reads one level down. Every cycle of the grammar passes through here, which bounds the recursion.
    #[inline(always)]
    fn nested(&mut self, read: impl FnOnce(&mut Self) -> NodeId) -> NodeId {
        if self.nesting == MAX_NESTING {
            self.give_up(format!("code may nest at most {MAX_NESTING} deep"));
            return self.missing("");
        }
        self.nesting += 1;
        self.tree.depth = self.tree.depth.max(self.nesting);
        let beside = std::mem::take(&mut self.tree.chain);
        let node = read(self);
        self.tree.chain = self.tree.chain.max(beside);
        self.nesting -= 1;
        node
    }

    /// Counts a node that a loop puts on top of what it has read: the tree grows taller though nothing recursed.
    #[inline]
    fn link(&mut self) {
        self.tree.chain += 1;
        if self.tree.chain > MAX_CHAIN {
            self.give_up(format!("a chain of operators, calls or `else if`s may have at most {MAX_CHAIN} links"));
        }
    }

    /// Reads what stands between the current token, an opening bracket, and `closer`.
    #[inline(always)]
    fn bracketed<T>(&mut self, closer: TokenKind, read: impl FnOnce(&mut Self) -> T) -> T {
        let opener = self.token;
        let lines_mattered = std::mem::replace(&mut self.lines_matter, false);
        self.advance();
        let inside = read(self);
        self.lines_matter = lines_mattered;
        if !self.eat(closer) {
            self.find_closer(opener, closer);
        }
        inside
    }

    /// Reads a bracketed list with commas between its members, and perhaps after the last.
    #[inline(always)]
    fn comma_list(&mut self, closer: TokenKind, mut member: impl FnMut(&mut Self) -> NodeId) -> List {
        self.bracketed(closer, |parser| {
            let mark = parser.pending.len();
            while !parser.at(closer) && !parser.at(TokenKind::End) {
                let node = member(parser);
                parser.pending.push(node);
                if !parser.eat(TokenKind::Comma) && (parser.at(closer) || !parser.assume_comma()) {
                    break;
                }
            }
            parser.list_since(mark)
        })
    }
}
