// Keeps long text on disk from its first keystroke until it is sent or discarded, so that it outlives the window.

import { createHash } from "node:crypto";
import * as fs from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";
import { describe } from "../failure";
import type { Invocation, Values } from "../protocol";
import { inert } from "../text";
import type { Draft } from "./draft";

/** One go at an action, through all of its retries. */
export interface Attempt {
  id: string;
  title: string;
  /** With the revision that the answers were given for. */
  invocation: Invocation;
  /** Answers the action's first file input. */
  file?: string;
  /** The short answers that differ from what was offered. */
  answers: Values;
  /** By input. The last is the one that was written last. */
  drafts: Record<string, Draft>;
}

export class Unsent {
  private readonly folder: string;
  private warned = false;

  constructor(context: vscode.ExtensionContext) {
    // Not the workspace's own storage: on a remote machine, a reloaded window may be given another.
    const workspace = vscode.workspace.workspaceFile ?? vscode.workspace.workspaceFolders?.[0]?.uri;
    const key = createHash("sha256").update(String(workspace)).digest("hex").slice(0, 16);
    this.folder = path.join(context.globalStorageUri.fsPath, "unsent", key);
  }

  all(): Attempt[] {
    const names = fs.existsSync(this.folder) ? fs.readdirSync(this.folder) : [];
    const read = (name: string) => JSON.parse(fs.readFileSync(path.join(this.folder, name), "utf8")) as Attempt;
    return names.filter((name) => name.endsWith(".json")).flatMap((name) => this.guarded(() => read(name)) ?? []);
  }

  type(attempt: Attempt, draft: Draft, text: string): void {
    draft.text = text;
    this.keep(attempt);
  }

  /** Synchronous, because a closing window waits for nothing. */
  keep(attempt: Attempt): void {
    if (Object.keys(attempt.drafts).length === 0) {
      this.drop(attempt);
      return;
    }
    const file = this.fileOf(attempt);
    this.guarded(() => {
      fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      fs.writeFileSync(`${file}.new`, JSON.stringify(attempt));
      fs.renameSync(`${file}.new`, file);
    });
  }

  drop(attempt: Attempt): void {
    this.guarded(() => fs.rmSync(this.fileOf(attempt), { force: true }));
  }

  private fileOf({ id }: Attempt): string {
    return path.join(this.folder, `${id}.json`);
  }

  /** A full disk must not stop the writing itself. */
  private guarded<T>(work: () => T): T | undefined {
    try {
      return work();
    } catch (thrown) {
      const message = `Tacit cannot keep unsent text in ${this.folder}. ${describe(thrown)}`;
      if (!this.warned) void vscode.window.showWarningMessage(inert(message));
      this.warned = true;
      return undefined;
    }
  }
}
