import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as path from "node:path";
import type { Scenarios } from "../workbench";

const FIXTURES = path.resolve("..", "..", "tests", "documents");

export default {
  async "imports a PDF from the palette, and removes it"({ code }) {
    await code.command("Tacit: Import a Document…");
    const box = code.page.locator(".quick-input-widget");
    await box.locator(".monaco-list-row").first().waitFor();
    await code.input.fill(path.join(FIXTURES, "partly-scanned.pdf"));
    await box.locator(".monaco-list-row", { hasText: "partly-scanned.pdf" }).waitFor();
    await box.getByRole("button", { name: "OK" }).click();
    await code.cardTitled("Operations runbook");
    await code.card.locator(".prose", { hasText: "promote the replica" }).waitFor();
    await code.card.getByText("Left out, with no text layer: page 2.").waitFor();
    await code.card.getByText("Sections", { exact: true }).first().click();
    await code.card.getByRole("cell", { name: "page 3" }).waitFor();
    await code.screenshot("library");

    await code.press("Remove…");
    await code.confirm("Remove");
    await code.cardTitled("Library");
  },

  async "commits a chat, and applies the commit"({ code, project, editor }) {
    const [prompt, evidence] = ["Why did the nightly export stall?", "Exports lock the orders table"];
    const turns = [["user", prompt], ["assistant", `${evidence}, so run them on the replica.`]];
    const lines = turns.map(([role, content]) => JSON.stringify({ type: role, sessionId: "export", message: { role, content } }));
    const transcript = path.join(editor.home, "export.jsonl");
    fs.writeFileSync(transcript, `${lines.join("\n")}\n`);
    const chat = project.tacit("session", "import", transcript);
    const changes = [{ action: "add", evidence, kind: "fact", text: "Run exports on the replica." }];
    const answer = JSON.stringify({ summary: "Found why the export stalled.", changes });
    project.run(["model", "chat", "--", process.execPath, "-p", JSON.stringify(answer)]);

    await code.goTo(`sessions/${chat.id}`, prompt);
    await code.press("Commit");
    await code.card.getByText("Found why the export stalled.").first().waitFor();
    await code.screenshot("commit");
    await code.press("Apply…");
    await code.card.getByRole("button", { name: "Revert" }).first().waitFor();
    await code.goTo(`sessions/${chat.id}`, prompt);
    await code.card.getByText("Details & provenance").click();
    await code.card.getByText("1 saved, 0 waiting").waitFor();
    project.tacit("model", "chat", "--off");
  },

  async "imports from the explorer's menu"({ code, project }) {
    const file = path.join(project.root, "guide.docx");
    fs.copyFileSync(path.join(FIXTURES, "guide.docx"), file);
    await code.command("View: Show Explorer");
    await code.page.locator(".explorer-item", { hasText: "guide.docx" }).click({ button: "right" });
    await code.page.getByRole("menuitem", { name: "Import into the Tacit Library", exact: true }).hover();
    await code.page.keyboard.press("Enter");
    await code.cardTitled("Release guide");
    assert.match(await code.card.locator(".status").innerText(), /^Document · .* · Only you$/);
    fs.rmSync(file);
    await code.page.locator(".activitybar").getByRole("tab", { name: "Tacit" }).click();
  },
} satisfies Scenarios;
