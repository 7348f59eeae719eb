// Takes an action from its form to its outcome, without losing what the person wrote.

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { CardPanel } from "../card/panel";
import { failure, report } from "../failure";
import type { Button, Form, Invocation, Outcome } from "../protocol";
import type { Server, Step } from "../server";
import { inert } from "../text";
import type { Draft, Drafts } from "./draft";
import { Interview } from "./interview";
import type { Attempt, Unsent } from "./unsent";

const MESSAGE_MS = 5000;
const ONE_LINE = 50;

export class Runner {
  /** Forms that were left half done. The next try starts from their answers. */
  private readonly halfDone = new Map<string, Attempt>();

  constructor(
    private readonly server: Server,
    private readonly cards: CardPanel,
    private readonly drafts: Drafts,
    private readonly unsent: Unsent,
  ) {}

  /** `file` answers the action's first file input. */
  async invoke(invocation: Invocation, file?: string): Promise<void> {
    const form = await this.server.ask("tacit/ui/form", invocation);
    const fresh = { id: randomUUID(), title: form.title, invocation: form.invocation, answers: {}, drafts: {} };
    const attempt: Attempt = this.halfDone.get(keyOf(form)) ?? fresh;
    this.halfDone.delete(keyOf(form));
    // A default follows the place that the action starts from, which an old answer does not.
    for (const input of form.inputs) if (input.default !== null) attempt.answers[input.name] = undefined;
    // It keeps the revision that its answers were given for.
    const target = { ...form.invocation.target, revision: attempt.invocation.target.revision };
    await this.pursue({ ...attempt, invocation: { ...form.invocation, target }, file }, form);
  }

  /** Takes up what was being written when the window last closed. Its tabs are known once `started` resolves. */
  resume(started: Promise<void>): void {
    for (const attempt of this.unsent.all()) this.reclaim(attempt, started).catch(report);
  }

  private async reclaim(attempt: Attempt, started: Promise<void>): Promise<void> {
    const [name, draft] = Object.entries(attempt.drafts).at(-1) ?? [];
    if (!name || !draft) return;
    const written = this.drafts.hold(draft, (text) => this.unsent.type(attempt, draft, text));
    started.then(() => this.offer(attempt, draft)).catch(report);
    const text = await written;
    if (text === undefined) {
      this.unsent.drop(attempt);
      return;
    }
    this.unsent.type(attempt, draft, text);
    await this.again(attempt, attempt.invocation, name);
  }

  private async offer({ title, drafts }: Attempt, draft: Draft): Promise<void> {
    if (this.drafts.isShown(draft)) return;
    // Only an error stays on the screen until it is answered.
    const chosen = Object.values(drafts).some(({ text, original }) => text !== original)
      ? await vscode.window.showErrorMessage(inert(`Your text for “${title}” was not sent.`), "Continue", "Discard")
      : "Discard";
    if (chosen === "Continue") await this.drafts.show(draft);
    if (chosen === "Discard") this.drafts.discard(draft);
  }

  /** The item may be gone by now. */
  private async again(attempt: Attempt, invocation: Invocation, written?: string): Promise<void> {
    const form = await this.server.ask("tacit/ui/form", invocation).catch(async (thrown: unknown) => {
      await this.rescue(attempt);
      throw thrown;
    });
    await this.pursue(attempt, form, written);
  }

  private async pursue(attempt: Attempt, form: Form, written?: string): Promise<void> {
    const answers = await new Interview(form, attempt, this.drafts, this.unsent).conduct(written);
    if (!answers) {
      this.halfDone.set(keyOf(form), attempt);
      return;
    }
    const { invocation } = form;
    this.unsent.keep(Object.assign(attempt, { invocation }));
    const beside = vscode.window.activeTextEditor !== undefined;
    let outcome: Outcome;
    try {
      outcome = await this.run(form, { ...invocation, values: { ...invocation.values, ...answers } });
    } catch (thrown) {
      this.server.refresh();
      // With no question to show what is new, another try would act on what the person has not seen.
      const isBlind = failure(thrown).code === "conflict" && form.inputs.length === 0;
      if (!(await report(thrown, ...(isBlind ? [] : ["Try Again"])))) return this.rescue(attempt);
      // The new form has the item's newest revision, and shows what that says beside each answer.
      return this.again(attempt, { ...invocation, target: { ...invocation.target, revision: null, seen: null } });
    }
    this.unsent.drop(attempt);
    // The walkthrough ticks a step by this, since a command that was cancelled counts as run.
    void vscode.commands.executeCommand("setContext", `tacit.done.${invocation.action}`, true);
    this.tell(outcome);
    if (outcome.report) this.cards.present(outcome.report, { beside });
    if (outcome.open) await this.cards.follow(outcome.open, { beside });
    if (outcome.next) await this.invoke(outcome.next);
  }

  /** Leaves long text that could not be saved in an untitled tab. */
  private async rescue(attempt: Attempt): Promise<void> {
    for (const { text: content, original } of Object.values(attempt.drafts)) {
      if (!content || content === original) continue;
      await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ content }), { preview: false });
    }
    this.unsent.drop(attempt);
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

/** What was typed for one item, or for an older text of it, must not turn up in another form. */
function keyOf({ invocation: { action, target } }: Form): string {
  return target.address ? `${action} ${target.address} ${target.revision ?? ""}` : action;
}
