// The loaded pages of one folder. They stay as they are until a reload has fully arrived.

import * as vscode from "vscode";
import { describe, failure } from "../failure";
import type { Children, Node } from "../protocol";
import type { Server } from "../server";
import { failureRows, noteRows, type Row } from "./row";

export class Listing {
  rows: Row[] = [];
  /** Whether something may have changed since the last load began. */
  outdated = true;
  /** Why the last load failed. */
  problem: string | undefined;
  private shown: Children | undefined;
  private pages = 1;
  private loading: Promise<boolean> = Promise.resolve(false);

  /** `parent` is undefined for the roots. */
  constructor(
    private readonly server: Server,
    public parent: (Row & { type: "node" }) | undefined,
  ) {}

  get hasMore(): boolean {
    return Boolean(this.shown?.cursor) && this.problem === undefined;
  }

  /** Resolves to whether the rows differ now. */
  reload(): Promise<boolean> {
    this.outdated = false;
    return this.load(() => this.fromStart());
  }

  settled(): Promise<unknown> {
    return this.loading;
  }

  more(): Promise<boolean> {
    return this.load(async () => {
      const { nodes = [], cursor } = this.shown ?? {};
      if (!cursor) return this.fromStart();
      this.pages += 1;
      try {
        const next = await this.page(cursor);
        return { ...next, nodes: [...nodes, ...next.nodes] };
      } catch (thrown) {
        // The folder changed, so the cursor is void.
        if (failure(thrown).code === "conflict") return this.fromStart();
        throw thrown;
      }
    });
  }

  private load(fetch: () => Promise<Children>): Promise<boolean> {
    this.loading = this.loading.then(async () => {
      const before = JSON.stringify([this.shown, this.problem]);
      try {
        this.shown = await fetch();
        this.problem = undefined;
      } catch (thrown) {
        this.problem = describe(thrown);
      }
      if (JSON.stringify([this.shown, this.problem]) === before) return false;
      this.rows = this.arrange();
      return true;
    });
    return this.loading;
  }

  private async fromStart(): Promise<Children> {
    let page = await this.page();
    const nodes: Node[] = [...page.nodes];
    for (let count = 1; count < this.pages && page.cursor; count++) {
      page = await this.page(page.cursor);
      nodes.push(...page.nodes);
    }
    return { ...page, nodes };
  }

  private page(cursor?: string): Promise<Children> {
    const folders = vscode.workspace.workspaceFolders?.map(({ uri }) => uri.fsPath);
    return this.server.ask("tacit/ui/children", { address: this.parent?.node.address, cursor, folders });
  }

  private arrange(): Row[] {
    const { parent, shown, problem } = this;
    const rows: Row[] = (shown?.nodes ?? []).map((node) => ({ type: "node", node, parent }));
    if (problem !== undefined) return [...failureRows(problem, parent), ...rows];
    if (shown?.cursor) rows.push({ type: "more", parent });
    if (shown?.empty) rows.push(...noteRows(shown.empty.text, parent));
    if (shown?.empty?.button) rows.push({ type: "button", button: shown.empty.button, parent });
    return rows;
  }
}
