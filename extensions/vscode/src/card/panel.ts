// The editor tab that shows one card at a time.

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { describe, failure, report } from "../failure";
import { fileInFocus } from "../focus";
import type { Address, Block, Button, Card, Invocation, Link, Target } from "../protocol";
import type { Server } from "../server";
import { inert } from "../text";
import type { FromPage, Kept, ToPage } from "./messages";

const TYPE = "tacit.card";
/** Enough to browse back and forth without a wait. */
const CARDS_KEPT = 50;
const LONGEST_TAB_TITLE = 32;

export interface Placement {
  /** Next to the code, rather than over it. */
  beside?: boolean;
  preserveFocus?: boolean;
  /** What a search matched in it. */
  passage?: string;
}

/** What the tab is on: an item, or a report that the server can draw again, or else one that stays as it is. */
interface Subject extends Kept {
  card?: Card;
  passage?: string;
}

export class CardPanel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private subject: Subject = {};
  private readonly earlier: Subject[] = [];
  private shown: ToPage = { updating: false };
  private readonly kept = new Map<Address, Card>();
  private loading: Subject | undefined;
  private outdated = false;
  private readonly subscriptions: vscode.Disposable[];

  constructor(
    private readonly server: Server,
    private readonly extension: vscode.Uri,
  ) {
    this.subscriptions = [
      server.onChange(() => void this.reload()),
      vscode.window.registerWebviewPanelSerializer(TYPE, {
        deserializeWebviewPanel: (panel, state: Kept | undefined) => {
          if ((state?.address ?? state?.redraw) && !this.panel) {
            this.subject = { ...state };
            this.adopt(panel);
          } else {
            panel.dispose();
          }
          return Promise.resolve();
        },
      }),
    ];
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  get isActive(): boolean {
    return this.panel?.active ?? false;
  }

  get isVisible(): boolean {
    return this.panel?.visible ?? false;
  }

  /** The item on show. */
  get target(): Target | undefined {
    const { address } = this.subject;
    return this.isVisible && address ? { address } : undefined;
  }

  /** What pressing the page's one button for `action` would run, which is bound to what the page shows. */
  offered(action: string): Invocation | undefined {
    const card = this.isVisible && !this.shown.problem?.gone ? this.shown.card : undefined;
    const fitting = (buttons: Button[]) => buttons.filter(({ invocation }) => invocation.action === action);
    const inRows = fitting(buttonsIn(card?.sections.flatMap(({ blocks }) => blocks) ?? []));
    return (fitting(card?.buttons ?? [])[0] ?? (inRows.length === 1 ? inRows[0] : undefined))?.invocation;
  }

  async open(address: Address, placement: Placement = {}): Promise<void> {
    await this.visit({ address, card: this.kept.get(address), passage: placement.passage }, placement);
  }

  /** Shows a card that is at hand, such as an action's report. */
  present(card: Card, placement: Placement = {}): void {
    void this.visit({ address: card.address ?? undefined, redraw: card.redraw ?? undefined, card }, placement);
  }

  private visit(subject: Subject, placement: Placement): Promise<void> {
    const left = { ...this.subject, card: this.shown.card };
    const isSame = subject.address !== undefined && subject.address === left.address;
    if (this.panel && left.card && !isSame) this.earlier.push(left);
    this.earlier.splice(0, this.earlier.length - CARDS_KEPT);
    this.reveal(placement);
    return this.turnTo(subject);
  }

  private turnTo(subject: Subject): Promise<void> {
    this.subject = subject;
    this.post({ card: subject.card, updating: subject.card === undefined });
    return this.reload();
  }

  async goToAddress(): Promise<void> {
    let prompt = "An address, a record's id, or a path such as memories/decisions.";
    let typed = this.subject.address;
    // An address is often copied from another window.
    const box = { title: "Go to Address", ignoreFocusOut: true };
    while ((typed = await vscode.window.showInputBox({ ...box, prompt, value: typed }))) {
      try {
        this.present(await this.server.ask("tacit/ui/card", { address: typed, file: fileInFocus() }));
        return;
      } catch (thrown) {
        prompt = inert(describe(thrown));
      }
    }
  }

  async follow(link: Link, placement: Placement = {}): Promise<void> {
    if (link.type === "item") {
      await this.open(link.address, placement);
    } else if (link.type === "web") {
      if (/^https?:\/\//i.test(link.url)) await vscode.env.openExternal(vscode.Uri.parse(link.url));
    } else {
      const uri = vscode.Uri.file(link.path);
      if ((await vscode.workspace.fs.stat(uri)).type & vscode.FileType.Directory) {
        await vscode.commands.executeCommand("revealInExplorer", uri);
        return;
      }
      const line = (link.line ?? 1) - 1;
      const { One, Two } = vscode.ViewColumn;
      // The card stays in sight.
      const viewColumn = this.panel?.visible && this.panel.viewColumn === One ? Two : One;
      const selection = link.line === null ? undefined : new vscode.Range(line, 0, line, 0);
      await vscode.commands.executeCommand("vscode.open", uri, { viewColumn, selection });
    }
  }

  /** One load of a page runs at a time, and all changes that come meanwhile share the next. */
  private async reload(): Promise<void> {
    const { subject } = this;
    const { address, redraw } = subject;
    if (!this.isVisible) return;
    this.outdated = this.loading === subject;
    if (this.loading === subject) return;
    const asked = redraw ? this.server.ask("tacit/ui/page", redraw) : address && this.server.ask("tacit/ui/card", { address });
    if (!asked) return;
    this.loading = subject;
    this.post({ ...this.shown, updating: true });
    let shown: ToPage;
    try {
      const card = await asked;
      if (address) this.keep(address, card);
      // An edit can change the address, or move the lines that a report is about.
      [subject.address, subject.redraw] = [card.address ?? address, card.redraw ?? undefined];
      shown = { card, updating: false };
    } catch (thrown) {
      const gone = failure(thrown).code === "not-found";
      if (gone && address) this.kept.delete(address);
      const problem = { gone, text: gone ? "This item is no longer there." : describe(thrown) };
      shown = { card: this.shown.card, updating: false, problem };
    }
    if (this.loading === subject) this.loading = undefined;
    if (this.subject !== subject) return;
    this.post(shown);
    if (this.outdated) await this.reload();
  }

  private keep(address: Address, card: Card): void {
    this.kept.delete(address);
    this.kept.set(address, card);
    for (const oldest of [...this.kept.keys()].slice(0, -CARDS_KEPT)) this.kept.delete(oldest);
  }

  private post(shown: ToPage): void {
    this.shown = shown;
    if (!this.panel) return;
    const title = shown.card?.title ?? "Tacit";
    this.panel.title = title.length > LONGEST_TAB_TITLE ? `${title.slice(0, LONGEST_TAB_TITLE - 1).trimEnd()}…` : title;
    void this.panel.webview.postMessage({ ...shown, passage: this.subject.passage, canGoBack: this.earlier.length > 0 });
  }

  private reveal({ beside, preserveFocus }: Placement): void {
    const viewColumn = beside ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active;
    if (!this.panel) {
      this.adopt(
        vscode.window.createWebviewPanel(TYPE, "Tacit", { viewColumn, preserveFocus }, { enableFindWidget: true }),
      );
    } else {
      this.panel.reveal(beside && !this.panel.visible ? viewColumn : this.panel.viewColumn, preserveFocus);
    }
  }

  private adopt(panel: vscode.WebviewPanel): void {
    this.panel = panel;
    const built = vscode.Uri.joinPath(this.extension, "out");
    const { webview } = panel;
    const asset = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(built, name)).toString();
    const nonce = randomUUID();
    const policy = `default-src 'none'; style-src ${webview.cspSource}; font-src ${webview.cspSource}; script-src 'nonce-${nonce}'`;
    const icon = (theme: string) => vscode.Uri.joinPath(this.extension, "media", `card-${theme}.svg`);
    panel.iconPath = { light: icon("light"), dark: icon("dark") };
    webview.options = {
      enableScripts: true,
      enableForms: false,
      enableCommandUris: false,
      localResourceRoots: [built],
    };
    webview.html = `<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="${policy}">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <link rel="stylesheet" href="${asset("card.css")}"></head>
      <body><script nonce="${nonce}" src="${asset("card.js")}"></script></body></html>`;
    webview.onDidReceiveMessage((message: FromPage) => this.hear(message).catch(report));
    panel.onDidDispose(() => {
      if (this.panel !== panel) return;
      [this.panel, this.subject, this.earlier.length] = [undefined, {}, 0];
    });
  }

  private async hear(message: FromPage): Promise<void> {
    const execute = vscode.commands.executeCommand;
    switch (message.type) {
      // A page is made anew each time its tab comes into view.
      case "ready":
      case "retry":
        this.post(this.shown);
        return this.reload();
      case "open":
        return this.follow(message.link);
      case "back":
        return this.turnTo(this.earlier.pop() ?? this.subject);
      case "go":
        return this.goToAddress();
      case "run":
        return execute("tacit.invoke", message.invocation);
      case "copy":
        return execute("tacit.copyAddress");
      case "reveal":
        return execute("tacit.reveal", [
          ...(this.shown.card?.crumbs ?? []).map((crumb) => crumb.address),
          this.subject.address,
        ]);
    }
  }
}

function buttonsIn(blocks: Block[]): Button[] {
  const rows = blocks.flatMap((block) => ("rows" in block && block.type !== "table" ? block.rows : []));
  return rows.flatMap((row) => [...row.buttons, ...buttonsIn(row.blocks)]);
}
