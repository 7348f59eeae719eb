import assert from "node:assert/strict";
import type { Scenarios } from "../workbench";

export default {
  async "edits a context and approves it"({ code, project }) {
    project.tacit("context", "add", "release-rules", "Release on Tuesdays.", "--title", "Release rules");
    await code.expand("Contexts");
    await code.row("Release rules").click();
    await code.card.locator(".badge", { hasText: "Awaiting review" }).waitFor();
    await code.screenshot("context");

    await code.press("Edit…");
    await code.write("Release on Tuesdays, never before a holiday.");
    await code.card.locator(".prose", { hasText: "never before a holiday" }).waitFor();
    await code.press("Approve");
    await code.card.locator(".badge", { hasText: "Awaiting review" }).waitFor({ state: "detached" });
    const { status, text } = project.tacit("read", "contexts/release-rules");
    assert.deepEqual([status, text.trim()], ["stable", "Release on Tuesdays, never before a holiday."]);
  },
} satisfies Scenarios;
