package theory

import (
	"cmp"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
)

// Name returns the one name that a predicate and its aliases share.
func Name(written string) string { return cmp.Or(predicate.Of(written).Name, written) }

// Opposite returns the label with the other sign.
func Opposite(label syntax.Label) syntax.Label {
	label.Negative = !label.Negative
	return label
}

// IsSignature reports whether a predicate is about who signed a commit, and not about what the commit does.
func IsSignature(name string) bool { return predicate.Of(name).Class.IsSignature() }

// IsPath goes by the text, since quoted and bare arguments are equal.
func IsPath(arg string) bool { return strings.HasPrefix(arg, "/") }

// CleanPath returns a path as the validator compares it: with one slash in front. A slash at its end stays.
func CleanPath(written string) string {
	if IsPath(written) && !IsPath(written[1:]) {
		return written
	}
	return "/" + strings.TrimLeft(written, "/")
}

// Under reports whether path is folder or lies below it, by whole segments. A folder that ends in a slash, as "/" does,
// has nothing below it.
func Under(path, folder string) bool {
	rest, found := strings.CutPrefix(path, folder)
	return found && (rest == "" || rest[0] == '/')
}

// Value returns an argument as the validator's parser hands it on, which turns a bare fraction such as 1/4 into 0.25.
func Value(arg syntax.Arg) string {
	if arg.Kind != syntax.NumberArg || !strings.Contains(arg.Text, "/") {
		return arg.Text
	}
	value := number(arg.Text)
	if value == nil {
		return arg.Text
	}
	if places, finite := value.FloatPrec(); finite {
		return value.FloatString(places)
	}
	return value.String()
}

// Values returns the Value of each of a label's arguments.
func Values(label syntax.Label) []string {
	values := make([]string, len(label.Args))
	for i, arg := range label.Args {
		values[i] = Value(arg)
	}
	return values
}

// mostDigits keeps arithmetic cheap. A longer number is compared as text and implies nothing.
const mostDigits = 1000

// Decimal returns the value of a number in a label as the validator reads one, or nil: it knows no fraction or exponent.
func Decimal(text string) *big.Rat {
	if len(text) > mostDigits || !predicate.IsDecimal(text) {
		return nil
	}
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
		return new(big.Rat).SetInt64(whole)
	}
	value, _ := new(big.Rat).SetString(text)
	return value
}

// ExactDigits is how many significant digits of a number the validator's theory can reason with.
const ExactDigits = 15

// IsExact reports whether the validator's theory can reason with a decimal. Real commits compare longer ones too.
func IsExact(decimal string) bool {
	const widest = 38 // it keeps them in 128 bits
	whole, fraction, _ := strings.Cut(strings.TrimLeft(decimal, "+-"), ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	return predicate.IsDecimal(decimal) && len(strings.TrimRight(digits, "0")) <= ExactDigits && max(len(digits), len(fraction)) <= widest
}

// number returns the exact value of a decimal or a fraction, or nil.
func number(text string) *big.Rat {
	top, bottom, isFraction := strings.Cut(text, "/")
	if !isFraction {
		return Decimal(text)
	}
	numerator, denominator := Decimal(top), Decimal(bottom)
	if numerator == nil || denominator == nil || denominator.Sign() <= 0 || strings.Contains(text, ".") {
		return nil
	}
	return numerator.Quo(numerator, denominator)
}

// isNumeric reports whether a predicate reads a number at a position. Only there does 0.250 equal 0.25.
func isNumeric(entry *predicate.Entry, args []syntax.Arg, position int) bool {
	if entry.Class == predicate.Sets {
		return position == 1 && strings.HasSuffix(args[0].Text, ".num")
	}
	return position < len(entry.Params) && entry.Params[position].Kind&(predicate.Number|predicate.WholeNumber) != 0
}

// appendKey appends what identifies an atom. With byValue, equal numbers are one however they are spelt. The delimiters
// are characters that no argument can hold.
func appendKey(key []byte, name string, args []syntax.Arg, byValue bool) []byte {
	key = append(key, name...)
	for position, arg := range args {
		written := Value(arg)
		if byValue && isNumeric(predicate.Of(name), args, position) {
			if value := number(written); value != nil {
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

func hasTerm(args []syntax.Arg) bool {
	return slices.ContainsFunc(args, func(arg syntax.Arg) bool { return len(arg.Args) > 0 })
}
