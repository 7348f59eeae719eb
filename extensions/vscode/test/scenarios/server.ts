import assert from "node:assert/strict";
import type { Scenarios } from "../workbench";

export default {
  async "rows and cards stay, marked, while it is slow; it restarts after a crash"({ code, editor, project }) {
    await code.expand("Notes", "Facts");
    await code.row("Staging resets on Mondays").click();
    await code.cardTitled("Staging resets on Mondays");
    const [server] = editor.servers();
    assert.ok(server);

    process.kill(server, "SIGSTOP");
    try {
      await code.command("Tacit: Refresh");
      await code.sidebar.locator(".title-label", { hasText: "Updating…" }).waitFor();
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

  async "a failure keeps the rows and offers Retry"({ code, editor }) {
    editor.configureTacit("[broken");
    try {
      await code.command("Tacit: Refresh");
      await code.sidebar.getByText("cannot be read").first().waitFor();
      await code.row("Notes").waitFor();
      await code.screenshot("retry");
      await code.row("Retry").click();
    } finally {
      editor.configureTacit();
    }
    await code.command("Tacit: Refresh");
    await code.row("Retry").waitFor({ state: "detached" });
  },

  async "a long action can be cancelled"({ code, editor }) {
    editor.configureTacit('[chat]\nprovider = "command"\ncommand = ["sleep", "600"]');
    try {
      await code.command("Tacit: Test the Chat Model");
      const cancel = code.page.locator(".notification-toast").getByRole("button", { name: "Cancel" });
      await cancel.click();
      await cancel.waitFor({ state: "detached" });
      await code.goTo("memories", "Notes");
      assert.equal(await code.page.locator(".notification-toast .codicon-error").count(), 0);
    } finally {
      editor.configureTacit();
    }
  },

  async "says so when the binary is missing"({ code, editor }) {
    await code.set("tacit.path", `${editor.home}/nowhere/tacit`);
    try {
      await code.notification("which is not a file").waitFor();
      await code.sidebar.getByText("The tacit program was not found").waitFor();
      await code.screenshot("missing");
    } finally {
      await code.set("tacit.path", null);
    }
    await code.row("Projects").waitFor();
  },
} satisfies Scenarios;
