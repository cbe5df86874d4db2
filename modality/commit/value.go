package commit

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/big"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/synthls/synthls/internal/base/lazy"
)

// Canonical returns a value as compact JSON with sorted keys: the form that ids and signatures are taken of.
func Canonical(value any) string {
	encoded, _ := json.Marshal(value) // it came from JSON
	// Compacting again undoes the escapes that encoding/json adds for HTML and JavaScript.
	plain := jsontext.Value(encoded)
	_ = plain.Format()
	return string(plain)
}

// Decode reads one JSON value in the form that Data holds.
func Decode(text string, into any) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := json.Unmarshal([]byte(text), new(json.RawMessage)); err != nil {
		return err // a decoder would stop at the end of the first value
	}
	return decoder.Decode(into)
}

// ReadValue returns what `modal commit` posts for a file of state/: its JSON, or else its text with any newline.
func ReadValue(content string) (value any) {
	if Decode(content, &value) != nil {
		return content
	}
	if number, isNumber := value.(json.Number); isNumber && Reprint(number) == "" {
		return content
	}
	return value
}

// Reprint returns a JSON number as the validator prints it after reading it into a 64-bit integer or float, so that 19.90
// is 19.9 and 1e2 is 100.0. It returns "" for what it cannot read.
func Reprint(number json.Number) json.Number {
	text := number.String()
	if whole, err := strconv.ParseUint(text, 10, 64); err == nil {
		return json.Number(strconv.FormatUint(whole, 10))
	}
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil && whole != 0 {
		return json.Number(strconv.FormatInt(whole, 10))
	}
	float, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsInf(float, 0) || math.IsNaN(float) {
		return ""
	}
	if size := math.Abs(float); size != 0 && (size < 1e-5 || size >= 1e16) {
		digits, exponent, _ := strings.Cut(strconv.FormatFloat(float, 'e', -1, 64), "e")
		power, _ := strconv.Atoi(exponent)
		return json.Number(digits + "e" + strconv.Itoa(power))
	}
	text = strconv.FormatFloat(float, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return json.Number(text)
}

// asRead returns a value as labels read it at a path: a number reprinted, and a key in its one spelling.
func asRead(name string, value any) any {
	switch value := value.(type) {
	case json.Number:
		return Reprint(value)
	case string:
		if strings.HasSuffix(name, ".id") {
			return string(KeyOf(value))
		}
	}
	return value
}

// Equal reports whether two values are the same once parsed. So 19.90 equals 19.9, but 1 is not 1.0.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case json.Number:
		other, isNumber := b.(json.Number)
		return isNumber && Reprint(a) == Reprint(other)
	case []any:
		other, isList := b.([]any)
		return isList && slices.EqualFunc(a, other, Equal)
	case map[string]any:
		other, isObject := b.(map[string]any)
		return isObject && maps.EqualFunc(a, other, Equal)
	}
	return a == b
}

// exact returns the number that a value is, or nil.
func exact(value any) *big.Rat {
	number, _ := value.(json.Number)
	rational, _ := new(big.Rat).SetString(Reprint(number).String())
	return rational
}

// whole returns the amount that a value is. It has no sign and no point.
func whole(value any) *big.Int {
	number, _ := value.(json.Number)
	amount, err := strconv.ParseUint(number.String(), 10, 64)
	if err != nil {
		return nil
	}
	return new(big.Int).SetUint64(amount)
}

// CheckPost returns why a value cannot be posted to a path, whose ending gives its type, or nil.
func CheckPost(name string, value any) error {
	if name == "" { // the validator takes a post without a path, which stores nothing
		return nil
	}
	var fits bool
	var wanted string
	switch path.Ext(name) {
	case ".bool":
		_, fits = value.(bool)
		wanted = "true or false"
	case ".num":
		number, _ := value.(json.Number)
		fits, wanted = Reprint(number) != "", "a number"
	case ".text", ".md", ".wasm", ".id":
		_, fits = value.(string)
		wanted = "a string"
	case ".date", ".datetime", ".json", ".modality":
		return nil
	default:
		return fmt.Errorf("%s has no known type: a path ends in .bool, .num, .text, .md, .id, .wasm, .date, .datetime, .json or .modality", name)
	}
	if !fits {
		return fmt.Errorf("%s must hold %s", name, wanted)
	}
	return nil
}

// The validator's dates start in 1970, and give every month 31 days. Of a time it checks only the colons.
const datePattern = `^(19[7-9]\d|[2-9]\d{3})-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])`

var (
	date     = lazy.Regexp(datePattern + `$`)
	dateTime = lazy.Regexp(`(?s)` + datePattern + `T..:..:..`)
)

// CheckStateFile is CheckPost with the further checks that `modal commit` makes of keys and dates. The keys that a test
// makes up would not pass them.
func CheckStateFile(name string, value any) error {
	if err := CheckPost(name, value); err != nil {
		return err
	}
	text, _ := value.(string)
	number, _ := value.(json.Number)
	switch ending := path.Ext(name); {
	case ending == ".id" && !strings.HasPrefix(text, "12D3KooW") && (peerID(text) == nil || string(KeyOf(text)) != text):
		if key := strings.TrimSpace(text); peerID(key) != nil && string(KeyOf(key)) == key {
			return fmt.Errorf("%s must hold a Modality ID and nothing else: remove the line break or space around it", name)
		} else if peerID(key) != nil {
			return fmt.Errorf("%s must hold this key as the Modality ID %s", name, KeyOf(key))
		}
		return fmt.Errorf("%s must hold a key: a Modality ID, or a peer id that starts with 12D3KooW", name)
	case ending == ".date" && !date().MatchString(text):
		return fmt.Errorf("%s must hold a date from 1970 on, as YYYY-MM-DD with no line break after it", name)
	case ending == ".datetime" && !dateTime().MatchString(text) && (number == "" || strings.ContainsAny(Reprint(number).String(), ".e")):
		return fmt.Errorf("%s must hold a time such as 2030-01-31T12:00:00Z, or a whole number of seconds", name)
	}
	return nil
}
