// How each kind of row in the Context view looks, and what a click on it does.

import * as vscode from "vscode";
import type { Badge, Button, Node, Tone } from "../protocol";

export type Row = { parent: (Row & { type: "node" }) | undefined } & (
  | { type: "node"; node: Node; found?: true }
  | { type: "more" }
  | { type: "note"; line: string; text: string }
  | { type: "button"; button: Button }
  | { type: "failure"; text: string }
  | { type: "back" }
  | { type: "widen" }
);

const BADGE_SCHEME = "tacit-badge";
/** VS Code shows no more of a decoration. */
const MOST_MARKS = 2;
const COLOURS: Partial<Record<Tone, string>> = { warning: "list.warningForeground", bad: "list.errorForeground" };

/** A row cannot wrap, so a note is cut between words into lines that fit a side bar of the usual width. */
const NOTE_LINE = /\S.{0,32}(?=\s|$)|\S{1,33}/g;
/** The tooltip has the rest. */
const MOST_NOTE_LINES = 5;

export function noteRows(text: string, parent: Row["parent"]): Row[] {
  return (text.match(NOTE_LINE) ?? []).slice(0, MOST_NOTE_LINES).map((line) => ({ type: "note", line, text, parent }));
}

export function failureRows(text: string, parent: Row["parent"]): Row[] {
  return [...noteRows(text, parent), { type: "failure", text, parent }];
}

export function treeItem(row: Row): vscode.TreeItem {
  switch (row.type) {
    case "node":
      return nodeItem(row.node, row.found ?? false);
    case "more":
      return clickable("Load more", "ellipsis", "tacit.loadMore", row);
    case "button":
      return clickable(row.button.label, row.button.icon ?? "add", "tacit.invoke", row.button.invocation);
    case "back":
      return clickable("Back to the tree", "arrow-left", "tacit.backToTree");
    case "widen":
      return clickable("Search the whole project", "search", "tacit.searchEverywhere");
    case "failure":
      return Object.assign(clickable("Retry", "refresh", "tacit.refresh"), { tooltip: row.text });
    case "note":
      return { label: "", description: row.line, tooltip: row.text, accessibilityInformation: { label: row.line } };
  }
}

function clickable(label: string, icon: string, command: string, ...args: unknown[]): vscode.TreeItem {
  const iconPath = new vscode.ThemeIcon(icon, new vscode.ThemeColor("textLink.foreground"));
  return { label, iconPath, command: { title: label, command, arguments: args } };
}

function nodeItem(node: Node, found: boolean): vscode.TreeItem {
  const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
  const labels = node.badges.map((badge) => badge.label);
  return {
    // Two passages of one file can both be found.
    id: found ? undefined : node.address,
    label: node.title,
    description: node.description,
    tooltip: [node.title, labels.join(" · "), node.summary].filter(Boolean).join("\n"),
    accessibilityInformation: { label: [node.title, node.description, ...labels].filter(Boolean).join(", ") },
    iconPath: new vscode.ThemeIcon(node.icon),
    collapsibleState: found || !node.expandable ? None : node.current ? Expanded : Collapsed,
    // The generated menus match an action's id between spaces.
    contextValue: `${node.expandable ? "folder" : "item"} ${node.actions.join(" ")} `,
    resourceUri: node.badges.length > 0 ? badgeUri(node.badges) : undefined,
    // With a command, only the arrow expands.
    command: { title: "Open", command: "tacit.preview", arguments: found ? [node.address, node.summary] : [node.address] },
  };
}

/** Badges travel in the row's URI, so their provider needs no state. */
function badgeUri(badges: Badge[]): vscode.Uri {
  const query = JSON.stringify(badges);
  return vscode.Uri.from({ scheme: BADGE_SCHEME, path: `/${badges.map((badge) => badge.label).join("+")}`, query });
}

export const badgeDecorations: vscode.FileDecorationProvider = {
  provideFileDecoration(uri) {
    if (uri.scheme !== BADGE_SCHEME) return undefined;
    const badges = JSON.parse(uri.query) as Badge[];
    const colour = badges[0] && COLOURS[badges[0].tone];
    return {
      badge: badges
        .slice(0, MOST_MARKS)
        .map((badge) => badge.mark)
        .join(""),
      tooltip: badges.map((badge) => badge.label).join(", "),
      color: colour ? new vscode.ThemeColor(colour) : undefined,
    };
  },
};
