//! The global built-ins, and the helpers that the engine image builds the rest from.

#[macro_export]
macro_rules! core_calls {
    ($with:ident) => {
        $with! {
            /// Writes the values on one line of standard output, joined with spaces. Records and arrays show as compact JSON.
            /// ```
            /// print("hp", 3, {x: [1, 2]}) // → hp 3 {"x":[1,2]}
            /// ```
            function "print" = output::print(values: Rest), cost 200, effect Elsewhere;
            /// Writes the values as `print` would, but to standard error and after the channel's name, which may be anything.
            /// ```
            /// log.debug("wave", 3)
            /// ```
            function "log.*" = output::log(channel: Text, values: Rest), cost 200, effect Elsewhere;

            /// Makes an array. `(n)`, `(n, value)` and `(n, fn(index))` give `n` elements. `(a)` copies, `(a, fn)` maps,
            /// `(a, b)` joins and `(a, from, to)` slices. `(record)` or `(map)` gives its own keys. `(text)` gives the characters,
            /// `(text, separator)` splits at a text or pattern, and `(text, n)` cuts chunks of `n` characters.
            /// ```
            /// print(array(3, i => i * 10)) // → [0,10,20]
            /// print(array([1, 2, 3], -2)) // → [2,3]
            /// print(array("a,b", ",")) // → ["a","b"]
            /// ```
            function "array" = pit array(source: Value, how: Option<Value>, to: Option<Whole>), cost 0;
            /// Makes a record. `(o)` copies one, parent included, `(o, other)` merges two and `(o, keys)` picks fields.
            /// `(keys)` sets each key to true, and `(keys, value)` and `(keys, fn(key, index))` to something else.
            /// ```
            /// print(object({x: 1, y: 2}, {y: 5})) // → {"x":1,"y":5}
            /// print(object(["a", "b"], (key, i) => i)) // → {"a":0,"b":1}
            /// ```
            function "object" = pit object(source: Value, how: Option<Value>), cost 0;
            /// Makes a text. `(value)` gives what `print` would show, `(n, radix)` writes a number in a base from 2 to 36,
            /// `(array, separator)` joins and `(t, from, to)` slices.
            /// ```
            /// print(text(255, 16), text([1, 2], "-"), text("sandpit", -3)) // → ff 1-2 pit
            /// ```
            function "text" = texts::text(source: Value, how: Option<Value>, to: Option<Whole>), cost 6, effect Elsewhere;
            /// Writes a number with exactly `places` decimals (0 to 100), rounded as `round` would.
            /// ```
            /// print(fixed(3.14159, 2), fixed(2, 1)) // → 3.14 2.0
            /// ```
            function "fixed" = numerals::fixed(n: Number, places: Option<Whole>), cost 60, effect Elsewhere;
            /// Reads a number from a text, in base 10 or a `radix` from 2 to 36, or from a logical. Gives null if it is none.
            /// ```
            /// print(number("1.5"), number("ff", 16), number(true), number("many")) // → 1.5 255 1 null
            /// ```
            function "number" = numerals::number(source: Value, radix: Option<Whole>), cost 20, effect Elsewhere;

            /// The distance from zero.
            /// ```
            /// print(abs(-3)) // → 3
            /// ```
            function "abs" = numbers::abs(n: Number), cost 1, effect Elsewhere;
            /// -1, 0 or 1.
            /// ```
            /// print(sign(-0.2), sign(0)) // → -1 0
            /// ```
            function "sign" = numbers::sign(n: Number), cost 1, effect Elsewhere;
            /// Rounds down, to a whole number or to a count of decimals.
            /// ```
            /// print(floor(-1.2), floor(1.279, 2)) // → -2 1.27
            /// ```
            function "floor" = numbers::floor(n: Number, decimals: Option<Whole>), cost 1, effect Elsewhere;
            /// Rounds up, to a whole number or to a count of decimals.
            /// ```
            /// print(ceiling(1.2), ceiling(1.271, 2)) // → 2 1.28
            /// ```
            function "ceiling" = numbers::ceiling(n: Number, decimals: Option<Whole>), cost 1, effect Elsewhere;
            /// Rounds to the nearest, halves away from zero. A negative count of decimals rounds to tens, hundreds and so on.
            /// ```
            /// print(round(-2.5), round(1.005, 2), round(1250, -2)) // → -3 1.01 1300
            /// ```
            function "round" = numbers::round(n: Number, decimals: Option<Whole>), cost 1, effect Elsewhere;
            /// Rounds toward zero, to a whole number or to a count of decimals.
            /// ```
            /// print(trunc(-1.7), trunc(-1.789, 1)) // → -1 -1.7
            /// ```
            function "trunc" = numbers::trunc(n: Number, decimals: Option<Whole>), cost 1, effect Elsewhere;
            /// The part before the point.
            /// ```
            /// print(whole(-3.75)) // → -3
            /// ```
            function "whole" = numbers::whole(n: Number), cost 1, effect Elsewhere;
            /// The part after the point, with the number's sign.
            /// ```
            /// print(fraction(-3.75)) // → -0.75
            /// ```
            function "fraction" = numbers::fraction(n: Number), cost 1, effect Elsewhere;
            /// The least of the numbers.
            /// ```
            /// print(min(3, 1, 2)) // → 1
            /// ```
            function "min" = numbers::min(a: Number, others: Rest), cost 1, effect Elsewhere;
            /// The greatest of the numbers.
            /// ```
            /// print(max(3, 1), apply(max, [1, 5, 2])) // → 3 5
            /// ```
            function "max" = numbers::max(a: Number, others: Rest), cost 1, effect Elsewhere;
            /// The nearest number to `n` from `low` to `high`.
            /// ```
            /// print(clamp(12, 0, 10)) // → 10
            /// ```
            function "clamp" = numbers::clamp(n: Number, low: Number, high: Number), cost 1, effect Elsewhere;
            /// What is left after dividing, with the divisor's sign, so that it wraps. Null if the divisor is 0.
            /// ```
            /// print(modulo(-1, 8)) // → 7
            /// ```
            function "modulo" = numbers::modulo(n: Number, divisor: Number), cost 4, effect Elsewhere;
            /// What is left after dividing, with the dividend's sign, as `%` gives.
            /// ```
            /// print(remainder(-1, 8)) // → -1
            /// ```
            function "remainder" = numbers::remainder(n: Number, divisor: Number), cost 4, effect Elsewhere;
            /// Half a turn, in radians.
            /// ```
            /// print(pi) // → 3.141592653589793
            /// ```
            constant "pi" = number pi(), cost 0, value std::f64::consts::PI;
            /// Greater than every other number.
            /// ```
            /// print(min(infinity, 5)) // → 5
            /// ```
            constant "infinity" = number infinity(), cost 0, value f64::INFINITY;

            /// The number of elements in an array, characters in a text, bytes in a blob, or keys in a map or record.
            /// ```
            /// print(length([1, 2]), length("héllo")) // → 2 5
            /// ```
            function "length" = arrays::length(of: Value), cost 1, effect Elsewhere;
            /// A new array of the elements for which `keep(element, index)` is true.
            /// ```
            /// print(filter([1, 2, 3], n => n > 1)) // → [2,3]
            /// ```
            function "filter" = pit filter(items: Array, keep: Function), cost 0;
            /// The index of the first element that equals `wanted` or, if that is a function, passes it; otherwise null.
            /// Index 0 counts as false, so compare the answer with null. `first` gives the element itself.
            /// ```
            /// print(find(["a", "b"], "a"), find([1, 5], n => n > 2), find([], 1)) // → 0 1 null
            /// ```
            function "find" = pit find(items: Array, wanted: Value), cost 0;
            /// The first element that passes `test(element, index)`, or null.
            /// ```
            /// print(first([{hp: 0}, {hp: 2}], foe => foe.hp > 0)) // → {"hp":2}
            /// ```
            function "first" = pit first(items: Array, test: Function), cost 0;
            /// Folds an array into one value with `combine(total, element)`. With no `initial`, the first element is it.
            /// ```
            /// print(reduce([1, 2, 3], (total, n) => total + n, 10)) // → 16
            /// ```
            function "reduce" = pit reduce(items: Array, combine: Function, initial: Option<Value>), cost 0;
            /// Calls `visit(element, index)` for each element.
            /// ```
            /// arrfor(["only"], (name, i) => print(i, name)) // → 0 only
            /// ```
            function "arrfor" = pit arrfor(items: Array, visit: Function), cost 0;
            /// Whether all the elements pass `test(element, index)`. It stops at the first that does not.
            /// ```
            /// print(every([1, 2], is_number)) // → true
            /// ```
            function "every" = pit every(items: Array, test: Function), cost 0;
            /// Whether any element passes `test(element, index)`. It stops at the first that does.
            /// ```
            /// print(some([1, 2], n => n > 5)) // → false
            /// ```
            function "some" = pit some(items: Array, test: Function), cost 0;
            /// A copy of an array or text, last first.
            /// ```
            /// print(reverse([1, 2, 3])) // → [3,2,1]
            /// ```
            function "reverse" = arrays::reverse(items: Value), cost 8, effect Elsewhere;
            /// An ascending copy, ordered by the elements themselves, by a field's name, or by what `key(element, index)`
            /// gives. The keys must be all numbers or all texts. Equal ones keep their order.
            /// ```
            /// print(sort([3, 1, 2]), sort([3, 1, 2], n => -n)) // → [1,2,3] [3,2,1]
            /// print(sort([{y: 2}, {y: 1}], "y")) // → [{"y":1},{"y":2}]
            /// ```
            function "sort" = pit sort(items: Array, key: Option<Value>), cost 0;
            /// Puts a value before the element at `index`, which may be the array's length.
            /// ```
            /// def list = ["a", "c"]
            /// insert(list, 1, "b")
            /// print(list) // → ["a","b","c"]
            /// ```
            function "insert" = arrays::insert(items: Value, index: Whole, value: Value), cost 4, effect Containers;
            /// Takes out the element at `index`, closes the gap, and gives the element.
            /// ```
            /// def list = ["a", "b", "c"]
            /// print(remove(list, 1), list) // → b ["a","c"]
            /// ```
            function "remove" = arrays::remove(items: Value, index: Whole), cost 4, effect Containers;
            /// Makes the array itself this long, by cutting off its end or by adding null, `value` or `fn(index)`. Gives it.
            /// ```
            /// def list = [1, 2, 3]
            /// print(resize(list, 1)) // → [1]
            /// print(resize(list, 3, 0)) // → [1,0,0]
            /// ```
            function "resize" = pit resize(items: Array, length: Whole, value: Option<Value>), cost 0;

            /// The position of the first match of a text or pattern, at or after `from`; otherwise null.
            /// ```
            /// print(search("banana", "an", 2), search("a1", /\d/), search("a", "b")) // → 3 1 null
            /// ```
            function "search" = searching::search(t: Text, target: Value, from: Option<Whole>), cost 10, effect Elsewhere;
            /// Replaces every match of a text or pattern with a text, as it stands, or with `fn(match, position)`.
            /// ```
            /// print(replace("a-b-c", "-", "+"), replace("hp 12", /\d+/, n => number(n) * 2)) // → a+b+c hp 24
            /// ```
            function "replace" = pit replace(t: Text, target: Value, replacement: Value), cost 0;
            /// The groups of a pattern's first match, or null. The whole match is group 0, and one that took no part is null.
            /// ```
            /// print(extract("at 12,7", /(\d+),(\d+)/)) // → ["12,7","12","7"]
            /// ```
            function "extract" = searching::extract(t: Text, pattern: Value), cost 60, effect Elsewhere;
            /// Drops the white space from both ends.
            /// ```
            /// print(`[${trim("  hi \n")}]`) // → [hi]
            /// ```
            function "trim" = texts::trim(t: Text), cost 6, effect Elsewhere;
            /// A text, or a value as `print` shows it, made `width` characters long by adding spaces, or else `fill`,
            /// before it. One that is long enough stays whole.
            /// ```
            /// print(pad_start(42, 5, "0")) // → 00042
            /// ```
            function "pad_start" = texts::pad_start(t: Value, width: Whole, fill: Option<Text>), cost 10, effect Elsewhere;
            /// As `pad_start`, but it adds to the end.
            /// ```
            /// print(pad_end("Ada", 6, ".") + "7") // → Ada...7
            /// ```
            function "pad_end" = texts::pad_end(t: Value, width: Whole, fill: Option<Text>), cost 10, effect Elsewhere;
            /// The text in lower case.
            /// ```
            /// print(lower("Élan")) // → élan
            /// ```
            function "lower" = texts::lower(t: Text), cost 10, effect Elsewhere;
            /// The text in upper case.
            /// ```
            /// print(upper("Élan")) // → ÉLAN
            /// ```
            function "upper" = texts::upper(t: Text), cost 10, effect Elsewhere;
            /// Whether a text begins with another.
            /// ```
            /// print(starts_with("sandpit", "sand")) // → true
            /// ```
            function "starts_with" = texts::starts_with(t: Text, start: Text), cost 3, effect Elsewhere;
            /// Whether a text ends with another.
            /// ```
            /// print(ends_with("sandpit", "pit")) // → true
            /// ```
            function "ends_with" = texts::ends_with(t: Text, end: Text), cost 3, effect Elsewhere;
            /// The text of one code point, or null if there is no such character.
            /// ```
            /// print(character(65)) // → A
            /// ```
            function "character" = texts::character(code: Whole), cost 3, effect Elsewhere;
            /// The code point of a text's first character, or null if it is empty.
            /// ```
            /// print(codepoint("A")) // → 65
            /// ```
            function "codepoint" = texts::codepoint(t: Text), cost 1, effect Elsewhere;

            /// A new record that inherits from `parent`, with a copy of `fields` as its own.
            /// ```
            /// def Foe = {hp: 3, alive() { return this.hp > 0 }}
            /// print(meme(Foe, {hp: 0}).alive()) // → false
            /// ```
            function "meme" = records::meme(parent: Value, fields: Option<Value>), cost 8, effect Elsewhere;
            /// The record that this one inherits from, or null.
            /// ```
            /// def Foe = {}
            /// print(proto(meme(Foe)) == Foe) // → true
            /// ```
            function "proto" = records::proto(record: Value), cost 2, effect Elsewhere;
            /// Whether a value inherits from `ancestor`, at any distance.
            /// ```
            /// def Foe = {}, Bat = meme(Foe)
            /// print(isa(meme(Bat), Foe)) // → true
            /// ```
            function "isa" = records::isa(value: Value, ancestor: Value), cost 2, effect Elsewhere;
            /// A record with no parent that has all the fields, inherited ones too, as its own.
            /// ```
            /// print(splat(meme({a: 1}, {b: 2}))) // → {"a":1,"b":2}
            /// ```
            function "splat" = records::splat(record: Value), cost 10, effect Elsewhere;
            /// Freezes a value, and the records, arrays and blobs that it reaches, for good. Gives the value.
            /// ```
            /// def rules = stone({lives: [3]})
            /// print(is_stone(rules.lives)) // → true
            /// ```
            function "stone" = records::stone(value: Value), cost 4, effect Containers;

            /// Whether the value is null.
            /// ```
            /// print(is_null({}.missing)) // → true
            /// ```
            function "is_null" = kinds::is_null(value: Value), cost 1, effect Elsewhere;
            /// Whether the value is true or false.
            /// ```
            /// print(is_logical(false)) // → true
            /// ```
            function "is_logical" = kinds::is_logical(value: Value), cost 1, effect Elsewhere;
            /// Whether the value is a number.
            /// ```
            /// print(is_number("1")) // → false
            /// ```
            function "is_number" = kinds::is_number(value: Value), cost 1, effect Elsewhere;
            /// Whether the value is a finite number with no fraction.
            /// ```
            /// print(is_integer(2), is_integer(2.5)) // → true false
            /// ```
            function "is_integer" = kinds::is_integer(value: Value), cost 1, effect Elsewhere;
            /// Whether the value is a text.
            /// ```
            /// print(is_text("")) // → true
            /// ```
            function "is_text" = kinds::is_text(value: Value), cost 1, effect Elsewhere;
            /// Whether the value is an array.
            /// ```
            /// print(is_array([])) // → true
            /// ```
            function "is_array" = kinds::is_array(value: Value), cost 1, effect Elsewhere;
            /// Whether the value is a record.
            /// ```
            /// print(is_object({}), is_object([])) // → true false
            /// ```
            function "is_object" = kinds::is_object(value: Value), cost 1, effect Elsewhere;
            /// Whether the value is a blob.
            /// ```
            /// print(is_blob(use("blob").make(4))) // → true
            /// ```
            function "is_blob" = kinds::is_blob(value: Value), cost 1, effect Elsewhere;
            /// Whether the value can be called.
            /// ```
            /// print(is_function(print)) // → true
            /// ```
            function "is_function" = kinds::is_function(value: Value), cost 1, effect Elsewhere;
            /// Whether the value is an actor's address.
            /// ```
            /// print(is_actor($self)) // → true
            /// ```
            function "is_actor" = kinds::is_actor(value: Value), cost 1, effect Elsewhere;
            /// Whether the value can never be written to.
            /// ```
            /// print(is_stone([]), is_stone(stone([])), is_stone("text")) // → false true true
            /// ```
            function "is_stone" = kinds::is_stone(value: Value), cost 1, effect Elsewhere;

            /// Calls a function with the elements of an array as its arguments, and with `receiver` as its `this`.
            /// ```
            /// print(apply((a, b) => a + b, [1, 2])) // → 3
            /// ```
            function "apply" = calls::apply(callee: Function, arguments: Option<Value>, receiver: Option<Value>), cost 6;
            /// Calls a function with `receiver` as its `this`, which is how a method calls the one that it overrides.
            /// ```
            /// def Foe = {hurt(by) { this.hp -= by }}
            /// def knight = meme(Foe, {hp: 9, hurt(by) { call(Foe.hurt, this, by / 2) }})
            /// knight.hurt(4)
            /// print(knight.hp) // → 7
            /// ```
            function "call" = calls::call(callee: Function, receiver: Value, arguments: Rest), cost 6;

            /// A requestor that runs others one after another, handing each the result of the one before. It fails with the
            /// first that fails.
            /// ```
            /// def double = (callback, n) => callback(n * 2)
            /// sequence([double, double])(result => print(result), 5) // → 20
            /// ```
            function "sequence" = pit sequence(requestors: Array), cost 0;
            /// A requestor that runs others at once, at most `throttle` at a time, and gives the array of their results. It
            /// fails, and cancels the rest, as soon as fewer than `need` (all of them, unless told) can succeed.
            /// ```
            /// def add = amount => (callback, n) => callback(n + amount)
            /// parallel([add(1), add(2)])(results => print(results), 10) // → [11,12]
            /// ```
            function "parallel" = pit parallel(requestors: Array, throttle: Option<Whole>, need: Option<Whole>), cost 0;
            /// A requestor that runs others at once, at most `throttle` at a time, gives the first result to come and
            /// cancels the rest. It fails when they all have.
            /// ```
            /// def after = (seconds, name) => callback => $delay(() => callback(name), seconds)
            /// race([after(9, "tortoise"), after(0, "hare")])(winner => print(winner)) // → hare
            /// ```
            function "race" = pit race(requestors: Array, throttle: Option<Whole>), cost 0;
            /// A requestor that tries others one after another, and gives the first result. It fails with the last one's reason.
            /// ```
            /// def broken = callback => callback(null, "broken"), spare = callback => callback("spare")
            /// fallback([broken, spare])(result => print(result)) // → spare
            /// ```
            function "fallback" = pit fallback(requestors: Array), cost 0;

            /// Disrupts, saying that a built-in needed another kind of value.
            function "engine.wrong_type" = calls::wrong_type(built_in: Text, needed: Text, found: Value), cost 1, effect Elsewhere;
            /// Whether a function is one of the declared ones.
            function "engine.is_built_in" = calls::is_built_in(callee: Value), cost 1, effect Elsewhere;
            /// The forms of `array` that take no function.
            function "engine.array" = arrays::array(source: Value, how: Value, to: Value), cost 6, effect Elsewhere;
            /// The forms of `object` that take no function.
            function "engine.object" = records::object(source: Value, how: Value), cost 8, effect Elsewhere;
            /// `resize` with a value.
            function "engine.resize" = arrays::resize(items: Value, length: Value, value: Value), cost 4, effect Containers;
            /// The index of the first element that equals `wanted`, or null.
            function "engine.index_of" = arrays::index_of(items: Value, wanted: Value), cost 3, effect Elsewhere;
            /// A sorted copy. `keys` is null, a field's name, or an array with a key for each element.
            function "engine.sort" = sorting::sort(items: Value, keys: Value), cost 20, effect Elsewhere;
            /// What a pattern literal stands for. Its flags are part of its source.
            function "engine.pattern" = patterns::pattern(source: Text), cost 2, effect Elsewhere;
            /// `replace` with a text.
            function "engine.replace" = searching::replace(t: Value, target: Value, replacement: Value), cost 20, effect Elsewhere;
            /// The texts between matches, with each match between its neighbours.
            function "engine.pieces" = searching::pieces(t: Value, target: Value), cost 20, effect Elsewhere;
        }
    };
}
