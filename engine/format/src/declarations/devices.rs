//! `$assets`, `$audio`, `$input`, `$save`, `$settings` and `$random`.

#[macro_export]
macro_rules! device_calls {
    ($with:ident) => {
        $with! {
            /// The PNG or Aseprite file of this name: its path under `assets/` without the extension. The game's or a
            /// mod's is named `package:path`.
            /// ```
            /// def hero = $assets.image("hero")
            /// $frame({draw() { $screen.sprite(hero, 40, 40) }})
            /// ```
            method "$assets.image" = assets::image(this: Handle, name: Text), cost 100;
            /// The frames of a sprite sheet, by the name of the JSON that Aseprite or TexturePacker wrote beside its image.
            /// ```
            /// def walker = $assets.sheet("walker")
            /// $frame({draw() { $screen.sprite(walker, 40, 40, {frame: walker.frame_at(0.1)}) }})
            /// ```
            method "$assets.sheet" = assets::sheet(this: Handle, name: Text), cost 100;
            /// A WAV, FLAC, Ogg or MP3 file, or a synth patch in TOML.
            /// ```
            /// $audio.play($assets.sound("jump"))
            /// ```
            method "$assets.sound" = assets::sound(this: Handle, name: Text), cost 100;
            /// A recording, an MML file, or a MOD, XM, S3M or IT module.
            /// ```
            /// $audio.music($assets.music("theme"))
            /// ```
            method "$assets.music" = assets::music(this: Handle, name: Text), cost 100;
            /// A fresh copy of a Tiled or LDtk map. An LDtk project gives the level named, or else its first.
            /// ```
            /// def level = $assets.map("level")
            /// $frame({draw() { $screen.tiles(level, 0, 0) }})
            /// ```
            method "$assets.map" = assets::map(this: Handle, name: Text, level: Option<Text>), cost 200;
            /// A BDF font, or a TrueType one at a size in pixels.
            /// ```
            /// def font = $assets.font("title")
            /// $frame({draw() { $screen.text("Hello", 8, 8, 7, {font}) }})
            /// ```
            method "$assets.font" = assets::font(this: Handle, name: Text, size: Option<Number>), cost 100;
            /// A JSON, TOML or CSV file as a stone value, with the mods' patches applied.
            /// ```
            /// print(is_stone($assets.data("foes"))) // → true
            /// ```
            method "$assets.data" = assets::data(this: Handle, name: Text), cost 100;
            /// The names of the assets whose paths start with `prefix`: the caller's own, then those of the game and
            /// each mod as `package:path`. `kind` keeps those that one call loads, such as `"map"`.
            /// ```
            /// print($assets.list("her", "image")) // → ["hero"]
            /// ```
            method "$assets.list" = assets::list(this: Handle, prefix: Option<Text>, kind: Option<Text>), cost 100;

            /// Starts a sound, and gives its voice. The options are `volume`, `pitch` (2 is an octave up), `pan`
            /// (-1 to 1), `loop`, and in seconds `loop_start` and `fade`.
            /// ```
            /// $audio.play($assets.sound("jump"), {pitch: 1.5, pan: -0.5})
            /// ```
            method "$audio.play" = audio::play(this: Handle, sound: Sound, options: Option<Value>), cost 500, effect Elsewhere;
            /// Fades over `fade` seconds to a track, or with null to silence, and gives the track's voice. It takes
            /// the options of `play`, and loops unless told not to. The present track is not restarted.
            /// ```
            /// $audio.music($assets.music("theme"), {fade: 2})
            /// ```
            method "$audio.music" = audio::music(this: Handle, track: Option<Sound>, options: Option<Value>), cost 500, effect Elsewhere;
            /// Plays a synthesized tone, and gives its voice. The fields are `wave` (square, triangle, saw, sine or
            /// noise), `frequency`, `seconds`, `volume`, `envelope` (`{attack, decay, sustain, release}`), `slide`
            /// (in hertz), and the rest of a patch's.
            /// ```
            /// $audio.tone({wave: "saw", frequency: 880, slide: -600, seconds: 0.15, envelope: {release: 0.1}})
            /// ```
            method "$audio.tone" = audio::tone(this: Handle, tone: Option<Value>), cost 1500, effect Elsewhere;
            /// Stops all the sounds that this game or mod has started, but not the music.
            /// ```
            /// $audio.play($assets.sound("jump"), {loop: true})
            /// $audio.stop(0.5)
            /// ```
            method "$audio.stop" = audio::stop_all(this: Handle, fade: Option<Number>), cost 100, effect Elsewhere;
            /// The length of one pass.
            /// ```
            /// print($assets.sound("jump").seconds > 0) // → true
            /// ```
            property "sound.seconds" = audio::seconds(this: Sound), cost 20, effect Elsewhere;
            /// Ends the voice, at once or over `fade` seconds.
            /// ```
            /// $audio.tone({seconds: 10}).stop(0.2)
            /// ```
            method "voice.stop" = audio::stop(this: Voice, fade: Option<Number>), cost 30, effect Elsewhere;
            /// Changes any of `volume`, `pitch` and `pan`. The volume takes `fade` seconds to get there.
            /// ```
            /// def motor = $audio.tone({wave: "saw", frequency: 60, seconds: 10})
            /// motor.set({pitch: 2, volume: 0.5, fade: 1})
            /// ```
            method "voice.set" = audio::set(this: Voice, changes: Value), cost 300, effect Elsewhere;
            /// Whether it can still be heard.
            /// ```
            /// print($audio.tone({seconds: 1}).playing) // → true
            /// ```
            property "voice.playing" = audio::playing(this: Voice), cost 30, effect Elsewhere;

            /// The plural form that a count takes in a language, by Unicode's rules: `"zero"`, `"one"`, `"two"`, `"few"`,
            /// `"many"` or `"other"`. A language that they do not know counts as English.
            /// ```
            /// def {plural} = use("language")
            /// print(plural("en", 1), plural("ru", 23), plural("ja", 1)) // → one few other
            /// ```
            function "language.plural" = language::plural(language: Text, count: Number), cost 300;

            /// Whether an action is down in this frame, for a player from 0 (the default) to 3. The actions are `up`,
            /// `down`, `left`, `right`, `a`, `b`, `x`, `y`, `start`, `select`, `mouse_left`, `mouse_right`,
            /// `mouse_middle`, and those that the manifest's `[input]` adds.
            /// ```
            /// var x = 0
            /// $frame({update() { if ($input.held("right")) x += 1 }})
            /// ```
            method "$input.held" = controls::held(this: Handle, action: Text, player: Option<Whole>), cost 10, effect Elsewhere;
            /// Whether it went down since the last frame, however briefly.
            /// ```
            /// $frame({update() { if ($input.pressed("a")) print("jump") }})
            /// ```
            method "$input.pressed" = controls::pressed(this: Handle, action: Text, player: Option<Whole>), cost 10, effect Elsewhere;
            /// Whether it came up since the last frame.
            /// ```
            /// $frame({update() { if ($input.released("a", 1)) print("the second player lets go") }})
            /// ```
            method "$input.released" = controls::released(this: Handle, action: Text, player: Option<Whole>), cost 10, effect Elsewhere;
            /// True when it is pressed, and then in every fourth frame once it has been held for a quarter second.
            /// ```
            /// var row = 0
            /// $frame({update() { if ($input.repeated("down")) row += 1 }})
            /// ```
            method "$input.repeated" = controls::repeated(this: Handle, action: Text, player: Option<Whole>), cost 10, effect Elsewhere;
            /// From -1 to 1, with right and down positive. `x` and `y` are the left stick, or else the four directions.
            /// The others are `right_x`, `right_y`, `left_trigger` and `right_trigger`.
            /// ```
            /// var x = 0
            /// $frame({update() { x += $input.axis("x") * 2 }})
            /// ```
            method "$input.axis" = controls::axis(this: Handle, axis: Text, player: Option<Whole>), cost 10, effect Elsewhere;
            /// `{x, y, left, right, middle, wheel}`: the pointer in the screen's pixels, which buttons are held, and
            /// the notches that the wheel has turned in this frame.
            /// ```
            /// $frame({draw() { def {x, y, left} = $input.mouse(); $screen.circle(x, y, left ? 6 : 3, 7) }})
            /// ```
            method "$input.mouse" = controls::mouse(this: Handle), cost 60, effect Elsewhere;
            /// The text typed in this frame, in the player's own layout. Enter is `"\n"` and Backspace `"\u{8}"`.
            /// ```
            /// var name = ""
            /// $frame({update() {
            ///   for (def letter of $input.typed()) name = letter == "\u{8}" ? text(name, 0, -1) : name + letter
            /// }})
            /// ```
            method "$input.typed" = typing::typed(this: Handle), cost 20, effect Elsewhere;
            /// The text that an input method is putting together, and has not yet typed. Draw it after what has been typed, and
            /// give that place on the screen, so that the method offers its choices beside it.
            /// ```
            /// var name = ""
            /// $frame({
            ///   update() { name += $input.typed() },
            ///   draw() { $screen.text(name + $input.composing(8 + $screen.measure(name).width, 8), 8, 8) },
            /// })
            /// ```
            method "$input.composing" = typing::composing(this: Handle, x: Option<Number>, y: Option<Number>), cost 20, effect Elsewhere;
            /// The player's language, as a tag such as `"ja"` or `"pt-BR"`. It may change while the game runs.
            /// ```
            /// print($input.language()) // → en
            /// ```
            method "$input.language" = typing::language(this: Handle), cost 20, effect Elsewhere;
            /// Shakes a player's pad, with a strength from 0 to 1, for a fifth of a second unless told.
            /// ```
            /// $input.rumble(0.8, 0.3)
            /// ```
            method "$input.rumble" = controls::rumble(this: Handle, strength: Option<Number>, seconds: Option<Number>, player: Option<Whole>), cost 10, effect Elsewhere;
            /// Whether a player has a pad plugged in.
            /// ```
            /// print($input.has_pad(3)) // → false
            /// ```
            method "$input.has_pad" = controls::has_pad(this: Handle, player: Option<Whole>), cost 5, effect Elsewhere;
            /// `"keyboard"`, `"pad"` or `"touch"`, whichever a player has used last.
            /// ```
            /// print($input.device()) // → keyboard
            /// ```
            method "$input.device" = controls::device(this: Handle, player: Option<Whole>), cost 10, effect Elsewhere;
            /// What to show for an action on the device in use, such as `"Z"` or `"Cross"`, or null if nothing presses it.
            /// It follows the player's remapping from the first frame on, so ask as you draw.
            /// ```
            /// $frame({draw() { $screen.text(`Press ${$input.prompt("a")}`, 8, 8) }})
            /// ```
            method "$input.prompt" = controls::prompt(this: Handle, action: Text, player: Option<Whole>), cost 100, effect Elsewhere;
            /// Sets this game's or mod's entries in the console's pause menu, as a label for each name. Null takes them away.
            /// ```
            /// $input.menu({retry: "Try this level again", title: "Back to the title"})
            /// ```
            method "$input.menu" = menu::set(this: Handle, entries: Option<Value>), cost 1000, effect Elsewhere;
            /// In the frame after the player has chosen one of those, its name. Otherwise null.
            /// ```
            /// $frame({update() { if ($input.chosen() == "retry") print("again") }})
            /// ```
            method "$input.chosen" = menu::chosen(this: Handle), cost 20, effect Elsewhere;
            /// Opens the console's pause menu when this frame ends. A mod cannot.
            /// ```
            /// $frame({update() { if ($input.pressed("start")) $input.pause() }})
            /// ```
            method "$input.pause" = menu::pause(this: Handle), cost 20, effect Elsewhere;

            /// A fresh copy of what was saved under a key, or null.
            /// ```
            /// print($save.get("best") ?? 0) // → 0
            /// ```
            method "$save.get" = saving::get(this: Handle, key: Text), cost 60;
            /// Saves a copy of any data: null, logicals, numbers, texts, blobs, and arrays, records and maps of them.
            /// A turn's changes are kept together, if it ends well.
            /// ```
            /// $save.set("progress", {level: 3, gems: [1, 4]})
            /// print($save.get("progress").level) // → 3
            /// ```
            method "$save.set" = saving::set(this: Handle, key: Text, data: Value), cost 200;
            /// Forgets a key.
            /// ```
            /// $save.remove("progress")
            /// ```
            method "$save.remove" = saving::remove(this: Handle, key: Text), cost 100;
            /// All the keys, sorted.
            /// ```
            /// $save.set("b", 1)
            /// $save.set("a", 2)
            /// print($save.keys()) // → ["a","b"]
            /// ```
            method "$save.keys" = saving::keys(this: Handle), cost 60;
            /// If the save's version is below this one, calls `upgrade` with it and then raises it. A new save's is 0.
            /// ```
            /// $save.migrate(2, from => $save.set("gold", ($save.get("coins") ?? 0) * 10))
            /// ```
            method "$save.migrate" = saving::migrate(this: Handle, version: Whole, upgrade: Function), cost 60;

            /// The live value of the manifest's `[settings.NAME]`, which the player sets in the pause menu.
            /// ```
            /// print($settings.difficulty != null) // → true
            /// ```
            property "$settings.*" = settings::get(this: Handle, name: Text), cost 30, effect Elsewhere;
            /// Changes one of this game's or mod's settings, and keeps it, as if the player had.
            /// ```
            /// $settings.set("difficulty", $settings.difficulty)
            /// ```
            method "$settings.set" = settings::set(this: Handle, name: Text, value: Value), cost 200;

            /// From 0 up to, but not including, 1. The console seeds the game's generator, and each mod's own.
            /// ```
            /// print($random.random() < 1) // → true
            /// ```
            method "$random.random" = chance::random(this: Generator), cost 6, effect Elsewhere;
            /// A whole number from 0 up to, but not including, `n`.
            /// ```
            /// print($random.whole(6) + 1 <= 6) // → true
            /// ```
            method "$random.whole" = chance::whole(this: Generator, n: Number), cost 6, effect Elsewhere;
            /// A number from `low` up to, but not including, `high`.
            /// ```
            /// print($random.between(5, 6) >= 5) // → true
            /// ```
            method "$random.between" = chance::between(this: Generator, low: Number, high: Number), cost 6, effect Elsewhere;
            /// One of the array's elements, or null if it is empty.
            /// ```
            /// print($random.pick(["gold", "gold"])) // → gold
            /// ```
            method "$random.pick" = chance::pick(this: Generator, items: Value), cost 7, effect Elsewhere;
            /// Puts the array itself in a random order, and gives it. Of a stone array it gives a shuffled copy.
            /// ```
            /// print(sort($random.shuffle([1, 2, 3]))) // → [1,2,3]
            /// ```
            method "$random.shuffle" = chance::shuffle(this: Generator, items: Value), cost 7, effect Containers;
            /// A short text that says where the generator has got to.
            /// ```
            /// $save.set("dice", $random.state())
            /// ```
            method "$random.state" = chance::state(this: Generator), cost 40, effect Elsewhere;
            /// Goes on from a `state`, so that loading a game does not roll its dice anew.
            /// ```
            /// if ($save.get("dice")) $random.restore($save.get("dice"))
            /// ```
            method "$random.restore" = chance::restore(this: Generator, state: Text), cost 40, effect Elsewhere;
        }
    };
}
