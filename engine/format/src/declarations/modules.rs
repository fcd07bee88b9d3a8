//! The pure standard modules, and the methods of the values that they make.

#[macro_export]
macro_rules! module_calls {
    ($with:ident) => {
        $with! {
            /// The sine of an angle in radians.
            /// ```
            /// print(use("math").sine(pi / 2)) // → 1
            /// ```
            function "math|math/radians.sine" = math::radians::sine(angle: Number), cost 15, effect None;
            /// The cosine of an angle in radians.
            /// ```
            /// print(use("math").cosine(pi)) // → -1
            /// ```
            function "math|math/radians.cosine" = math::radians::cosine(angle: Number), cost 15, effect None;
            /// The tangent of an angle in radians.
            /// ```
            /// print(round(use("math").tangent(pi / 4), 9)) // → 1
            /// ```
            function "math|math/radians.tangent" = math::radians::tangent(angle: Number), cost 20, effect None;
            /// The angle, in radians, that has this sine.
            /// ```
            /// print(use("math").arc_sine(1) == pi / 2) // → true
            /// ```
            function "math|math/radians.arc_sine" = math::radians::arc_sine(n: Number), cost 15, effect None;
            /// The angle, in radians, that has this cosine.
            /// ```
            /// print(use("math").arc_cosine(-1) == pi) // → true
            /// ```
            function "math|math/radians.arc_cosine" = math::radians::arc_cosine(n: Number), cost 15, effect None;
            /// The direction, in radians, from the origin to a point. `x` is 1 unless given.
            /// ```
            /// print(use("math").arc_tangent(3, 3) == pi / 4) // → true
            /// ```
            function "math|math/radians.arc_tangent" = math::radians::arc_tangent(y: Number, x: Option<Number>), cost 20, effect None;

            /// The sine of an angle in degrees.
            /// ```
            /// print(use("math/degrees").sine(90)) // → 1
            /// ```
            function "math/degrees.sine" = math::degrees::sine(angle: Number), cost 15, effect None;
            /// The cosine of an angle in degrees.
            /// ```
            /// print(use("math/degrees").cosine(180)) // → -1
            /// ```
            function "math/degrees.cosine" = math::degrees::cosine(angle: Number), cost 15, effect None;
            /// The tangent of an angle in degrees.
            /// ```
            /// print(round(use("math/degrees").tangent(45), 9)) // → 1
            /// ```
            function "math/degrees.tangent" = math::degrees::tangent(angle: Number), cost 20, effect None;
            /// The angle, in degrees, that has this sine.
            /// ```
            /// print(use("math/degrees").arc_sine(1)) // → 90
            /// ```
            function "math/degrees.arc_sine" = math::degrees::arc_sine(n: Number), cost 15, effect None;
            /// The angle, in degrees, that has this cosine.
            /// ```
            /// print(use("math/degrees").arc_cosine(-1)) // → 180
            /// ```
            function "math/degrees.arc_cosine" = math::degrees::arc_cosine(n: Number), cost 15, effect None;
            /// The direction, in degrees, from the origin to a point. `x` is 1 unless given.
            /// ```
            /// print(use("math/degrees").arc_tangent(3, 3)) // → 45
            /// ```
            function "math/degrees.arc_tangent" = math::degrees::arc_tangent(y: Number, x: Option<Number>), cost 20, effect None;

            /// The sine of an angle in whole turns.
            /// ```
            /// print(use("math/cycles").sine(0.25)) // → 1
            /// ```
            function "math/cycles.sine" = math::cycles::sine(angle: Number), cost 15, effect None;
            /// The cosine of an angle in whole turns.
            /// ```
            /// print(use("math/cycles").cosine(0.5)) // → -1
            /// ```
            function "math/cycles.cosine" = math::cycles::cosine(angle: Number), cost 15, effect None;
            /// The tangent of an angle in whole turns.
            /// ```
            /// print(round(use("math/cycles").tangent(0.125), 9)) // → 1
            /// ```
            function "math/cycles.tangent" = math::cycles::tangent(angle: Number), cost 20, effect None;
            /// The angle, in whole turns, that has this sine.
            /// ```
            /// print(use("math/cycles").arc_sine(1)) // → 0.25
            /// ```
            function "math/cycles.arc_sine" = math::cycles::arc_sine(n: Number), cost 15, effect None;
            /// The angle, in whole turns, that has this cosine.
            /// ```
            /// print(use("math/cycles").arc_cosine(-1)) // → 0.5
            /// ```
            function "math/cycles.arc_cosine" = math::cycles::arc_cosine(n: Number), cost 15, effect None;
            /// The direction, in whole turns, from the origin to a point. `x` is 1 unless given.
            /// ```
            /// print(use("math/cycles").arc_tangent(3, 3)) // → 0.125
            /// ```
            function "math/cycles.arc_tangent" = math::cycles::arc_tangent(y: Number, x: Option<Number>), cost 20, effect None;

            /// The square root, or null below zero.
            /// ```
            /// print(use("math").sqrt(9)) // → 3
            /// ```
            function "math|math/radians|math/degrees|math/cycles.sqrt" = math::sqrt(n: Number), cost 3, effect None;
            /// `base ** exponent`.
            /// ```
            /// print(use("math").power(2, 10)) // → 1024
            /// ```
            function "math|math/radians|math/degrees|math/cycles.power" = math::power(base: Number, exponent: Number), cost 30, effect None;
            /// The root of that degree. An odd root of a negative number is negative.
            /// ```
            /// print(use("math").root(-27, 3)) // → -3
            /// ```
            function "math|math/radians|math/degrees|math/cycles.root" = math::root(n: Number, degree: Number), cost 40, effect None;
            /// Euler's number raised to a power, which is 1 unless given.
            /// ```
            /// print(use("math").e(0)) // → 1
            /// ```
            function "math|math/radians|math/degrees|math/cycles.e" = math::e(power: Option<Number>), cost 15, effect None;
            /// The natural logarithm, or null at zero and below.
            /// ```
            /// print(use("math").ln(1)) // → 0
            /// ```
            function "math|math/radians|math/degrees|math/cycles.ln" = math::ln(n: Number), cost 15, effect None;
            /// The logarithm to base 10, or null at zero and below.
            /// ```
            /// print(use("math").log(1000)) // → 3
            /// ```
            function "math|math/radians|math/degrees|math/cycles.log" = math::log(n: Number), cost 15, effect None;
            /// The logarithm to base 2, or null at zero and below.
            /// ```
            /// print(use("math").log2(8)) // → 3
            /// ```
            function "math|math/radians|math/degrees|math/cycles.log2" = math::log2(n: Number), cost 15, effect None;
            /// The distance from the origin to a point.
            /// ```
            /// print(use("math").hypot(3, 4)) // → 5
            /// ```
            function "math|math/radians|math/degrees|math/cycles.hypot" = math::hypot(x: Number, y: Number, z: Option<Number>), cost 6, effect None;
            /// The number that is the share `t` of the way from `from` to `to`.
            /// ```
            /// print(use("math").lerp(10, 20, 0.25)) // → 12.5
            /// ```
            function "math|math/radians|math/degrees|math/cycles.lerp" = math::lerp(from: Number, to: Number, t: Number), cost 2, effect None;
            /// Smooth noise from -1 to 1, in one, two or three dimensions. Its hills are about one unit wide, and never change.
            /// ```
            /// def math = use("math")
            /// def heights = array(320, x => 90 + 40 * math.noise(x / 50))
            /// print(abs(heights[1] - heights[0]) < 3) // → true
            /// ```
            function "math|math/radians|math/degrees|math/cycles.noise" = noise::noise(x: Number, y: Option<Number>, z: Option<Number>), cost 40, effect None;

            /// Writes a value as JSON: compact, or laid out with `indent`, a number of spaces or a text. It disrupts at a cycle,
            /// and at anything that JSON cannot hold but infinity, which becomes null.
            /// ```
            /// print(use("json").encode({name: "bat", at: [1, 2]})) // → {"name":"bat","at":[1,2]}
            /// ```
            function "json.encode" = json::encode(value: Value, indent: Option<Value>), cost 30, effect Elsewhere;
            /// Reads JSON. A text that is not JSON disrupts, with the line and column.
            /// ```
            /// print(use("json").decode('{"hp": 3}').hp) // → 3
            /// ```
            function "json.decode" = json::decode(t: Text), cost 40, effect Elsewhere;

            /// A hash map, whose keys may be of any type and keep the order in which they came. Keys match as `==` does.
            /// `length` and `for…of` work on it.
            /// ```
            /// def names = use("map").make()
            /// names.set(7, "seven")
            /// for (def name, key of names) print(key, name) // → 7 seven
            /// ```
            function "map.make" = maps::make(), cost 15, effect Elsewhere;
            /// The key's value, or null.
            /// ```
            /// def ages = use("map").make()
            /// ages.set("cat", 3)
            /// print(ages.get("cat"), ages.get("dog")) // → 3 null
            /// ```
            method "map.get" = maps::get(this: Map, key: Value), cost 4, effect Elsewhere;
            /// Gives the key a value.
            /// ```
            /// def ages = use("map").make()
            /// ages.set("cat", 3)
            /// print(length(ages)) // → 1
            /// ```
            method "map.set" = maps::set(this: Map, key: Value, value: Value), cost 8, effect Elsewhere;
            /// Whether the key is there.
            /// ```
            /// def ages = use("map").make()
            /// ages.set("cat", 3)
            /// print(ages.has("cat")) // → true
            /// ```
            method "map.has" = maps::has(this: Map, key: Value), cost 4, effect Elsewhere;
            /// Takes the key out, and tells whether it was there.
            /// ```
            /// def ages = use("map").make()
            /// ages.set("cat", 3)
            /// print(ages.remove("cat"), length(ages)) // → true 0
            /// ```
            method "map.remove" = maps::remove(this: Map, key: Value), cost 6, effect Elsewhere;
            /// A new array of the keys.
            /// ```
            /// def ages = use("map").make()
            /// ages.set("cat", 3)
            /// print(ages.keys()) // → ["cat"]
            /// ```
            method "map.keys" = maps::keys(this: Map), cost 8, effect Elsewhere;
            /// A new array of the values.
            /// ```
            /// def ages = use("map").make()
            /// ages.set("cat", 3)
            /// print(ages.values()) // → [3]
            /// ```
            method "map.values" = maps::values(this: Map), cost 8, effect Elsewhere;

            /// A generator of random numbers. The same seed, a number or a text, gives the same numbers on every machine.
            /// ```
            /// def random = use("random")
            /// print(random.make("cave").random() == random.make("cave").random()) // → true
            /// ```
            function "random.make" = random::from_seed(seed: Value), cost 15, effect Elsewhere;
            /// A number from 0 up to, but not including, 1.
            /// ```
            /// def dice = use("random").make(1)
            /// print(dice.random() < 1) // → true
            /// ```
            method "generator.random" = random::random(this: Generator), cost 3, effect Elsewhere;
            /// A whole number from 0 up to, but not including, `n`.
            /// ```
            /// def dice = use("random").make(1)
            /// print(1 + dice.whole(6) <= 6) // → true
            /// ```
            method "generator.whole" = random::whole(this: Generator, n: Number), cost 3, effect Elsewhere;
            /// A number from `low` up to, but not including, `high`.
            /// ```
            /// def dice = use("random").make(1)
            /// print(dice.between(5, 6) >= 5) // → true
            /// ```
            method "generator.between" = random::between(this: Generator, low: Number, high: Number), cost 3, effect Elsewhere;
            /// One of the array's elements, or null if it is empty.
            /// ```
            /// def dice = use("random").make(1)
            /// print(dice.pick(["gold", "gold"])) // → gold
            /// ```
            method "generator.pick" = random::pick(this: Generator, items: Value), cost 4, effect Elsewhere;
            /// Puts the array itself in a random order, and gives it. Of a stone array it gives a shuffled copy.
            /// ```
            /// def dice = use("random").make(1)
            /// print(sort(dice.shuffle([1, 2, 3]))) // → [1,2,3]
            /// ```
            method "generator.shuffle" = random::shuffle(this: Generator, items: Value), cost 4, effect Containers;
            /// A short text that says where the generator has got to, fit for a save or a message.
            /// ```
            /// def dice = use("random").make(1)
            /// print(length(dice.state())) // → 16
            /// ```
            method "generator.state" = random::state(this: Generator), cost 40, effect Elsewhere;
            /// Goes on from the `state` of this or any other generator.
            /// ```
            /// def dice = use("random").make(1), before = dice.state(), roll = dice.random()
            /// dice.restore(before)
            /// print(dice.random() == roll) // → true
            /// ```
            method "generator.restore" = random::restore(this: Generator, state: Text), cost 40, effect Elsewhere;

            /// A function that can be suspended. It starts at the first `resume`, whose value is its argument.
            /// ```
            /// def coroutine = use("coroutine")
            /// def steps = coroutine.make(() => {
            ///   coroutine.yield("left")
            ///   return "right"
            /// })
            /// print(steps.resume(), steps.resume()) // → left right
            /// ```
            function "coroutine.make" = coroutines::make(body: Function), cost 30, effect Elsewhere;
            /// Suspends the running coroutine, whose `resume` gives `value`. Gives the value of the next `resume`.
            /// ```
            /// def coroutine = use("coroutine")
            /// def echo = coroutine.make(() => print(coroutine.yield()))
            /// echo.resume()
            /// echo.resume("hello") // → hello
            /// ```
            function "coroutine.yield" = coroutines::suspend(value: Option<Value>), cost 8;
            /// Runs the coroutine until it yields or returns, and gives that value. A disruption ends it and comes out here.
            /// ```
            /// print(use("coroutine").make(n => n * 2).resume(4)) // → 8
            /// ```
            method "coroutine.resume" = coroutines::resume(this: Coroutine, value: Option<Value>), cost 8;
            /// Whether the coroutine has ended.
            /// ```
            /// def once = use("coroutine").make(() => 1)
            /// once.resume()
            /// print(once.done()) // → true
            /// ```
            method "coroutine.done" = coroutines::done(this: Coroutine), cost 1, effect Elsewhere;

            /// A buffer of bytes: `n` zeros, a text's UTF-8, an array's numbers, or a copy of another blob. Numbers wider than a
            /// byte are little-endian unless `big_endian` is true. Reading past either end gives null, and writing there disrupts.
            /// ```
            /// print(length(use("blob").make("é"))) // → 2
            /// ```
            function "blob.make" = blobs::make(source: Value), cost 10, effect Elsewhere;
            /// Reads a byte, from 0 to 255.
            /// ```
            /// print(use("blob").make([200]).read_u8(0)) // → 200
            /// ```
            method "blob.read_u8" = blobs::read_u8(this: Blob, at: Whole), cost 2, effect Elsewhere;
            /// Writes a byte, from 0 to 255. A number that does not fit wraps.
            /// ```
            /// def bytes = use("blob").make(8)
            /// bytes.write_u8(0, 200)
            /// print(bytes.read_u8(0)) // → 200
            /// ```
            method "blob.write_u8" = blobs::write_u8(this: Blob, at: Whole, n: Number), cost 2, effect Elsewhere;
            /// Reads a byte, from -128 to 127.
            /// ```
            /// print(use("blob").make([200]).read_i8(0)) // → -56
            /// ```
            method "blob.read_i8" = blobs::read_i8(this: Blob, at: Whole), cost 2, effect Elsewhere;
            /// Writes a byte, from -128 to 127. A number that does not fit wraps.
            /// ```
            /// def bytes = use("blob").make(8)
            /// bytes.write_i8(0, -100)
            /// print(bytes.read_i8(0)) // → -100
            /// ```
            method "blob.write_i8" = blobs::write_i8(this: Blob, at: Whole, n: Number), cost 2, effect Elsewhere;
            /// Reads an unsigned whole number of two bytes.
            /// ```
            /// print(use("blob").make([1, 2]).read_u16(0)) // → 513
            /// ```
            method "blob.read_u16" = blobs::read_u16(this: Blob, at: Whole, big_endian: Option<Logical>), cost 2, effect Elsewhere;
            /// Writes an unsigned whole number of two bytes. A number that does not fit wraps.
            /// ```
            /// def bytes = use("blob").make(8)
            /// bytes.write_u16(0, 60000)
            /// print(bytes.read_u16(0)) // → 60000
            /// ```
            method "blob.write_u16" = blobs::write_u16(this: Blob, at: Whole, n: Number, big_endian: Option<Logical>), cost 2, effect Elsewhere;
            /// Reads a signed whole number of two bytes.
            /// ```
            /// print(use("blob").make([254, 255]).read_i16(0)) // → -2
            /// ```
            method "blob.read_i16" = blobs::read_i16(this: Blob, at: Whole, big_endian: Option<Logical>), cost 2, effect Elsewhere;
            /// Writes a signed whole number of two bytes. A number that does not fit wraps.
            /// ```
            /// def bytes = use("blob").make(8)
            /// bytes.write_i16(0, -30000)
            /// print(bytes.read_i16(0)) // → -30000
            /// ```
            method "blob.write_i16" = blobs::write_i16(this: Blob, at: Whole, n: Number, big_endian: Option<Logical>), cost 2, effect Elsewhere;
            /// Reads an unsigned whole number of four bytes.
            /// ```
            /// print(use("blob").make([0, 0, 0, 1]).read_u32(0)) // → 16777216
            /// ```
            method "blob.read_u32" = blobs::read_u32(this: Blob, at: Whole, big_endian: Option<Logical>), cost 2, effect Elsewhere;
            /// Writes an unsigned whole number of four bytes. A number that does not fit wraps.
            /// ```
            /// def bytes = use("blob").make(8)
            /// bytes.write_u32(0, 4000000000)
            /// print(bytes.read_u32(0)) // → 4000000000
            /// ```
            method "blob.write_u32" = blobs::write_u32(this: Blob, at: Whole, n: Number, big_endian: Option<Logical>), cost 2, effect Elsewhere;
            /// Reads a signed whole number of four bytes.
            /// ```
            /// print(use("blob").make([254, 255, 255, 255]).read_i32(0)) // → -2
            /// ```
            method "blob.read_i32" = blobs::read_i32(this: Blob, at: Whole, big_endian: Option<Logical>), cost 2, effect Elsewhere;
            /// Writes a signed whole number of four bytes. A number that does not fit wraps.
            /// ```
            /// def bytes = use("blob").make(8)
            /// bytes.write_i32(0, -2000000000)
            /// print(bytes.read_i32(0)) // → -2000000000
            /// ```
            method "blob.write_i32" = blobs::write_i32(this: Blob, at: Whole, n: Number, big_endian: Option<Logical>), cost 2, effect Elsewhere;
            /// Reads a floating-point number of four bytes.
            /// ```
            /// print(use("blob").make([0, 0, 192, 63]).read_f32(0)) // → 1.5
            /// ```
            method "blob.read_f32" = blobs::read_f32(this: Blob, at: Whole, big_endian: Option<Logical>), cost 2, effect Elsewhere;
            /// Writes a floating-point number of four bytes.
            /// ```
            /// def bytes = use("blob").make(8)
            /// bytes.write_f32(0, 1.5)
            /// print(bytes.read_f32(0)) // → 1.5
            /// ```
            method "blob.write_f32" = blobs::write_f32(this: Blob, at: Whole, n: Number, big_endian: Option<Logical>), cost 2, effect Elsewhere;
            /// Reads a floating-point number of eight bytes.
            /// ```
            /// print(use("blob").make([0, 0, 0, 0, 0, 0, 248, 63]).read_f64(0)) // → 1.5
            /// ```
            method "blob.read_f64" = blobs::read_f64(this: Blob, at: Whole, big_endian: Option<Logical>), cost 2, effect Elsewhere;
            /// Writes a floating-point number of eight bytes.
            /// ```
            /// def bytes = use("blob").make(8)
            /// bytes.write_f64(0, 0.1)
            /// print(bytes.read_f64(0)) // → 0.1
            /// ```
            method "blob.write_f64" = blobs::write_f64(this: Blob, at: Whole, n: Number, big_endian: Option<Logical>), cost 2, effect Elsewhere;
            /// Copies in another blob's bytes, or a text's UTF-8.
            /// ```
            /// def bytes = use("blob").make("cat")
            /// bytes.write(0, "b")
            /// print(bytes.text()) // → bat
            /// ```
            method "blob.write" = blobs::write(this: Blob, at: Whole, source: Value), cost 4, effect Elsewhere;
            /// Sets each byte of a slice, or of the whole blob.
            /// ```
            /// def bytes = use("blob").make(3)
            /// bytes.fill(9, 1)
            /// print(bytes.bytes()) // → [0,9,9]
            /// ```
            method "blob.fill" = blobs::fill(this: Blob, byte: Number, from: Option<Whole>, to: Option<Whole>), cost 4, effect Elsewhere;
            /// A new blob with a copy of a slice.
            /// ```
            /// print(use("blob").make("sandpit").slice(4).text()) // → pit
            /// ```
            method "blob.slice" = blobs::slice(this: Blob, from: Option<Whole>, to: Option<Whole>), cost 10, effect Elsewhere;
            /// The bytes, or a slice of them, read as UTF-8. Null if they are not.
            /// ```
            /// print(use("blob").make([104, 105]).text()) // → hi
            /// ```
            method "blob.text" = blobs::text(this: Blob, from: Option<Whole>, to: Option<Whole>), cost 10, effect Elsewhere;
            /// A new array of the bytes.
            /// ```
            /// print(use("blob").make("hi").bytes()) // → [104,105]
            /// ```
            method "blob.bytes" = blobs::bytes(this: Blob), cost 10, effect Elsewhere;

            /// Disrupts unless the value counts as true. Each assertion takes a last text, which says what was being checked.
            /// ```
            /// use("test").ok(1 < 2, "numbers are in order")
            /// ```
            function "test.ok" = pit test_ok(value: Value, about: Option<Text>), cost 0;
            /// Disrupts unless the two are equal, comparing arrays, records and blobs by what they hold. It says where they differ.
            /// ```
            /// use("test").equal({at: [1, 2]}, {at: [1, 2]})
            /// ```
            function "test.equal" = pit test_equal(found: Value, expected: Value, about: Option<Text>), cost 0;
            /// Disrupts if `equal` would not.
            /// ```
            /// use("test").not_equal([1], [2])
            /// ```
            function "test.not_equal" = pit test_not_equal(found: Value, unwanted: Value, about: Option<Text>), cost 0;
            /// Disrupts unless two numbers are within `tolerance`, a millionth unless given.
            /// ```
            /// use("test").near(0.1 + 0.2, 0.3)
            /// ```
            function "test.near" = pit test_near(found: Number, expected: Number, tolerance: Option<Number>, about: Option<Text>), cost 0;
            /// Calls a function, and disrupts unless that does, with this `kind` if one is given. Gives what it disrupted with.
            /// ```
            /// use("test").disrupts(() => stone([])[] = 1, "stone")
            /// ```
            function "test.disrupts" = pit test_disrupts(action: Function, kind: Option<Text>, about: Option<Text>), cost 0;
            /// Disrupts, as a failed assertion.
            /// ```
            /// if (1 > 2) use("test").fail("numbers are out of order")
            /// ```
            function "test.fail" = pit test_fail(message: Text), cost 0;
            /// Runs the game's `main.ce`, which shares its modules with the test. A mod's game has started already.
            /// This and the next five work only under [`sandpit test`](testing.md).
            /// ```no_run
            /// use("test").start()
            /// ```
            function "test.start" = pit test_start(), cost 0;
            /// Holds an action down from the next frame on.
            /// ```no_run
            /// use("test").press("right", 1)
            /// ```
            function "test.press" = pit test_press(action: Text, player: Option<Whole>), cost 0;
            /// Lets go of an action. Straight after `press`, that makes a tap.
            /// ```no_run
            /// use("test").release("right", 1)
            /// ```
            function "test.release" = pit test_release(action: Text, player: Option<Whole>), cost 0;
            /// Does, in the next frame, what a line of an `--input` file says after its frame.
            /// ```no_run
            /// use("test").input("mouse 160 90")
            /// ```
            function "test.input" = pit test_input(line: Text), cost 0;
            /// Plays one frame, or this many, with their timers, messages and mods.
            /// ```no_run
            /// use("test").step(60)
            /// ```
            function "test.step" = pit test_step(frames: Option<Whole>), cost 0;
            /// Disrupts unless the screen is exactly the picture `tests/screens/NAME.png`, which `--update` writes.
            /// ```no_run
            /// use("test").screen("title")
            /// ```
            function "test.screen" = pit test_screen(name: Text), cost 0;
        }
    };
}
