// The card page's script: shows what the extension sends, and keeps the reader's place across a reload.

import type { ToPage } from "../src/card/messages";
import { content, crumbs, notice } from "./card";
import { button, choices, element, host } from "./dom";
import { locate } from "./passage";

const FOCUSABLE = "a, button, summary";

let drawn = "";
let place: string | undefined;
let reached: string | undefined;

function draw({ card, problem, passage, canGoBack }: ToPage): void {
  const next = card?.address ?? card?.title;
  const same = next === place;
  if (!same) choices.clear();
  place = next;
  const focused = [...document.querySelectorAll(FOCUSABLE)].findIndex((one) => one === document.activeElement);
  const scrolled = window.scrollY;

  const parts = card ? [crumbs(card, canGoBack ?? false), content(card)] : problem ? [] : [element("p", "loading muted", "Loading…")];
  if (problem) {
    const banner = notice({ text: problem.text, tone: problem.gone ? "info" : "bad", link: null });
    banner.role = "alert";
    if (!problem.gone) banner.append(button("action", { type: "retry" }, "Retry"));
    parts.splice(card ? 1 : 0, 0, banner);
  }
  document.body.replaceChildren(...parts);
  const main = document.querySelector("main");
  if (main) main.inert = problem?.gone ?? false;

  window.scrollTo(0, same ? scrolled : 0);
  if (same) document.querySelectorAll<HTMLElement>(FOCUSABLE)[focused]?.focus({ preventScroll: true });
  if (card) host.setState({ address: card.address ?? undefined, redraw: card.redraw ?? undefined });

  const range = passage && main ? locate(passage, main) : undefined;
  CSS.highlights.set("found", range ? new Highlight(range) : new Highlight());
  if (range && !(same && passage === reached)) window.scrollBy(0, range.getBoundingClientRect().top - window.innerHeight / 3);
  reached = range && passage;
}

window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => {
  document.body.ariaBusy = String(data.updating);
  const wanted = JSON.stringify([data.card, data.problem, data.passage, data.canGoBack]);
  if (wanted !== drawn) draw(data);
  drawn = wanted;
});
host.postMessage({ type: "ready" });
