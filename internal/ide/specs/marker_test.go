package specs

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/workspace"
)

// A case is a txtar archive of a workspace. In its JSON files «this» marks a range and «» a cursor. Each "//@" at the end
// of a line starts an expectation about that line's next mark, with arguments between bars:
//
//	diag | code | part of the message [| the line after the first fix]
//	complete | all labels, in order
//	accept | label | the line afterwards [| the snippet]
//	hover | part of the text, or nothing
//	link | target [| the text that it leads to]
//	rename | new name | each changed line, or the refusal
//
// A finding that no mark expects fails the case, unless the file's name starts with "typing". Every case runs with LF
// and with CRLF. A file under unsaved/ is the editor's buffer of the file of that name.
func TestMarkers(t *testing.T) {
	cases, _ := filepath.Glob("testdata/*.txtar")
	if len(cases) < 4 {
		t.Fatalf("found only the cases %q", cases)
	}
	for _, name := range cases {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for ending, newline := range map[string]string{"LF": "\n", "CRLF": "\r\n"} {
			t.Run(filepath.Base(name)+"/"+ending, func(t *testing.T) { runCase(t, archive, newline) })
		}
	}
}

type mark struct {
	diag.Range
	verb string
	args []string
}

func runCase(t *testing.T, archive *txtar.Archive, newline string) {
	w := &workspace.Workspace{FixedRoot: filepath.Join(t.TempDir(), "é root")}
	marked := map[string][]mark{}
	for _, file := range archive.Files {
		content, marks := readMarks(t, string(file.Data), newline)
		name, unsaved := strings.CutPrefix(file.Name, "unsaved/")
		path := filepath.Join(w.FixedRoot, name)
		if unsaved {
			w.SetBuffer(&workspace.File{Path: path, Text: content})
		} else {
			writeFile(t, path, content)
		}
		if marks != nil || strings.HasSuffix(name, ".json") {
			marked[path] = marks
		}
	}
	for path, marks := range marked {
		snapshot := w.Snapshot()
		file, err := snapshot.File(path)
		if err != nil {
			t.Fatal(err)
		}
		if New().Serves(file) {
			t.Run(filepath.Base(path), func(t *testing.T) { checkMarks(t, feature.Document{File: file, Snapshot: snapshot}, marks) })
		} else if marks != nil {
			t.Errorf("%s is not served", path)
		}
	}
}

func writeFile(t testing.TB, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

var markedRange = regexp.MustCompile("«(.*?)»")

func readMarks(t *testing.T, source, newline string) (content string, marks []mark) {
	for line := range strings.Lines(source) {
		parts := strings.Split(strings.TrimSuffix(line, "\n"), " //@ ")
		code := parts[0]
		for _, expectation := range parts[1:] {
			at := markedRange.FindStringSubmatchIndex(code)
			if at == nil {
				t.Fatalf("no mark for %s", expectation)
			}
			words := strings.Split(expectation, " | ")
			start := len(content) + at[0]
			marks = append(marks, mark{diag.Range{Start: start, End: start + at[3] - at[2]}, words[0], words[1:]})
			code = code[:at[0]] + code[at[2]:at[3]] + code[at[1]:]
		}
		content += code + newline
	}
	return content, marks
}

func checkMarks(t *testing.T, doc feature.Document, marks []mark) {
	language, ctx := New(), t.Context()
	findings := slices.Concat(language.Diagnostics(ctx, doc), language.SlowDiagnostics(ctx, doc))
	for _, m := range marks {
		var got []string
		switch m.verb {
		case "diag":
			if i := slices.IndexFunc(findings, func(d diag.Diagnostic) bool { return d.Range == m.Range }); i >= 0 {
				got = []string{findings[i].Code, abridged(findings[i].Message, m.args[1])}
				if len(m.args) > 2 && findings[i].Fixes != nil {
					got = append(got, changedLines(doc.Text, findings[i].Fixes[0].Edits...)...)
				}
				findings = slices.Delete(findings, i, i+1)
			}
		case "complete":
			for _, offer := range language.Complete(ctx, doc, m.End) {
				got = append(got, offer.Label)
			}
		case "accept":
			for _, offer := range language.Complete(ctx, doc, m.End) {
				if offer.Label == m.args[0] {
					line := changedLines(doc.Text, append(offer.Also, diag.Edit{Range: offer.Replace, NewText: offer.Text})...)
					got = []string{offer.Label, strings.Join(line, ""), offer.Snippet}[:len(m.args)]
				}
			}
		case "hover":
			if hover := language.Hover(ctx, doc, m.Start+1); hover != nil && hover.Range == m.Range {
				got = []string{abridged(strings.Join(strings.Fields(hover.Markdown), " "), strings.Join(m.args, ""))}
			}
		case "link":
			got = linkAt(t, doc, m)
		case "rename":
			got = renameAt(t, doc, m)
		default:
			t.Fatalf("unknown expectation %s", m.verb)
		}
		if line, _ := doc.Lines().Position(m.Start); !slices.Equal(got, m.args) {
			t.Errorf("line %d: %s\n got %s\nwant %s", line, m.verb, strings.Join(got, " | "), strings.Join(m.args, " | "))
		}
	}
	if !strings.HasPrefix(filepath.Base(doc.Path), "typing") {
		for _, finding := range findings {
			t.Errorf("unexpected at %s: %s [%s]", finding.Range.In(doc.Text), finding.Message, finding.Code)
		}
	}
}

// abridged returns the part if the whole has it, so that a failure shows the whole.
func abridged(whole, part string) string {
	if part != "" && strings.Contains(whole, part) {
		return part
	}
	return whole
}

func changedLines(before string, edits ...diag.Edit) (changed []string) {
	old := slices.Collect(strings.Lines(before))
	for line := range strings.Lines(text.Apply(before, edits)) {
		if !slices.Contains(old, line) {
			changed = append(changed, strings.TrimSpace(line))
		}
	}
	return changed
}

func linkAt(t *testing.T, doc feature.Document, m mark) []string {
	for _, link := range New().Links(t.Context(), doc) {
		if link.Range != m.Range {
			continue
		}
		target, _ := filepath.Rel(doc.Root(), link.Path)
		if file, err := doc.Snapshot.File(link.Path); err == nil && link.Offset > 0 {
			return []string{filepath.ToSlash(target), strings.Fields(file.Text[link.Offset:])[0]}
		}
		return []string{filepath.ToSlash(target)}
	}
	return nil
}

func renameAt(t *testing.T, doc feature.Document, m mark) []string {
	found := New().Occurrences(t.Context(), doc, m.Start)
	if found == nil || found.Range != m.Range {
		return nil
	}
	renaming, err := found.Rename(m.args[0])
	if err != nil {
		return []string{m.args[0], err.Error()}
	}
	got := []string{m.args[0]}
	for i, place := range found.Places {
		line := changedLines(doc.Text, renaming.Edits[i])[0]
		got = append(got, fmt.Sprint(line, map[bool]string{true: " (definition)"}[place.Definition]))
	}
	return got
}
