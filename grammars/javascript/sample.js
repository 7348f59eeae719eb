// Bills a customer.

import { apply } from "./tax.js";

export const LIMIT = 100;
const first = 1, second = 2;

/** What a customer owes. */
export class Invoice extends Paper {
  #lines = [];
  onPaid = () => {};

  total(rate) {
    const floor = (amount) => Math.max(amount, 0);
    const subtotal = this.#lines.length;
    return apply(floor(subtotal), rate);
  }
}

function* pages() {}

const ledger = {
  post(invoice) {},
  undo: function (invoice) {},
};

Receipt.prototype.print = function (copies) {};
exports.refund = async (invoice) => <Receipt invoice={invoice} />;
module.exports = function connect(url) {};

export default function (options) {}
