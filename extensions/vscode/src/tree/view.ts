// The Context view: the tree, or a search's results in its place.

import * as vscode from "vscode";
import type { Address, Node } from "../protocol";
import type { Server } from "../server";
import { Listing } from "./listing";
import { badgeDecorations, type Row, treeItem } from "./row";

const VIEW = "tacit.context";
const TITLE = "Context";
const ROOTS = "";
/** A reload that is over sooner than this is not marked: the mark would only flicker. */
const NOTICEABLE_MS = 150;

export class ContextView implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView(VIEW, { treeDataProvider: this, showCollapseAll: true });
  private readonly listings = new Map<Address, Listing>();
  private readonly collapsed = new Set<Address>();
  private results: Row[] | undefined;
  private busy = 0;
  private readonly subscriptions: vscode.Disposable[];

  constructor(private readonly server: Server) {
    let wasUp = true;
    this.subscriptions = [
      this.view,
      vscode.window.registerFileDecorationProvider(badgeDecorations),
      server.onChange(() => {
        for (const listing of this.listings.values()) listing.outdated = true;
        if (wasUp !== this.isUp) this.changed.fire(undefined);
        wasUp = this.isUp;
        this.catchUp();
      }),
      this.view.onDidChangeVisibility(() => this.catchUp()),
      this.view.onDidCollapseElement(({ element }) => this.collapsed.add(key(element))),
      this.view.onDidExpandElement(({ element }) => {
        this.collapsed.delete(key(element));
        this.catchUp();
      }),
    ];
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  /** The selected node, while the view can be seen. */
  get selected(): Node | undefined {
    const row = this.view.visible ? this.view.selection[0] : undefined;
    return row?.type === "node" ? row.node : undefined;
  }

  getTreeItem(row: Row): vscode.TreeItem {
    return treeItem(row);
  }

  getParent(row: Row): Row | undefined {
    return row.parent;
  }

  async getChildren(row?: Row): Promise<Row[]> {
    // With no rows, the view's welcome text says what is wrong.
    if (!this.isUp) return [];
    if (this.results) return row ? [] : this.results;
    if (row && row.type !== "node") return [];
    // Only an open folder is asked for, and VS Code drops the event of one that opens during a refresh.
    if (this.collapsed.delete(key(row))) this.catchUp();
    const { rows, problem } = await this.listing(row);
    const nodes = rows.filter(({ type }) => type === "node");
    // One fault often fails every open folder, and is said once, at the top.
    const isEcho = row && problem !== undefined && problem === this.listings.get(key(row.parent))?.problem;
    return isEcho && nodes.length > 0 ? nodes : rows;
  }

  async loadMore(row: Row): Promise<void> {
    const listing = await this.listing(row.parent);
    await this.updating(listing.more());
    this.changed.fire(undefined);
  }

  /** Shows rows in the tree's place, or with none the tree again. */
  show(results?: { rows: Row[]; message: string }): void {
    const before = JSON.stringify([this.results, this.view.message]);
    const rows: Row[] | undefined = results && [{ type: "back", parent: undefined }, ...results.rows];
    // After each redraw VS Code hands the focus back to a tree that had it a moment ago, so none is made in vain.
    if (JSON.stringify([rows, results?.message]) === before) return;
    this.results = rows;
    this.view.message = results?.message;
    void vscode.commands.executeCommand("setContext", "tacit.searching", results !== undefined);
    this.changed.fire(undefined);
    this.catchUp();
  }

  async focus(): Promise<void> {
    await vscode.commands.executeCommand(`${VIEW}.focus`);
  }

  /** Selects the last of `way`, which leads down from a root. */
  async reveal(way: Address[]): Promise<void> {
    this.show();
    let reached: (Row & { type: "node" }) | undefined;
    for (const address of way) {
      const listing = await this.listing(reached);
      if (listing.outdated) await listing.reload();
      const find = () => listing.rows.find((row) => row.type === "node" && row.node.address === address);
      while (!find() && listing.hasMore) await listing.more();
      const row = find();
      if (row?.type === "node") reached = row;
    }
    this.changed.fire(undefined);
    if (reached) await this.view.reveal(reached, { select: true, focus: true });
  }

  /** Marks the view while `work` runs. Its rows stay. */
  async updating<T>(work: Promise<T>): Promise<T> {
    this.busy += 1;
    // VS Code hides the description of a view that is alone in its side bar.
    const mark = setTimeout(() => (this.view.title = "Updating…"), NOTICEABLE_MS);
    try {
      return await vscode.window.withProgress({ location: { viewId: VIEW } }, () => work);
    } finally {
      clearTimeout(mark);
      if (--this.busy === 0) this.view.title = TITLE;
    }
  }

  private get isUp(): boolean {
    return this.server.state === "starting" || this.server.state === "running";
  }

  private async listing(parent: (Row & { type: "node" }) | undefined): Promise<Listing> {
    let listing = this.listings.get(key(parent));
    if (!listing) {
      listing = new Listing(this.server, parent);
      this.listings.set(key(parent), listing);
      void this.updating(listing.reload());
    }
    listing.parent = parent;
    if (listing.rows.length === 0) await listing.settled();
    return listing;
  }

  /** Reloads the outdated folders that can be seen. The others wait until they are. */
  private catchUp(): void {
    if (!this.view.visible || this.results || !this.isUp) return;
    const due = this.visibleListings(ROOTS).filter((listing) => listing.outdated);
    if (due.length === 0) return;
    void this.updating(Promise.all(due.map((listing) => listing.reload()))).then((differ) => {
      if (differ.includes(true)) this.changed.fire(undefined);
    });
  }

  private visibleListings(address: Address): Listing[] {
    const listing = this.collapsed.has(address) ? undefined : this.listings.get(address);
    const below = listing?.rows.flatMap((row) => (row.type === "node" ? this.visibleListings(key(row)) : []));
    return listing && below ? [listing, ...below] : [];
  }
}

function key(row: Row | undefined): Address {
  return row?.type === "node" ? row.node.address : ROOTS;
}
