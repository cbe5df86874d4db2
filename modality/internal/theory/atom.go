package theory

import (
	"cmp"
	"math/big"
	"regexp"
	"strings"

	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
)

// Name returns the one name that a predicate and its aliases share.
func Name(written string) string {
	return cmp.Or(predicate.Of(written).Name, written)
}

// Opposite returns the label with the other sign.
func Opposite(label syntax.Label) syntax.Label {
	label.Negative = !label.Negative
	return label
}

// IsSignature reports whether a predicate is about who signed a commit, and not about what the commit does.
func IsSignature(name string) bool { return predicate.Of(name).Class.IsSignature() }

// isPath goes by the text, since quoted and bare arguments are equal.
func isPath(arg syntax.Arg) bool { return strings.HasPrefix(arg.Text, "/") }

// isNumeric reports whether a predicate reads a number at a position. Only there does 0.250 equal 0.25.
func isNumeric(entry *predicate.Entry, args []syntax.Arg, position int) bool {
	if entry.Class == predicate.Sets {
		return position == 1 && strings.HasSuffix(args[0].Text, ".num")
	}
	return position < len(entry.Params) && entry.Params[position].Kind&(predicate.Number|predicate.WholeNumber) != 0
}

// The bound on digits keeps arithmetic cheap. A longer number is compared as text and implies nothing.
var numberPattern = regexp.MustCompile(`^(-?\d{1,200})(?:\.(\d{1,200})|/(\d{1,200}))?$`)

var storedNumberPattern = regexp.MustCompile(`^-?\d{1,200}(?:\.\d{1,200})?(?:[eE][-+]?\d{1,3})?$`)

// StoredNumber returns the exact value of a JSON number, or nil if it is none or too long.
func StoredNumber(text string) *big.Rat {
	if !storedNumberPattern.MatchString(text) {
		return nil
	}
	value, _ := new(big.Rat).SetString(text)
	return value
}

// Decimal returns the value of a number in a label as the validator reads one, or nil: it knows no fraction or exponent.
func Decimal(text string) *big.Rat {
	if strings.ContainsAny(text, "eE") {
		return nil
	}
	return StoredNumber(text)
}

// number returns the exact value of an argument, or nil.
func number(arg syntax.Arg) *big.Rat {
	parts := numberPattern.FindStringSubmatch(arg.Text)
	if parts == nil {
		return nil
	}
	if parts[3] == "" {
		parts[3] = "1" + strings.Repeat("0", len(parts[2]))
	}
	// Rat.SetString would read 010/3 as octal.
	numerator, _ := new(big.Int).SetString(parts[1]+parts[2], 10)
	denominator, _ := new(big.Int).SetString(parts[3], 10)
	if denominator.Sign() == 0 {
		return nil
	}
	return new(big.Rat).SetFrac(numerator, denominator)
}

// appendKey appends what identifies an atom; exact makes equal numbers one, however they are spelt. The delimiters are characters that no argument can hold.
func appendKey(key []byte, name string, args []syntax.Arg, exact bool) []byte {
	key = append(key, name...)
	for position, arg := range args {
		written := arg.Text
		if exact && isNumeric(predicate.Of(name), args, position) {
			if value := number(arg); value != nil {
				written = value.RatString()
			}
		}
		key = append(appendKey(append(key, '"'), written, arg.Args, false), '\n')
	}
	return key
}

// Key returns a string that two labels share exactly when they are about the same atom, whatever their signs.
func Key(label syntax.Label) string {
	return string(appendKey(nil, Name(label.Name.Text), label.Args, true))
}
