// Keeps a record's text from being read as markup by the parts of VS Code that have some.

/** Notifications and prompts turn `[a](command:b)` into a link, and lists turn `$(a)` into an icon. */
export function inert(text: string): string {
  return text.replaceAll("](", "]\u200b(").replaceAll("$(", "$\u200b(");
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
