// Wires the parts together. The server describes nodes, cards and actions; this extension only renders them.

import * as vscode from "vscode";
import { ActionCommands } from "./actions/commands";
import { Drafts } from "./actions/draft";
import { pickCard } from "./actions/pick";
import { Runner } from "./actions/runner";
import { Unsent } from "./actions/unsent";
import { Binary } from "./binary";
import { CardPanel } from "./card/panel";
import { registerChat, registerTools } from "./chat";
import { connect, installCommand, openWalkthrough } from "./connect";
import { command, describe } from "./failure";
import type { Address } from "./protocol";
import { Server } from "./server";
import { StatusItem } from "./status";
import type { Row } from "./tree/row";
import { Search } from "./tree/search";
import { ContextView } from "./tree/view";

interface Manifest {
  contributes: {
    commands: { command: string; title: string }[];
    languageModelTools: { name: string; displayName: string }[];
  };
}

const COPIED_MS = 3000;

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const { contributes } = context.extension.packageJSON as Manifest;
  const binary = new Binary(context);
  const server = (running = new Server(binary));
  const view = new ContextView(server);
  const search = new Search(server, view);
  const cards = new CardPanel(server, context.extensionUri);
  const drafts = new Drafts();
  const runner = new Runner(server, cards, drafts, new Unsent(context));
  const actions = new ActionCommands(server, runner, view, cards);
  const addressOf = (row?: Row) => (row?.type === "node" ? row.node.address : undefined);

  context.subscriptions.push(
    server,
    view,
    search,
    cards,
    drafts,
    new StatusItem(server),
    registerChat(server, context.extensionUri),
    ...registerTools(server, contributes.languageModelTools),
    ...actions.register(contributes.commands),

    command("tacit.refresh", () => server.refresh()),
    command("tacit.loadMore", (row: Row) => view.loadMore(row)),
    command("tacit.search", () => search.ask()),
    command("tacit.searchHere", (row: Row) => search.ask(addressOf(row))),
    command("tacit.searchEverywhere", () => search.widen()),
    command("tacit.backToTree", () => search.leave()),
    command("tacit.reveal", (way: Address[]) => {
      search.leave();
      return view.reveal(way);
    }),
    command("tacit.preview", (address: Address, passage?: string) =>
      cards.open(address, { preserveFocus: true, passage }),
    ),
    command("tacit.open", async (...addresses: Address[]) => {
      const placement = { beside: vscode.window.activeTextEditor !== undefined };
      if (addresses.length === 1 && addresses[0]) return cards.open(addresses[0], placement);
      const card = await pickCard(server, addresses);
      if (card) cards.present(card, placement);
    }),
    command("tacit.goToAddress", () => cards.goToAddress()),
    command("tacit.copyAddress", async (row?: Row) => {
      const address = addressOf(row) ?? cards.target?.address ?? view.selected?.address;
      if (!address) throw new Error("Open a card or select an item first.");
      await vscode.env.clipboard.writeText(address);
      vscode.window.setStatusBarMessage("$(check) Copied the address", COPIED_MS);
    }),
    command("tacit.installCommand", () => installCommand(binary)),
    command("tacit.connect", () => connect(binary)),
    command("tacit.getStarted", () => openWalkthrough(context.extension.id)),
    command("tacit.restart", () => server.restart()),
    command("tacit.showLog", () => server.log.show()),

    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    // A new start redraws every lens and diagnostic, so a switch shows at once.
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("tacit") && server.restart()),
  );
  runner.resume(server.restart());
  binary
    .update()
    .catch((thrown: unknown) => server.log.appendLine(`The tacit command was not updated. ${describe(thrown)}`));
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
