package source

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/modality/predicate"
)

// fault is the first thing wrong with a fact. Its ranges are relative to the fact's value.
type fault struct {
	at       Range
	cause    string
	remedy   string // what edit does; empty when no repair is plain
	edit     diag.Edit
	trailing bool // at is text after a complete label, which can have a line of its own
}

func newFault(start, end int, format string, args ...any) *fault {
	return &fault{at: Range{Start: start, End: end}, cause: fmt.Sprintf(format, args...)}
}

func (f *fault) mendedBy(remedy string, start, end int, newText string) *fault {
	f.remedy, f.edit = remedy, diag.Edit{Range: Range{Start: start, End: end}, NewText: newText}
	return f
}

const (
	typographicQuotes = "“”„‟«»‘’"
	typographicDashes = "‐‑‒–—−"
)

// typographic blames the quote or dash at offset on the word processor that put it there.
func typographic(value string, offset int) *fault {
	char, size := utf8.DecodeRuneInString(value[offset:])
	kind, plain, remedy := "quote", `"`, "use plain quotes"
	if strings.ContainsRune(typographicDashes, char) {
		kind, plain, remedy = "dash", "-", "use a plain hyphen"
	}
	return newFault(offset, offset+size, "%c is a typographic %s, as word processors type it; write %s", char, kind, plain).
		mendedBy(remedy, offset, offset+size, plain)
}

func missingName(value string) *fault {
	rest := trimSpace(value[1:])
	start := len(value) - len(rest)
	if leadingName().MatchString(rest) {
		return newFault(0, start, "no name directly follows the %c sign", value[0]).
			mendedBy("remove the space after the sign", 1, start, "")
	}
	return newFault(0, len(value), "no name follows the %c sign; write one, as in +POST or -signed_by(/users/a.id)", value[0])
}

// afterName explains what follows a name that has no argument list.
func afterName(value string, end int) *fault {
	rest := trimSpace(value[end:])
	start := len(value) - len(rest)
	if rest[0] == '/' && strings.Count(rest, ")") > strings.Count(rest, "(") {
		return newFault(start, len(value), "the arguments have no opening (").mendedBy("add the missing (", end, start, "(")
	}
	entry, _ := predicate.Lookup(value[1:end])
	arguments := bareArgument().FindAllString(strings.Trim(rest, ":=[] \t.;"), -1)
	if len(arguments) == 0 || entry.Required() == 0 && arguments[0][0] != '/' {
		return afterLabel(value, end)
	}
	fault := newFault(start, len(value), "the arguments are not in parentheses")
	if entry.Method || len(arguments) > 1 && slices.ContainsFunc(arguments, wordOrLabel().MatchString) || arguments[0][0] == '+' {
		return fault // what is argument and what is prose is not plain
	}
	return fault.mendedBy("put the arguments in parentheses", end, len(value), "("+strings.Join(arguments, ", ")+")")
}

var (
	bareArgument = lazy.Regexp(`"[^"]*"|[^\s,]+`)
	wordOrLabel  = lazy.Regexp(`^[+-]?\pL`)
)

// afterLabel explains the text that follows a complete label.
func afterLabel(value string, end int) *fault {
	rest := trimSpace(value[end:])
	start := len(value) - len(rest)
	switch {
	case rest == "":
		return nil
	case strings.ContainsAny(rest[:1], closers):
		return strayBracket(value, start)
	case strings.Trim(rest, ".,;:!") == "":
		return newFault(start, len(value), "text after the call: a fact ends without punctuation").
			mendedBy("remove the final "+rest[:1], end, len(value), "")
	case start == end && value[end-1] != ')' && rest[0] != ',':
		return newFault(start, len(value), "text after the name, which may hold only ASCII letters, digits and _")
	}
	fault := newFault(start, len(value), "text after the call: a fact is one label, with nothing after it")
	fault.trailing = true
	return fault
}

func strayBracket(value string, offset int) *fault {
	return newFault(offset, offset+1, "unbalanced %c: it closes nothing", value[offset]).
		mendedBy("remove the extra "+value[offset:offset+1], offset, offset+1, "")
}

// The brackets, each above its closer.
const (
	openers = "({["
	closers = ")}]"
)

// scanCall returns the first fault in the argument list that opens at offset, or after it.
func scanCall(value string, offset int) *fault {
	var open []int      // unclosed brackets, outermost first
	separator := offset // the ( or comma that no argument has followed yet, else -1
	var crowded *fault  // a bracket or quote out of place explains more, so this waits for the end of the list
	for offset < len(value) {
		char, size := utf8.DecodeRuneInString(value[offset:])
		next, argument := offset+size, true
		if separator >= 0 && crowded == nil {
			crowded = missingComma(value, offset)
		}
		switch {
		case unicode.IsSpace(char):
			argument = false
		case strings.ContainsRune(typographicQuotes+typographicDashes, char):
			return typographic(value, offset)
		case char == '"' || char == '\'' && separator >= 0:
			length := strings.IndexByte(value[next:], byte(char))
			if length < 0 {
				return unclosedQuote(value, offset)
			}
			next += length + 1
		case (char == ',' || char == ')') && separator >= 0:
			return emptyArgument(value, separator, offset)
		case char == ',':
			separator, argument = offset, false
		case char == '(':
			open, separator, argument = append(open, offset), offset, false
		case strings.ContainsRune(openers, char):
			open = append(open, offset)
		case strings.ContainsRune(closers, char):
			innermost := open[len(open)-1]
			if strings.IndexByte(openers, value[innermost]) != strings.IndexRune(closers, char) {
				return mismatched(value, innermost, offset)
			}
			open = open[:len(open)-1]
			if len(open) == 0 {
				return cmp.Or(crowded, afterLabel(value, next))
			}
		}
		if argument {
			separator = -1
		}
		offset = next
	}
	return unclosed(value, open[len(open)-1])
}

const quoted = `"[^"]*"|'[^']*'`

// twoArguments finds a path, a quoted text or a number that something follows with no comma, or a word that a path or
// a quoted text follows. Words alone may be a value that wants no quotes.
var twoArguments = lazy.Regexp(`^(?:(?:/[^\s,()"]*|` + quoted + `)(\s+)[^\s,)]|[^\s,()"']+(\s+)[/"]|(?:` + quoted + `)()[^\s,)]|/[^\s,()"]*()")`)

// missingComma looks at the argument that begins at offset.
func missingComma(value string, offset int) *fault {
	found := twoArguments().FindStringSubmatchIndex(value[offset:])
	if found == nil {
		return nil
	}
	gap := 2
	for found[gap] < 0 {
		gap += 2
	}
	start, end := offset+found[gap], offset+found[gap+1]
	second := bareArgument().FindString(value[end:])
	fault := newFault(end, end+len(strings.TrimRight(second, ")")), "no comma stands between this and the argument before it")
	if wordOrLabel().MatchString(second) {
		return fault // it may be prose
	}
	return fault.mendedBy("add the missing comma", start, end, ", ")
}

func mismatched(value string, opener, closer int) *fault {
	switch {
	case value[opener] != '(':
		return unclosed(value, opener)
	case value[closer] == '}':
		return unopenedBrace(value, closer)
	case strings.Contains(value[closer:], ")"):
		return strayBracket(value, closer)
	}
	return newFault(closer, closer+1, "unbalanced ]: the arguments open with (").mendedBy("close with )", closer, closer+1, ")")
}

func unclosed(value string, opener int) *fault {
	switch value[opener] {
	case '{':
		return unclosedBrace(value, opener)
	case '[':
		return newFault(opener, opener+1, "unbalanced [: it is never closed")
	}
	end := len(strings.TrimRight(value, ".;")) // a sentence's full stop is no part of the last argument
	return newFault(opener, len(value), "unbalanced (: it is never closed").mendedBy("add the missing )", end, len(value), ")")
}

func unclosedQuote(value string, offset int) *fault {
	if curly := strings.IndexAny(value[offset:], typographicQuotes); curly >= 0 {
		return typographic(value, offset+curly)
	}
	quote := value[offset : offset+1]
	end := max(len(strings.TrimRight(value, ")")), offset+1)
	fault := newFault(offset, end, "unbalanced quote: this %s is never closed", quote)
	if before := strings.TrimRightFunc(value[:offset], unicode.IsSpace); !strings.ContainsAny(before[len(before)-1:], "(,") {
		return fault // the opening quote is the missing one, and where it belongs is not plain
	}
	if strings.ContainsAny(value[offset:end], ",)") {
		return fault // the text may end at any of them
	}
	return fault.mendedBy("add the missing "+quote, end, end, quote)
}

func unclosedBrace(value string, offset int) *fault {
	end := offset + 1 + len(leadingName().FindString(value[offset+1:]))
	fault := newFault(offset, end, "unbalanced {: it is never closed")
	if end == offset+1 || end < len(value) && !strings.ContainsAny(value[end:end+1], "/.,)") {
		return fault
	}
	return fault.mendedBy("add the missing }", end, end, "}")
}

func unopenedBrace(value string, offset int) *fault {
	start := strings.LastIndexAny(value[:offset], "/(,{} ") + 1
	if start == offset {
		return strayBracket(value, offset)
	}
	fault := newFault(offset, offset+1, "unbalanced }: it closes nothing")
	if value[start-1] != '/' {
		return fault
	}
	return fault.mendedBy("add the missing {", start, start, "{")
}

// emptyArgument reports that nothing stands between the separators at before and after.
func emptyArgument(value string, before, after int) *fault {
	fault := newFault(before, after+1, "empty argument")
	switch {
	case value[before] == ',':
		return fault.mendedBy("remove the extra comma", before, after, "")
	case value[after] == ')':
		fault.cause = "empty arguments: write one, or leave the parentheses out"
	}
	return fault
}

func trimSpace(s string) string { return strings.TrimLeftFunc(s, unicode.IsSpace) }
