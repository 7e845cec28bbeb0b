// Tells VS Code how to start the adapter, which it finds on PATH.
const vscode = require("vscode");

exports.activate = (context) => {
  const factory = { createDebugAdapterDescriptor: () => new vscode.DebugAdapterExecutable("vitro", ["debug", "--dap"]) };
  context.subscriptions.push(vscode.debug.registerDebugAdapterDescriptorFactory("vitro", factory));
};
