//! `$frame`, `$mods`, `$game`, `$inside` and `caretaker`.

#[macro_export]
macro_rules! mod_calls {
    ($with:ident) => {
        $with! {
            /// Makes this program a game. `update` runs 60 times a second and `draw` follows it; either may be left
            /// out. Calling `$frame` again replaces both, which suits a change of scene.
            /// ```
            /// var x = 0
            /// $frame({update() { x += 1 }, draw() { $screen.clear(0); $screen.rect(x, 40, 8, 8, 7) }})
            /// ```
            method "$frame" = pit frame_play(this: Handle, scene: Record), cost 4;

            /// Opens a function to mods. The result runs their wrappers, the last loaded outermost, around `original`.
            /// ```
            /// def damage = $mods.hook("damage", (amount, foe) => amount - foe.armor)
            /// print(damage(5, {armor: 1}))
            /// ```
            method "$mods.hook" = pit mods_hook(this: Handle, name: Text, original: Function), cost 8;
            /// Gives a function that passes its arguments to every `$game.on(name, …)`, in load order.
            /// ```
            /// def wave_began = $mods.event("wave")
            /// wave_began(1)
            /// ```
            method "$mods.event" = pit mods_event(this: Handle, name: Text), cost 8;
            /// Offers a record to mods, as `$game.api`. Only its direct members may be handles. A second call adds to
            /// the first.
            /// ```
            /// def player = {hp: 3}
            /// $mods.expose({player})
            /// ```
            method "$mods.expose" = pit mods_expose(this: Handle, members: Record), cost 8;
            /// Gives a live view through which nothing can be written, at any depth.
            /// ```
            /// def scores = [10, 8]
            /// $mods.expose({scores: $mods.read_only(scores)})
            /// ```
            method "$mods.read_only" = views::read_only(this: Handle, value: Value), cost 4;
            /// Gives a function that calls a mod's `callback`, or `fallback` once that mod has been unloaded.
            /// ```
            /// def add_foe = (think) => ({think: $mods.guard(think, () => "wait")})
            /// print(add_foe(() => "chase").think())
            /// ```
            method "$mods.guard" = views::guard(this: Handle, callback: Function, fallback: Function), cost 4;
            /// The names of the mods that are loaded now, in load order.
            /// ```
            /// print($mods.list())
            /// ```
            method "$mods.list" = realms::list(this: Handle), cost 8;

            /// A live view of what the game has exposed.
            /// ```
            /// $game.api.player.hp = 1
            /// ```
            property "$game.api" = realms::api(this: Handle), cost 2;
            /// Wraps one of the game's hooks, or `update` or `draw`, and gives a function that unhooks. Arguments left
            /// off the end of `next` keep their incoming values, and a wrapper that returns null after calling `next`
            /// yields what `next` did.
            /// ```
            /// $game.hook("damage", (next, amount) => next(amount * 2))
            /// ```
            method "$game.hook" = pit game_hook(this: Handle, name: Text, wrapper: Function), cost 8;
            /// Listens to one of the game's events, and gives a function that stops listening.
            /// ```
            /// $game.on("hit", amount => print("hit for", amount))
            /// ```
            method "$game.on" = pit game_on(this: Handle, name: Text, listener: Function), cost 8;
            /// Offers a record to the mods that depend on this one. A second call adds to the first.
            /// ```
            /// $game.expose({greet: name => `hello, ${name}`})
            /// ```
            method "$game.expose" = pit game_expose(this: Handle, members: Record), cost 8;
            /// Gives a function that calls another mod's `callback`, or `fallback` once that mod has been unloaded.
            /// ```
            /// def panels = []
            /// $game.expose({add_panel(draw) { panels[] = $game.guard(draw, () => null) }})
            /// ```
            method "$game.guard" = views::guard(this: Handle, callback: Function, fallback: Function), cost 4;
            /// A live view of what another mod has exposed, or null if it is absent. The manifest must name it under
            /// `requires` or `optional`.
            /// ```
            /// def hud = $game.mod("hud")
            /// if (hud) hud.say("ready")
            /// ```
            method "$game.mod" = realms::other_mod(this: Handle, name: Text), cost 8;

            /// Wraps any named function of the game, as `$game.hook` wraps a hook. The name is a literal: a file as
            /// `use` names it, a colon, and the function, with dots to reach a method or a nested one.
            /// ```
            /// $inside.hook("main:heal", (next, amount) => next(amount * 2))
            /// ```
            method "$inside.hook" = pit inside_hook(this: Handle, name: Text, wrapper: Function), cost 8;
            /// A live view of the top-level names of one of the game's files, which a literal names. Its functions
            /// can be called, and its `var`s assigned.
            /// ```
            /// def main = $inside.view("main")
            /// main.lives = 9
            /// ```
            method "$inside.view" = inside::view(this: Handle, file: Text), cost 20;

            /// Gives `{view, revoke}`. Whatever is read, returned, thrown or passed through the view becomes a view
            /// too, and after `revoke()` they all disrupt with kind `revoked`.
            /// ```
            /// def {view, revoke} = caretaker({gold: 3})
            /// print(view.gold)
            /// revoke()
            /// ```
            function "caretaker" = pit caretaker(value: Value), cost 8;

            /// The first actor hands over its state, and the functions by which the machine drives it.
            function "engine.take_stage" = stage::take(stage: Record), cost 1;
            /// The first actor's state, on behalf of the endowment `asker`, which must be the game's or a mod's to use.
            function "engine.stage" = stage::get(asker: Text), cost 2;
            /// Starts the frame loop, once this turn has ended.
            function "engine.begin_frames" = stage::begin_frames(), cost 2;
            /// Tells the player, once, of something that the running mod has done.
            function "engine.warn" = stage::warn(message: Text), cost 2000;
            /// What the running game or mod has exposed so far, or null.
            function "engine.exposed" = realms::exposed(), cost 2;
            /// Replaces that.
            function "engine.expose" = realms::expose(members: Value), cost 2;
            /// A function that runs the wrappers in `chain` around `original`.
            function "engine.hook" = views::hook(original: Function, chain: Array), cost 4;
            /// What stands for a function of the game that some mod names with `$inside.hook`.
            function "engine.open_function" = inside::open_function(name: Text, original: Function), cost 20;
            /// The record for the top-level names of a file that some mod views. Spaces part the names of its `var`s.
            function "engine.open_file" = inside::open_file(file: Text, vars: Text), cost 200;
            /// A function that calls each listener in `chain`.
            function "engine.event" = views::event(chain: Array), cost 4;
            /// A function of a mod, the running one unless told, as the game holds it.
            function "engine.link" = views::link(callee: Function, realm: Option<Whole>), cost 4;
            /// Puts a link into a chain, in its mod's place in the load order, or takes one out.
            function "engine.edit_chain" = views::edit_chain(chain: Array, link: Value, is_added: Logical), cost 40;
            /// Drops the links of the mods that have been unloaded.
            function "engine.tidy_chain" = views::tidy_chain(chain: Array), cost 4;
            /// What `subject[key] = value` yields, or with a null key `subject[] = value`.
            function "engine.assigned" = views::assigned(subject: Value, key: Value, value: Value), cost 1;
            /// A new membrane, for the two calls below.
            function "engine.membrane" = views::new_membrane(), cost 8;
            /// A value as it is seen from outside a membrane.
            function "engine.view" = views::view(membrane: Array, value: Value), cost 4;
            /// Ends a membrane's views and handles.
            function "engine.revoke" = views::revoke(membrane: Array), cost 8;
        }
    };
}
