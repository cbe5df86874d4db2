package lsp_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.lsp.dev/uri"

	"github.com/synthls/synthls/lsp/internal/lsptest"
	"github.com/synthls/synthls/synth/spec/spectest"
)

// BenchmarkBesideTheJSONServer has synthls and vscode-json-language-server take turns on the same spec and schema, as
// processes on stdio with pull diagnostics. Each ratio is our median over theirs.
func BenchmarkBesideTheJSONServer(b *testing.B) {
	jsonServer := os.Getenv("SYNTHLS_JSON_SERVER")
	if jsonServer == "" {
		b.Skip("SYNTHLS_JSON_SERVER does not name vscode-json-language-server")
	}
	lsptest.Binary(b) // so that building it is no part of the first start
	schemaURI := string(uri.File(filepath.Join(lsptest.Checkout(), "schema", "spec.schema.json")))
	for _, size := range []struct {
		name  string
		bytes int
	}{{"100KB", 100_000}, {"1MB", 1_000_000}} {
		b.Run(size.name, func(b *testing.B) {
			const sessions, keystrokes = 3, 20
			text := spectest.Large(size.bytes, schemaURI)
			ours, theirs := &contender{}, &contender{server: []string{jsonServer, "--stdio"}}
			for b.Loop() {
				for range sessions {
					ours.session(b, text, keystrokes)
					theirs.session(b, text, keystrokes)
				}
			}
			compare := func(name, unit string, ours, theirs float64) {
				b.ReportMetric(ours/theirs, name+"-ratio")
				b.ReportMetric(ours, name+"-"+unit)
				b.ReportMetric(theirs, "their-"+name+"-"+unit)
			}
			ms := func(times []time.Duration) float64 { return medianOf(times).Seconds() * 1000 }
			compare("start", "ms", ms(ours.starts), ms(theirs.starts))
			compare("keystroke", "ms", ms(ours.keystrokes), ms(theirs.keystrokes))
			compare("memory", "MiB", ours.memory(), theirs.memory())
		})
	}
}

// contender is a server with what has been measured of it.
type contender struct {
	server             []string // nil for synthls
	starts, keystrokes []time.Duration
	residentKiB        []float64
}

// session opens the spec in a new server, then misspells a key and mends it in turn. Each answer is checked, so neither
// server can be quick by not validating.
func (c *contender) session(b *testing.B, text string, keystrokes int) {
	const name = "large.synth.json"
	e := lsptest.Start(b, lsptest.Setup{Server: c.server, Process: true, Capabilities: pulling, Files: spectest.Files})
	e.OpenText(name, text)
	findings := withoutCeilings(e.Pull(name))
	c.starts = append(c.starts, time.Since(e.Launched))
	if len(findings) > 0 {
		b.Fatalf("%v: the sound spec has findings: %v", c.server, findings)
	}

	// The position is worked out once, as the client's search for it would weigh on both servers' times.
	before, _, _ := strings.Cut(text, spectest.MiddleKey)
	line, column := strings.Count(before, "\n"), len(before)-strings.LastIndex(before, "\n")-1
	for count := range keystrokes {
		mends := count % 2
		change := object{"text": "x"[mends:], "range": object{
			"start": object{"line": line, "character": column},
			"end":   object{"line": line, "character": column + mends},
		}}
		started := time.Now()
		e.Notify("textDocument/didChange", object{
			"textDocument": object{"uri": e.URI(name), "version": count + 2}, "contentChanges": []object{change},
		})
		findings = withoutCeilings(e.Pull(name))
		c.keystrokes = append(c.keystrokes, time.Since(started))
		if (len(findings) == 0) != (mends == 1) {
			b.Fatalf("%v: after keystroke %d the findings are %v", c.server, count, findings)
		}
	}
	c.residentKiB = append(c.residentKiB, residentKiB(b, e.Command.Process.Pid))
	if err := e.Exit(); err != nil {
		b.Fatal(err)
	}
}

func (c *contender) memory() float64 {
	return slices.Sorted(slices.Values(c.residentKiB))[len(c.residentKiB)/2] / 1024
}

// withoutCeilings drops the warning that so large a spec could not run by default, which the other server cannot know.
func withoutCeilings(findings []lsptest.Diagnostic) []lsptest.Diagnostic {
	return slices.DeleteFunc(findings, func(d lsptest.Diagnostic) bool { return d.Code == "spec/ceiling" })
}
