import assert from "node:assert/strict";
import type { Scenarios } from "../workbench";

export default {
  async "shows a record, and leads up and into the code"({ code }) {
    await code.goTo("memories/decisions", "Decisions");
    await code.card.getByRole("link", { name: "Amounts are integer cents" }).click();
    await code.cardTitled("Amounts are integer cents");
    assert.match(await code.card.locator(".status").innerText(), /^Decision · .* · Team$/);
    await code.card.locator(".prose code", { hasText: "Invoice.tax" }).waitFor();
    await code.card.getByRole("tab", { name: "Preview" }).press("ArrowRight");
    await code.card.locator(".source", { hasText: "`Invoice.tax`" }).waitFor();

    await code.card.getByRole("button", { name: "Copy Address" }).click();
    await code.statusBar.getByText("Copied the address").waitFor();
    assert.match(
      await code.page.evaluate<string>("navigator.clipboard.readText()"),
      /^tacit:.*\/memories\/decisions\/amounts/,
    );
    await code.card.getByRole("button", { name: "Reveal in the Tree" }).click();
    await code.row("Amounts are integer cents").and(code.page.locator(".selected")).waitFor();

    await code.card.getByRole("link", { name: "src/billing.ts#Invoice.total" }).click();
    await code.statusBar.getByText("Ln 10, Col 1").waitFor();
    await code.card.getByRole("link", { name: "Notes", exact: true }).click();
    await code.cardTitled("Notes");
  },

  async "edits a record, shows a conflict as a diff, and forgets it"({ code, project }) {
    const { id, revision } = project.tacit("remember", "Exports run at midnight.", "--title", "Export schedule");
    await code.goTo(id, "Export schedule");
    await code.press("Edit…");
    await code.page.locator(".view-line", { hasText: /Exports\srun/ }).waitFor();
    await code.screenshot("edit");
    project.tacit("memory", "edit", id, "Exports run at one.", "--revision", revision);
    await code.write("Exports run at two.");

    await code
      .notification(/changed/)
      .getByRole("button", { name: "Try Again" })
      .click();
    // In a narrow editor, theirs is drawn between the lines of ours.
    const diff = code.page.locator(".monaco-diff-editor");
    await diff.locator(".view-line:visible", { hasText: /at\sone/ }).last().waitFor();
    await diff.locator(".editor.modified .view-line", { hasText: /at\stwo/ }).waitFor();
    await code.screenshot("conflict");
    assert.match(project.tacit("read", id).text, /at one/);
    await code.page.locator(".editor-actions").getByRole("button", { name: /^Done/ }).click();
    await code.card.locator(".prose", { hasText: "Exports run at two." }).waitFor();
    assert.match(project.tacit("read", id).text, /at two/);

    await code.press("Forget…");
    await code.confirm("Forget");
    await code.cardTitled("Facts");
    assert.throws(() => project.tacit("read", id));
  },

  async "Go to Address stays open while the focus is elsewhere"({ code }) {
    await code.command("Tacit: Go to Address…");
    await code.answer("An address", "memories");
    await code.card.getByRole("button", { name: "Go to Address" }).click();
    await code.quickInput.getByText("An address").first().waitFor();
    await code.input.fill("memories/facts");
    await code.expand("Notes");
    await code.row("Facts").waitFor();
    await code.input.press("Enter");
    await code.cardTitled("Facts");
  },

  async "a record's text stays text"({ code, project }) {
    const title = "[a](command:workbench.action.openSettings) <b>b</b>";
    const text =
      "[c](command:workbench.action.openSettings) <script>document.body.remove()</script> ![d](http://127.0.0.1/d.png)";
    const { id, revision } = project.tacit("remember", text, "--title", title);
    await code.goTo(id, title);
    await code.card.locator(".prose", { hasText: "<script>document.body.remove()</script>" }).waitFor();
    assert.equal(await code.card.locator('main :is(script, img, b, [href^="command"])').count(), 0);
    project.tacit("memory", "forget", id, "--revision", revision);
    await code.card.getByText("This item is no longer there.").waitFor();
  },
} satisfies Scenarios;
