package userschema

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/dlclark/regexp2"

	"github.com/synthls/synthls/internal/base/lazy"
)

// matchTimeout ends a pattern that backtracks without end.
const matchTimeout = 2 * time.Second

// patterns matches ECMA-262 regular expressions, with the u flag.
type patterns struct {
	compiled map[string]*regexp2.Regexp
	ctx      context.Context
	doubt    error // a match was given up, so the document's result means nothing
}

func newPatterns() *patterns {
	return &patterns{compiled: map[string]*regexp2.Regexp{}, ctx: context.Background()}
}

// begin starts on a document.
func (p *patterns) begin(ctx context.Context) { p.ctx, p.doubt = ctx, nil }

func (p *patterns) compile(source string) (*regexp2.Regexp, error) {
	if pattern := p.compiled[source]; pattern != nil {
		return pattern, nil
	}
	translated, err := translate(source)
	if err == nil {
		p.compiled[source], err = regexp2.Compile(translated, regexp2.ECMAScript|regexp2.Unicode)
	}
	if err != nil {
		return nil, fmt.Errorf("the pattern %q cannot be used: %w", source, err)
	}
	p.compiled[source].MatchTimeout = matchTimeout
	return p.compiled[source], nil
}

func (p *patterns) matches(pattern *regexp2.Regexp, text string) bool {
	p.doubt = cmp.Or(p.doubt, context.Cause(p.ctx))
	if p.doubt != nil {
		return false
	}
	matched, err := pattern.MatchString(text)
	if err != nil {
		p.doubt = fmt.Errorf("a pattern took more than %s on one string", matchTimeout)
	}
	return matched
}

// token is the next piece of a pattern: a pair of surrogates, a property, another escape, a group's start, or a character.
var token = lazy.Regexp(`(?s)\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}|\\[pP]\{[^}]*\}|\\.|\(\?<?.|.`)

var foreign = lazy.Regexp(`^(\\[AGZzae]|\(\?[^:=!<])`)

// These mean more, or less, in the library than in ECMA-262.
var outsideClass = map[string]string{
	`.`:  `[^\n\r\u2028\u2029]`,
	`\b`: `(?:(?<=\w)(?!\w)|(?<!\w)(?=\w))`,
	`\B`: `(?:(?<=\w)(?=\w)|(?<!\w)(?!\w))`,
}

// translate spells out where the library's dialect differs, and refuses what only that dialect has.
func translate(source string) (string, error) {
	var translated strings.Builder
	inClass := false
	for source != "" {
		piece := token().FindString(source)
		if inClass && piece[0] == '(' {
			piece = "("
		}
		source = source[len(piece):]
		switch {
		case strings.HasPrefix(piece, `\u`) && len(piece) > 2:
			high, _ := strconv.ParseInt(piece[2:6], 16, 32)
			low, _ := strconv.ParseInt(piece[8:], 16, 32)
			piece = string(rune(0x10000 + (high-0xD800)<<10 + low - 0xDC00))
		case strings.HasPrefix(strings.ToLower(piece), `\p{`):
			piece = piece[:3] + propertyName(piece[3:len(piece)-1]) + "}"
		case foreign().MatchString(piece):
			return "", errors.New(piece + " is not ECMA-262")
		case inClass && piece == "[":
			piece = `\[`
		case piece == "[" || piece == "]":
			inClass = piece == "["
		case !inClass:
			piece = cmp.Or(outsideClass[piece], piece)
		}
		translated.WriteString(piece)
	}
	return translated.String(), nil
}

// propertyName returns the name under which Go's tables have a Unicode property.
func propertyName(name string) string {
	for _, prefix := range []string{"General_Category=", "gc=", "Script=", "sc="} {
		name = strings.TrimPrefix(name, prefix)
	}
	return cmp.Or(unicode.CategoryAliases[name], name)
}
