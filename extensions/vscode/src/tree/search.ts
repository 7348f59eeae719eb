// Search as you type, with the results in the Context view.

import * as vscode from "vscode";
import { describe } from "../failure";
import { fileInFocus } from "../focus";
import type { Address, SearchParams } from "../protocol";
import type { Server } from "../server";
import { counted, inert } from "../text";
import { failureRows, type Row } from "./row";
import type { ContextView } from "./view";

/** Long enough to skip the letters of a quickly typed word. */
export const TYPING_PAUSE_MS = 120;

const WIDEN = { iconPath: new vscode.ThemeIcon("repo"), tooltip: "Search the Whole Project" };

export class Search implements vscode.Disposable {
  private current: SearchParams | undefined;
  private readonly following: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly view: ContextView,
  ) {
    this.following = server.onChange(() => void this.find(this.current));
  }

  dispose(): void {
    this.following.dispose();
  }

  /** Searches in `address`, else where the last search did, else in what is selected, else in the project. */
  async ask(address?: Address): Promise<void> {
    const selected = this.view.selected?.address;
    let within = address ? { address } : (this.current?.within ?? { address: selected, file: fileInFocus() });
    const { within: name } = await this.server.ask("tacit/ui/search", { query: "", within });
    await this.view.focus();

    const box = vscode.window.createInputBox();
    box.title = inert(`Search in ${name}`);
    box.placeholder = "Words, a symbol or a question";
    box.prompt = "Results show in the Context view.";
    box.value = this.current?.query ?? "";
    box.buttons = within.address ? [WIDEN] : [];
    let pause: NodeJS.Timeout | undefined;
    const find = () => this.find(box.value.trim() ? { query: box.value, within } : undefined);
    box.onDidChangeValue(() => {
      clearTimeout(pause);
      pause = setTimeout(() => void find(), TYPING_PAUSE_MS);
    });
    box.onDidTriggerButton(() => {
      within = { file: fileInFocus() };
      [box.title, box.buttons] = ["Search in the whole project", []];
      void find();
    });
    box.onDidAccept(() => {
      void find();
      box.hide();
      void this.view.focus();
    });
    // The results stay: a click on one of them also hides the box.
    box.onDidHide(() => {
      clearTimeout(pause);
      box.dispose();
    });
    box.show();
  }

  widen(): Promise<void> {
    return this.find(this.current && { ...this.current, within: { file: fileInFocus() } });
  }

  leave(): void {
    void this.find(undefined);
  }

  private async find(params: SearchParams | undefined): Promise<void> {
    if (!params) {
      if (this.current) this.view.show();
      this.current = undefined;
      return;
    }
    this.current = params;
    let rows: Row[];
    let message: string;
    try {
      const { nodes, within, note } = await this.view.updating(this.server.ask("tacit/ui/search", params));
      rows = nodes.map((node) => ({ type: "node", node, found: true, parent: undefined }));
      if (params.within.address) rows.unshift({ type: "widen", parent: undefined });
      const count = nodes.length > 0 ? counted(nodes.length, "result") : "No results";
      message = `${count} for “${params.query.trim()}” in ${within}. ${note ?? ""}`;
    } catch (thrown) {
      rows = failureRows(describe(thrown), undefined);
      message = "The search failed.";
    }
    if (this.current === params) this.view.show({ rows, message: inert(message.trim()) });
  }
}
