//! Expressions, by precedence climbing.

use super::Parser;
use crate::{BinaryOp, FunctionForm, Kind, LogicalOp, NodeId, Span, Symbol, TokenKind, UnaryOp};

/// JavaScript's precedence: higher binds tighter, and 0 is no operator.
fn precedence(token: TokenKind) -> u8 {
    match token {
        TokenKind::Logical(LogicalOp::Or | LogicalOp::Coalesce) => 1,
        TokenKind::Logical(LogicalOp::And) => 2,
        TokenKind::Binary(op) => match op {
            BinaryOp::BitOr => 3,
            BinaryOp::BitXor => 4,
            BinaryOp::BitAnd => 5,
            BinaryOp::Equal | BinaryOp::NotEqual => 6,
            BinaryOp::Less | BinaryOp::LessEqual | BinaryOp::Greater | BinaryOp::GreaterEqual | BinaryOp::In => 7,
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight | BinaryOp::ShiftRightUnsigned => 8,
            BinaryOp::Add | BinaryOp::Subtract => 9,
            BinaryOp::Multiply | BinaryOp::Divide | BinaryOp::Remainder => 10,
            BinaryOp::Power => 11,
        },
        _ => 0,
    }
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> NodeId {
        if self.lost {
            return self.missing("");
        }
        self.nested(Self::assignment)
    }

    #[inline(always)]
    fn assignment(&mut self) -> NodeId {
        let start = self.token.span.start;
        let left = self.binary(0);
        let kind = match self.token.kind {
            _ if self.lost => return left,
            TokenKind::Question => {
                self.advance();
                let then = self.expression();
                self.expect(TokenKind::Colon, "`:`");
                Kind::Conditional { test: left, then, otherwise: self.expression() }
            }
            _ if self.line_ended() => return left,
            TokenKind::Assign => {
                let pushes = matches!(self.tree[self.tree.bare(left)].kind, Kind::End { .. });
                let target = if pushes { self.tree.bare(left) } else { self.targets(left) };
                Kind::Assign { target, value: self.after_operator() }
            }
            TokenKind::BinaryAssign(op) => {
                Kind::BinaryAssign { op, target: self.target(left), value: self.after_operator() }
            }
            TokenKind::LogicalAssign(op) => {
                Kind::LogicalAssign { op, target: self.target(left), value: self.after_operator() }
            }
            _ => return left,
        };
        self.add(start, kind)
    }

    fn after_operator(&mut self) -> NodeId {
        self.advance();
        self.expression()
    }

    /// Checks a target, or an array or record of them to unpack into.
    fn targets(&mut self, node: NodeId) -> NodeId {
        let node = self.tree.bare(node);
        match self.tree[node].kind {
            Kind::Array(parts) | Kind::Record(parts) => {
                for index in 0..parts.length as usize {
                    self.targets(self.tree[parts][index]);
                }
                node
            }
            Kind::Field { key, value } if matches!(self.tree[key].kind, Kind::Text(_)) => self.targets(value),
            _ => self.target(node),
        }
    }

    /// Checks that a node can be read and assigned, and gives it without parentheses.
    fn target(&mut self, node: NodeId) -> NodeId {
        let node = self.tree.bare(node);
        let help = match self.tree[node].kind {
            Kind::Name(_) | Kind::Member { .. } | Kind::Index { .. } | Kind::Missing => return node,
            Kind::Array(_) | Kind::Record(_) => "unpacking takes a plain `=`: `[a, b] = pair`",
            Kind::End { .. } => "`a[] = value` pushes, and `a[]` anywhere else pops",
            Kind::Endowment(_) => "a `$name` is a constant",
            _ => "only a name, a field or an element can be; to compare, write `==`",
        };
        self.complain(self.tree[node].span, "this cannot be assigned", Some(help));
        node
    }

    /// Reads operands joined by operators that bind tighter than `floor`.
    fn binary(&mut self, floor: u8) -> NodeId {
        let start = self.token.span.start;
        let mut left = self.unary();
        loop {
            let operator = self.token;
            let level = precedence(self.token.kind);
            if level <= floor || self.lost {
                return left;
            }
            let kind = match operator.kind {
                TokenKind::Logical(op) => {
                    self.advance();
                    let right = self.binary(level);
                    self.check_mixing(op, [left, right], operator.span);
                    Kind::ShortCircuit { op, left, right }
                }
                TokenKind::Binary(op) if !self.line_ended() => {
                    self.advance();
                    let right = if op == BinaryOp::Power { self.exponent(left) } else { self.binary(level) };
                    Kind::Binary { op, left, right }
                }
                _ => return left,
            };
            left = self.add(start, kind);
            self.link();
        }
    }

    fn exponent(&mut self, base: NodeId) -> NodeId {
        if matches!(self.tree[base].kind, Kind::Unary { .. } | Kind::Delete(_)) {
            let help = "write `(-a) ** b` or `-(a ** b)`";
            self.complain(self.tree[base].span, "a sign before `**` needs parentheses", Some(help));
        }
        self.nested(|parser| parser.binary(precedence(TokenKind::Binary(BinaryOp::Power)) - 1))
    }

    fn check_mixing(&mut self, op: LogicalOp, operands: [NodeId; 2], span: Span) {
        let coalesces = |op| op == LogicalOp::Coalesce;
        let mixes = |node: &NodeId| matches!(self.tree[*node].kind, Kind::ShortCircuit { op: inner, .. } if coalesces(inner) != coalesces(op));
        if operands.iter().any(mixes) {
            let help = "write `(a ?? b) || c` or `a ?? (b || c)`";
            self.complain(span, "`??` beside `&&` or `||` needs parentheses", Some(help));
        }
    }

    fn unary(&mut self) -> NodeId {
        let operator = self.token;
        if !matches!(
            operator.kind,
            TokenKind::Binary(BinaryOp::Subtract | BinaryOp::Add)
                | TokenKind::Bang
                | TokenKind::Tilde
                | TokenKind::Increment
                | TokenKind::Decrement
                | TokenKind::Delete
        ) {
            return self.postfix();
        }
        self.advance();
        let operand = self.nested(Self::unary);
        let kind = match operator.kind {
            TokenKind::Bang => Kind::Unary { op: UnaryOp::Not, operand },
            TokenKind::Tilde => Kind::Unary { op: UnaryOp::BitNot, operand },
            TokenKind::Increment => Kind::Step { op: BinaryOp::Add, target: self.target(operand), prefix: true },
            TokenKind::Decrement => Kind::Step { op: BinaryOp::Subtract, target: self.target(operand), prefix: true },
            TokenKind::Delete => {
                let field = self.tree.bare(operand);
                if !matches!(self.tree[field].kind, Kind::Member { .. } | Kind::Index { .. }) {
                    let help = "write `delete record.key` or `delete record[key]`";
                    self.complain(self.tree[operand].span, "only a field can be deleted", Some(help));
                }
                Kind::Delete(field)
            }
            TokenKind::Binary(BinaryOp::Add) => match self.tree[operand].kind {
                number @ Kind::Number(_) => number,
                _ => {
                    self.complain(operator.span, "`+` needs two operands", Some("`number(value)` converts"));
                    return operand;
                }
            },
            _ => Kind::Unary { op: UnaryOp::Negate, operand },
        };
        self.add(operator.span.start, kind)
    }

    fn postfix(&mut self) -> NodeId {
        let start = self.token.span.start;
        let mut object = self.primary();
        loop {
            let kind = match self.token.kind {
                _ if self.lost => return object,
                TokenKind::Dot => {
                    self.advance();
                    let name = self.field_name().unwrap_or_else(|| self.lexer.symbols.intern(""));
                    Kind::Member { object, name }
                }
                _ if self.line_ended() => return object,
                TokenKind::OpenParen => {
                    Kind::Call { callee: object, arguments: self.comma_list(TokenKind::CloseParen, Self::expression) }
                }
                TokenKind::OpenBracket => self.bracketed(TokenKind::CloseBracket, |parser| match parser.token.kind {
                    TokenKind::CloseBracket => Kind::End { array: object },
                    _ => Kind::Index { object, key: parser.expression() },
                }),
                TokenKind::Increment | TokenKind::Decrement => {
                    let op = if self.at(TokenKind::Increment) { BinaryOp::Add } else { BinaryOp::Subtract };
                    let target = self.target(object);
                    self.advance();
                    return self.add(start, Kind::Step { op, target, prefix: false });
                }
                _ => return object,
            };
            object = self.add(start, kind);
            self.link();
        }
    }

    /// Reads a name, a `$name` or a keyword as the name of a field.
    fn field_name(&mut self) -> Option<Symbol> {
        let name = match self.token.kind {
            TokenKind::Name | TokenKind::Endowment => self.lexer.symbol,
            keyword if keyword.is_keyword() => self.lexer.symbols.intern(self.tree.source(self.token.span)),
            _ => {
                self.expected("the name of a field");
                return None;
            }
        };
        // Tools that read the tokens see it as the name that it is here.
        if let Some(last) = self.lexer.kept.as_mut().and_then(|kept| kept.last_mut()) {
            last.kind = TokenKind::Name;
        }
        self.advance();
        Some(name)
    }

    #[inline(always)]
    pub(super) fn primary(&mut self) -> NodeId {
        let start = self.token.span.start;
        let kind = match self.token.kind {
            TokenKind::Name => {
                let name = self.leaf(Kind::Name(self.lexer.symbol));
                return if self.at(TokenKind::Arrow) { self.arrow_of_one(name) } else { name };
            }
            TokenKind::Number => return self.leaf(Kind::Number(self.lexer.number)),
            TokenKind::Text | TokenKind::Template => return self.leaf(Kind::Text(self.lexer.symbol)),
            TokenKind::Endowment => return self.leaf(Kind::Endowment(self.lexer.symbol)),
            TokenKind::Null => return self.leaf(Kind::Null),
            TokenKind::True => return self.leaf(Kind::Logical(true)),
            TokenKind::False => return self.leaf(Kind::Logical(false)),
            TokenKind::This => return self.leaf(Kind::This),
            TokenKind::Binary(BinaryOp::Divide) | TokenKind::BinaryAssign(BinaryOp::Divide) => {
                let pattern = self.lexer.pattern(&mut self.token);
                return self.leaf(pattern);
            }
            TokenKind::TemplateHead => self.template(),
            TokenKind::OpenParen => self.parenthesized_or_arrow(),
            TokenKind::OpenBracket => Kind::Array(self.comma_list(TokenKind::CloseBracket, Self::expression)),
            TokenKind::OpenBrace => Kind::Record(self.comma_list(TokenKind::CloseBrace, Self::field)),
            TokenKind::Function => Kind::Function(self.keyword_function()),
            _ => return self.missing("an expression"),
        };
        self.add(start, kind)
    }

    fn template(&mut self) -> Kind {
        let lines_mattered = std::mem::replace(&mut self.lines_matter, false);
        let mark = self.pending.len();
        loop {
            let is_last = self.at(TokenKind::TemplateTail);
            let text = self.leaf(Kind::Text(self.lexer.symbol));
            self.pending.push(text);
            if is_last {
                break;
            }
            let hole = self.expression();
            self.pending.push(hole);
            if self.lost || !matches!(self.token.kind, TokenKind::TemplateMiddle | TokenKind::TemplateTail) {
                self.expected("`}`");
                break;
            }
        }
        self.lines_matter = lines_mattered;
        Kind::Template(self.list_since(mark))
    }

    fn field(&mut self) -> NodeId {
        let first = self.token;
        let key = match first.kind {
            TokenKind::Text => self.leaf(Kind::Text(self.lexer.symbol)),
            TokenKind::OpenBracket => self.bracketed(TokenKind::CloseBracket, Self::expression),
            TokenKind::Number => {
                let help = match self.tree.file.text[first.span.end as usize..].trim_start().starts_with(':') {
                    true => "put it in quotes, or use the `map` module, whose keys may be of any type",
                    false => "an array goes in square brackets: `[1, 2, 3]`",
                };
                self.complain(first.span, "a record's key is a text, not a number", Some(help));
                self.leaf(Kind::Missing)
            }
            _ => {
                let kind = self.field_name().map_or(Kind::Missing, Kind::Text);
                self.add(first.span.start, kind)
            }
        };
        let value = match (self.token.kind, self.tree[key].kind) {
            _ if self.lost => self.missing(""),
            (TokenKind::Colon, _) => self.after_operator(),
            (TokenKind::OpenParen, _) => {
                let method = self.function_from_parameters(FunctionForm::Method, None, first.span.start);
                self.add(first.span.start, Kind::Function(method))
            }
            (TokenKind::Assign, _) => {
                self.complain(self.token.span, "expected `:`, found `=`", Some("a field is written `key: value`"));
                self.after_operator()
            }
            (_, Kind::Text(name)) if first.kind == TokenKind::Name => self.add(first.span.start, Kind::Name(name)),
            _ => self.missing("`:`"),
        };
        self.add(first.span.start, Kind::Field { key, value })
    }
}
