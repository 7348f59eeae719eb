<?php
// Bills a customer.

namespace Shop\Billing;

use Shop\Tax;

/** What a customer owes. */
final class Invoice extends Paper implements Priced
{
    public const LIMIT = 100;
    private array $lines = [];

    #[Pure]
    public function total(Rate $rate): int
    {
        return Tax::apply(array_sum($this->lines), $rate);
    }
}

interface Priced
{
    public function total(Rate $rate): int;
}

trait Audited
{
}

enum State
{
    case Open;
}

function post(Invoice $invoice): void
{
}
