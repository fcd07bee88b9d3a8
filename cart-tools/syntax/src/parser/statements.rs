//! Statements, and where they end.

use super::Parser;
use crate::{BinaryOp, Handler, Kind, List, NodeId, Role, TokenKind};
use sandpit_report::habit_of_name;

impl Parser<'_> {
    pub(super) fn file(&mut self) -> List {
        while !self.at(TokenKind::End) {
            if self.at(TokenKind::CloseBrace) {
                // After an earlier error, a spare brace is more likely its consequence than a fault of its own.
                if self.lexer.faults.is_empty() {
                    self.complain(self.token.span, "this `}` closes nothing", None);
                }
                self.advance();
            }
            self.statements();
        }
        self.list_since(0)
    }

    /// Reads statements up to a `}` or the end of the file, and leaves them pending.
    fn statements(&mut self) {
        let outer = self.statement_start;
        while !matches!(self.token.kind, TokenKind::CloseBrace | TokenKind::End) {
            if self.eat(TokenKind::Semicolon) {
                continue;
            }
            self.statement_start = self.token.span.start;
            let statement = self.statement();
            self.pending.push(statement);
            if self.lost {
                self.skip_statement();
            }
        }
        self.statement_start = outer;
    }

    pub(super) fn block(&mut self) -> NodeId {
        let opener = self.token.span;
        if !self.eat(TokenKind::OpenBrace) {
            return self.missing("`{`");
        }
        let lines_mattered = std::mem::replace(&mut self.lines_matter, true);
        let mark = self.pending.len();
        self.statements();
        self.lines_matter = lines_mattered;
        let closed = self.eat(TokenKind::CloseBrace);
        if !closed {
            self.fail(opener, "this `{` is never closed", Some("add a `}`"));
        }
        let statements = self.list_since(mark);
        let block = self.add(opener.start, Kind::Block(statements));
        if !closed {
            // An editor's cursor at the end of the file is still inside it.
            self.tree.nodes[block.index()].span.end = self.token.span.end;
        }
        block
    }

    fn statement(&mut self) -> NodeId {
        if self.lost {
            return self.missing("");
        }
        self.nested(|parser| {
            let start = parser.token.span.start;
            let kind = match parser.token.kind {
                TokenKind::OpenBrace => return parser.block(),
                TokenKind::If => return parser.if_chain(),
                TokenKind::Semicolon => return parser.leaf(Kind::Sequence(List::default())),
                TokenKind::While => parser.while_loop(),
                TokenKind::For => parser.for_loop(),
                TokenKind::Try => parser.try_block(),
                TokenKind::Function if parser.name_follows() => Kind::DeclareFunction(parser.keyword_function()),
                _ => return parser.simple_statement(),
            };
            parser.add(start, kind)
        })
    }

    /// Whether a word follows the current token on its line.
    fn name_follows(&self) -> bool {
        let rest = &self.tree.file.text[self.token.span.end as usize..];
        rest.trim_start_matches([' ', '\t']).starts_with(|c: char| c.is_alphabetic() || c == '_')
    }

    /// A statement that has to be ended.
    fn simple_statement(&mut self) -> NodeId {
        let start = self.token.span.start;
        let declares = self.at_declaration();
        let kind = match self.token.kind {
            _ if declares => self.declaration(),
            TokenKind::Do => self.do_loop(),
            TokenKind::Return => Kind::Return(self.keyword_value()),
            TokenKind::Disrupt => Kind::Disrupt(self.keyword_value()),
            TokenKind::Break | TokenKind::Continue => {
                let kind = if self.at(TokenKind::Break) { Kind::Break } else { Kind::Continue };
                self.advance();
                kind
            }
            TokenKind::Binary(BinaryOp::Add) => Kind::Expression(self.missing("a statement")),
            _ => Kind::Expression(self.expression()),
        };
        let statement = self.add(start, kind);
        if !self.eat(TokenKind::Semicolon) && !self.at_statement_end() {
            self.expected("the end of the statement");
        }
        statement
    }

    fn at_statement_end(&self) -> bool {
        match self.token.kind {
            TokenKind::Semicolon | TokenKind::CloseBrace | TokenKind::Else | TokenKind::End => true,
            TokenKind::While if self.tree.file.text[self.statement_start as usize..].starts_with("do ") => true,
            _ => self.token.starts_line,
        }
    }

    fn keyword_value(&mut self) -> Option<NodeId> {
        self.advance();
        (!self.at_statement_end()).then(|| self.expression())
    }

    /// Whether a declaration starts here. `let x` and its kin are reported, and then read as if they were right.
    fn at_declaration(&mut self) -> bool {
        if !self.at(TokenKind::Name) {
            return matches!(self.token.kind, TokenKind::Var | TokenKind::Def);
        }
        let word = self.tree.source(self.token.span);
        let rest = &self.tree.file.text[self.token.span.end as usize..];
        let foreign = matches!(word, "let" | "const" | "local")
            && (rest.starts_with(" {")
                || self.name_follows() && !rest.starts_with(" in ") && !rest.starts_with(" else"));
        if foreign {
            self.complain(self.token.span, format!("there is no `{word}`"), habit_of_name(word));
        }
        foreign
    }

    fn declaration_keyword(&mut self) -> Role {
        let role = if self.at(TokenKind::Def) { Role::Def } else { Role::Var };
        self.advance();
        role
    }

    fn declaration(&mut self) -> Kind {
        let role = self.declaration_keyword();
        let first = self.binding_target(role);
        self.declarators(role, first)
    }

    fn declarators(&mut self, role: Role, mut target: NodeId) -> Kind {
        let mark = self.pending.len();
        loop {
            let span = self.tree[target].span;
            let value = if self.eat(TokenKind::Assign) {
                self.expression()
            } else if self.at_statement_end() || self.at(TokenKind::Comma) {
                self.complain(span, "a declaration needs a value", Some("add `= null` if it has none yet"));
                self.add(span.end, Kind::Missing)
            } else {
                self.missing("`=`")
            };
            let declarator = self.add(span.start, Kind::Declarator { target, value });
            self.pending.push(declarator);
            if !self.eat(TokenKind::Comma) {
                return Kind::Declare(self.list_since(mark));
            }
            target = self.binding_target(role);
        }
    }

    /// Passes over a keyword and reads the parenthesized test after it.
    fn header(&mut self) -> NodeId {
        let keyword = self.tree.source(self.token.span);
        self.advance();
        if self.at(TokenKind::OpenParen) {
            return self.bracketed(TokenKind::CloseParen, Self::expression);
        }
        let help = format!("write `{keyword} (test) {{ … }}`");
        self.fail(self.token.span, format!("the test after `{keyword}` goes in parentheses"), Some(&help));
        self.missing("")
    }

    /// Reads an `if` with all of its `else if`s in a loop, so that a long chain does not count as nesting.
    fn if_chain(&mut self) -> NodeId {
        let mut arms = Vec::new();
        let mut arm;
        let mut otherwise = loop {
            arm = (self.token.span.start, self.header(), self.statement());
            if !self.eat(TokenKind::Else) {
                break None;
            }
            if !self.at(TokenKind::If) {
                break Some(self.statement());
            }
            arms.push(arm);
            self.link();
        };
        loop {
            let (start, test, then) = arm;
            let node = self.add(start, Kind::If { test, then, otherwise });
            let Some(earlier) = arms.pop() else { return node };
            arm = earlier;
            otherwise = Some(node);
        }
    }

    fn while_loop(&mut self) -> Kind {
        Kind::Loop { test: Some(self.header()), step: None, body: self.statement() }
    }

    fn do_loop(&mut self) -> Kind {
        let outer = std::mem::replace(&mut self.statement_start, self.token.span.start);
        self.advance();
        let body = self.statement();
        self.statement_start = outer;
        let test = if self.at(TokenKind::While) && !self.lost { self.header() } else { self.missing("`while`") };
        Kind::DoWhile { body, test }
    }

    fn for_loop(&mut self) -> Kind {
        self.advance();
        let start = self.token.span.start;
        if !self.at(TokenKind::OpenParen) {
            let help = "write `for (var i = 0; i < n; i++)` or `for (def value of values)`";
            self.fail(self.token.span, "the header of a `for` goes in parentheses", Some(help));
            return Kind::Missing;
        }
        let (init, test, step) = self.bracketed(TokenKind::CloseParen, |parser| {
            let init = parser.for_start();
            if matches!(parser.tree[init].kind, Kind::Each { .. }) || !parser.expect(TokenKind::Semicolon, "`;`") {
                return (init, None, None);
            }
            let test = (!parser.at(TokenKind::Semicolon)).then(|| parser.expression());
            let has_step = parser.expect(TokenKind::Semicolon, "`;`") && !parser.at(TokenKind::CloseParen);
            (init, test, has_step.then(|| parser.sequence()))
        });
        let body = self.statement();
        match self.tree[init].kind {
            Kind::Each { .. } => Kind::ForOf { each: init, body },
            _ => Kind::For { init, repeat: self.add(start, Kind::Loop { test, step, body }) },
        }
    }

    /// The first part of a `for` header: all of it, if it has an `of`.
    fn for_start(&mut self) -> NodeId {
        let start = self.token.span.start;
        if self.at(TokenKind::Semicolon) {
            return self.add(start, Kind::Sequence(List::default()));
        }
        if !self.at_declaration() {
            let init = self.sequence();
            if self.at_word("of") || self.at(TokenKind::CloseParen) {
                let help = "write `for (def value of values)` or `for (def value, key of values)`";
                self.fail(self.tree[init].span, "a `for` declares its names", Some(help));
            }
            return init;
        }
        let role = self.declaration_keyword();
        let value = self.binding_target(role);
        if self.at(TokenKind::Assign) {
            let declaration = self.declarators(role, value);
            return self.add(start, declaration);
        }
        let key = self.eat(TokenKind::Comma).then(|| self.binding(role));
        if self.at(TokenKind::Binary(BinaryOp::In)) {
            let help = "write `for (def value, key of record)`";
            self.complain(self.token.span, "a `for` takes `of`, not `in`", Some(help));
        } else if !self.at_word("of") {
            self.expected("`of` or `=`");
        }
        if !self.lost {
            self.advance();
        }
        let subject = self.expression();
        self.add(start, Kind::Each { value, key, subject })
    }

    fn sequence(&mut self) -> NodeId {
        let start = self.token.span.start;
        let mark = self.pending.len();
        loop {
            let expression = self.expression();
            self.pending.push(expression);
            if !self.eat(TokenKind::Comma) {
                let expressions = self.list_since(mark);
                return self.add(start, Kind::Sequence(expressions));
            }
        }
    }

    fn try_block(&mut self) -> Kind {
        self.advance();
        let body = self.block();
        if self.at_word("catch") {
            self.complain(self.token.span, "there is no `catch`", habit_of_name("catch"));
            self.token.kind = TokenKind::Disruption;
        }
        let handler = self.handler().unwrap_or_else(|| Handler { binding: None, body: self.missing("`disruption`") });
        Kind::Try { body, handler }
    }

    pub(super) fn handler(&mut self) -> Option<Handler> {
        self.eat(TokenKind::Disruption).then(|| {
            let read = |parser: &mut Self| parser.binding_target(Role::Parameter);
            let binding = self.at(TokenKind::OpenParen).then(|| self.bracketed(TokenKind::CloseParen, read));
            Handler { binding, body: self.block() }
        })
    }
}
