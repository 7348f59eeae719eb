"""Bills a customer."""

from tax import apply

LIMIT = 100
type Cents = int


# What a customer owes.
class Invoice(dict):
    currency: str = "EUR"

    @property
    def total(self) -> Cents:
        # Never below zero.
        def floor(amount):
            return max(amount, 0)

        subtotal = sum(self.values())
        return apply(floor(subtotal))

    class Line:
        async def price(self): ...


if LIMIT:

    def post(invoice, *, retries=3):
        return invoice, retries
