// A scratch home and a small git project, with the real binary to fill and inspect them.

import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";

export interface Item {
  address: string;
  id: string;
  title: string;
  revision: string;
  path: string;
  text: string;
  [field: string]: unknown;
}

const BILLING = `export interface Line {
  description: string;
  cents: number;
  quantity: number;
}

export class Invoice {
  constructor(readonly lines: Line[]) {}

  total(): number {
    return this.lines.reduce((sum, line) => sum + line.cents * line.quantity, 0);
  }

  tax(rate: number): number {
    return Math.round(this.total() * rate);
  }
}

export function refund(invoice: Invoice, paid: number): number {
  return Math.min(paid, invoice.total());
}
`;

export class Project {
  readonly root: string;

  constructor(
    private readonly binary: string,
    readonly env: NodeJS.ProcessEnv,
    parent: string,
    name: string,
  ) {
    this.root = path.join(parent, name);
    fs.mkdirSync(this.root, { recursive: true });
    this.git("init", "--quiet", "--initial-branch", "main");
    this.git("config", "user.name", "dev");
    this.git("config", "user.email", "dev@example.com");
  }

  /** The code and records that every scenario may count on. A scenario changes only what it made itself. */
  seed(): void {
    this.write("src/billing.ts", BILLING);
    this.commit("Add invoices");
    const remember = (kind: string, title: string, text: string, ...rest: string[]) =>
      this.tacit("remember", text, "--kind", kind, "--title", title, ...rest);
    remember(
      "decision",
      "Amounts are integer cents",
      "Floats lost a cent in the March reconciliation, so every amount is a whole number of cents.\n\n" +
        "- A decimal library was rejected: the ledger API takes integers.\n" +
        "- Round once, in `Invoice.tax`, and never for each line.",
      ...["--anchor", "src/billing.ts#Invoice.total", "--tag", "billing"],
    );
    remember("decision", "Webhooks are retried for three days", "The bank's sandbox is down for whole weekends.");
    remember("fact", "Staging resets on Mondays", "The staging database is restored from a snapshot each Monday.");
    this.commit("Record how billing works");
  }

  /** Runs a command with `--json`. */
  tacit(...args: string[]): Item {
    return JSON.parse(this.run([...args, "--json"])) as Item;
  }

  asAgent(...args: string[]): void {
    execFileSync(this.binary, args, { cwd: this.root, env: { ...this.env, TACIT_AGENT: "tester" }, stdio: "pipe" });
  }

  run(args: string[], input = ""): string {
    return execFileSync(this.binary, args, { cwd: this.root, env: this.env, input, encoding: "utf8", stdio: "pipe" });
  }

  write(name: string, content: string | Uint8Array): string {
    const file = path.join(this.root, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
    return file;
  }

  remove(name: string): void {
    fs.rmSync(path.join(this.root, name), { recursive: true });
  }

  commit(message: string): void {
    this.git("add", "--all");
    this.git("commit", "--quiet", "--message", message);
  }

  private git(...args: string[]): void {
    execFileSync("git", args, { cwd: this.root, env: this.env });
  }
}
