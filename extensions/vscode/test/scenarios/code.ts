import assert from "node:assert/strict";
import type { Scenarios } from "../workbench";

export default {
  async "a hover and a lens show the decision, and each has a switch"({ code }) {
    await code.expand("Notes", "Decisions");
    await code.openFile("src/billing.ts");
    const lens = code.page.locator(".codelens-decoration a").first();
    await lens.click();
    await code.cardTitled("Amounts are integer cents");

    await code.command("View: Focus First Editor Group");
    await code.moveTo("20:34");
    await code.command("Show or Focus Hover");
    await code.page.locator(".monaco-hover").getByText("Floats lost a cent").waitFor();
    await code.screenshot("hover");

    await code.set("tacit.codeLens", false);
    await lens.waitFor({ state: "detached" });
    await code.set("tacit.codeLens", null);
    await lens.waitFor();
  },

  async "Remember This ties a note to the symbol, and its text stays text"({ code, project }) {
    await code.openFile("src/billing.ts");
    await code.moveTo("20:5");
    await code.command("Tacit: Remember This…");
    await code.answer(
      "What should be remembered?",
      "Refunds are capped. See [the rule](command:workbench.action.openSettings).",
    );
    await code.quickInput.getByText("the whole file").waitFor();
    await code.screenshot("remember-this");
    for (const choice of ["refund", "Decision", "The team"]) await code.choose(choice);
    await code.statusBar.getByText("Remembered").waitFor();
    const [note] = project.tacit("why", "src/billing.ts#refund").items as {
      id: string;
      title: string;
      revision: string;
    }[];
    assert.equal(note?.title, "Refunds are capped");

    await code.moveTo("19:18");
    await code.command("Show or Focus Hover");
    const hover = code.page.locator(".monaco-hover").filter({ hasText: "[the rule](command:" });
    await hover.waitFor();
    assert.equal(await hover.locator('[data-href*="openSettings"]').count(), 0);
    project.tacit("memory", "forget", note.id, "--revision", note.revision);
  },

  async "a broken record is a diagnostic"({ code, project }) {
    project.write(".tacit/memories/facts/merged.md", "<<<<<<< ours\nOne.\n=======\nTwo.\n>>>>>>> theirs\n");
    await code.openFile(".tacit/memories/facts/merged.md");
    await code.page.locator(".squiggly-error, .squiggly-warning").first().waitFor({ state: "attached" });
    project.remove(".tacit/memories/facts/merged.md");
  },
} satisfies Scenarios;
