// Lays out one card.

import type { FromPage } from "../src/card/messages";
import type { Body, Button, Card, Section, Span, Tone } from "../src/protocol";
import { action, badge, block, fields, preview, span } from "./blocks";
import { button, choices, disclosure, element, icon } from "./dom";

/** Beyond this, a text would push its actions out of sight. */
const SHORT_TEXT = 1000;
const NOTICE_ICONS: Partial<Record<Tone, string>> = { good: "pass", warning: "warning", bad: "error" };

export function crumbs({ crumbs, address }: Card, canGoBack: boolean): HTMLElement {
  const steps = crumbs.map(({ title, address }) =>
    element("li", "", span({ text: title, tone: "plain", link: { type: "item", address } })),
  );
  const way = element("nav", "", element("ol", "", ...steps));
  way.ariaLabel = "Breadcrumb";
  return element(
    "div",
    "top",
    canGoBack && tool("arrow-left", "Back", { type: "back" }),
    way,
    element("span", "updating", "Updating…"),
    address && tool("list-tree", "Reveal in the Tree", { type: "reveal" }),
    address && tool("link", "Copy Address", { type: "copy" }),
    tool("arrow-right", "Go to Address", { type: "go" }),
  );
}

export function content(card: Card): HTMLElement {
  const status = element("p", "status", element("span", "", card.status.join(" · ")), ...card.badges.map(badge));
  const [text, buttons] = [card.body && body(card.body), card.buttons.length > 0 && actions(card.buttons)];
  return element(
    "main",
    "",
    element("h1", "", icon(card.icon), element("span", "", card.title)),
    card.status.length + card.badges.length > 0 && status,
    ...card.notices.map(notice),
    ...(card.body && card.body.source.length <= SHORT_TEXT ? [text, buttons] : [buttons, text]),
    ...card.sections.map(section),
    card.details.length > 0 && disclosure("Details & provenance", false, fields(card.details)),
  );
}

export function notice(text: Span): HTMLElement {
  const plain = span({ ...text, tone: "plain" });
  return element("div", `notice ${text.tone}`, icon(NOTICE_ICONS[text.tone] ?? "info"), plain);
}

function tool(name: string, label: string, message: FromPage): HTMLElement {
  const made = button("tool", message, icon(name));
  made.title = made.ariaLabel = label;
  return made;
}

function actions(buttons: Button[]): HTMLElement {
  const first = buttons.filter(({ weight }, index) => weight === "primary" || (weight === "normal" && index === 0));
  const rest = buttons.filter((one) => !first.includes(one));
  // "More" would take the room of the one button that it hides.
  if (rest.length <= 1) return element("div", "actions", ...buttons.map(action));
  const others = element("div", "actions others", ...rest.map(action));
  const unfold = (open: boolean) => {
    choices.set("more", open);
    others.hidden = !open;
    more.ariaExpanded = String(open);
  };
  const more = button("action more", () => unfold(others.hidden), "More", icon("chevron-down"));
  unfold(choices.get("more") ?? false);
  return element("div", "", element("div", "actions", ...first.map(action), more), others);
}

function body(text: Body): HTMLElement {
  const panel = element("div", "");
  panel.role = "tabpanel";
  const tabs = ["Preview", "Source"].map((label, index) => button("tab", () => choose(index === 1), label));
  const choose = (source: boolean) => {
    choices.set("source", source);
    panel.replaceChildren(source ? element("pre", "source", text.source) : preview(text));
    tabs.forEach((tab, index) => {
      tab.role = "tab";
      tab.ariaSelected = String(index === Number(source));
      tab.tabIndex = index === Number(source) ? 0 : -1;
    });
  };
  const list = element("div", "tabs", ...tabs);
  list.role = "tablist";
  list.addEventListener("keydown", ({ key }) => {
    if (key !== "ArrowLeft" && key !== "ArrowRight") return;
    choose(!choices.get("source"));
    tabs.find((tab) => tab.tabIndex === 0)?.focus();
  });
  choose(choices.get("source") ?? false);
  return element("section", "body", list, panel);
}

function section({ title, blocks, folded }: Section): HTMLElement {
  const parts = blocks.map(block);
  return title ? disclosure(title, !folded, ...parts) : element("section", "", ...parts);
}
