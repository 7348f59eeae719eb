import assert from "node:assert/strict";
import type { Scenarios } from "../workbench";

export default {
  async "expanding and opening are separate clicks"({ code }) {
    for (const root of ["Shared", "Outside Projects", "Projects"]) await code.row(root).waitFor();
    await code.row("Notes").click();
    await code.cardTitled("Notes");
    assert.equal(await code.row("Notes").getAttribute("aria-expanded"), "false");

    await code.expand("Notes", "Decisions");
    await code.row("Amounts are integer cents").waitFor();
    await code.cardTitled("Notes");
    await code.row("Amounts are integer cents").click();
    await code.cardTitled("Amounts are integer cents");
  },

  async "follows the disk, and shows badges"({ code, project }) {
    await code.expand("Notes", "Facts");
    const front =
      "---\ntitle: The old importer needs Java\nstatus: draft\npinned: true\nstale_after: 2020-01-01\n---\n";
    project.write(".tacit/memories/facts/importer.md", `${front}It has not been ported.\n`);
    const row = code.row("The old importer needs Java");
    assert.match((await row.getAttribute("aria-label")) ?? "", /Awaiting review, Stale, Pinned/);
    project.remove(".tacit/memories/facts/importer.md");
    await row.waitFor({ state: "detached" });
  },

  async "an empty folder offers the action that fills it"({ code, project }) {
    await code.expand("Notes", "Handoffs");
    await code.sidebar.getByText("Remember…").first().waitFor();
    await code.screenshot("empty-folder");
    await code.row("Remember…").click();
    await code.answer("What should be remembered?", "The tax rounding branch still needs its migration.");
    await code.choose("The team");
    await code.row("The tax rounding branch still needs its migration").waitFor();
    assert.equal((project.tacit("list", "memories/handoffs").items as unknown[]).length, 1);
  },

  async "the status bar shows indexing, and a long folder loads 100 at a time"({ code, project }) {
    const progress = code.page.waitForFunction(
      `/\\d\\/\\d/.test(document.querySelector('[id$="tacit.status"]').innerText)`,
    );
    for (let n = 1; n <= 103; n++) project.write(`.tacit/memories/events/release-${n}.md`, `# Release ${n}\n`);
    await progress;
    await code.expand("Notes");
    await code.row("Events").getByText("103").waitFor();
    await code.expand("Events");
    const rows = (count: number) => code.sidebar.locator(`[aria-setsize="${count}"]`).first();
    await rows(101).waitFor();
    await code.scrollTo(code.row("Load more"));
    await code.row("Load more").click();
    await rows(103).waitFor();
    project.remove(".tacit/memories/events");
    await rows(103).waitFor({ state: "detached" });
  },
} satisfies Scenarios;
