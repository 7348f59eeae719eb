// Long text, edited in a real editor tab that lives only in memory.

import * as vscode from "vscode";
import { command } from "../failure";

const SCHEME = "tacit-draft";

interface Draft {
  original: string;
  content: Uint8Array;
  version: number;
  ended?: true;
  finish: (text: string | undefined) => void;
}

export class Drafts implements vscode.FileSystemProvider, vscode.Disposable {
  readonly onDidChangeFile = new vscode.EventEmitter<vscode.FileChangeEvent[]>().event;
  private readonly open = new Map<string, Draft>();
  private count = 0;
  private readonly subscriptions: vscode.Disposable[];

  constructor() {
    let byHand = false;
    const active = () => vscode.window.activeTextEditor?.document;
    this.subscriptions = [
      vscode.workspace.registerFileSystemProvider(SCHEME, this),
      vscode.languages.registerCodeLensProvider({ scheme: SCHEME }, { provideCodeLenses: lenses }),
      command("tacit.submitDraft", () => this.end(active(), true)),
      command("tacit.discardDraft", () => this.end(active(), false)),
      // Auto save must not submit half a sentence.
      vscode.workspace.onWillSaveTextDocument(
        ({ reason }) => (byHand = reason === vscode.TextDocumentSaveReason.Manual),
      ),
      vscode.workspace.onDidSaveTextDocument((document) => byHand && this.end(document, true)),
      vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
        for (const { input } of closed) if (input instanceof vscode.TabInputText) void this.abandon(input.uri);
      }),
    ];
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  /** Resolves to the text, or to undefined if it was discarded. */
  async edit(title: string, extension: string, original: string): Promise<string | undefined> {
    const path = `/${title.replace(/[\\/]/g, " ")}.${extension}`;
    const uri = vscode.Uri.from({ scheme: SCHEME, path, query: String(++this.count) });
    const finished = new Promise<string | undefined>((finish) => {
      this.open.set(uri.query, { original, content: Buffer.from(original), version: 1, finish });
    });
    await vscode.window.showTextDocument(uri, { preview: false });
    return finished;
  }

  private async end(document: vscode.TextDocument | undefined, keep: boolean): Promise<void> {
    const draft = document?.uri.scheme === SCHEME ? this.open.get(document.uri.query) : undefined;
    if (!document || !draft || draft.ended) return;
    // The save and the close below come back as events, which must find nothing left to decide.
    draft.ended = true;
    const text = document.getText();
    if (document.isDirty) await document.save();
    await vscode.window.tabGroups.close(tabsOf(document.uri));
    draft.finish(keep ? text : undefined);
  }

  /** A tab that auto save has kept clean closes without VS Code's own question. */
  private async abandon(uri: vscode.Uri): Promise<void> {
    const draft = uri.scheme === SCHEME && tabsOf(uri).length === 0 ? this.open.get(uri.query) : undefined;
    if (!draft) return;
    this.open.delete(uri.query);
    if (draft.ended) return;
    const text = Buffer.from(draft.content).toString();
    const keep =
      text !== draft.original &&
      (await vscode.window.showWarningMessage("Save what you wrote to Tacit?", { modal: true }, "Save"));
    draft.finish(keep ? text : undefined);
  }

  private draft(uri: vscode.Uri): Draft {
    const draft = this.open.get(uri.query);
    if (!draft) throw vscode.FileSystemError.FileNotFound(uri);
    return draft;
  }

  stat(uri: vscode.Uri): vscode.FileStat {
    if (uri.path === "/") return { type: vscode.FileType.Directory, ctime: 0, mtime: 0, size: 0 };
    const { version, content } = this.draft(uri);
    return { type: vscode.FileType.File, ctime: 0, mtime: version, size: content.length };
  }

  readFile(uri: vscode.Uri): Uint8Array {
    return this.draft(uri).content;
  }

  writeFile(uri: vscode.Uri, content: Uint8Array): void {
    const draft = this.draft(uri);
    draft.content = content;
    draft.version += 1;
  }

  watch(): vscode.Disposable {
    return vscode.Disposable.from();
  }

  readDirectory(): [] {
    return [];
  }

  createDirectory = refuse;
  delete = refuse;
  rename = refuse;
}

function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}

function tabsOf(uri: vscode.Uri): vscode.Tab[] {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  return tabs.filter(({ input }) => input instanceof vscode.TabInputText && input.uri.toString() === uri.toString());
}

function lenses(): vscode.CodeLens[] {
  const top = new vscode.Range(0, 0, 0, 0);
  return [
    new vscode.CodeLens(top, { title: "$(check) Done", command: "tacit.submitDraft", tooltip: "Or save this tab" }),
    new vscode.CodeLens(top, { title: "Discard", command: "tacit.discardDraft" }),
  ];
}
