import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import type { Scenarios } from "../workbench";

const POLL_MS = 50;
const MOST_POLLS = 1800;

/** Nothing on the screen tells that a keystroke has reached the extension. */
async function until(condition: () => boolean): Promise<void> {
  for (let polls = 0; polls < MOST_POLLS && !condition(); polls++) await setTimeout(POLL_MS);
  assert.ok(condition());
}

export default {
  async "text in a tab and in a box outlives a reload, and still meets a conflict"({ code, editor, project }) {
    const { id, revision } = project.tacit("remember", "Backups run weekly.", "--title", "Backup schedule");
    await code.goTo(id, "Backup schedule");
    await code.press("Edit…");
    await code.draft("Backups run daily.");
    await code.command("Tacit: Remember…");
    await code.quickInput.getByText("What should be remembered?").first().waitFor();
    await code.input.fill("Restores are rehearsed each quarter.");
    await until(() => editor.unsent().includes("run daily") && editor.unsent().includes("each quarter"));
    await code.input.press("Enter");
    await code.quickInput.getByPlaceholder("What kind of note is it?").waitFor();

    project.tacit("memory", "edit", id, "Backups run monthly.", "--revision", revision);
    await Promise.all([code.page.waitForEvent("load"), code.command("Developer: Reload Window")]);
    await code.notification("“Remember” was not sent").getByRole("button", { name: "Continue" }).click();
    await code.page.locator(".view-line", { hasText: /each\squarter/ }).waitFor();
    await code.screenshot("unsent");
    await code.page.locator(".editor-actions").getByRole("button", { name: /^Done/ }).click();
    for (const choice of ["Fact", "The team"]) await code.choose(choice);
    await code.cardTitled("Restores are rehearsed each quarter");

    // If the browser has lost the tab, its text is offered like the box's.
    const tab = code.page.locator(".tab", { hasText: "Backup schedule.md" });
    const offer = code.notification("“Edit Note” was not sent").getByRole("button", { name: "Continue" });
    await tab.or(offer).first().click();
    await code.page.locator(".view-line", { hasText: /run\sdaily/ }).click();
    await code.page.keyboard.press("Control+S");
    await code.notification(/changed/).getByRole("button", { name: "Try Again" }).click();
    await code.page.locator(".monaco-diff-editor .editor.modified .view-line", { hasText: /run\sdaily/ }).click();
    assert.match(project.tacit("read", id).text, /monthly/);
    await code.page.keyboard.press("Control+S");
    await code.card.locator(".prose", { hasText: "Backups run daily." }).waitFor();
    assert.doesNotMatch(editor.unsent(), /Backups|Restores/);
  },
} satisfies Scenarios;
