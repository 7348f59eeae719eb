// The editor tab that shows one card at a time.

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { describe, failure, report } from "../failure";
import { fileInFocus } from "../focus";
import type { Address, Card, Link, Target } from "../protocol";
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
}

export class CardPanel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private address: Address | undefined;
  private shown: ToPage = { updating: false };
  private readonly kept = new Map<Address, Card>();
  private loads = 0;
  private readonly subscriptions: vscode.Disposable[];

  constructor(
    private readonly server: Server,
    private readonly extension: vscode.Uri,
  ) {
    this.subscriptions = [
      server.onChange(() => void this.reload()),
      vscode.window.registerWebviewPanelSerializer(TYPE, {
        deserializeWebviewPanel: (panel, state: Kept | undefined) => {
          if (state?.address && !this.panel) {
            this.address = state.address;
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

  /** The item on show. */
  get target(): Target | undefined {
    return this.panel?.visible && this.address ? { address: this.address } : undefined;
  }

  async open(address: Address, placement: Placement = {}): Promise<void> {
    this.address = address;
    this.shown = { card: this.kept.get(address), updating: true };
    this.reveal(placement);
    await this.reload();
  }

  /** Shows a card that is at hand, such as an action's report. */
  present(card: Card, placement: Placement = {}): void {
    this.address = card.address ?? undefined;
    this.loads += 1;
    this.reveal(placement);
    this.post({ card, updating: false });
  }

  async goToAddress(): Promise<void> {
    let prompt = "An address, a record's id, or a path such as memories/decisions.";
    let typed = this.address;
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

  private async reload(): Promise<void> {
    const address = this.address;
    if (!address || !this.panel?.visible) return;
    const load = ++this.loads;
    this.post({ card: this.shown.card, updating: true });
    try {
      const card = await this.server.ask("tacit/ui/card", { address });
      this.keep(address, card);
      if (load !== this.loads) return;
      // An edit can change the address.
      this.address = card.address ?? address;
      this.post({ card, updating: false });
    } catch (thrown) {
      const gone = failure(thrown).code === "not-found";
      if (gone) this.kept.delete(address);
      const problem = { gone, text: gone ? "This item is no longer there." : describe(thrown) };
      if (load === this.loads) this.post({ card: this.shown.card, updating: false, problem });
    }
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
    void this.panel.webview.postMessage(shown);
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
      if (this.panel === panel) this.panel = undefined;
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
      case "go":
        return this.goToAddress();
      case "run":
        return execute("tacit.invoke", message.invocation);
      case "copy":
        return execute("tacit.copyAddress");
      case "reveal":
        return execute("tacit.reveal", [
          ...(this.shown.card?.crumbs ?? []).map((crumb) => crumb.address),
          this.address,
        ]);
    }
  }
}
