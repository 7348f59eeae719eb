// Long text, edited in a real editor tab.

import * as vscode from "vscode";
import { command } from "../failure";

const SCHEME = "tacit-draft";
/** The read-only side of a diff: what the item says now. */
const SAVED_SCHEME = "tacit-saved";

export interface Draft {
  /** Names its tab, also after a reload. */
  id: string;
  title: string;
  extension: string;
  /** What the item says without it. */
  original: string;
  text: string;
  /** The item changed after the text was begun, so both are shown. */
  overtaken: boolean;
}

/** A draft that can have a tab. */
interface Held {
  draft: Draft;
  content: Uint8Array;
  version: number;
  ended?: true;
  typed: (text: string) => void;
  finish: (text: string | undefined) => void;
}

export class Drafts implements vscode.FileSystemProvider, vscode.Disposable {
  readonly onDidChangeFile = new vscode.EventEmitter<vscode.FileChangeEvent[]>().event;
  private readonly open = new Map<string, Held>();
  private readonly subscriptions: vscode.Disposable[];

  constructor() {
    let byHand = false;
    // In a diff, the cursor may be on the other side.
    const active = () => {
      const uri = shownIn(vscode.window.tabGroups.activeTabGroup.activeTab)?.toString();
      return vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri);
    };
    this.subscriptions = [
      vscode.workspace.registerFileSystemProvider(SCHEME, this),
      vscode.workspace.registerFileSystemProvider(SAVED_SCHEME, this, { isReadonly: true }),
      vscode.languages.registerCodeLensProvider({ scheme: SCHEME }, { provideCodeLenses: lenses }),
      command("tacit.submitDraft", () => this.end(active(), true)),
      command("tacit.discardDraft", () => this.end(active(), false)),
      vscode.workspace.onDidChangeTextDocument(({ document }) =>
        this.writable(document.uri)?.typed(document.getText()),
      ),
      // Auto save must not submit half a sentence.
      vscode.workspace.onWillSaveTextDocument(
        ({ reason }) => (byHand = reason === vscode.TextDocumentSaveReason.Manual),
      ),
      vscode.workspace.onDidSaveTextDocument((document) => byHand && this.end(document, true)),
      vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
        for (const uri of closed.map(shownIn)) if (uri) void this.abandon(uri);
      }),
    ];
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  /** Serves the draft to its tab, once there is one. Resolves to the text, or to undefined if it was discarded. */
  hold(draft: Draft, typed: (text: string) => void): Promise<string | undefined> {
    return new Promise((finish) => {
      this.open.set(draft.id, { draft, content: Buffer.from(draft.text), version: 1, typed, finish });
    });
  }

  async show(draft: Draft): Promise<void> {
    const uri = uriOf(draft);
    if (draft.overtaken) {
      const [theirs, title] = [uri.with({ scheme: SAVED_SCHEME }), `${draft.title}: as it is now ↔ your text`];
      await vscode.commands.executeCommand("vscode.diff", theirs, uri, title, { preview: false });
    } else {
      await vscode.window.showTextDocument(uri, { preview: false });
    }
  }

  isShown(draft: Draft): boolean {
    return tabsOf(uriOf(draft)).length > 0;
  }

  /** For a draft without a tab. */
  discard({ id }: Draft): void {
    this.open.get(id)?.finish(undefined);
    this.open.delete(id);
  }

  private async end(document: vscode.TextDocument | undefined, keep: boolean): Promise<void> {
    const held = document && this.writable(document.uri);
    if (!document || !held) return;
    // The save and the close below come back as events, which must find nothing left to decide.
    held.ended = true;
    const text = document.getText();
    if (document.isDirty) await document.save();
    await vscode.window.tabGroups.close(tabsOf(document.uri));
    held.finish(keep ? text : undefined);
  }

  /** A tab that auto save has kept clean closes without VS Code's own question. */
  private async abandon(uri: vscode.Uri): Promise<void> {
    const held = uri.scheme === SCHEME && tabsOf(uri).length === 0 ? this.open.get(uri.query) : undefined;
    if (!held) return;
    this.open.delete(uri.query);
    if (held.ended) return;
    const text = Buffer.from(held.content).toString();
    const keep =
      text !== held.draft.original &&
      (await vscode.window.showWarningMessage("Save what you wrote to Tacit?", { modal: true }, "Save"));
    held.finish(keep ? text : undefined);
  }

  private writable(uri: vscode.Uri): Held | undefined {
    const held = uri.scheme === SCHEME ? this.open.get(uri.query) : undefined;
    return held?.ended ? undefined : held;
  }

  private held(uri: vscode.Uri): Held {
    const held = this.open.get(uri.query);
    if (!held) throw vscode.FileSystemError.FileNotFound(uri);
    return held;
  }

  stat(uri: vscode.Uri): vscode.FileStat {
    if (uri.path === "/") return { type: vscode.FileType.Directory, ctime: 0, mtime: 0, size: 0 };
    return { type: vscode.FileType.File, ctime: 0, mtime: this.held(uri).version, size: this.readFile(uri).length };
  }

  readFile(uri: vscode.Uri): Uint8Array {
    const { draft, content } = this.held(uri);
    return uri.scheme === SAVED_SCHEME ? Buffer.from(draft.original) : content;
  }

  writeFile(uri: vscode.Uri, content: Uint8Array): void {
    const held = this.held(uri);
    held.content = content;
    held.version += 1;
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

function uriOf({ id, title, extension }: Draft): vscode.Uri {
  return vscode.Uri.from({ scheme: SCHEME, path: `/${title.replace(/[\\/]/g, " ")}.${extension}`, query: id });
}

/** The text that can be edited in a tab. */
function shownIn(tab: vscode.Tab | undefined): vscode.Uri | undefined {
  if (tab?.input instanceof vscode.TabInputTextDiff) return tab.input.modified;
  return tab?.input instanceof vscode.TabInputText ? tab.input.uri : undefined;
}

function tabsOf(uri: vscode.Uri): vscode.Tab[] {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  return tabs.filter((tab) => shownIn(tab)?.toString() === uri.toString());
}

function lenses(): vscode.CodeLens[] {
  const top = new vscode.Range(0, 0, 0, 0);
  return [
    new vscode.CodeLens(top, { title: "$(check) Done", command: "tacit.submitDraft", tooltip: "Or save this tab" }),
    new vscode.CodeLens(top, { title: "Discard", command: "tacit.discardDraft" }),
  ];
}
