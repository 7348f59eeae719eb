// Takes an action from its form to its outcome, without losing what the person wrote.

import * as vscode from "vscode";
import type { CardPanel } from "../card/panel";
import { report } from "../failure";
import type { Button, Form, Invocation, Outcome, Values } from "../protocol";
import type { Server, Step } from "../server";
import { inert } from "../text";
import type { Drafts } from "./draft";
import { ask } from "./inputs";

const MESSAGE_MS = 5000;
const ONE_LINE = 50;

export class Runner {
  /** Text from a form that was left half done, by action. The next try starts from it. */
  private readonly unsent = new Map<string, Values>();

  constructor(
    private readonly server: Server,
    private readonly cards: CardPanel,
    private readonly drafts: Drafts,
  ) {}

  /** `file` answers the action's first file input. `earlier` holds the answers of a try that failed. */
  async invoke(invocation: Invocation, file?: string, earlier?: Values): Promise<void> {
    const form = await this.server.ask("tacit/ui/form", invocation);
    const answers = await this.fill(form, file, earlier);
    if (!answers) return;
    const beside = vscode.window.activeTextEditor !== undefined;
    let outcome: Outcome;
    try {
      outcome = await this.run(form, { ...form.invocation, values: { ...form.invocation.values, ...answers } });
    } catch (thrown) {
      this.server.refresh();
      if (await report(thrown, "Try Again")) {
        // They have been told of a conflict and the card shows the newer text, so the old revision is dropped.
        await this.invoke({ ...invocation, target: { ...invocation.target, revision: null } }, file, answers);
      } else {
        await rescue(form, answers);
      }
      return;
    }
    this.server.refresh();
    this.tell(outcome);
    if (outcome.report) this.cards.present(outcome.report, { beside });
    if (outcome.open) await this.cards.follow(outcome.open, { beside });
    if (outcome.next) await this.invoke(outcome.next);
  }

  private async fill(form: Form, file: string | undefined, earlier: Values | undefined): Promise<Values | undefined> {
    const { action, target } = form.invocation;
    // What was typed for one item, or for an older text of it, must not turn up in another form.
    const key = target.address ? `${action} ${target.address} ${target.revision ?? ""}` : action;
    const given = file === undefined ? undefined : form.inputs.find((input) => input.control.type === "file");
    const answers: Values = given && file !== undefined ? { [given.name]: file } : {};
    const inputs = form.inputs.filter((input) => input !== given);
    const steps = inputs.filter((input) => input.control.type !== "confirm").length;
    for (const [index, input] of inputs.entries()) {
      const kept = this.unsent.get(key)?.[input.name];
      const offered = input.default ?? undefined;
      const value = earlier?.[input.name] ?? (input.control.type === "long-text" ? (kept ?? offered) : (offered ?? kept));
      const answer = await ask({ title: form.title, input, value, step: index + 1, steps }, this.drafts);
      if (answer === undefined) {
        this.unsent.set(key, answers);
        return undefined;
      }
      answers[input.name] = answer;
    }
    this.unsent.delete(key);
    return answers;
  }

  private run({ working, title }: Form, invocation: Invocation): Thenable<Outcome> {
    const options = working
      ? { location: vscode.ProgressLocation.Notification, title: inert(working), cancellable: true }
      : { location: vscode.ProgressLocation.Window, title: inert(title) };
    return vscode.window.withProgress(options, (progress, token) => {
      let reached = 0;
      const watch = (step: Step) => {
        if (step.kind === "end") return;
        const percentage = step.percentage ?? reached;
        progress.report({ message: inert(step.message ?? ""), increment: percentage - reached });
        reached = percentage;
      };
      return this.server.run(invocation, watch, token);
    });
  }

  private tell({ message, important, buttons }: Outcome): void {
    if (!message) return;
    if (!important && buttons.length === 0) {
      vscode.window.setStatusBarMessage(`$(check) ${inert(message)}`, MESSAGE_MS);
      return;
    }
    const items: { title: string; button?: Button }[] = buttons.map((button) => ({ title: button.label, button }));
    // A notification without a button shows only its first line.
    if (items.length === 0 && message.length > ONE_LINE) items.push({ title: "OK" });
    void vscode.window.showInformationMessage(inert(message), ...items).then(async (chosen) => {
      if (chosen?.button) await this.invoke(chosen.button.invocation).catch(report);
    });
  }
}

/** Leaves long text that could not be saved in an untitled tab. */
async function rescue({ inputs }: Form, answers: Values): Promise<void> {
  for (const input of inputs) {
    const content = answers[input.name];
    if (input.control.type === "long-text" && typeof content === "string" && content && content !== input.default) {
      await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ content }), { preview: false });
    }
  }
}
