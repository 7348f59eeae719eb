// Asks each kind of input with VS Code's own boxes, lists and dialogs.

import * as vscode from "vscode";
import type { Control, Input, Value } from "../protocol";
import { inert } from "../text";

const OPEN_EDITOR = { iconPath: new vscode.ThemeIcon("go-to-file"), tooltip: "Write in an Editor" };

export interface Question {
  title: string;
  input: Input;
  /** What to start from: the default, or an earlier answer. */
  value: Value | undefined;
  /** What the item says now, if it changed after that answer was given. */
  theirs: Value | undefined;
  step: number;
  steps: number;
}

/** A box for a long text, which may go on in a tab. */
export interface Growing {
  typed: (text: string) => void;
  edit: () => Promise<string | undefined>;
}

/** Resolves to undefined if the person backs out. */
export function ask(question: Question, growing?: Growing): Thenable<Value | undefined> {
  const { control, label, hint } = question.input;
  switch (control.type) {
    case "text":
    case "long-text":
      return askText(question, growing);
    case "choice":
      return askChoice(question, control);
    case "file":
      return askFile(question, control);
    case "confirm":
      return vscode.window
        .showWarningMessage(inert(label), { modal: true, detail: inert(hint) }, control.verb)
        .then((chosen) => (chosen ? true : undefined));
  }
}

/** Shows `box` until `listen` settles it or it is dismissed. */
function show(
  box: vscode.QuickInput,
  { title, step, steps }: Question,
  listen: (settle: (value: Value | Promise<Value | undefined>) => void) => void,
): Promise<Value | undefined> {
  box.title = inert(title);
  box.ignoreFocusOut = true;
  if (steps > 1) [box.step, box.totalSteps] = [step, steps];
  return new Promise((resolve) => {
    listen((value) => {
      resolve(value);
      box.hide();
    });
    box.onDidHide(() => {
      resolve(undefined);
      box.dispose();
    });
    box.show();
  });
}

function withTheirs(label: string, { theirs }: Question): string {
  return theirs === undefined ? label : `${label}: it is now “${[theirs].flat().join(", ")}”`;
}

function askText(question: Question, growing: Growing | undefined): Promise<Value | undefined> {
  const { label, hint, required } = question.input;
  const box = vscode.window.createInputBox();
  box.prompt = inert(withTheirs(required ? label : `${label} (optional)`, question));
  box.placeholder = hint;
  box.value = typeof question.value === "string" ? question.value : "";
  box.buttons = growing ? [OPEN_EDITOR] : [];
  return show(box, question, (settle) => {
    box.onDidChangeValue((text) => {
      box.validationMessage = undefined;
      growing?.typed(text);
    });
    box.onDidTriggerButton(() => growing && settle(growing.edit()));
    box.onDidAccept(() => {
      if (required && !box.value.trim()) box.validationMessage = "This is needed. Press Escape to cancel.";
      else settle(box.value);
    });
  });
}

function askChoice(question: Question, { options, many }: Control & { type: "choice" }): Promise<Value | undefined> {
  const { label, required } = question.input;
  const list = vscode.window.createQuickPick<vscode.QuickPickItem & { value: string }>();
  list.placeholder = withTheirs(label, question);
  list.canSelectMany = many;
  list.matchOnDescription = true;
  list.items = options.map(({ value, label, description }) => ({
    value,
    label: inert(label),
    description: inert(description),
  }));
  const preset = list.items.filter((item) => [question.value].flat().includes(item.value));
  if (many) list.selectedItems = preset;
  else if (preset.length > 0) list.activeItems = preset;
  return show(list, question, (settle) => {
    list.onDidAccept(() => {
      const values = list.selectedItems.map((item) => item.value);
      if (values[0] !== undefined || !required) settle(many ? values : (values[0] ?? ""));
    });
  });
}

async function askFile(
  { input, value }: Question,
  { pick, extensions }: Control & { type: "file" },
): Promise<string | undefined> {
  const options = {
    title: input.label,
    defaultUri:
      typeof value === "string" && value ? vscode.Uri.file(value) : vscode.workspace.workspaceFolders?.[0]?.uri,
    filters: extensions.length > 0 ? { "Supported files": extensions, "All files": ["*"] } : undefined,
  };
  const picked =
    pick === "new-file"
      ? await vscode.window.showSaveDialog(options)
      : (
          await vscode.window.showOpenDialog({
            ...options,
            canSelectFiles: pick === "file",
            canSelectFolders: pick === "folder",
          })
        )?.[0];
  // A file dialog has no way to say "none" but to be dismissed.
  return picked?.fsPath ?? (input.required ? undefined : "");
}
