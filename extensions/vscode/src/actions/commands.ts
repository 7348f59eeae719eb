// Registers the commands that were generated from the server's action table, and finds what each should run on.

import * as vscode from "vscode";
import type { CardPanel } from "../card/panel";
import { command } from "../failure";
import { chooseFolder, editorTarget, fileInFocus } from "../focus";
import type { Invocation, Node, Target } from "../protocol";
import type { Server } from "../server";
import { inert } from "../text";
import type { Row } from "../tree/row";
import type { ContextView } from "../tree/view";
import { pickItem } from "./pick";
import type { Runner } from "./runner";

/** `tacit.<how>.<action>`: from the palette or the tree, on code, or on a file in the explorer. */
const GENERATED = /^tacit\.(do|code|file)\.(.+)$/;

export class ActionCommands {
  constructor(
    private readonly server: Server,
    private readonly runner: Runner,
    private readonly view: ContextView,
    private readonly cards: CardPanel,
  ) {}

  register(declared: { command: string; title: string }[]): vscode.Disposable[] {
    const generated = declared.flatMap(({ command: id, title }) => {
      const [, how, action] = GENERATED.exec(id) ?? [];
      if (!action) return [];
      if (how === "code") return command(id, () => this.onCode(action));
      if (how === "file")
        return command(id, (one: vscode.Uri, all?: vscode.Uri[]) => this.onFiles(action, all ?? [one]));
      return command(id, (row?: Row) => this.onItem(action, title, row));
    });
    return [
      ...generated,
      command("tacit.invoke", (invocation: Invocation) => this.runner.invoke(invocation)),
      command("tacit.actions", () => this.choose()),
    ];
  }

  /** What an action could mean, likeliest first. */
  private candidates(): Target[] {
    const [card, editor] = [this.cards.target, editorTarget()];
    // A selected row may be left over from before the open page.
    const node = this.cards.isVisible ? undefined : this.view.selected;
    const inOrder = this.cards.isActive ? [card, editor] : [editor, card];
    return [...inOrder, node && { address: node.address }].filter((target) => target !== undefined);
  }

  private async onItem(action: string, title: string, row: Row | undefined): Promise<void> {
    // The page of another project must not draw an action away from the file in focus.
    const offered = row?.type === "node" ? undefined : this.cards.offered(action);
    if (offered && (this.cards.isActive || offered.target.revision)) return this.runner.invoke(offered);
    const target = row?.type === "node" ? nodeTarget(row.node) : await this.targetFor(action, title);
    if (target) await this.runner.invoke({ action, target, values: {} });
  }

  private async targetFor(action: string, title: string): Promise<Target | undefined> {
    const candidates = this.candidates();
    if (candidates.length === 0) candidates.push({ file: await chooseFolder() });
    for (const target of candidates) {
      // A card may still show an item that has gone.
      const buttons = await this.server.ask("tacit/ui/actions", target).catch(() => []);
      if (buttons.some((button) => button.invocation.action === action)) return target;
    }
    const node = await pickItem(this.server, action, title, { file: fileInFocus() });
    return node && nodeTarget(node);
  }

  private async onCode(action: string): Promise<void> {
    const document = vscode.window.activeTextEditor?.document;
    if (document?.isDirty) {
      const detail = "Tacit reads the code from the file on disk.";
      const agreed = await vscode.window.showWarningMessage("Save this file first?", { modal: true, detail }, "Save");
      if (!agreed || !(await document.save())) return;
    }
    const target = editorTarget();
    if (!target) throw new Error("Put the cursor in a file of the project first.");
    await this.runner.invoke({ action, target, values: {} });
  }

  private async onFiles(action: string, files: vscode.Uri[]): Promise<void> {
    for (const { fsPath: file } of files) await this.runner.invoke({ action, target: { file }, values: {} }, file);
  }

  /** Also reaches the actions of a server that is newer than this extension's manifest. */
  private async choose(): Promise<void> {
    const [target = { file: await chooseFolder() }] = this.candidates();
    const buttons = await this.server.ask("tacit/ui/actions", target);
    const isOnCard = target.address !== undefined && this.cards.isVisible;
    const items = buttons.map(({ label, icon, invocation }) => ({
      invocation: (isOnCard ? this.cards.offered(invocation.action) : undefined) ?? invocation,
      label: inert(label),
      iconPath: new vscode.ThemeIcon(icon ?? "blank"),
    }));
    const picked = await vscode.window.showQuickPick(items, { placeHolder: "What should Tacit do?", ignoreFocusOut: true });
    if (picked) await this.runner.invoke(picked.invocation);
  }
}

function nodeTarget({ address, revision }: Node): Target {
  return { address, revision };
}
