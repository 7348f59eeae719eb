import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as path from "node:path";
import type { Scenarios } from "../workbench";

export default {
  async "the status bar shows a hook's recall"({ code, project }) {
    const prompt = "can Invoice.total use floats instead of integer cents?";
    const given = project.run(
      ["hook", "claude"],
      JSON.stringify({ session_id: "a", cwd: project.root, hook_event_name: "UserPromptSubmit", prompt }),
    );
    // The hook keeps its real deadline, which a busy machine can miss. The bar must tell what the agent got.
    const told = given.includes("Floats lost a cent") ? /1 recalled.*for claude/s : /Recall failed.*for claude/s;
    await code.statusBar.getByRole("button", { name: told }).waitFor();
  },

  async "the walkthrough installs the command and connects an agent"({ code, editor, project }) {
    fs.mkdirSync(path.join(editor.home, ".gemini"));
    // With both side bars open VS Code hides a step's page, so its own words must do.
    await code.page.keyboard.press("Control+Alt+B");
    await code.command("Tacit: Get Started");
    const step = (title: string) => code.page.locator(".getting-started-step", { hasText: title });
    await step("Remember a decision").click();
    await step("Remember a decision").getByText("to tie the note to it").waitFor();
    await step("Remember a decision").getByText("Remember…", { exact: true }).click();
    await code.quickInput.getByText("What should be remembered?").first().waitFor();
    await code.input.press("Escape");
    await step("Install the tacit command").click();
    await code.page.locator(".getting-started-step.expanded").getByText("Install", { exact: true }).click();
    await code.notification("The tacit command is at").waitFor();
    const stable = path.join(editor.home, ".local", "bin", "tacit");
    assert.equal(fs.statSync(stable).size, fs.statSync(editor.binary).size);
    await step("Install the tacit command").locator(".complete").waitFor();
    assert.equal(await step("Remember a decision").locator(".complete").count(), 0);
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
    await step("Connect your agents").locator(".complete").waitFor();
    project.run(["setup", "gemini", "--undo", "--yes"]);
  },
} satisfies Scenarios;
