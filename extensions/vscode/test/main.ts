// Runs the files in `scenarios`, or those named as arguments, one after another in one editor.

import * as fs from "node:fs";
import * as path from "node:path";
import { Editor } from "./editor";
import { type Scenarios, Workbench } from "./workbench";

/** Resolves to how many scenarios failed. */
async function run(editor: Editor, names: string[]): Promise<number> {
  editor.install();
  const project = editor.project("shop");
  project.seed();
  const code = new Workbench(await editor.start());
  await code.page.goto(editor.address("folder", project.root));

  const passes = async (title: string, steps: () => Promise<void>) => {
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
  };
  if (!(await passes("starts once the folder is trusted", () => code.trust()))) return 1;
  let failed = 0;
  for (const name of names) {
    const { default: scenarios } = (await import(`./scenarios/${name}.ts`)) as { default: Scenarios };
    for (const [title, steps] of Object.entries(scenarios)) {
      const tidied = () => code.tidy().then(() => steps({ code, project, editor }));
      if (!(await passes(`${name}: ${title}`, tidied))) failed += 1;
    }
  }
  return failed;
}

async function main(): Promise<void> {
  const all = fs.readdirSync(path.join("test", "scenarios")).map((file) => path.basename(file, ".ts"));
  const editor = new Editor();
  for (const signal of ["SIGINT", "SIGTERM"])
    process.once(signal, () => void editor.stop().finally(() => process.exit(1)));
  try {
    if ((await run(editor, process.argv.length > 2 ? process.argv.slice(2) : all.sort())) > 0) {
      console.log(`The extension's log:\n${editor.log()}`);
      process.exitCode = 1;
    }
  } finally {
    await editor.stop();
  }
}

void main();
