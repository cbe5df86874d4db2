package config

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/synthls/synthls/internal/text"
)

// explain gives a decoding failure its position and, for an unknown key, a suggestion.
func (f file) explain(err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		var problems []error
		for _, problem := range unknown.Errors {
			line, column := problem.Position()
			key := problem.Key()
			problems = append(problems,
				fmt.Errorf("%s:%d:%d: unknown key %s%s", f.path, line, column, strings.Join(key, "."), suggestion(key[len(key)-1])))
		}
		return errors.Join(problems...)
	}
	if problem, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := problem.Position()
		return fmt.Errorf("%s:%d:%d: %w", f.path, line, column, err)
	}
	return fmt.Errorf("%s: %w", f.path, err)
}

// suggestion finds a key that is misspelt or stands under the wrong table.
func suggestion(name string) string {
	var names []string
	fullKey := map[string]string{}
	var collect func(table reflect.Type, prefix string)
	collect = func(table reflect.Type, prefix string) {
		for field := range table.Fields() {
			if tag := field.Tag.Get("toml"); tag != "" {
				names, fullKey[tag] = append(names, tag), prefix+tag
				if field.Type.Kind() == reflect.Struct {
					collect(field.Type, prefix+tag+".")
				}
			}
		}
	}
	collect(reflect.TypeFor[file](), "")
	collect(reflect.TypeFor[Surface](), "surfaces.")
	if near := text.Suggest(name, names); near != "" {
		return "; did you mean " + fullKey[near] + "?"
	}
	return ""
}

// errorAt reports a problem with a dotted key, at the line that sets it.
func (f file) errorAt(key, format string, args ...any) error {
	line, column := text.NewLines(f.text).Position(f.offsetOf(key))
	return fmt.Errorf("%s:%d:%d: %s %s", f.path, line, column, key, fmt.Sprintf(format, args...))
}

func (f file) offsetOf(key string) int {
	var parser unstable.Parser
	parser.Reset([]byte(f.text))
	table := ""
	for parser.NextExpression() {
		expression := parser.Expression()
		name, offset := "", 0
		for parts := expression.Key(); parts.Next(); {
			name, offset = name+string(parts.Node().Data)+".", int(parts.Node().Raw.Offset)
		}
		if expression.Kind != unstable.KeyValue {
			table = name
		} else if strings.HasPrefix(key+".", table+name) { // a prefix, because an inline table holds its keys
			return offset
		}
	}
	return 0
}
