// Turns whatever was thrown into a message and a hint for a person.

import * as vscode from "vscode";
import { LSPErrorCodes, ResponseError } from "vscode-languageclient/node";
import { inert } from "./text";

export interface Failure {
  /** The engine's error code, such as `conflict`. */
  code: string;
  message: string;
  hint: string;
}

export function failure(thrown: unknown): Failure {
  const answered = thrown instanceof ResponseError;
  const data = (answered ? thrown.data : undefined) as Partial<Failure> | undefined;
  const cancelled =
    thrown instanceof vscode.CancellationError || (answered && thrown.code === LSPErrorCodes.RequestCancelled);
  const said = data?.message ?? (thrown instanceof Error ? thrown.message : String(thrown));
  return {
    code: cancelled ? "cancelled" : (data?.code ?? "internal"),
    // A path or an id keeps its case.
    message: said.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase()) + (/[.!?]$/.test(said) ? "" : "."),
    hint: data?.hint ?? "",
  };
}

export function describe(thrown: unknown): string {
  const { message, hint } = failure(thrown);
  return `${message} ${hint}`.trim();
}

/** Resolves to the button that was chosen. What the person cancelled is not reported. */
export async function report(thrown: unknown, ...buttons: string[]): Promise<string | undefined> {
  if (failure(thrown).code === "cancelled") return undefined;
  return vscode.window.showErrorMessage(inert(describe(thrown)), ...buttons);
}

/** Registers a command whose failure is shown with its hint. */
export function command(id: string, run: (...args: never[]) => unknown): vscode.Disposable {
  return vscode.commands.registerCommand(id, async (...args: never[]) => {
    try {
      await run(...args);
    } catch (thrown) {
      void report(thrown);
    }
  });
}
