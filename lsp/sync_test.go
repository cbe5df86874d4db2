package lsp_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/lsp/internal/lsptest"
)

const (
	malformedFact = "source/malformed-fact"
	syntaxError   = "modality/syntax"
)

func TestEditsApplyInOrderWithAnyLineEnding(t *testing.T) {
	for name, newline := range map[string]string{"LF": "\n", "CRLF": "\r\n", "CR": "\r"} {
		t.Run(name, func(t *testing.T) {
			e := lsptest.Start(t, lsptest.Setup{})
			e.OpenText("a.modality", "/* ¶ */ model M { a -> b ?"+newline+"}")
			random := rand.New(rand.NewPCG(1, 2))
			for range 2000 {
				e.Replace("a.modality", "¶", []string{"😀¶", "é¶", "¶x", newline + "¶"}[random.IntN(4)])
			}
			// The error is behind every edit, so it is on its character only if none was lost or reordered.
			got := e.Pushed("a.modality", lsptest.Has(syntaxError))
			if !slices.ContainsFunc(got, func(d lsptest.Diagnostic) bool {
				return d.Code == syntaxError && e.Covered("a.modality", d.Range) == "?"
			}) {
				t.Errorf("%+v", got)
			}
			versions := lsptest.Received[lsptest.Published](e, "textDocument/publishDiagnostics")
			if !slices.IsSortedFunc(versions, func(a, b lsptest.Published) int { return a.Version - b.Version }) {
				t.Error("older diagnostics were published after newer ones")
			}
		})
	}
}

func TestPositionEncodingIsNegotiated(t *testing.T) {
	for encoding, column := range map[string]uint32{"utf-16": 9, "utf-8": 11} {
		e := lsptest.Start(t, lsptest.Setup{Capabilities: object{"general": object{"positionEncodings": []string{"utf-32", encoding}}}})
		e.OpenText("a.modality", "/* 😀 */ ?")
		got := e.Pull("a.modality")
		at := slices.IndexFunc(got, func(d lsptest.Diagnostic) bool { return d.Code == syntaxError })
		if e.Capabilities["positionEncoding"] != encoding || at < 0 || got[at].Range.Start.Character != column {
			t.Errorf("%s: %v, %+v", encoding, e.Capabilities["positionEncoding"], got)
		}
	}
}

func TestAnEditPastTheEndOfALineStopsThere(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{})
	e.OpenText("a.modality", "model M { a -> a\r\n// not here\r\n")
	beyond := object{"line": 0, "character": 500}
	e.Notify("textDocument/didChange", object{
		"textDocument":   object{"uri": e.URI("a.modality"), "version": 2},
		"contentChanges": []object{{"range": object{"start": beyond, "end": beyond}, "text": " }"}},
	})
	if got := e.Pull("a.modality"); len(got) > 0 {
		t.Errorf("%+v", got)
	}
}

func TestALostEditStopsEditsFromTheServer(t *testing.T) {
	const untidy = "model   M { a -> a }"
	e := lsptest.Start(t, lsptest.Setup{Files: "-- a.modality --\n" + untidy})
	e.Open("a.modality")
	e.Notify("textDocument/didChange", object{"textDocument": object{"uri": e.URI("a.modality"), "version": 2}, "contentChanges": "garbled"})

	var edits []lsptest.Edit
	e.Request("textDocument/formatting", e.In("a.modality"), &edits)
	if len(edits) > 0 || !strings.Contains(fmt.Sprint(e.Messages()), "close and reopen") {
		t.Errorf("edits %v, messages %q", edits, e.Messages())
	}

	e.OpenText("a.modality", untidy)
	e.Request("textDocument/formatting", e.In("a.modality"), &edits)
	if len(edits) == 0 {
		t.Error("reopening did not help")
	}
}

func TestUntitledDocumentsWithoutARoot(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{Initialize: object{"rootUri": nil}})
	const address = "untitled:Untitled-1"
	e.Notify("textDocument/didOpen", object{"textDocument": object{
		"uri": address, "languageId": "modality", "version": 0,
		"text": "model M { a -> a [+POST] }\nrule r { formula { always([+POST] false) } }",
	}})
	for _, d := range e.Pushed(address, lsptest.Has("modality/rule-violated")) {
		for _, related := range d.RelatedInformation {
			if related.Location.URI != address {
				t.Errorf("a related place is in %s", related.Location.URI)
			}
		}
	}
}

func TestAnswersUseTheClientsOwnSpelling(t *testing.T) {
	actual, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(actual, link); err != nil {
		t.Fatal(err)
	}
	e := lsptest.Start(t, lsptest.Setup{Root: link, Files: "-- é a:(b)/model/x.modality --\nmodel M { a -> a [+POST] }\n"})
	address := "file://" + link + "/%c3%a9%20a%3A(b)/model/../rules/x.modality"
	e.OpenText(address, "rule r { formula { always([+POST] false) } }")

	violated := e.Pushed(address, lsptest.Has("modality/rule-violated"))[0]
	if got, want := string(violated.RelatedInformation[1].Location.URI), e.URI("é a:(b)/model/x.modality"); got != want {
		t.Errorf("the model is at %s, want %s", got, want)
	}
}
