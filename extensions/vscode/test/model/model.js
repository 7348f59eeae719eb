// Stands in for the chat's model and for agent mode, neither of which can run in a test, and sets the window up.

const vscode = require("vscode");

exports.activate = () => {
  const run = vscode.commands.executeCommand;
  const done = vscode.window.createStatusBarItem("done");
  vscode.commands.registerCommand("tests.tidy", async () => {
    await run("workbench.action.closeQuickOpen");
    await run("notifications.clearAll");
    for (const document of vscode.workspace.textDocuments.filter(({ isDirty }) => isDirty)) {
      await vscode.window.showTextDocument(document);
      await run("workbench.action.revertAndCloseActiveEditor");
    }
    for (const part of ["closeAllEditors", "closePanel", "closeAuxiliaryBar"]) await run(`workbench.action.${part}`);
    await run("tacit.backToTree");
    await run("tacit.context.focus");
    await run("workbench.actions.treeView.tacit.context.collapseAll");
    done.text = String(Number(done.text) + 1);
  });
  // code-server does not notice a change to the settings file, so the settings come as JSON on the clipboard.
  vscode.commands.registerCommand("tests.set", async () => {
    for (const [name, value] of Object.entries(JSON.parse(await vscode.env.clipboard.readText()))) {
      await vscode.workspace.getConfiguration().update(name, value ?? undefined, vscode.ConfigurationTarget.Global);
    }
    done.text = String(Number(done.text) + 1);
  });
  done.text = "0";
  done.color = "transparent";
  done.show();

  vscode.lm.registerLanguageModelChatProvider("copilot", {
    provideLanguageModelChatInformation: () => [
      {
        id: "scripted",
        name: "Scripted",
        family: "scripted",
        version: "1",
        maxInputTokens: 100000,
        maxOutputTokens: 1000,
        capabilities: { toolCalling: true },
        isDefault: true,
        isUserSelectable: true,
      },
    ],
    async provideLanguageModelChatResponse(_model, messages, _options, progress) {
      const last = messages.at(-1).content.map((part) => part.value);
      progress.report(new vscode.LanguageModelTextPart(`The model was sent: ${last.join("")}`));
    },
    provideTokenCount: async () => 1,
  });

  // The prompt is a tool's name and its input as JSON.
  vscode.chat.createChatParticipant("tests.agent", async (request, _context, stream) => {
    const [, name, json] = /^(\S+) (.*)$/s.exec(request.prompt);
    const result = await vscode.lm.invokeTool(name, {
      input: JSON.parse(json),
      toolInvocationToken: request.toolInvocationToken,
    });
    stream.markdown(`The tool answered: ${result.content.map((part) => part.value).join("")}`);
  });
};
