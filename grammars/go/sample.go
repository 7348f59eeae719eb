// Package billing bills a customer.
package billing

const Limit = 100

const (
	Open = iota
	Paid
)

var ErrEmpty = errors.New("no lines")

type Cents int64

// Invoice is what a customer owes.
type Invoice struct {
	Lines []Cents
}

type Priced interface {
	Price() Cents
}

// Total is the sum with tax.
func (i *Invoice) Total(rate tax.Rate) Cents {
	var sum Cents
	return tax.Apply(sum, rate)
}

func (q Queue[T]) Len() int { return 0 }

func Post(invoice Invoice) error { return nil }
