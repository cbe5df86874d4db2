package lsp

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
)

func frame(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }

func TestABadMessageIsAnsweredAndTheNextIsRead(t *testing.T) {
	for name, test := range map[string]struct{ input, answer string }{
		"malformed JSON":     {frame(`{"jsonrpc": "2.0", "id": `), `"code":-32700`},
		"not a message":      {frame(`[1, 2]`), `"code":-32600`},
		"empty":              {frame(""), `"code":-32700`},
		"no length":          {"Content-Type: text\r\n\r\n{}", "no valid Content-Length"},
		"negative length":    {"Content-Length: -1\r\n\r\n", "no valid Content-Length"},
		"past the limit":     {"Content-Length: 1000000000\r\n\r\n" + strings.Repeat(`"Content-Length: 5",`, 1000), "128 MiB"},
		"past any integer":   {"Content-Length: 99999999999999999999999\r\n\r\n", "128 MiB"},
		"length falls short": {"Content-Length: 3\r\n\r\n" + `{"jsonrpc": "2.0"}`, `"code":-32700`},
		"nested without end": {frame(strings.Repeat("[", 1<<20)), `"code":-32700`},
	} {
		t.Run(name, func(t *testing.T) {
			var answers bytes.Buffer
			ended := false
			input := test.input + frame(`{"jsonrpc": "2.0", "method": "next"}`)
			s := newStream(strings.NewReader(input), &answers, func() { ended = true })

			message, _, err := s.Read(t.Context())
			if next, ok := message.(*jsonrpc2.Notification); !ok || next.Method() != "next" || ended {
				t.Fatalf("read %v, %v", message, err)
			}
			if got := answers.String(); !strings.Contains(got, test.answer) || !strings.Contains(got, `"id":null`) {
				t.Errorf("answered %q", got)
			}
			if _, _, err := s.Read(t.Context()); !errors.Is(err, io.EOF) || !ended {
				t.Errorf("at the end: %v, ended %t", err, ended)
			}
		})
	}
}
