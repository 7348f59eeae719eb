// Bills a customer.

import { apply, type Rate } from "./tax";

export const LIMIT: number = 100;
export type Cents = number;

export enum State {
  Open,
  Paid = 2,
}

export interface Priced {
  currency: string;
  price(): Cents;
}

/** What a customer owes. */
export abstract class Invoice<T> extends Paper implements Priced {
  private lines: T[] = [];
  onPaid = (): void => {};

  abstract price(): Cents;

  @cached
  total(rate: Rate): Cents {
    return apply(this.lines.length, rate);
  }
}

export function parse(text: string): Cents;
export function parse(text: unknown): Cents {
  return Number(text);
}

export const refund = async (amount: Cents): Promise<void> => {};

declare function audit(entry: string): void;

namespace Ledger {
  export function post(): void {}
}
