// Runs the files in `scenarios`, or those named as arguments, one after another in one editor.

import * as fs from "node:fs";
import * as path from "node:path";
import { Editor } from "./editor";
import { type Given, type Scenarios, Workbench } from "./workbench";

const MOST_FAILURES = 3;

interface Scenario {
  title: string;
  steps: (given: Given) => Promise<void>;
}

let running: Editor | undefined;

async function load(names: string[]): Promise<Scenario[]> {
  const all: Scenario[] = [];
  for (const name of names) {
    const { default: scenarios } = (await import(`./scenarios/${name}.ts`)) as { default: Scenarios };
    for (const [title, steps] of Object.entries(scenarios)) all.push({ title: `${name}: ${title}`, steps });
  }
  return all;
}

async function passes(code: Workbench, title: string, steps: () => Promise<void>): Promise<boolean> {
  const began = Date.now();
  try {
    await steps();
    console.log(`ok    ${title} (${Math.round((Date.now() - began) / 1000)} s)`);
    return true;
  } catch (thrown) {
    console.log(`FAIL  ${title}\n${thrown instanceof Error ? (thrown.stack ?? "") : String(thrown)}`);
    await code.screenshot(`failed-${title.replace(/\W+/g, "-")}`);
    return false;
  }
}

/** Resolves to how many passed before the first that failed, which may have left the editor in any state. */
async function runInNewEditor(scenarios: Scenario[]): Promise<number> {
  const editor = (running = new Editor());
  try {
    editor.install();
    const project = editor.project("shop");
    project.seed();
    const code = new Workbench(await editor.start());
    const start = () => code.page.goto(editor.address("folder", project.root)).then(() => code.trust());
    let passed = 0;
    if (await passes(code, "starts once the folder is trusted", start)) {
      for (const { title, steps } of scenarios) {
        if (!(await passes(code, title, () => code.tidy().then(() => steps({ code, project, editor }))))) break;
        passed += 1;
      }
    }
    if (passed < scenarios.length) console.log(`The extension's log:\n${editor.log()}`);
    return passed;
  } finally {
    await editor.stop();
  }
}

async function main(): Promise<void> {
  for (const signal of ["SIGINT", "SIGTERM"])
    process.once(signal, () => void running?.stop().finally(() => process.exit(1)));
  const all = fs.readdirSync(path.join("test", "scenarios")).map((file) => path.basename(file, ".ts"));
  const left = await load(process.argv.length > 2 ? process.argv.slice(2) : all.sort());
  let failures = 0;
  while (left.length > 0) {
    left.splice(0, await runInNewEditor(left));
    const failed = left.shift();
    if (!failed) break;
    console.log(`FAILED: ${failed.title}`);
    process.exitCode = 1;
    // Each failure costs a long wait and a new editor.
    if (++failures === MOST_FAILURES) break;
  }
  if (left.length > 0) console.log(`${left.length} later scenarios were not run.`);
}

void main();
