import type { Scenarios } from "../workbench";

const THEMES = { light: "Light Modern", "high-contrast": "Default High Contrast", dark: "Dark Modern" };

export default {
  async "a card follows the theme"({ code }) {
    await code.expand("Memories", "Decisions");
    await code.row("Amounts are integer cents").click();
    await code.cardTitled("Amounts are integer cents");
    for (const [name, theme] of Object.entries(THEMES)) {
      await code.set("workbench.colorTheme", theme);
      await code.card.locator(`body.vscode-${name}`).waitFor();
      await code.screenshot(`card-${name}`);
    }
  },
} satisfies Scenarios;
