import assert from "node:assert/strict";
import type { Scenarios } from "../workbench";

export default {
  async "reviews a record from its card, pins it from the palette, and shows its history"({ code, project }) {
    const { id, revision } = project.tacit("remember", "Coupons stack.", "--title", "Coupon rules");
    project.tacit("memory", "edit", id, "Coupons never stack.", "--revision", revision);
    await code.goTo(id, "Coupon rules");
    await code.press("Mark Reviewed…");
    await code.answer("What did you check?", "Tried two coupons on staging");
    await code.card.locator(".status", { hasText: "Reviewed by dev" }).waitFor();
    await code.card.getByText("Tried two coupons on staging").waitFor();
    assert.equal(project.tacit("read", id).review, "reviewed");

    await code.command("Tacit: Pin Note");
    await code.card.locator(".badge", { hasText: "Pinned" }).waitFor();
    await code.card.getByRole("button", { name: "More" }).click();
    await code.screenshot("reviewed");
    await code.press("History");
    await code.card.locator(".added", { hasText: "Coupons never stack." }).waitFor();
    await code.screenshot("history");
  },

  async "with no card open, the palette asks which item"({ code, project }) {
    project.write(".tacit/memories/facts/gifts.md", "---\nid: gifts\nstatus: draft\n---\nGift cards do not expire.\n");
    await code.openFile("src/billing.ts");
    await code.command("Tacit: Trust Draft");
    await code.choose("Gift cards do not expire");
    await code.statusBar.getByText("Trusted").waitFor();
    assert.equal(project.tacit("read", "gifts").status, "stable");
  },
} satisfies Scenarios;
