// It leaves the editor in another window, so its name puts it last.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as path from "node:path";
import type { Scenarios, Workbench } from "../workbench";

const MOST_LOADS = 5;
const LOAD_MS = 20_000;

/** About one time in ten, code-server opens a workspace file that is new to it as one without folders. */
async function open(code: Workbench, address: string, folder: string): Promise<void> {
  for (let loads = 1; ; loads++) {
    await code.page.goto(address);
    try {
      await code.page.locator(".explorer-item", { hasText: folder }).waitFor({ timeout: LOAD_MS });
      return;
    } catch (thrown) {
      if (loads === MOST_LOADS) throw thrown;
    }
  }
}

export default {
  async "each folder of a multi-root workspace is a project of its own"({ code, editor, project }) {
    const site = editor.project("site");
    site.write("index.html", "<h1>Shop</h1>\n");
    const file = path.join(editor.home, "both.code-workspace");
    fs.writeFileSync(file, JSON.stringify({ folders: [{ path: project.root }, { path: site.root }] }));
    await open(code, editor.address("workspace", file), "site");
    await code.trust();
    await code.row("site").waitFor();

    await code.command("Tacit: Remember…");
    await code.choose("site");
    await code.answer("What should be remembered?", "The home page is cached for an hour.");
    for (const choice of ["Fact", "The team"]) await code.choose(choice);
    await code.cardTitled("The home page is cached for an hour");
    assert.equal(fs.readdirSync(path.join(site.root, ".tacit", "memories", "facts")).length, 1);
  },
} satisfies Scenarios;
