// Package english words the lists and counts in messages.
package english

import (
	"fmt"
	"strings"
)

// And joins items as "a, b and c".
func And(items []string) string { return Series(items, "and") }

// Series joins items with commas, and the last two with a conjunction.
func Series(items []string, conjunction string) string {
	last := len(items) - 1
	if last <= 0 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}

// Abridge returns at most so many items. If some are left out, the last one counts them, as in "3 more".
func Abridge(items []string, most int) []string {
	if len(items) <= most {
		return items
	}
	return append(items[:most-1:most-1], fmt.Sprintf("%d more", len(items)-most+1))
}

// Count returns words such as "1 state" or "2 states".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Capitalize makes words, which start with an ASCII character, start a sentence.
func Capitalize(words string) string { return strings.ToUpper(words[:1]) + words[1:] }

// Some lists the first few of what may be thousands of names, such as paths, and counts the rest.
func Some(names []string) string {
	const most = 10
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return And(Abridge(names, most))
}
