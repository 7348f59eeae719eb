import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as path from "node:path";
import type { Scenarios } from "../workbench";

export default {
  async "the status bar shows a hook's recall"({ code, project }) {
    const prompt = "can Invoice.total use floats instead of integer cents?";
    project.run(
      ["hook", "claude"],
      JSON.stringify({ session_id: "a", cwd: project.root, hook_event_name: "UserPromptSubmit", prompt }),
    );
    await code.statusBar.getByRole("button", { name: /1 recalled.*for claude/s }).waitFor();
  },

  async "the walkthrough installs the command and connects an agent"({ code, editor, project }) {
    fs.mkdirSync(path.join(editor.home, ".gemini"));
    await code.command("Tacit: Get Started");
    await code.page.getByText("Install the tacit command").first().click();
    await code.page.locator(".getting-started-step.expanded").getByText("Install", { exact: true }).click();
    await code.notification("The tacit command is at").waitFor();
    const stable = path.join(editor.home, ".local", "bin", "tacit");
    assert.equal(fs.statSync(stable).size, fs.statSync(editor.binary).size);
    await code.screenshot("walkthrough");

    await code.command("Tacit: Connect an Agent…");
    await code.quickInput.locator(".monaco-list-row").first().getByText("Connect Gemini CLI").click();
    const terminal = code.page.locator(".terminal-wrapper .xterm-screen").first();
    await terminal.getByText("[y/N]").waitFor();
    await code.screenshot("connect");
    await code.page.keyboard.type("y\n");
    await terminal.getByText("Sync mode for this repository").waitFor();
    await code.page.keyboard.press("Enter");
    await terminal.getByText("press any key").waitFor();
    assert.ok(fs.readFileSync(path.join(project.root, ".gemini", "settings.json"), "utf8").includes(stable));
    project.run(["setup", "gemini", "--undo", "--yes"]);
  },
} satisfies Scenarios;
