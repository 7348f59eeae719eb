import assert from "node:assert/strict";
import type { Scenarios } from "../workbench";

export default {
  async "Why Is This Here? follows the notes, leads to a diff, and back"({ code, project }) {
    const queue = (tries: number) => `export function tries(): number {\n  return ${tries};\n}\n`;
    project.write("src/queue.ts", queue(3));
    project.commit("Retry failed jobs\n\nThe mail relay drops one connection in a hundred.");
    project.write("src/queue.ts", queue(5));
    project.commit("Try five times\n\nThree tries ended before the relay had restarted, so receipts were lost.");
    await code.openFile("src/queue.ts");
    await code.moveTo("2:3");
    await code.command("Tacit: Why Is This Here?");
    await code.card.locator(".timeline").getByText("receipts were lost").waitFor();
    project.tacit("remember", "The relay bans a sender after six tries.", "--anchor", "src/queue.ts#tries");
    await code.card.locator(".timeline").getByText("bans a sender").first().waitFor();
    await code.screenshot("why");
    await code.press("Show Diff");
    await code.card.locator(".added").first().waitFor();
    await code.card.getByRole("button", { name: "Back" }).click();
    await code.cardTitled("Why is this here?");
  },

  async "the inbox follows a proposal, and the palette applies only what is on show"({ code, project }) {
    const text = (days: string) => `Carts are kept for ${days}, since support restores them when a customer calls.`;
    const { id, revision } = project.tacit("remember", text("ten days"), "--title", "Cart life", "--tag", "carts");
    await code.command("Tacit: Open Inbox");
    await code.cardTitled("Inbox");
    project.asAgent("note", "edit", id, text("two weeks"), "--tag", "support", "--revision", revision);
    await code.card.locator("ins", { hasText: "two weeks" }).waitFor();
    await code.screenshot("inbox");

    await code.expand("Proposals");
    await code.row("Correct “Cart life”").click();
    await code.cardTitled("Correct “Cart life”");
    await code.goTo("memories/facts", "Facts");
    await code.command("Tacit: Apply Proposed Changes…");
    await code.quickInput.getByPlaceholder("Which item?").waitFor();
    await code.input.press("Escape");
    await code.card.getByRole("link", { name: "Cart life" }).click();
    await code.card.getByText("A proposal waits").waitFor();
    await code.screenshot("proposal-on-note");
    assert.match(project.tacit("read", id).text, /ten days/);
    await code.command("Tacit: Apply Proposed Changes…");
    await code.card.locator(".prose", { hasText: "two weeks" }).waitFor();
  },
} satisfies Scenarios;
