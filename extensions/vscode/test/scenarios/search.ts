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
    await code.row("Search the whole project").click();
    await code.row("Staging resets on Mondays").waitFor();

    await code.row("Webhooks are retried for three days").click();
    await code.cardTitled("Webhooks are retried for three days");
    await code.row("Back to the tree").click();
    await code.row("Projects").waitFor();
  },

  async "a hit in a long text opens at its passage"({ code, project }) {
    const steps = Array.from({ length: 60 }, (_, n) => `Step ${n} of the audit is signed off.`);
    project.write(".tacit/memories/facts/audit.md", `# Audit\n\n${steps.join("\n\n")}\n\n## Keys\n\nThe **walrus** vault holds the spare keys.\n`);
    await code.command("Tacit: Search…");
    await code.answer("Results show", "walrus vault");
    await code.row("Audit").click();
    await code.cardTitled("Audit");
    const box = await code.card.locator("strong", { hasText: "walrus" }).boundingBox();
    assert.ok(box && box.y > 0 && box.y < (code.page.viewportSize()?.height ?? 0));
    project.remove(".tacit/memories/facts/audit.md");
  },
} satisfies Scenarios;
