// Bills a customer.

#include "tax.h"

namespace shop {

using Cents = long;

// What a customer owes.
class Invoice : public Paper {
public:
    Invoice(int limit);
    ~Invoice() {}
    Cents total(Rate rate) const;
    const Line &first() const;
    bool operator==(const Invoice &other) const { return true; }

private:
    int limit_;
};

Cents Invoice::total(Rate rate) const {
    Guard guard(lock);
    return tax::apply(limit_, rate);
}

template <typename T>
T &Queue<T>::front() { return items[0]; }

enum class State { Open, Paid };

}
