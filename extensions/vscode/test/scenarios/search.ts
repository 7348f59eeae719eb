import assert from "node:assert/strict";
import type { Scenarios } from "../workbench";

export default {
  async "searches the selected folder as you type, and goes back to the tree"({ code }) {
    await code.expand("Notes");
    await code.row("Decisions").click();
    await code.cardTitled("Decisions");
    await code.command("Tacit: Search…");
    await code.quickInput.getByText("Search in Decisions").waitFor();
    await code.input.pressSequentially("webhooks staging");
    await code.sidebar.getByText("for “webhooks staging” in Decisions").waitFor();
    await code.row("Webhooks are retried for three days").waitFor();
    assert.equal(await code.row("Staging resets on Mondays").count(), 0);
    await code.screenshot("search");
    await code.input.press("Enter");

    await code.row("Webhooks are retried for three days").click();
    await code.cardTitled("Webhooks are retried for three days");
    await code.row("Back to the tree").click();
    await code.row("Projects").waitFor();
  },
} satisfies Scenarios;
