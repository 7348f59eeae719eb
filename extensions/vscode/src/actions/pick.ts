// Lets the person choose an item from a list.

import * as vscode from "vscode";
import { describe } from "../failure";
import type { Card, Node, Target } from "../protocol";
import type { Server } from "../server";
import { inert } from "../text";
import { TYPING_PAUSE_MS } from "../tree/search";

/** Searches as they type among the items that `action` applies to. */
export function pickItem(server: Server, action: string, title: string, within: Target): Promise<Node | undefined> {
  const list = vscode.window.createQuickPick<vscode.QuickPickItem & { node?: Node }>();
  list.title = title;
  list.ignoreFocusOut = true;
  list.placeholder = "Which item? Type to search";
  const find = async () => {
    const query = list.value;
    list.busy = true;
    const items = await server.ask("tacit/ui/search", { query, within, action }).then(
      ({ nodes }) =>
        nodes.map((node) => ({
          node,
          label: inert(node.title),
          description: inert(node.description),
          iconPath: new vscode.ThemeIcon(node.icon),
          alwaysShow: true,
        })),
      (thrown: unknown) => [{ label: inert(describe(thrown)), alwaysShow: true }],
    );
    if (query !== list.value) return;
    list.items = items.length > 0 ? items : [{ label: "Nothing here that this applies to", alwaysShow: true }];
    list.busy = false;
  };
  let pause: NodeJS.Timeout | undefined;
  list.onDidChangeValue(() => {
    clearTimeout(pause);
    pause = setTimeout(() => void find(), TYPING_PAUSE_MS);
  });
  return new Promise((resolve) => {
    list.onDidAccept(() => {
      resolve(list.selectedItems[0]?.node);
      list.hide();
    });
    list.onDidHide(() => {
      clearTimeout(pause);
      resolve(undefined);
      list.dispose();
    });
    list.show();
    void find();
  });
}

/** Lists a few known items, such as those of one recall. Any that have gone since are left out. */
export async function pickCard(server: Server, addresses: string[]): Promise<Card | undefined> {
  const asked = await Promise.allSettled(addresses.map((address) => server.ask("tacit/ui/card", { address })));
  const cards = asked.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
  if (cards.length === 0 && asked[0]?.status === "rejected") throw asked[0].reason;
  const items = cards.map((card) => ({
    card,
    label: inert(card.title),
    detail: inert(card.status.join(" · ")),
    iconPath: new vscode.ThemeIcon(card.icon),
  }));
  return (await vscode.window.showQuickPick(items, { placeHolder: "Open a card", ignoreFocusOut: true }))?.card;
}
