import assert from "node:assert/strict";
import type { Scenarios } from "../workbench";

export default {
  async "rows and cards stay, marked, while it is slow; it restarts after a crash"({ code, editor, project }) {
    await code.expand("Memories", "Facts");
    await code.row("Staging resets on Mondays").click();
    await code.cardTitled("Staging resets on Mondays");
    const [server] = editor.servers();
    assert.ok(server);

    process.kill(server, "SIGSTOP");
    try {
      await code.command("Tacit: Refresh");
      await code.sidebar.getByText("Updating…").first().waitFor();
      await code.card.getByText("Updating…").waitFor();
      await code.row("Staging resets on Mondays").waitFor();
      await code.screenshot("updating");
    } finally {
      process.kill(server, "SIGKILL");
    }

    project.tacit("remember", "Logs are kept for a month.");
    await code.row("Logs are kept for a month").waitFor();
    await code.card.getByText("Updating…").waitFor({ state: "hidden" });
  },

  async "says so when the binary is missing"({ code, editor }) {
    editor.configure({ "tacit.path": `${editor.home}/nowhere/tacit` });
    try {
      await code.notification("which is not a file").waitFor();
      await code.sidebar.getByText("The tacit program was not found").waitFor();
      await code.screenshot("missing");
    } finally {
      editor.configure({});
    }
    await code.row("Projects").waitFor();
  },
} satisfies Scenarios;
