// The status bar item: index progress, and the last recall.

import * as vscode from "vscode";
import { fileInFocus } from "./focus";
import type { Status } from "./protocol";
import type { Server, Step } from "./server";
import { counted, inert } from "./text";

/** A hook recalls in a process of its own, and changes no file that the server watches. */
const POLL_MS = 3000;
/** After this the count would be mistaken for that of the latest prompt. */
const RECENT_MS = 30 * 60 * 1000;

export class StatusItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("tacit.status", vscode.StatusBarAlignment.Right);
  private readonly work = new Map<string | number, string>();
  private status: Status | undefined;
  private asking = false;
  private readonly subscriptions: vscode.Disposable[];

  constructor(private readonly server: Server) {
    const poll = setInterval(() => {
      if (vscode.window.state.focused) void this.update();
    }, POLL_MS);
    this.subscriptions = [
      this.item,
      new vscode.Disposable(() => clearInterval(poll)),
      server.onChange(() => void this.update()),
      server.onStep(({ token, step }) => this.track(token, step)),
    ];
    this.item.name = "Tacit";
    this.draw();
    this.item.show();
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private track(token: string | number, step: Step): void {
    if (step.kind === "end") this.work.delete(token);
    else this.work.set(token, step.message ?? "Tacit");
    this.draw();
  }

  private async update(): Promise<void> {
    if (this.server.state !== "running") {
      this.work.clear();
    } else if (!this.asking) {
      this.asking = true;
      this.status = await this.server.ask("tacit/ui/status", { file: fileInFocus() }).catch(() => this.status);
      this.asking = false;
    }
    this.draw();
  }

  private draw(): void {
    const { item, server, status } = this;
    const [work] = this.work.values();
    const recall = status?.last_recall;
    const lines = [...(status?.lines ?? [])];
    item.command = "tacit.context.focus";
    item.text = "$(bookmark) Tacit";
    if (recall) {
      const at = new Date(recall.at);
      lines.unshift(`Last recall: ${recall.failed ? "failed" : counted(recall.count, "item")} for ${recall.by}, ${at.toLocaleString()}`);
      if (Date.now() - at.getTime() < RECENT_MS) {
        item.text = recall.failed ? "$(warning) Recall failed" : `$(bookmark) ${recall.count} recalled`;
        if (recall.address) item.command = { title: "Open", command: "tacit.open", arguments: [recall.address] };
      }
    }
    if (work) item.text = `$(sync~spin) ${inert(work)}`;
    if (server.state === "starting") item.text = "$(sync~spin) Tacit";
    const down = server.state !== "starting" && server.state !== "running";
    if (down) item.text = server.state === "untrusted" ? "$(shield) Tacit" : "$(warning) Tacit";
    item.tooltip = down ? "Tacit is not running" : ["Tacit", ...lines].join("\n");
  }
}
