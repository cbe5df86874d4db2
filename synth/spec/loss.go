package spec

import (
	"fmt"

	"github.com/shopspring/decimal"
)

// Loss is a penalty. It is an exact decimal, so that 0.1 + 0.2 ties with 0.3. The zero value is no loss.
type Loss struct{ amount decimal.Decimal }

// ParseLoss reads a decimal number.
func ParseLoss(number string) (Loss, error) {
	amount, err := decimal.NewFromString(number)
	if err != nil {
		return Loss{}, fmt.Errorf("a loss must be a number, not %s", number)
	}
	return Loss{amount}, nil
}

// WholeLoss returns a whole number as a loss.
func WholeLoss(number int) Loss { return Loss{decimal.NewFromInt(int64(number))} }

// Times returns the exact product.
func (l Loss) Times(count int) Loss { return Loss{l.amount.Mul(decimal.NewFromInt(int64(count)))} }

// Add returns the exact sum.
func (l Loss) Add(other Loss) Loss { return Loss{l.amount.Add(other.amount)} }

// Compare returns -1, 0 or 1 as l is less than, equal to or greater than other.
func (l Loss) Compare(other Loss) int { return l.amount.Cmp(other.amount) }

// Equal reports whether both are the same number, however they were written.
func (l Loss) Equal(other Loss) bool { return l.Compare(other) == 0 }

// IsZero reports whether there is no loss.
func (l Loss) IsZero() bool { return l.amount.IsZero() }

// String returns the number without an exponent or trailing zeros.
func (l Loss) String() string { return l.amount.String() }

// MarshalJSON writes a JSON number.
func (l Loss) MarshalJSON() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalJSON reads a JSON number.
func (l *Loss) UnmarshalJSON(number []byte) (err error) {
	*l, err = ParseLoss(string(number))
	return err
}
