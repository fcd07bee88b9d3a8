//! The actor endowments, `send` and `narrow`.

#[macro_export]
macro_rules! actor_calls {
    ($with:ident) => {
        $with! {
            /// Sends a copy of a record to an actor, or answers a message that was received, once. The copy arrives
            /// stone, after this turn ends well. It may hold addresses and handles, but no functions or cycles.
            /// `on_reply` gets the answer, or `(null, reason)` if the receiver stops first.
            /// ```
            /// $receiver(message => send(message, {sum: message.a + message.b}))
            /// send($self, {a: 1, b: 2}, reply => print(reply.sum))
            /// ```
            function "send" = messaging::send(to: Value, message: Value, on_reply: Option<Function>), cost 30;
            /// Derives a weaker handle. `only` keeps some rights (`"read"` and `"write"` of `$fs`, or the names of methods
            /// of `$env`, `$save` and `$net`), `scope` keeps one folder or file, and `seconds` makes it expire.
            /// ```
            /// def maps = narrow($fs, {only: ["read"], scope: "./maps", seconds: 60})
            /// ```
            function "narrow" = handles::narrow(handle: Handle, options: Option<Value>), cost 300;
            /// A number that no other handle has had.
            /// ```
            /// print($clock.id != narrow($clock, {seconds: 1}).id)
            /// ```
            property "handle.id" = handles::id(this: Handle), cost 1;
            /// The endowment that a handle stands for, with its `$`.
            /// ```
            /// print($clock.kind)
            /// ```
            property "handle.kind" = handles::kind(this: Handle), cost 10;
            /// `"private"` if policy lets this handle send private data out, and otherwise `"public"`.
            /// ```
            /// print($net.clearance)
            /// ```
            property "handle.clearance" = handles::clearance(this: Handle), cost 10;
            /// This actor's address.
            /// ```
            /// print(is_actor($self))
            /// ```
            property "$self" = family::own_address(this: Handle), cost 4;
            /// The address of the actor that started this one, or null in the first.
            /// ```
            /// if ($overling) send($overling, {ready: true})
            /// ```
            property "$overling" = family::overling(this: Handle), cost 4;
            /// Names the function that gets each message. Messages that came earlier have waited for it.
            /// ```
            /// $receiver(message => print(message.text))
            /// send($self, {text: "hello"})
            /// ```
            method "$receiver" = messaging::receiver(this: Handle, on_message: Function), cost 8;
            /// Starts `program.ce` as a child, which stops when this actor does. `on_event` gets `{type: "greet",
            /// actor}`, and later `{type: "stop"}` or `{type: "disrupt", reason}`. A name that is not written as a
            /// literal runs as a guest, and so does a program from `$compile`.
            /// ```
            /// $start(event => {
            ///   if (event.type == "greet") send(event.actor, {text: "hello"}, reply => print(reply.text))
            /// }, "worker")
            /// ```
            method "$start" = family::start_guest(this: Handle, on_event: Option<Function>, program: Value), cost 400;
            /// A requestor that builds pit text as a guest, and answers a program for `$start`. Without `source` it
            /// builds the value that it is run with. A reason has `kind`, `message`, `line` and `column`.
            /// ```
            /// $compile("print(6 * 7)")((program, reason) => program ? $start(null, program) : print(reason.message))
            /// ```
            method "$compile" = pit compile(this: Handle, source: Option<Text>), cost 0;
            /// Builds a text for `$compile`, and has the callback hear of it in a later turn. Gives a ticket.
            function "engine.compile" = compiling::compile(handle: Handle, source: Value, callback: Value), cost 2000;
            /// What a direct call of `$start` with a literal name compiles to.
            function "engine.start" = family::start(handle: Handle, on_event: Option<Function>, program: Text), cost 400;
            /// Stops this actor, or one of its children, when this turn ends.
            /// ```
            /// $delay(() => print("never"), 60)
            /// $stop()
            /// ```
            method "$stop" = family::stop(this: Handle, child: Option<Value>), cost 8;
            /// Makes this actor stop when that one does.
            /// ```
            /// if ($overling) $couple($overling)
            /// ```
            method "$couple" = family::couple(this: Handle, actor: Value), cost 30;
            /// Calls a function in a later turn, and returns a function that cancels it. In a game it counts ticks, so
            /// replays hold.
            /// ```
            /// def cancel = $delay(() => print("never"), 60)
            /// $delay(cancel, 0.01)
            /// ```
            method "$delay" = pit delay(this: Handle, callback: Function, seconds: Option<Number>), cost 0;
            /// Calls a function once this actor has had no event for that long. A later call replaces an earlier one.
            /// ```
            /// $unneeded(() => $stop(), 0.01)
            /// ```
            method "$unneeded" = timing::unneeded(this: Handle, callback: Function, seconds: Number), cost 30;
            /// Gives a requestor that cancels the given one and fails, with a reason of kind `timeout`, if no answer
            /// has come in time.
            /// ```
            /// def silent = callback => null
            /// $time_limit(silent, 0.01)((result, reason) => print(reason.kind))
            /// ```
            method "$time_limit" = pit time_limit(this: Handle, requestor: Function, seconds: Number), cost 0;
            /// Seconds on a clock that never goes back. Only differences mean anything.
            /// ```
            /// def began = $clock.now()
            /// print($clock.now() >= began)
            /// ```
            method "$clock.now" = timing::now(this: Handle), cost 25, effect Elsewhere;
            /// Seconds since the start of 1970, UTC.
            /// ```
            /// print($clock.date() > 0)
            /// ```
            method "$clock.date" = timing::date(this: Handle), cost 25;
            /// How many processors there are to run actors on.
            /// ```
            /// print($cores >= 1)
            /// ```
            property "$cores" = surroundings::cores(this: Handle), cost 4;
            /// The command line after `--`, as an array of texts.
            /// ```
            /// print(length($args))
            /// ```
            property "$args" = surroundings::args(this: Handle), cost 30;
            /// Checks the arguments of `$time_limit` when it is called, before its requestor runs.
            function "engine.check_time_limit" = timing::check_time_limit(handle: Handle, requestor: Value, seconds: Value), cost 4;
            /// Sets a timer for `$delay` or `$time_limit`, and returns its ticket.
            function "engine.set_timer" = timing::set_timer(handle: Handle, callback: Value, seconds: Value), cost 60;
            /// Forgets the timer or outside request that has this ticket.
            function "engine.cancel" = timing::cancel(ticket: Number), cost 30;
        }
    };
}
