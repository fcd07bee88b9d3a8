// Each story is one test, and is run in a copy of the folders beside this file.
const { Session, lineOf } = require("./client");
const { strict: assert } = require("node:assert");
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

const MAIN = "game/main.ce";
const RULES = "game/rules.cm";

const stories = {
  async stepping() {
    const session = await Session.launch({}, [[MAIN, "rules.hurt(foe", "frame == 3 && foe.name == 'bat'"]]);
    assert.equal(session.first.reason, "breakpoint");
    assert.deepEqual(await session.locals(), { foe: '{name: "bat", hp: 998, at: {x: 1}}' });
    await session.move("stepIn", "def before");
    assert.deepEqual((await session.stack()).map(frame => frame.name), ["hurt", "update"]);
    await session.move("next", "foe.hp = before");
    assert.deepEqual(Object.keys(await session.locals()), ["foe", "amount", "before"]);
    assert.equal(await session.evaluate("before + amount"), "999");
    assert.equal(await session.evaluate("frame", 1), "3");
    await session.move("stepOut", "for (def foe of foes)");
    await session.move("next", "rules.hurt(foe");
    await session.move("next", "for (def foe of foes)");
    await session.move("next", "total += count()");
    await session.move("next", "if (frame ==");
    await session.move("next", "$screen.clear");

    const { foes } = await session.parts(await session.scope("File"));
    const rat = await session.parts((await session.parts(foes))["[1]"]);
    assert.deepEqual([rat.hp.value, rat.hp.evaluateName], ["997", "foes[1].hp"]);
    await assert.rejects(session.evaluate("frame = 0", 0, "watch"), /cannot assign/);
    await assert.rejects(session.evaluate("fraem"), /frame/);
    await assert.rejects(session.evaluate("while (true) {}"), /steps/);
    await assert.rejects(session.evaluate("foes[9].hp = 1"));
    await session.move("next", "frame++");
    assert.ok(session.output.includes("begun\n"));
    await session.end();
  },

  async changing() {
    const session = await Session.launch({ frames: 5 }, [[RULES, "foe.hp = before", "foe.hp == 999"]]);
    const { variablesReference } = await session.scope("Locals");
    await session.send("setVariable", { variablesReference, name: "amount", value: "100 + 1" });
    await session.breakAt([]);
    await session.move("next", "return foe");
    await session.move("next", "for (def foe of foes)");
    await session.move("stepBack", "rules.hurt(foe");
    await session.move("next", "for (def foe of foes)");
    assert.equal(await session.evaluate("foes[0].hp"), "898");
    await session.evaluate("print(foes[0].hp, map_of_sizes.get('bat'))");
    assert.ok(session.output.includes("898 2\n"));
    assert.equal((await session.until("exited", "continue")).exitCode, 0);
    await session.end();
  },

  async backwards() {
    const session = await Session.launch({}, [[MAIN, "total += count()", "frame == 200"]]);
    assert.ok(session.capabilities.supportsStepBack);
    const luck = await session.evaluate("luck");
    await session.move("stepBack", "for (def foe of foes)");
    await session.move("stepBack", "rules.hurt(foe");
    assert.equal(await session.evaluate("foe.hp"), "801");
    await assert.rejects(session.evaluate("frame = 1"), /past/);
    await session.breakAt([[MAIN, "frame++", "frame == 70"]]);
    await session.move("reverseContinue", "frame++");
    assert.equal(await session.evaluate("[frame, foes[0].hp]"), "[70, 930]");
    await session.move("stepBack", "$screen.clear");
    await session.move("stepBack", "if (frame ==");

    await session.breakAt([]);
    await session.move("reverseContinue", "def rules");
    await session.breakAt([[MAIN, "total += count()", "frame >= 200"]]);
    await session.move("continue", "total += count()");
    assert.equal(await session.evaluate("[frame, luck]"), `[200, ${luck}]`);
    await session.move("continue", "total += count()");
    assert.equal(await session.evaluate("frame = frame"), "201");
    assert.equal(session.output.split("begun").length, 2);
    await session.end();
  },

  async writes() {
    const session = await Session.launch({}, [[RULES, "return foe", "foe.hp == 850"]]);
    const wrote = (expression, text, call = 0) => session.move("lastWrite", text, { expression, frameId: call + 1 });
    await wrote("foe.hp", "foe.hp = before");
    await wrote("before", "def before");
    await wrote("amount", "rules.hurt(foe");
    await wrote("luck", "luck = $random");
    await wrote("map_of_sizes.get('bat')", "map_of_sizes.set");
    await assert.rejects(session.evaluate("frame"), /before it is set/);

    await session.move("continue", "return foe");
    await session.breakAt([[MAIN, "calls++"]]);
    await session.move("continue", "calls++");
    await session.breakAt([]);
    await wrote("calls", "calls++");
    assert.equal(await session.evaluate("calls"), "148");
    await session.move("evaluate", 'name: "rat"', { expression: ":wrote foes[1].at.x" });

    await session.breakAt([[MAIN, "frame++", "frame == 160"]]);
    await session.move("continue", "frame++");
    const { dataId } = await session.send("dataBreakpointInfo", { name: "foes[1].hp" });
    await session.send("setDataBreakpoints", { breakpoints: [{ dataId }] });
    assert.equal((await session.move("continue", "return foe")).reason, "data breakpoint");
    assert.equal(await session.evaluate("[foe.name, foe.hp]"), '["rat", 839]');
    await session.move("reverseContinue", "foe.hp = before");
    await session.end();
  },

  async crash() {
    const run = ["run", "game", "--mod", "spoiler", "--headless", "--seed", "1", "--record", "run.replay"];
    spawnSync(process.env.SANDPIT, [...run, "--frames", "100"]);
    for (const options of [{}, { replay: "run.replay" }]) {
      const session = await Session.launch({ mods: ["spoiler"], ...options });
      if (options.replay) {
        await session.isAt("$screen.clear");
      } else {
        assert.equal(session.first.reason, "exception");
        await session.isAt("if (frame ==");
        assert.match((await session.send("exceptionInfo")).description, /null/);
        assert.ok(session.output.includes("main.ce:"));
      }
      const goesOn = session.client.waitForEvent("continued");
      await session.move("lastWrite", "foe.at.x = null", { expression: "foes[1].at.x" });
      await goesOn;
      assert.deepEqual((await session.stack()).map(frame => path.basename(path.dirname(frame.source.path))), ["spoiler", "game"]);
      assert.deepEqual([await session.evaluate("ticks"), await session.evaluate("frame", 1)], ["30", "30"]);
      if (!options.replay) {
        assert.equal((await session.move("continue", "if (frame ==")).reason, "exception");
      }
      assert.equal((await session.until("exited", "continue")).exitCode, options.replay ? 0 : 1);
      await session.end();
    }
  },

  async actors() {
    const session = await Session.launch({ program: "family/main.ce" }, [["family/worker.ce", "sum +=", "n == 3"]]);
    assert.deepEqual((await session.send("threads")).threads.map(thread => thread.name), ["family", "actor of worker.ce"]);
    assert.equal(await session.evaluate("[sum, message.to]"), "[3, 5]");
    await session.evaluate("sum = 100");
    await session.breakAt([["family/main.ce", "print("]]);
    await session.move("next", "for (var n");
    await session.move("next", "sum +=");
    await session.move("stepBack", "for (var n");
    assert.equal(await session.evaluate("sum"), "103");
    await session.move("continue", "print(");
    assert.equal(await session.evaluate("reply.sum"), "112");
    await session.move("stepBack", "send(");
    await session.move("continue", "print(");
    assert.equal((await session.until("exited", "continue")).exitCode, 0);
    assert.equal(session.output, "112\n");
    await session.end();
  },

  async actorsBackwards() {
    const [main, clerk] = ["office/main.ce", "office/clerk.ce"];
    const session = await Session.launch({ program: "office", frames: 600 }, [[clerk, "send(message", "message.n == 200"]]);
    const seen = "[book.total, book.roll, book.time]";
    const present = await session.evaluate(seen);
    await session.move("stepBack", "book.time =");
    await session.move("stepBack", "book.roll =");
    await assert.rejects(session.evaluate("book.total = 0"), /past/);
    await session.move("continue", "send(message");
    assert.equal(await session.evaluate(seen), present, "dice and clock are as they were");

    // The heavy turns between lie in other stretches.
    await session.move("lastWrite", "book.rate = null", { expression: "book.rate" });
    assert.equal(await session.evaluate("[message.n, book.total]"), "[3, 3]");
    await session.breakAt([[clerk, "var line", "message.n == 2"]]);
    await session.move("reverseContinue", "var line");
    await session.move("stepBack", "send(message");
    assert.equal(await session.evaluate("message.n"), "1");

    // A visit to the game's past does not cost the child its own.
    await session.breakAt([[main, "answers++", "reply.n == 200"]]);
    await session.move("continue", "answers++");
    await session.until("stopped", "stepBack");
    await session.breakAt([]);
    const failure = await session.move("continue", "book.rate * 2");
    assert.equal(failure.reason, "exception");
    assert.deepEqual((await session.send("threads")).threads.map(thread => thread.name), ["office", "actor of clerk.ce"]);
    assert.equal((await session.locals()).line, '"entry 210"');
    await session.move("lastWrite", "book.rate = null", { expression: "book.rate" });
    await session.move("continue", "book.rate * 2");
    assert.equal((await session.until("exited", "continue")).exitCode, 0);
    const count = text => session.output.split(text).length - 1;
    assert.deepEqual(["entry 2\n", "entry 200\n", "error: "].map(count), [1, 1, 1]);
    assert.match(session.output, /disrupt after 209 answers/);
    await session.end();

    const careless = await Session.launch({ program: "office", frames: 600, stopOnEntry: true });
    await careless.send("setExceptionBreakpoints", { filters: [] });
    assert.equal((await careless.until("exited", "continue")).exitCode, 0);
    await careless.end();
  },

  async pausing() {
    fs.writeFileSync("loop.ce", "var n = 0\nfor (;;) {\n\n  n++\n}\n");
    const session = await Session.launch({ program: "loop.ce", stopOnEntry: true });
    assert.equal(session.first.reason, "entry");
    const set = await session.send("setBreakpoints", { source: { path: path.resolve("loop.ce") }, breakpoints: [{ line: 3, condition: "m" }, { line: 9 }] });
    assert.deepEqual(set.breakpoints.map(it => it.verified && it.line), [lineOf("loop.ce", "n++"), false]);
    assert.match((await session.move("continue", "n++")).description, /condition has failed/);
    await session.send("setBreakpoints", { source: { path: path.resolve("loop.ce") }, breakpoints: [] });
    await session.send("continue");
    assert.equal((await session.move("pause", "n++")).reason, "pause");
    const n = Number(await session.evaluate("n"));
    await session.move("stepBack", "n++");
    assert.equal(Number(await session.evaluate("n")), n - 1);
    await assert.rejects(session.send("dance"), /no request/);
    await session.send("continue");
    await session.end();

    fs.writeFileSync("wrong.ce", "var = 1");
    const wrong = new Session();
    await wrong.client.start();
    await wrong.client.initializeRequest();
    await assert.rejects(wrong.client.launchRequest({ program: "wrong.ce" }), /wrong.ce:1/);
    await assert.rejects(wrong.client.launchRequest({ program: 7 }), /arguments of launch/);
    await assert.rejects(wrong.client.launchRequest({}), /needs a `program`/);
    await wrong.end();
  },
};

stories[process.argv[2]]().then(
  () => console.log("passed"),
  error => {
    console.error(error);
    process.exit(1);
  },
);
