// Drives `sandpit dap` with Microsoft's own client for testing debug adapters.
const { DebugClient } = require("@vscode/debugadapter-testsupport");
const { strict: assert } = require("node:assert");
const fs = require("node:fs");
const path = require("node:path");

const PATIENCE = 60_000;

class Session {
  constructor() {
    this.client = new DebugClient(process.env.SANDPIT, "dap", "sandpit");
    this.client.defaultTimeout = PATIENCE;
    this.output = "";
    this.client.on("output", event => (this.output += event.body.output));
  }

  /** Each breakpoint is a file, a text on its line, and perhaps a condition. Gives the first event named `until`. */
  static async launch(options, breakpoints = [], until = "stopped") {
    const session = new Session();
    await session.client.start();
    const initialized = session.client.waitForEvent("initialized");
    session.capabilities = (await session.client.initializeRequest()).body;
    await initialized;
    await session.client.launchRequest({ program: "game", headless: true, seed: 1, ...options });
    await session.breakAt(breakpoints);
    session.first = await session.until(until, "configurationDone");
    return session;
  }

  async send(command, args = {}) {
    return (await this.client.customRequest(command, { threadId: this.thread, ...args })).body;
  }

  async until(event, command, args) {
    const coming = this.client.waitForEvent(event);
    await this.send(command, args);
    const { body } = await coming;
    this.thread = body.threadId;
    return body;
  }

  async breakAt(breakpoints) {
    this.files = new Set([...(this.files ?? []), ...breakpoints.map(([file]) => file)]);
    for (const file of this.files) {
      const own = breakpoints.filter(([other]) => other === file);
      const lines = own.map(([, text, condition]) => ({ line: lineOf(file, text), condition }));
      await this.send("setBreakpoints", { source: { path: path.resolve(file) }, breakpoints: lines });
    }
  }

  async stack() {
    const { stackFrames } = await this.send("stackTrace");
    for (const { source } of stackFrames) {
      if (source?.path) source.path = fromWine(source.path);
    }
    return stackFrames;
  }

  /** Asserts that the innermost call is on a line with this text. */
  async isAt(text) {
    const [{ source, line }] = await this.stack();
    const written = fs.readFileSync(source.path, "utf8").split("\n")[line - 1];
    assert.ok(written.includes(text), `expected \`${text}\`, and it is at ${source.name}:${line}: ${written}`);
  }

  /** Moves, and asserts where that has stopped. */
  async move(command, text, args) {
    const stop = await this.until("stopped", command, args);
    await this.isAt(text);
    return stop;
  }

  async evaluate(expression, call = 0, context = "repl") {
    return (await this.send("evaluate", { expression, context, frameId: (await this.stack())[call]?.id })).result;
  }

  async scope(name, call = 0) {
    const { scopes } = await this.send("scopes", { frameId: (await this.stack())[call].id });
    return scopes.find(scope => scope.name === name);
  }

  async parts({ variablesReference }) {
    const { variables } = await this.send("variables", { variablesReference });
    return Object.fromEntries(variables.map(variable => [variable.name, variable]));
  }

  async locals(call = 0) {
    const parts = await this.parts(await this.scope("Locals", call));
    return Object.fromEntries(Object.entries(parts).map(([name, { value }]) => [name, value]));
  }

  async end() {
    await this.client.stop();
  }
}

/** Under Wine, the adapter sees the root as drive Z. */
function fromWine(file) {
  return file.startsWith("Z:\\") ? file.slice("Z:".length).replaceAll("\\", "/") : file;
}

function lineOf(file, text) {
  const index = fs.readFileSync(file, "utf8").split("\n").findIndex(line => line.includes(text));
  assert.ok(index >= 0, `${file} has no \`${text}\``);
  return index + 1;
}

module.exports = { Session, lineOf };
