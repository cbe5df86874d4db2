package config

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/synthls/synthls/internal/base/text"
)

// explain gives a decoding failure its position and, for an unknown key, a suggestion.
func (f file) explain(err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		var problems []error
		for _, problem := range unknown.Errors {
			key := problem.Key()
			problems = append(problems,
				f.errorOf(&problem, "unknown key "+strings.Join(key, ".")+suggestion(key[len(key)-1])))
		}
		return errors.Join(problems...)
	}
	if problem, ok := errors.AsType[*toml.DecodeError](err); ok {
		if !strings.Contains(err.Error(), "cannot decode TOML") {
			return f.syntaxError(f.offsetAt(problem), err.Error())
		}
		// The library words a value of the wrong type in terms of our Go structs.
		if key := problem.Key(); len(key) > 0 {
			if known, ok := knownKeys()[key[len(key)-1]]; ok {
				return f.errorOf(problem, known.dotted+" must be "+describe(known.takes))
			}
		}
		return f.errorOf(problem, err.Error())
	}
	return fmt.Errorf("%s: %w", f.path, err)
}

func (f file) errorOf(problem *toml.DecodeError, message string) error {
	return f.errorAtOffset(f.offsetAt(problem), message)
}

// offsetAt undoes the library's position, whose columns count bytes, and returns the start of the character there.
func (f file) offsetAt(problem *toml.DecodeError) int {
	line, column := problem.Position()
	offset := min(len(strings.Join(strings.SplitAfter(f.text, "\n")[:line-1], ""))+column-1, len(f.text))
	for offset > 0 && offset < len(f.text) && !utf8.RuneStart(f.text[offset]) {
		offset--
	}
	return offset
}

// errorAt reports a problem with a dotted key, at the line that sets it.
func (f file) errorAt(key, format string, args ...any) error {
	return f.errorAtOffset(f.offsetOf(key, 0), key+" "+fmt.Sprintf(format, args...))
}

func (f file) errorAtOffset(offset int, message string) error {
	line, column := text.NewLines(f.text).Position(offset)
	return fmt.Errorf("%s:%d:%d: %s", f.path, line, column, message)
}

// offsetOf finds a dotted key. For a list of tables it finds the header with the given index.
func (f file) offsetOf(key string, index int) int {
	var parser unstable.Parser
	parser.Reset([]byte(f.text))
	table := ""
	for parser.NextExpression() {
		expression := parser.Expression()
		name, offset := "", 0
		for parts := expression.Key(); parts.Next(); {
			// The decoder matches keys in any case.
			name, offset = name+strings.ToLower(string(parts.Node().Data))+".", int(parts.Node().Raw.Offset)
		}
		if expression.Kind == unstable.ArrayTable && name == key+"." {
			index--
			if index < 0 {
				return offset
			}
		}
		if expression.Kind != unstable.KeyValue {
			table = name
		} else if strings.HasPrefix(key+".", table+name) { // a prefix, because an inline table holds its keys
			return offset
		}
	}
	return 0
}
