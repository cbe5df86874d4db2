package modality_test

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
	"github.com/synthls/synthls/internal/ide/modality"
	"github.com/synthls/synthls/internal/workspace"
)

// A marker is a comment on the line that it describes: //@ KIND `the text marked` `part of what is said`. KIND is a
// severity, "lens" or "inlay". What is said of a diagnostic includes its code, its related places and what its fixes
// make. Anything but a hint that no marker expects fails the case. A file under unsaved/ is the buffer of its namesake.
var marker = regexp.MustCompile("@ (\\w+) `([^`]*)` `([^`]*)`")

type shown struct {
	kind string
	at   diag.Range
	says string
}

func TestMarkers(t *testing.T) {
	cases, _ := filepath.Glob("testdata/markers/*.txtar")
	if len(cases) == 0 {
		t.Fatal("no cases")
	}
	for _, path := range cases {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			root, snapshot := unpack(t, archive)
			for _, entry := range archive.Files {
				file, err := snapshot.File(filepath.Join(root, strings.TrimPrefix(entry.Name, "unsaved/")))
				if err != nil {
					t.Fatal(err)
				}
				compareMarkers(t, feature.Document{File: file, Snapshot: snapshot})
			}
		})
	}
}

func unpack(t *testing.T, archive *txtar.Archive) (string, *workspace.Snapshot) {
	t.Helper()
	root, space := t.TempDir(), &workspace.Workspace{}
	files, err := txtar.FS(archive)
	if err == nil {
		err = os.CopyFS(root, files)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range archive.Files {
		if name, unsaved := strings.CutPrefix(entry.Name, "unsaved/"); unsaved {
			space.SetBuffer(&workspace.File{Path: filepath.Join(root, name), Text: string(entry.Data)})
		}
	}
	return root, space.Snapshot()
}

func everythingShown(t *testing.T, doc feature.Document) (all []shown) {
	language := modality.New()
	textOf := func(path string) string {
		if path == "" {
			return doc.Text
		}
		file, err := doc.Snapshot.File(path)
		if err != nil {
			t.Fatal(err)
		}
		return file.Text
	}
	isAboutMarker := func(message string) bool { return strings.Contains(message, "the validator refuses a comment") }
	for _, d := range language.Diagnostics(t.Context(), doc) {
		if isAboutMarker(d.Message) {
			continue
		}
		var says strings.Builder
		fmt.Fprintf(&says, "[%s] %s", d.Code, d.Message)
		for _, related := range d.Related {
			fmt.Fprintf(&says, " {%s: %s}", related.Message, related.Range.In(textOf(related.Path)))
		}
		for _, fix := range d.Fixes {
			fixed := text.Apply(textOf(fix.Edits[0].Path), fix.Edits)
			fmt.Fprintf(&says, " <%s> %s", fix.Title, marker.ReplaceAllString(fixed, ""))
		}
		all = append(all, shown{d.Severity.String(), d.Range, says.String()})
	}
	for _, lens := range language.Lenses(t.Context(), doc) {
		all = append(all, shown{"lens", lens.Range, lens.Title})
	}
	for _, hint := range language.Hints(t.Context(), doc) {
		all = append(all, shown{"inlay", diag.Range{Start: hint.Offset, End: hint.Offset}, hint.Label + ": " + hint.Tooltip})
	}
	return all
}

func compareMarkers(t *testing.T, doc feature.Document) {
	t.Helper()
	all, lines := everythingShown(t, doc), doc.Lines()
	expected := make([]bool, len(all))
	for line := range lines.Count() {
		for _, want := range marker.FindAllStringSubmatch(lines.Range(line).In(doc.Text), -1) {
			i := slices.IndexFunc(all, func(s shown) bool {
				return s.kind == want[1] && lines.Index(s.at.Start) == line && s.at.In(doc.Text) == want[2] &&
					strings.Contains(s.says, want[3])
			})
			if i < 0 {
				t.Errorf("%s:%d: missing %s", doc.Path, line+1, want[0])
				continue
			}
			expected[i] = true
		}
	}
	for i, s := range all {
		if !expected[i] && s.kind != "hint" && s.kind != "inlay" {
			t.Errorf("%s:%d: unexpected %s on %q: %s", doc.Path, lines.Index(s.at.Start)+1, s.kind, s.at.In(doc.Text), s.says)
		}
	}
}
