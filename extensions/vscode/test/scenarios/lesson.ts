import assert from "node:assert/strict";
import type { Scenarios } from "../workbench";

const QUESTION = "Which command builds the handbook?";
const ADVICE = "The command that builds the handbook is make otter.";

export default {
  async "takes a lesson from its proposal to recall"({ code, project, editor }) {
    // The model is a command that answers with its prompt, so it knows only what it is told.
    editor.configureTacit('[chat]\nprovider = "command"\ncommand = ["cat"]');
    try {
      const cases = [{ name: "handbook", prompt: QUESTION, checks: [{ answer_contains: "make otter" }] }];
      const lesson = { title: "Handbook build", advice: ADVICE, why: "A correction.", evidence: "No, use make otter.", cases };
      project.run(["learning", "propose", "-"], JSON.stringify(lesson));
      const { items } = JSON.parse(project.run(["learning", "list", "--json"])) as { items: { id: string }[] };
      await code.goTo(items[0]?.id ?? "", "Handbook build");
      await code.card.getByText("Learn from this?").waitFor();
      await code.card.getByText("No, use make otter.").waitFor();

      await code.press("Add Case…");
      await code.choose("Transfer");
      await code.answer("A prompt that tests it", "How is the manual made?");
      await code.answer("What a right answer contains", "otter");
      await code.card.getByText("transfer, independent").waitFor();

      await code.press("Run Cases…");
      await code.page.locator(".monaco-dialog-box").getByText("at most 12 calls").waitFor();
      await code.confirm("Run");
      await code.card.getByRole("cell", { name: "3/3 passed" }).first().waitFor();
      await code.card.getByText("covers these cases only").waitFor();
      await code.screenshot("lesson");
      assert.doesNotMatch(project.run(["recall", QUESTION]), /make otter/);

      await code.press("Accept");
      await code.card.locator(".status", { hasText: "Team" }).waitFor();
      assert.match(project.run(["recall", QUESTION]), /make otter[^]*6\/6 runs passed with it/);
    } finally {
      editor.configureTacit();
    }
  },
} satisfies Scenarios;
