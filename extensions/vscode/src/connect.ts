// The walkthrough: installs the tacit command, and runs `tacit setup` for an agent in a terminal.

import { execFile } from "node:child_process";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import type { Binary } from "./binary";
import { report } from "./failure";
import { chooseFolder } from "./focus";
import { inert } from "./text";

interface Agent {
  id: string;
  name: string;
  found: boolean;
  connected: boolean;
}

async function install(binary: Binary): Promise<string> {
  const program = await binary.install();
  await vscode.commands.executeCommand("setContext", "tacit.installed", true);
  return program;
}

export async function openWalkthrough(extension: string): Promise<void> {
  // VS Code reads walkthroughs at their first use, too late for that use: it would open its own. This changes nothing.
  await vscode.commands.executeCommand("welcome.markStepIncomplete", "none").then(undefined, () => undefined);
  await vscode.commands.executeCommand("workbench.action.openWalkthrough", `${extension}#start`);
}

export async function installCommand(binary: Binary): Promise<void> {
  const program = await install(binary);
  const advice = binary.isOnPath(program) ? "" : ` Add ${path.dirname(program)} to PATH to run it in a terminal.`;
  void vscode.window.showInformationMessage(inert(`The tacit command is at ${program}.${advice}`), "OK");
}

/** The walkthrough's step is done when an agent is connected, whatever was run or cancelled. */
async function agentsIn(cwd: string, binary: Binary): Promise<Agent[]> {
  const { stdout } = await promisify(execFile)(await binary.find(), ["setup", "--json"], { cwd });
  const { agents } = JSON.parse(stdout) as { agents: Agent[] };
  await vscode.commands.executeCommand("setContext", "tacit.connected", agents.some(({ connected }) => connected));
  return agents;
}

export async function connect(binary: Binary): Promise<void> {
  if (!vscode.workspace.isTrusted) throw new Error("Trust this workspace before you connect an agent to it.");
  const cwd = await chooseFolder();
  if (!cwd) throw new Error("Open a project's folder first. Agents are connected for each project.");
  const agents = await agentsIn(cwd, binary);
  const group = (label: string, found: boolean): (vscode.QuickPickItem & { agent?: Agent })[] => [
    { label, kind: vscode.QuickPickItemKind.Separator },
    ...agents
      .filter((agent) => agent.found === found)
      .map((agent) => ({
        agent,
        label: `Connect ${agent.name}`,
        description: agent.connected ? "connected" : "",
        iconPath: new vscode.ThemeIcon(agent.connected ? "check" : "plug"),
      })),
  ];
  const items = [...group("found on this machine", true), ...group("not found", false)];
  const options = { placeHolder: "You see the change before it is made", ignoreFocusOut: true };
  const agent = (await vscode.window.showQuickPick(items, options))?.agent;
  if (!agent) return;

  // Set-up writes its own path into the agent's settings, so the stable copy runs it.
  // A task needs no shell quoting, and its terminal stays open to be read.
  const execution = new vscode.ProcessExecution(await install(binary), ["setup", agent.id], { cwd });
  const task = new vscode.Task(
    { type: "process" },
    vscode.TaskScope.Workspace,
    `Connect ${agent.name}`,
    "Tacit",
    execution,
  );
  task.presentationOptions = { focus: true, clear: true };
  const ending = vscode.tasks.onDidEndTask(({ execution }) => {
    if (execution.task.name !== task.name) return;
    ending.dispose();
    agentsIn(cwd, binary).catch(report);
  });
  await vscode.tasks.executeTask(task);
}
