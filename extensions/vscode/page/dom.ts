// Builds elements from plain strings, so that no text is ever parsed as HTML.

import type { FromPage, Kept } from "../src/card/messages";

declare function acquireVsCodeApi(): { postMessage(message: FromPage): void; setState(state: Kept): void };

export const host = acquireVsCodeApi();

export type Content = Node | string | false | null | undefined;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...content: Content[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...content.filter((part): part is Node | string => Boolean(part)));
  return made;
}

export function icon(name: string): HTMLElement {
  const made = element("span", `codicon codicon-${name}`);
  made.ariaHidden = "true";
  return made;
}

export function button(className: string, click: FromPage | (() => void), ...content: Content[]): HTMLButtonElement {
  const made = element("button", className, ...content);
  made.addEventListener("click", typeof click === "function" ? click : () => host.postMessage(click));
  return made;
}

/** What the reader has opened or chosen on this card. It outlasts a reload of the card. */
export const choices = new Map<string, boolean>();

export function disclosure(title: string, open: boolean, ...content: Content[]): HTMLElement {
  const made = element(
    "details",
    "",
    element("summary", "", icon("chevron-right"), element("h2", "", title)),
    ...content,
  );
  made.open = choices.get(`section ${title}`) ?? open;
  made.addEventListener("toggle", () => choices.set(`section ${title}`, made.open));
  return made;
}
