//! Each pass alone, on a small graph: the text that it leaves.

use super::{Pass, bounds, escape, hoist, simplify, sweep, unbox};
use crate::ir::{
    Access, BlockId, Class, Comparison, End, FrameState, Graph, Integer, NameId, Op, Range, Reason, Tag, Type, Value,
};
use sandpit_format::layout::{self, Kind};

const GUESS: Reason = Reason::Guess(1, 0);
const X: Access = Access::word(Class::Field(NameId(0)), 2);
const Y: Access = Access::word(Class::Field(NameId(1)), 3);

/// A graph that is being written, a block at a time.
struct Sketch {
    graph: Graph,
    block: BlockId,
    state: Value,
}

impl Sketch {
    fn new() -> Sketch {
        let mut graph = Graph::default();
        let (block, state) = (graph.new_block(false), graph.null());
        let mut sketch = Sketch { graph, block, state };
        sketch.capture(&[]);
        sketch
    }

    fn add(&mut self, op: Op, arguments: &[Value]) -> Value {
        self.graph.append(self.block, op, arguments)
    }

    fn capture(&mut self, values: &[Value]) {
        let slots = (1..).take(values.len()).collect();
        let state = FrameState { frames: Vec::new(), slots, objects: Vec::new(), guesser: Some(GUESS) };
        self.state = self.graph.add_state(self.block, state, values);
    }

    fn check(&mut self, op: Op, value: Value) -> Value {
        let check = self.add(op, &[value, self.state]);
        self.graph[check].reason = GUESS;
        check
    }

    fn argument(&mut self, slot: u32, kind: Type) -> Value {
        let word = self.graph.constant(Op::Slot(slot));
        if kind == Type::Word { word } else { self.check(Op::Expect(kind), word) }
    }

    fn load(&mut self, access: Access, object: Value) -> Value {
        let (index, proof) = (self.graph.whole(0), self.graph.constant(Op::Anywhere));
        self.add(Op::Load(access), &[object, index, proof])
    }

    fn store(&mut self, access: Access, object: Value, value: Value) {
        let index = self.graph.whole(0);
        self.add(Op::Store(access), &[object, index, value]);
    }

    /// A loop that counts from `first` while it is below `limit`. It goes on after the loop.
    fn count(&mut self, first: Value, limit: Value, kind: Type, body: impl FnOnce(&mut Sketch, Value)) {
        let [head, latch, after] = [(); 3].map(|()| self.graph.new_block(false));
        self.add(Op::Landing, &[self.state]);
        self.graph[self.block].end = End::Jump(head, vec![first]);
        self.block = head;
        let mut counter = self.graph.add_parameter(head, kind, Range::SMALL);
        self.capture(&[counter]);
        if kind == Type::Word {
            counter = self.check(Op::Expect(Type::Whole), counter);
        }
        body(self, counter);
        let one = self.graph.whole(1);
        let next = self.add(Op::Integer(Integer::Add), &[counter, one]);
        let goes_on = self.add(Op::Compare(Comparison::Less), &[next, limit]);
        self.graph[self.block].end = End::Branch(goes_on, [latch, after]);
        self.block = latch;
        let next = self.check(Op::Expect(Type::Whole), next);
        self.graph[latch].end = End::Jump(head, vec![next]);
        self.block = after;
    }

    #[track_caller]
    fn becomes(mut self, result: Value, pass: Pass, expected: &str) {
        self.graph[self.block].end = End::Return(result);
        pass(&mut self.graph);
        let found = self.graph.to_string();
        let lines = |text: &str| text.trim().lines().map(|line| line.trim().to_owned()).collect::<Vec<_>>();
        assert!(lines(&found) == lines(expected), "found:\n{found}");
    }
}

#[test]
fn simplify_repeats_no_check_and_no_load_but_one_that_a_store_may_have_changed() {
    let mut it = Sketch::new();
    let [one, same, other] = [1, 1, 2].map(|slot| it.argument(slot, Type::Object(Tag::RECORD)));
    let x = it.load(X, one);
    it.load(Y, one);
    it.store(Y, other, x);
    let (x, y) = (it.load(X, same), it.load(Y, same));
    let are_same = it.add(Op::Same, &[x, y]);
    it.becomes(
        are_same,
        simplify::run,
        "b0()
           v0 = State[]
           v1 = Expect(Object(record)) Slot(1), v0
           v2 = Expect(Object(record)) Slot(2), v0
           v3 = Load(Field(NameId(0))+16) v1, 0, Anywhere
           v4 = Load(Field(NameId(1))+24) v1, 0, Anywhere
           Store(Field(NameId(1))+24) v2, 0, v3
           v6 = Load(Field(NameId(1))+24) v1, 0, Anywhere
           v7 = Same v3, v6
           return v7",
    );
}

#[test]
fn escape_leaves_only_a_description_of_an_object_that_goes_nowhere() {
    let mut it = Sketch::new();
    let (null, given) = (it.graph.null(), it.argument(1, Type::Word));
    let record = it.add(Op::New(layout::header(Kind::Record, 8, 2)), &[null, null, null]);
    it.store(X, record, given);
    it.store(Y, record, record);
    it.capture(&[record]);
    let x = it.load(X, record);
    it.becomes(
        x,
        escape::run,
        "b0()
           v0 = State[]
           v1 = State[] Unallocated(0), null, Slot(1), Unallocated(0)
           return Slot(1)",
    );
}

#[test]
fn escape_allocates_a_cycle_where_it_escapes() {
    let mut it = Sketch::new();
    let null = it.graph.null();
    let record = it.add(Op::New(layout::header(Kind::Record, 8, 1)), &[null, null]);
    it.store(X, record, record);
    it.becomes(
        record,
        escape::run,
        "b0()
           v0 = State[]
           v1 = New(record) null, null
           Store(Untracked+16) v1, 0, v1
           return v1",
    );
}

#[test]
fn unbox_checks_a_counter_on_the_way_into_its_loop() {
    let mut it = Sketch::new();
    let (first, limit) = (it.argument(1, Type::Word), it.graph.whole(9));
    it.count(first, limit, Type::Word, |_, _| ());
    it.becomes(
        limit,
        unbox::run,
        "b0()
           v0 = State[]
           v1 = Landing v0
           v2 = Expect(Whole) Slot(1), v0
           jump b1(v2)
         b1(v3: Whole) loop
           v4 = State[] v3
           v5 = Expect(Whole) v3, v4
           v6 = Integer(Add) v5, 1
           v7 = Compare(Less) v6, 9
           branch v7, b2, b3
         b2()
           v8 = Expect(Whole) v6, v4
           jump b1(v8)
         b3()
           return 9",
    );
}

#[test]
fn hoist_moves_a_check_and_a_load_but_not_what_the_loop_writes() {
    let mut it = Sketch::new();
    let (first, limit) = (it.graph.whole(0), it.graph.whole(9));
    it.count(first, limit, Type::Whole, |it, counter| {
        let record = it.argument(1, Type::Object(Tag::RECORD));
        it.load(X, record);
        it.load(Y, record);
        it.store(Y, record, counter);
    });
    it.becomes(
        limit,
        hoist::run,
        "b0()
           v0 = State[]
           v1 = Landing v0
           v2 = Expect(Object(record)) Slot(1), v0
           v3 = Load(Field(NameId(0))+16) v2, 0, Anywhere
           jump b1(0)
         b1(v4: Whole) loop
           v5 = State[] v4
           v6 = Load(Field(NameId(1))+24) v2, 0, Anywhere
           Store(Field(NameId(1))+24) v2, 0, v4
           v8 = Integer(Add) v4, 1
           v9 = Compare(Less) v8, 9
           branch v9, b2, b3
         b2()
           v10 = Expect(Whole) v8, v5
           jump b1(v10)
         b3()
           return 9",
    );
}

#[test]
fn bounds_checks_the_first_and_last_index_before_the_loop() {
    let mut it = Sketch::new();
    let (first, limit, length) = (it.graph.whole(2), it.graph.whole(9), it.argument(1, Type::Whole));
    it.count(first, limit, Type::Whole, |it, counter| {
        let is_within = it.add(Op::Compare(Comparison::Below), &[counter, length]);
        it.check(Op::Guard(true), is_within);
    });
    it.becomes(
        limit,
        bounds::run,
        "b0()
           v0 = State[]
           v1 = Expect(Whole) Slot(1), v0
           v2 = Landing v0
           v3 = Compare(Below) 2, v1
           v4 = Guard(true) v3, v0
           v5 = Compare(Below) 8, v1
           v6 = Guard(true) v5, v0
           jump b1(2)
         b1(v7: Whole) loop
           v8 = State[] v7
           v9 = Compare(Below) v7, v1
           v10 = Here
           v11 = Integer(Add) v7, 1
           v12 = Compare(Less) v11, 9
           branch v12, b2, b3
         b2()
           v13 = Assume(Whole) v11
           jump b1(v13)
         b3()
           return 9",
    );
}

#[test]
fn sweep_keeps_a_check_whose_value_is_not_used() {
    let mut it = Sketch::new();
    let record = it.argument(1, Type::Object(Tag::RECORD));
    let x = it.load(X, record);
    it.capture(&[x]);
    let null = it.graph.null();
    it.becomes(
        null,
        sweep::run,
        "b0()
           v0 = State[]
           v1 = Expect(Object(record)) Slot(1), v0
           return null",
    );
}
