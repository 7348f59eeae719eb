// Renders the blocks that a card's sections are made of.

import type { Badge, Block, Body, Button, DiffLine, Field, Row, Span } from "../src/protocol";
import { button, element, host, icon } from "./dom";

export function span({ text, tone, link }: Span): HTMLElement {
  if (!link) return element("span", tone, text);
  const anchor = element("a", tone, text);
  anchor.href = "#";
  if (link.type === "web") anchor.title = link.url;
  anchor.addEventListener("click", (event) => {
    event.preventDefault();
    event.stopPropagation();
    host.postMessage({ type: "open", link });
  });
  return anchor;
}

export function badge({ label, tone }: Badge): HTMLElement {
  return element("span", `badge ${tone}`, label);
}

export function action({ label, icon: name, weight, invocation }: Button): HTMLElement {
  return button(`action ${weight}`, { type: "run", invocation }, name && icon(name), label);
}

/** The one place where HTML from the server is used. It is sanitised there, and the page's policy forbids the rest. */
export function preview({ html }: Body): HTMLElement {
  const made = element("div", "prose");
  made.innerHTML = html;
  made.addEventListener("click", (event) => {
    const href = (event.target as Element).closest("a")?.getAttribute("href");
    if (!href) return;
    event.preventDefault();
    event.stopPropagation();
    host.postMessage({
      type: "open",
      link: href.startsWith("tacit:") ? { type: "item", address: href } : { type: "web", url: href },
    });
  });
  return made;
}

export function fields(list: Field[]): HTMLElement {
  const pairs = list.map(({ name, values }) => [
    element("dt", "", name),
    element("dd", "", ...values.map((value) => element("div", "", span(value)))),
  ]);
  return element("dl", "", ...pairs.flat());
}

export function block(block: Block): HTMLElement {
  switch (block.type) {
    case "text":
      return element("p", "text", span(block.span));
    case "markdown":
      return preview(block.body);
    case "quote":
      return element(
        "blockquote",
        "",
        element("p", "text", block.text),
        block.from && element("footer", "", span(block.from)),
      );
    case "code":
      return element("pre", "", block.text);
    case "diff":
      return element("pre", "diff", ...block.lines.map(diffLine));
    case "fields":
      return fields(block.fields);
    case "table": {
      const head = element("tr", "", ...block.columns.map((column) => element("th", "", column)));
      const rows = block.rows.map((cells) => element("tr", "", ...cells.map((cell) => element("td", "", span(cell)))));
      return element("div", "scrolls", element("table", "", element("thead", "", head), element("tbody", "", ...rows)));
    }
    case "list":
      return element("ul", "rows", ...block.rows.map(row));
    case "timeline":
      return element("ol", "rows timeline", ...block.rows.map(row));
  }
}

function diffLine({ sign, pieces }: DiffLine): HTMLElement {
  if (sign === "@") return element("div", "muted", "⋯");
  const [kind, mark] = sign === "+" ? (["added", "ins"] as const) : ([sign === "-" ? "removed" : "", "del"] as const);
  return element("div", kind, `${sign} `, ...pieces.map((piece, index) => (index % 2 ? element(mark, "", piece) : piece)));
}

function row(row: Row): HTMLElement {
  const lead = row.number === null ? row.icon && icon(row.icon) : element("span", "number", String(row.number));
  const heading = element(
    "div",
    "heading",
    span(row.title),
    element("span", "muted", row.description),
    ...row.badges.map(badge),
  );
  const buttons = row.buttons.length > 0 && element("div", "actions small", ...row.buttons.map(action));
  return element("li", "", lead, element("div", "content", heading, ...row.blocks.map(block), buttons));
}
