// Stands in for the chat's model and for agent mode, neither of which can run in a test.

const vscode = require("vscode");

exports.activate = () => {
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
    const result = await vscode.lm.invokeTool(name, { input: JSON.parse(json), toolInvocationToken: request.toolInvocationToken });
    stream.markdown(`The tool answered: ${result.content.map((part) => part.value).join("")}`);
  });
};
