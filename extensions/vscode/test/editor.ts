// Installs the package into code-server under a scratch home, and shows it in a browser that stays on loopback.

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { type Browser, chromium, type Page } from "playwright-core";
import { Project } from "./project";

/** Generous, since CI machines are shared. Nothing waits this long unless it fails. */
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 90_000);

const SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.reduceMotion": "on",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.colorTheme": "Dark Modern",
  "security.workspace.trust.startupPrompt": "never",
  "security.workspace.trust.banner": "never",
  "editor.minimap.enabled": false,
  "editor.cursorBlinking": "solid",
  "editor.quickSuggestions": { other: "off" },
  "editor.accessibilitySupport": "off",
  // These three only save time. Java's colours suit the sample code, and start no second language server.
  "files.associations": { "*.ts": "java" },
  "workbench.commandPalette.experimental.enableNaturalLanguageSearch": false,
  "workbench.commandPalette.showAskInChat": false,
  "extensions.autoUpdate": false,
  "git.enabled": false,
  "terminal.integrated.commandsToSkipShell": ["tests.tidy"],
  "remote.autoForwardPorts": false,
  // So that a terminal's text is in the page.
  "terminal.integrated.gpuAcceleration": "off",
  "telemetry.telemetryLevel": "off",
};

export function required(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set: run scripts/test-vscode`);
  return value;
}

export class Editor {
  readonly home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "tacit-vscode-")));
  private readonly data = path.join(this.home, "data");
  private readonly extensions = path.join(this.home, "extensions");
  private readonly env = {
    PATH: "/usr/local/bin:/usr/bin:/bin",
    HOME: this.home,
    EXTENSIONS_GALLERY: "{}",
    TACIT_HOME: path.join(this.home, "tacit-home"),
    TACIT_CACHE: path.join(this.home, "tacit-cache"),
    TACIT_MODELS: required("TACIT_MODELS"),
    TACIT_OFFLINE: "1",
  };
  private process: ChildProcess | undefined;
  private browser: Browser | undefined;
  private url = "";

  install(): void {
    fs.cpSync(path.join("test", "model"), path.join(this.extensions, "tests.scripted-model-1.0.0"), {
      recursive: true,
    });
    fs.mkdirSync(path.join(this.data, "User"), { recursive: true });
    fs.writeFileSync(path.join(this.data, "User", "settings.json"), JSON.stringify(SETTINGS));
    this.configureTacit();
    execFileSync(...this.codeServer("--install-extension", required("VSIX")), { env: this.env, stdio: "pipe" });
  }

  /** The binary that came inside the package. */
  get binary(): string {
    const installed = fs.readdirSync(this.extensions).find((name) => name.startsWith("tacit."));
    return path.join(this.extensions, installed ?? "", "bin", "tacit");
  }

  project(name: string): Project {
    return new Project(this.binary, this.env, this.home, name);
  }

  /** Replaces Tacit's own `config.toml`. */
  configureTacit(toml = ""): void {
    fs.mkdirSync(this.env.TACIT_HOME, { recursive: true });
    fs.writeFileSync(path.join(this.env.TACIT_HOME, "config.toml"), toml);
  }

  async start(): Promise<Page> {
    const flags = ["--auth", "none", "--bind-addr", "127.0.0.1:0", "--disable-telemetry", "--disable-update-check"];
    const command = this.codeServer(...flags, "--disable-getting-started-override", "--reconnection-grace-time", "5");
    // A group of its own, because the extension host outlives the browser.
    const child = (this.process = spawn(...command, {
      env: this.env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    }));
    this.url = await new Promise((resolve, reject) => {
      let said = "";
      child.stdout.on("data", (chunk: Buffer) => {
        said += chunk.toString();
        const url = /listening on (http:\S+)\s/.exec(said)?.[1];
        if (url) resolve(url);
      });
      child.on("exit", () => reject(new Error(`code-server ended:\n${said}`)));
    });
    const args = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server", "--disable-gpu"];
    this.browser = await chromium.launch({ executablePath: required("CHROMIUM"), args, env: this.env });
    const permissions = ["clipboard-read", "clipboard-write"];
    const page = await this.browser.newPage({ viewport: { width: 1440, height: 900 }, permissions });
    page.setDefaultTimeout(PATIENCE_MS);
    return page;
  }

  address(kind: "folder" | "workspace", location: string): string {
    return `${this.url}?${kind}=${encodeURIComponent(location)}`;
  }

  /** The ids of the `tacit lsp` processes that this editor started. */
  servers(): number[] {
    const lines = execFileSync("ps", ["-A", "-ww", "-o", "pid=,args="], { encoding: "utf8" }).split("\n");
    return lines.filter((line) => line.endsWith(` ${this.binary} lsp`)).map((line) => parseInt(line));
  }

  /** What the extension wrote to its output channel. */
  log(): string {
    const files = fs.readdirSync(this.data, { recursive: true, encoding: "utf8" });
    return files
      .filter((name) => name.endsWith("-Tacit.log"))
      .map((name) => fs.readFileSync(path.join(this.data, name), "utf8"))
      .join("");
  }

  /** The texts that the extension keeps on disk because they are not sent yet. */
  unsent(): string {
    const folder = path.join(this.data, "User", "globalStorage", "tacit.tacit", "unsent");
    const names = fs.existsSync(folder) ? fs.readdirSync(folder, { recursive: true, encoding: "utf8" }) : [];
    return names
      .filter((name) => name.endsWith(".json"))
      .map((name) => fs.readFileSync(path.join(folder, name), "utf8"))
      .join("");
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    if (this.process?.pid && this.process.exitCode === null) {
      const ended = once(this.process, "exit");
      process.kill(-this.process.pid, "SIGKILL");
      await ended;
    }
    fs.rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }

  /** The package's own wrapper breaks on a path with a space. */
  private codeServer(...args: string[]): [string, string[]] {
    const prefix = required("CODE_SERVER");
    const entry = path.join(prefix, "share", "code-server", "out", "node", "entry.js");
    return [
      path.join(prefix, "bin", "node"),
      [entry, "--user-data-dir", this.data, "--extensions-dir", this.extensions, ...args],
    ];
  }
}
