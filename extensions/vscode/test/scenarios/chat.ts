import type { Scenarios, Workbench } from "../workbench";

async function say(code: Workbench, text: string): Promise<void> {
  await code.page.locator(".interactive-input-editor .view-lines").click();
  await code.page.keyboard.press("Control+A");
  // Typed key by key, "@" opens a list of suggestions, which may still be there to take the Enter.
  await code.page.keyboard.insertText(text);
  await code.page.keyboard.press("Enter");
}

export default {
  async "@tacit recalls, shows what, and gives it to the model"({ code }) {
    await code.command("Chat: Open Chat");
    await say(code, "@tacit should Invoice.total keep amounts in integer cents or use floats?");
    const answer = code.page.locator(".interactive-response").last();
    await answer
      .getByText(/Floats lost a cent/)
      .first()
      .waitFor();
    await code.statusBar.getByText("1 recalled").waitFor();
    await answer.getByText("Recalled 1 thing").click();
    await code.cardTitled("Amounts are integer cents");
    await code.screenshot("chat");
  },

  async "agent mode's tools search, and write as an agent"({ code }) {
    await code.command("Chat: Open Chat");
    await say(code, 'tacit_remember {"text": "Receipts are rendered by the mailer."}');
    await code.page.locator(".interactive-response").last().getByText(/The tool answered: ."outcome":"written"/).waitFor();
    await say(code, 'tacit_search {"query": "receipts mailer"}');
    await code.page
      .locator(".interactive-response")
      .last()
      .getByText(/\(agent\)/)
      .first()
      .waitFor();
  },
} satisfies Scenarios;
