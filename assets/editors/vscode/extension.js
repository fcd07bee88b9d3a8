// Starts `sandpit lsp` for pit files, and `sandpit dap` to debug them.
const { commands, debug, window, workspace, DebugAdapterExecutable } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const program = () => workspace.getConfiguration("sandpit").get("path");

// With no launch.json, F5 debugs the folder that is open.
function completeConfiguration(folder, configuration) {
  const cwd = folder?.uri.fsPath;
  const target = cwd ?? window.activeTextEditor?.document.uri.fsPath;
  return { type: "sandpit", request: "launch", name: "Sandpit", program: target, cwd, ...configuration };
}

// The menu of a variable passes that. Otherwise it is the selection, or the path under the cursor.
async function goToLastWrite(chosen) {
  const editor = window.activeTextEditor;
  const underCursor = () => editor.document.getWordRangeAtPosition(editor.selection.active, /[\w.]+/);
  const range = editor?.selection.isEmpty ? underCursor() : editor?.selection;
  const target = chosen?.container?.variablesReference
    ? { variablesReference: chosen.container.variablesReference, name: chosen.variable.name }
    : { expression: range ? editor.document.getText(range) : "", frameId: debug.activeStackItem?.frameId };
  try {
    await debug.activeDebugSession.customRequest("lastWrite", target);
  } catch (error) {
    window.showWarningMessage(error.message);
  }
}

exports.activate = context => {
  const server = { command: program(), args: ["lsp"] };
  const client = new LanguageClient("sandpit", "Sandpit", server, { documentSelector: [{ language: "pit" }] });
  context.subscriptions.push(
    client,
    commands.registerCommand("sandpit.lastWrite", goToLastWrite),
    debug.registerDebugConfigurationProvider("sandpit", { resolveDebugConfiguration: completeConfiguration }),
    debug.registerDebugAdapterDescriptorFactory("sandpit", {
      createDebugAdapterDescriptor: () => new DebugAdapterExecutable(program(), ["dap"]),
    }),
  );
  return client.start();
};
