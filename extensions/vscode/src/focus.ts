// What the person has in front of them in the editor, as an action's target.

import * as vscode from "vscode";
import type { Target } from "./protocol";

/** The active file with its selected lines. */
export function editorTarget(): Target | undefined {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.uri.scheme !== "file") return undefined;
  const { start, end } = editor.selection;
  // A selection of whole lines ends at the start of the next one.
  const last = end.character === 0 && end.line > start.line ? end.line : end.line + 1;
  return { file: editor.document.uri.fsPath, lines: `${start.line + 1}-${last}` };
}

/** A path that picks the project, without asking. */
export function fileInFocus(): string | undefined {
  const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
  const shown = editors.find((editor) => editor && vscode.workspace.getWorkspaceFolder(editor.document.uri));
  return (shown?.document ?? vscode.workspace.workspaceFolders?.[0])?.uri.fsPath;
}

/** The folder to work in. It asks only when several are open and no file says which. */
export async function chooseFolder(): Promise<string | undefined> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  const active = vscode.window.activeTextEditor?.document.uri;
  const known = folders.length > 1 ? active && vscode.workspace.getWorkspaceFolder(active) : folders[0];
  if (known || folders.length === 0) return known?.uri.fsPath;
  const picked = await vscode.window.showWorkspaceFolderPick({ placeHolder: "In which project?", ignoreFocusOut: true });
  if (!picked) throw new vscode.CancellationError();
  return picked.uri.fsPath;
}
