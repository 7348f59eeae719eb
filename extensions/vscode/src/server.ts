// Runs `tacit lsp`, restarts it after a crash, and gives the rest of the extension typed requests.

import { randomUUID } from "node:crypto";
import * as os from "node:os";
import { setImmediate } from "node:timers/promises";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { type Binary, MissingBinary } from "./binary";
import { describe } from "./failure";
import { CHANGED, type Invocation, type Methods, type Outcome, VERSION } from "./protocol";
import { inert } from "./text";

/** A server that ends this often in a short while will not be cured by another restart. */
const MOST_CRASHES = 5;
const CRASH_WINDOW_MS = 3 * 60 * 1000;

export type State = "untrusted" | "missing" | "starting" | "running" | "failed";
export type Step = lsp.WorkDoneProgressBegin | lsp.WorkDoneProgressReport | lsp.WorkDoneProgressEnd;

/** Keeps the library from showing its own notifications: failures are shown once, with a hint. */
class QuietClient extends lsp.LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

export class Server implements vscode.Disposable {
  readonly log = vscode.window.createOutputChannel("Tacit");
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly stepped = new vscode.EventEmitter<{ token: lsp.ProgressToken; step: Step }>();
  /** What is shown may be out of date, or `state` is new. */
  readonly onChange = this.changed.event;
  /** Work that the server began by itself, such as indexing. */
  readonly onStep = this.stepped.event;
  state: State = "starting";
  private client: lsp.LanguageClient | undefined;
  private started: Promise<void> = Promise.resolve();
  private crashes: number[] = [];

  constructor(private readonly binary: Binary) {}

  restart(): Promise<void> {
    this.started = this.started.then(async () => {
      // After a crash the library first has to finish closing its side.
      await setImmediate();
      await this.stop();
      await this.start().catch((thrown: unknown) => this.giveUp(thrown));
    });
    return this.started;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    // It refuses to stop what is not running, which is the result that we want.
    await client?.dispose().catch(() => undefined);
  }

  dispose(): void {
    this.log.dispose();
  }

  refresh(): void {
    this.changed.fire();
  }

  async ask<Name extends keyof Methods>(
    method: Name,
    params: Methods[Name]["params"],
    token?: vscode.CancellationToken,
  ): Promise<Methods[Name]["answer"]> {
    const client = await this.ready();
    return token ? client.sendRequest(method, params, token) : client.sendRequest(method, params);
  }

  async run(invocation: Invocation, watch: (step: Step) => void, token: vscode.CancellationToken): Promise<Outcome> {
    const workDoneToken = randomUUID();
    const watching = (await this.ready()).onProgress(new lsp.ProgressType<Step>(), workDoneToken, watch);
    try {
      return await this.ask("tacit/ui/run", { invocation, workDoneToken }, token);
    } finally {
      watching.dispose();
    }
  }

  private async ready(): Promise<lsp.LanguageClient> {
    await this.started;
    if (this.client) return this.client;
    throw new Error(
      this.state === "untrusted"
        ? "Tacit does not run in Restricted Mode. Trust this workspace to use it."
        : 'Tacit is not running. Run "Tacit: Restart", or see why with "Tacit: Show the Log".',
    );
  }

  private async start(): Promise<void> {
    if (!vscode.workspace.isTrusted) {
      this.enter("untrusted");
      return;
    }
    this.enter("starting");
    const command = await this.binary.find();
    this.log.appendLine(`Starting ${command}`);
    const cwd = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? os.homedir();
    const client = new QuietClient("tacit", "Tacit", { command, args: ["lsp"], options: { cwd } }, this.options());
    client.onNotification(CHANGED, () => this.refresh());
    this.client = client;
    await client.start();
    const experimental = client.initializeResult?.capabilities.experimental as
      { tacitUi?: { version?: number } } | undefined;
    const version = experimental?.tacitUi?.version ?? 0;
    if (version !== VERSION) {
      const older = version < VERSION ? command : "this extension";
      throw new Error(`This extension and ${command} are from different releases. Update ${older}.`);
    }
    this.enter("running");
  }

  private options(): lsp.LanguageClientOptions {
    const isOn = (name: string) => vscode.workspace.getConfiguration("tacit").get(name, true);
    return {
      documentSelector: [{ scheme: "file" }],
      initializationOptions: { ui: { version: VERSION } },
      outputChannel: this.log,
      revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
      // The server escapes a record's text. Should that ever fail, this one command changes nothing.
      markdown: { isTrusted: { enabledCommands: ["tacit.open"] }, supportHtml: false },
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: lsp.ErrorAction.Continue, handled: true }),
        closed: () => {
          if (this.state === "running") this.recover();
          return { action: lsp.CloseAction.DoNotRestart, message: "The server ended.", handled: true };
        },
      },
      middleware: {
        provideHover: (document, at, token, next) => (isOn("hover") ? next(document, at, token) : null),
        provideCodeLenses: (document, token, next) => (isOn("codeLens") ? next(document, token) : []),
        handleDiagnostics: (uri, found, next) => next(uri, isOn("diagnostics") ? found : []),
        // The status bar item shows it, so the library only needs to hear the end.
        handleWorkDoneProgress: (token, step, next) => {
          this.stepped.fire({ token, step });
          if (step.kind === "end") next(token, step);
        },
      },
    };
  }

  private recover(): void {
    const now = Date.now();
    this.crashes = [...this.crashes.filter((at) => now - at < CRASH_WINDOW_MS), now];
    if (this.crashes.length < MOST_CRASHES) {
      void this.restart();
    } else {
      this.crashes = [];
      void this.giveUp(new Error(`Tacit ended ${MOST_CRASHES} times in a few minutes and was not restarted.`));
    }
  }

  private async giveUp(thrown: unknown): Promise<void> {
    const missing = thrown instanceof MissingBinary;
    await this.stop();
    this.log.appendLine(describe(thrown));
    this.enter(missing ? "missing" : "failed");
    const message = inert(`Tacit is not running. ${describe(thrown)}`);
    void vscode.window.showErrorMessage(message, missing ? "Set Its Path" : "Show the Log").then((chosen) => {
      if (chosen && missing) void vscode.commands.executeCommand("workbench.action.openSettings", "tacit.path");
      else if (chosen) this.log.show();
    });
  }

  private enter(state: State): void {
    this.state = state;
    void vscode.commands.executeCommand("setContext", "tacit.state", state);
    this.refresh();
  }
}
