// Finds the passage that a search matched in the drawn text, where its Markdown marks are gone.

const WORD = /[\p{L}\p{N}]+/gu;

interface Word {
  text: string;
  node: Node;
  start: number;
}

function wordsIn(root: Element): Word[] {
  const [walker, words] = [document.createTreeWalker(root, NodeFilter.SHOW_TEXT), [] as Word[]];
  for (let node = walker.nextNode(); node; node = walker.nextNode())
    for (const found of (node.textContent ?? "").matchAll(WORD)) words.push({ text: found[0], node, start: found.index });
  return words;
}

/** The stretch that has the most of the passage's pairs of words, if that is at least half of them. */
export function locate(passage: string, root: Element): Range | undefined {
  const [wanted, words] = [passage.match(WORD) ?? [], wordsIn(root)];
  const pairs = new Set(wanted.slice(1).map((word, index) => `${wanted[index] ?? ""} ${word}`));
  const hits = words.flatMap(({ text }, index) => (pairs.has(`${text} ${words[index + 1]?.text ?? ""}`) ? [index] : []));
  const near = (start: number, at: number) => hits.slice(at, at + wanted.length).filter((hit) => hit < start + wanted.length);
  const best = hits.map(near).reduce((best, next) => (next.length > best.length ? next : best), []);
  const [first, last] = [words[best[0] ?? -1], words[(best.at(-1) ?? -2) + 1]];
  if (!first || !last || 2 * best.length < pairs.size) return undefined;
  const range = new Range();
  range.setStart(first.node, first.start);
  range.setEnd(last.node, last.start + last.text.length);
  return range;
}
