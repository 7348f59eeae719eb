import type { Scenarios } from "../workbench";

const THEMES = { light: "Light Modern", "high-contrast": "Default High Contrast", dark: "Dark Modern" };

export default {
  async "a record whose code changed is marked stale, shows the diff in each theme, and is confirmed"({
    code,
    project,
  }) {
    project.write("src/shipping.ts", "export function freeAbove(): number {\n  return 5000;\n}\n");
    project.commit("Add free shipping");
    const text = "Below that the carrier's minimum fee eats the margin.";
    project.tacit(
      "remember",
      text,
      "--kind",
      "decision",
      "--title",
      "Shipping is free above 50",
      "--anchor",
      "src/shipping.ts#freeAbove",
    );
    project.write("src/shipping.ts", "export function freeAbove(): number {\n  return 3000;\n}\n");
    await code.expand("Notes", "Decisions");
    await code.row("Shipping is free above 50").and(code.page.locator('[aria-label*="Stale"]')).click();
    await code.card.locator(".badge", { hasText: "Stale" }).waitFor();
    await code.card.locator(".added", { hasText: "return 3000" }).locator("ins", { hasText: /^3000$/ }).waitFor();
    for (const [name, theme] of Object.entries(THEMES)) {
      await code.set("workbench.colorTheme", theme);
      await code.card.locator(`body.vscode-${name}`).waitFor();
      await code.screenshot(`stale-${name}`);
    }
    await code.press("Still Holds");
    await code.card.locator(".badge", { hasText: "Stale" }).waitFor({ state: "detached" });
  },
} satisfies Scenarios;
