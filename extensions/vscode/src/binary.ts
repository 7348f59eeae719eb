// Finds the tacit program, and keeps a copy of the bundled one where agents can rely on it.

import * as fs from "node:fs/promises";
import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

const NAME = process.platform === "win32" ? "tacit.exe" : "tacit";

export class MissingBinary extends Error {}

async function isFile(file: string): Promise<boolean> {
  return (await fs.stat(file).catch(() => undefined))?.isFile() ?? false;
}

function searchPath(): string[] {
  // A relative entry would run a program out of the checkout.
  return (process.env.PATH ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder));
}

export class Binary {
  private readonly bundled: string;
  /** Says which build of the extension made the stable copy. A program without it is the person's own. */
  private readonly receipt: string;
  readonly stable =
    process.platform === "win32"
      ? path.join(process.env.LOCALAPPDATA ?? os.homedir(), "Programs", "Tacit", NAME)
      : path.join(os.homedir(), ".local", "bin", NAME);

  constructor(context: vscode.ExtensionContext) {
    this.bundled = context.asAbsolutePath(path.join("bin", NAME));
    this.receipt = path.join(context.globalStorageUri.fsPath, "installed.txt");
  }

  async find(): Promise<string> {
    const set = vscode.workspace.getConfiguration("tacit").get("path", "").trim();
    const chosen = set.replace(/^~(?=[\\/])/, () => os.homedir());
    if (path.isAbsolute(chosen)) {
      if (await isFile(chosen)) return chosen;
      throw new MissingBinary(`The setting tacit.path names ${chosen}, which is not a file.`);
    }
    if (!chosen && (await isFile(this.bundled))) {
      // A package that was built on Windows has no file modes.
      await fs.chmod(this.bundled, 0o755).catch(() => undefined);
      return this.bundled;
    }
    for (const folder of [...searchPath(), path.dirname(this.stable)]) {
      const candidate = path.join(folder, chosen === "" || chosen === "tacit" ? NAME : chosen);
      if (await isFile(candidate)) return candidate;
    }
    throw new MissingBinary(`The program ${chosen || "tacit"} is neither inside this extension nor on PATH.`);
  }

  isOnPath(file: string): boolean {
    return searchPath().some((folder) => path.resolve(folder) === path.dirname(file));
  }

  /** Resolves to a path that outlives this version of the extension. */
  async install(): Promise<string> {
    const found = await this.find();
    if (found !== this.bundled) return found;
    if (!(await isFile(this.stable))) await this.copy();
    await this.update();
    return this.stable;
  }

  /** Renews the stable copy after an update, unless the person has put their own there. */
  async update(): Promise<void> {
    const made = await fs.readFile(this.receipt, "utf8").catch(() => undefined);
    if (made === undefined || !(await isFile(this.bundled)) || !(await isFile(this.stable))) return;
    const [source, copy] = made.split("\n");
    if (copy === (await stamp(this.stable)) && source !== (await stamp(this.bundled))) await this.copy();
  }

  private async copy(): Promise<void> {
    const fresh = `${this.stable}.${process.pid}.new`;
    await fs.mkdir(path.dirname(this.stable), { recursive: true });
    await fs.copyFile(this.bundled, fresh);
    await fs.chmod(fresh, 0o755);
    if (process.platform === "win32") {
      // Windows will not replace a program that a hook is running, but will move it.
      await fs.rename(this.stable, `${this.stable}.old`).catch(() => undefined);
    }
    await fs.rename(fresh, this.stable);
    await fs.mkdir(path.dirname(this.receipt), { recursive: true });
    await fs.writeFile(this.receipt, `${await stamp(this.bundled)}\n${await stamp(this.stable)}`);
  }
}

async function stamp(file: string): Promise<string> {
  const { size, mtimeMs } = await fs.stat(file);
  return JSON.stringify([file, size, mtimeMs]);
}
