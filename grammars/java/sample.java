// Bills a customer.
package shop.billing;

import shop.tax.Tax;

/** What a customer owes. */
public class Invoice extends Paper implements Priced {
    private static final int LIMIT = 100;

    public Invoice(List<Line> lines) {}

    @Override
    public long total(Rate rate) {
        long sum = 0;
        return Tax.apply(sum, rate);
    }

    record Line(String name, long cents) {}

    enum State { OPEN, PAID }
}

interface Priced {
    long total(Rate rate);
}

@interface Audited {
    String reason();
}
