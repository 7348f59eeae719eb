// Asks a form's questions in turn, starting from the answers of an earlier try and keeping each new one.

import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { Form, Input, Value, Values } from "../protocol";
import type { Draft, Drafts } from "./draft";
import { ask, type Question } from "./inputs";
import type { Attempt, Unsent } from "./unsent";

export class Interview {
  /** The item has changed since the earlier answers were given. */
  private readonly overtaken: boolean;

  constructor(
    private readonly form: Form,
    private readonly attempt: Attempt,
    private readonly drafts: Drafts,
    private readonly unsent: Unsent,
  ) {
    this.overtaken = form.invocation.target.revision !== attempt.invocation.target.revision;
  }

  /** Resolves to undefined if the person backs out. `written` names a long text that they have just submitted. */
  async conduct(written?: string): Promise<Values | undefined> {
    const { form, attempt } = this;
    const given = attempt.file === undefined ? undefined : form.inputs.find(({ control }) => control.type === "file");
    const answers: Values = given ? { [given.name]: attempt.file } : {};
    if (written) answers[written] = attempt.drafts[written]?.text;
    const inputs = form.inputs.filter(({ name }) => !(name in answers));
    const steps = inputs.filter(({ control }) => control.type !== "confirm").length;
    for (const [index, input] of inputs.entries()) {
      const question = { title: form.title, input, step: index + 1, steps, ...this.start(input) };
      const { control } = input;
      const answer =
        control.type === "long-text" ? await this.long(question, control.extension) : await this.short(question);
      this.unsent.keep(attempt);
      if (answer === undefined) return undefined;
      answers[input.name] = answer;
    }
    return answers;
  }

  /** What the person left as it was follows the item, so only their own changes can replace someone else's. */
  private start(input: Input): Pick<Question, "value" | "theirs"> {
    const [draft, offered] = [this.attempt.drafts[input.name], input.default ?? undefined];
    const own = draft && draft.text !== draft.original ? draft.text : this.attempt.answers[input.name];
    const differs = this.overtaken && own !== undefined && !isDeepStrictEqual(own, offered);
    return { value: own ?? offered, theirs: differs ? offered : undefined };
  }

  private async short(question: Question): Promise<Value | undefined> {
    const [{ name, default: offered }, answer] = [question.input, await ask(question)];
    if (answer !== undefined) this.attempt.answers[name] = isDeepStrictEqual(answer, offered) ? undefined : answer;
    return answer;
  }

  private async long(question: Question, extension: string): Promise<Value | undefined> {
    const { attempt } = this;
    const { name, label: title, default: offered } = question.input;
    const [original, text] = [textOf(offered), textOf(question.value)];
    const overtaken = question.theirs !== undefined;
    const draft: Draft = { id: randomUUID(), title, extension, original, text, overtaken };
    const others = Object.fromEntries(Object.entries(attempt.drafts).filter(([other]) => other !== name));
    attempt.drafts = { ...others, [name]: draft };
    this.unsent.keep(attempt);

    const typed = (text: string) => this.unsent.type(attempt, draft, text);
    const edit = async () => {
      const written = this.drafts.hold(draft, typed);
      await this.drafts.show(draft);
      return written;
    };
    // A new note is mostly a line or two, and a box is quicker than a tab.
    const answer = await (text === "" && extension === "md" ? ask(question, { typed, edit }) : edit());
    if (answer === undefined) attempt.drafts = others;
    else draft.text = textOf(answer);
    return answer;
  }
}

function textOf(value: Value | null | undefined): string {
  return typeof value === "string" ? value : "";
}
