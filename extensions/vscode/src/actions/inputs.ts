// Asks each kind of input with VS Code's own boxes, lists and dialogs.

import * as vscode from "vscode";
import type { Control, Input, Value } from "../protocol";
import { inert } from "../text";
import type { Drafts } from "./draft";

const OPEN_EDITOR = { iconPath: new vscode.ThemeIcon("go-to-file"), tooltip: "Write in an Editor" };

export interface Question {
  title: string;
  input: Input;
  /** What to start from: the default, or an earlier answer. */
  value: Value | undefined;
  step: number;
  steps: number;
}

/** Resolves to undefined if the person backs out. */
export function ask(question: Question, drafts: Drafts): Thenable<Value | undefined> {
  const { control, label, hint } = question.input;
  switch (control.type) {
    case "text":
      return askText(question);
    case "long-text": {
      const edit = (text: string) => drafts.edit(label, control.extension, text);
      const text = typeof question.value === "string" ? question.value : "";
      // A new note is mostly a line or two, and a box is quicker than a tab.
      return text === "" && control.extension === "md" ? askText(question, edit) : edit(text);
    }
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

function askText(question: Question, edit?: (text: string) => Promise<string | undefined>): Promise<Value | undefined> {
  const { label, hint, required } = question.input;
  const box = vscode.window.createInputBox();
  box.prompt = inert(required ? label : `${label} (optional)`);
  box.placeholder = hint;
  box.value = typeof question.value === "string" ? question.value : "";
  box.buttons = edit ? [OPEN_EDITOR] : [];
  return show(box, question, (settle) => {
    box.onDidChangeValue(() => (box.validationMessage = undefined));
    box.onDidTriggerButton(() => edit && settle(edit(box.value)));
    box.onDidAccept(() => {
      if (required && !box.value.trim()) box.validationMessage = "This is needed. Press Escape to cancel.";
      else settle(box.value);
    });
  });
}

function askChoice(question: Question, { options, many }: Control & { type: "choice" }): Promise<Value | undefined> {
  const { label, required } = question.input;
  const list = vscode.window.createQuickPick<vscode.QuickPickItem & { value: string }>();
  list.placeholder = label;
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
