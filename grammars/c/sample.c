/* Bills a customer. */

#include "tax.h"

#define LIMIT 100
#define CENTS(amount) ((amount) * 100)

typedef long cents_t;

/* What a customer owes. */
typedef struct invoice {
    cents_t *lines;
    void (*on_paid)(void);
} invoice_t;

enum state { OPEN, PAID };

static const char *currency = "EUR";

cents_t total(const invoice_t *invoice);
char *describe(const invoice_t *invoice);

cents_t
total(const invoice_t *invoice)
{
    cents_t sum = 0;
    return apply_tax(sum);
}

static char **names(void) { return 0; }
