package userschema

import (
	"net/netip"
	"strings"
	"unicode"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/synthls/synthls/internal/base/lazy"
)

var (
	uriCharacters = lazy.Regexp(`^(?:[\w.~:/?#\[\]@!$&'()*+,;=-]|%[[:xdigit:]]{2})*$`)

	templateVariable = `(?:\w|%[[:xdigit:]]{2})(?:\.?(?:\w|%[[:xdigit:]]{2}))*(?::[1-9]\d{0,3}|\*)?`
	uriTemplate      = lazy.Regexp(`^(?:[^\x00-\x20"%<>\\^\x60{|}]|%[[:xdigit:]]{2}|\{[+#./;?&=,!@|]?` +
		templateVariable + `(?:,` + templateVariable + `)*\})*$`)
)

// formats are those that the library lacks or gets wrong.
func (s *Schema) formats() map[string]func(any) bool {
	library := jsonschema.Formats
	isURI := func(text string) bool { return uriCharacters().MatchString(text) && library["uri"](text) }
	isReference := func(text string) bool { return uriCharacters().MatchString(text) && library["uri-reference"](text) }
	formats := map[string]func(any) bool{}
	for name, holds := range map[string]func(string) bool{
		"uri":           isURI,
		"uri-reference": isReference,
		"uri-template":  uriTemplate().MatchString,
		"iri":           func(text string) bool { return isURI(asLetters(text, unicode.IsGraphic)) },
		"iri-reference": func(text string) bool { return isReference(asLetters(text, unicode.IsGraphic)) },
		"idn-email":     func(text string) bool { return library["email"](asLetters(text, isInName)) },
		"idn-hostname":  func(text string) bool { return library["hostname"](asLetters(text, isInName)) },
		"ipv4": func(text string) bool {
			address, _ := netip.ParseAddr(text) // a faulty one is of neither kind
			return address.Is4()
		},
		"regex": func(text string) bool {
			_, err := s.patterns.compile(text)
			return err == nil
		},
	} {
		formats[name] = func(value any) bool {
			text, isString := value.(string)
			return !isString || holds(text)
		}
	}
	return formats
}

func isInName(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) }

// asLetters puts an ASCII letter for each allowed character beyond ASCII, so that an international format can be judged
// as its plain one.
func asLetters(text string, allowed func(rune) bool) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && allowed(r) {
			return 'x'
		}
		return r
	}, text)
}
