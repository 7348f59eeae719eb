// What the extension and a card's page say to each other.

import type { Card, Invocation, Link } from "../protocol";

export interface ToPage {
  /** The last that is known, which stays on show during a reload or after a failed one. */
  card?: Card;
  updating: boolean;
  /** The passage that a search matched, to scroll to. */
  passage?: string;
  canGoBack?: boolean;
  problem?: { text: string; gone: boolean };
}

export type FromPage =
  | { type: "ready" | "retry" | "copy" | "go" | "back" | "reveal" }
  | { type: "open"; link: Link }
  | { type: "run"; invocation: Invocation };

/** What VS Code keeps of a page across a reload of the window. */
export interface Kept {
  address?: string;
  redraw?: Invocation;
}
