// What a person does in VS Code, in the words that scenarios use. Every step waits for what it needs.

import * as path from "node:path";
import type { FrameLocator, Locator, Page } from "playwright-core";
import { type Editor, required } from "./editor";
import type { Project } from "./project";

export interface Given {
  code: Workbench;
  project: Project;
  editor: Editor;
}

/** The default export of each file in `scenarios`: what it proves, and how. */
export type Scenarios = Record<string, (given: Given) => Promise<void>>;

function exactly(text: string): RegExp {
  return new RegExp(`^\\s*${text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")}\\s*$`);
}

export class Workbench {
  readonly sidebar: Locator;
  readonly statusBar: Locator;
  readonly quickInput: Locator;
  /** Keys go through it and not through the page, because the focus may have moved. */
  readonly input: Locator;
  readonly card: FrameLocator;

  constructor(readonly page: Page) {
    this.sidebar = page.locator(".part.sidebar");
    this.statusBar = page.locator(".part.statusbar");
    this.quickInput = page.locator(".quick-input-widget");
    this.input = this.quickInput.locator("input[type=text]");
    this.card = page.frameLocator("iframe.webview").frameLocator("#active-frame");
  }

  /** A new window is in Restricted Mode, where the view says why it is empty. */
  async trust(): Promise<void> {
    await this.page.locator(".activitybar").getByRole("tab", { name: "Tacit" }).click();
    await this.sidebar.getByRole("button", { name: "Manage Workspace Trust" }).click();
    await this.page.locator(".workspace-trust-editor").getByRole("button", { name: "Trust", exact: true }).click();
    await this.row("Projects").waitFor();
  }

  /**
   * VS Code notes that a tree has lost the focus one tick late, and gives it back to a tree whose redraw ends in that
   * tick. No extension can prevent that, so the focus leaves the side bar first.
   */
  private async openPalette(): Promise<void> {
    await this.page.evaluate(`document.querySelector(".part.sidebar :focus")?.blur(), new Promise((done) => setTimeout(done))`);
    await this.page.keyboard.press("F1");
  }

  /** Runs a command from the palette by its full title. */
  async command(title: string): Promise<void> {
    await this.openPalette();
    await this.input.fill(`>${title}`);
    await this.choose(title);
  }

  /** Picks from the open list. */
  async choose(label: string): Promise<void> {
    await this.quickInput
      .locator(".monaco-list-row .label-name")
      .filter({ hasText: exactly(label) })
      .first()
      .click();
  }

  /** Types into the input box once it shows `prompt`, and accepts. */
  async answer(prompt: string, text: string): Promise<void> {
    await this.quickInput.getByText(prompt).first().waitFor();
    await this.input.fill(text);
    await this.input.press("Enter");
  }

  /** Replaces a long text in its editor tab, and saves it. */
  async write(text: string): Promise<void> {
    await this.draft(text);
    await this.page.keyboard.press("Control+S");
  }

  /** The same without saving. */
  async draft(text: string): Promise<void> {
    await this.page.locator('.monaco-editor[data-uri^="tacit-draft:"] .view-lines').click();
    await this.page.keyboard.press("Control+A");
    await this.page.keyboard.insertText(text);
  }

  async confirm(verb: string): Promise<void> {
    await this.page.locator(".monaco-dialog-box").getByRole("button", { name: verb, exact: true }).click();
  }

  notification(text: string | RegExp): Locator {
    return this.page.locator(".notification-toast").filter({ hasText: text });
  }

  /** The last such row, which is the project's where Shared has one too. */
  row(label: string): Locator {
    const named = this.page.locator(".label-name").filter({ hasText: exactly(label) });
    return this.sidebar.locator(".monaco-list-row").filter({ has: named }).last();
  }

  async expand(...labels: string[]): Promise<void> {
    for (const label of labels) {
      const row = this.row(label);
      if ((await row.getAttribute("aria-expanded")) === "false") await row.locator(".monaco-tl-twistie").click();
      await row.and(this.page.locator("[aria-expanded=true]")).waitFor();
    }
  }

  /** The tree draws only the rows in sight. */
  async scrollTo(row: Locator): Promise<void> {
    await this.sidebar.locator(".monaco-list").focus();
    await this.page.keyboard.press("End");
    for (let pages = 0; pages < 10 && !(await row.isVisible()); pages++) await this.page.keyboard.press("PageUp");
  }

  /** Opens a card by an address, an id or a path, and waits for its title. */
  async goTo(address: string, title: string): Promise<void> {
    // By a key of the extension in `model`: the palette is slow to draw.
    await this.page.keyboard.press("F4");
    await this.answer("An address", address);
    await this.cardTitled(title);
  }

  async cardTitled(title: string): Promise<void> {
    await this.card
      .locator("main > h1")
      .filter({ hasText: exactly(title) })
      .waitFor();
  }

  /** Presses a card's button, under More if need be. */
  async press(label: string): Promise<void> {
    const button = this.card
      .locator("button")
      .filter({ hasText: exactly(label) })
      .first();
    await button.waitFor({ state: "attached" });
    if (!(await button.isVisible())) await this.card.getByRole("button", { name: "More" }).click();
    await button.click();
  }

  async openFile(name: string): Promise<void> {
    await this.openPalette();
    await this.input.fill(name);
    await this.choose(path.basename(name));
    await this.page.locator(`.monaco-editor[data-uri$="${name}"] .view-line`).first().waitFor();
  }

  /** Puts the cursor at `LINE:COLUMN` of the active file. */
  async moveTo(position: string): Promise<void> {
    await this.openPalette();
    await this.input.fill(`:${position}`);
    await this.quickInput.locator(".monaco-list-row", { hasText: `line ${position.split(":")[0]}` }).waitFor();
    await this.input.press("Enter");
    await this.statusBar.getByText(`Ln ${position.replace(":", ", Col ")}`).waitFor();
  }

  async screenshot(name: string): Promise<void> {
    const file = path.join(required("SCREENSHOTS"), `${name}.png`);
    await this.page.screenshot({ path: file, animations: "disabled" });
  }

  /** No tab, box or notification, and the tree open down to the project's folders. */
  async tidy(): Promise<void> {
    await this.page.keyboard.press("Escape");
    await this.arrange("F7");
    await this.expand("Projects", "shop");
  }

  /** Changes a user setting, or with null removes it. */
  async set(name: string, value: unknown): Promise<void> {
    await this.page.evaluate(`navigator.clipboard.writeText(${JSON.stringify(JSON.stringify({ [name]: value }))})`);
    await this.arrange("F6");
  }

  /** Presses a key of the extension in `model`, which counts what it has done. */
  private async arrange(key: string): Promise<void> {
    const count = this.statusBar.locator('[id$=".done"]');
    const before = Number(await count.innerText());
    await this.page.keyboard.press(key);
    await count.filter({ hasText: exactly(String(before + 1)) }).waitFor();
  }
}
