package ide_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/ide"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/ide/modality"
	"github.com/synthls/synthls/internal/workspace"
)

const benchModel = "model/default.modality"

// shape makes the files of a contract that is large in one way.
type shape func(n int) map[string]string

func modelOf(edges ...string) string {
	return "model M {\n  initial q0\n  q0 --> q1\n  " + strings.Join(edges, "\n  ") + "\n}\n"
}

func rulesOf(formulas ...string) (text string) {
	for i, formula := range formulas {
		text += fmt.Sprintf("rule r%d { formula { %s } }\n", i, formula)
	}
	return text
}

func oneSigner() map[string]string {
	return map[string]string{
		benchModel:           modelOf("q1 --> q1: +POST +signed_by(/parties/a.id) -modifies(/parties)"),
		"rules/r.modality":   rulesOf("always([-signed_by(/parties/a.id)] false)"),
		"state/parties/a.id": "12D3KooWa",
	}
}

func manyFiles(name, content string) shape {
	return func(n int) map[string]string {
		files := oneSigner()
		for i := range n {
			number := strings.NewReplacer("#", fmt.Sprint(i))
			files[number.Replace(name)] = number.Replace(content)
		}
		return files
	}
}

var (
	manyRules = manyFiles("rules/r#.modality", "rule s# { formula { always([+modifies(/d/x#) -signed_by(/parties/a.id)] false) } }")
	manyNotes = manyFiles("state/notes/n#.text", "hello")
	manyTests = manyFiles("tests/t#.test.json",
		`{"schema": "synthls-tests/v1", "tests": [{"id": "t#", "commits": [{"post": {"/a.text": "x"}, "signed_by": ["/parties/a.id"]}]}]}`)
)

// manyParties gives each a key, an edge, and a rule that only they write their folder.
func manyParties(n int) map[string]string {
	files := map[string]string{}
	var edges []string
	rules := []string{"always([-any_signed(/parties)] false)", "always([+modifies(/parties) -all_signed(/parties)] false)"}
	for i := range n {
		files[fmt.Sprintf("state/parties/p%d.id", i)] = fmt.Sprint("12D3KooWp", i)
		edges = append(edges, fmt.Sprintf("q1 --> q1: +signed_by(/parties/p%d.id) +post_to_path(/notes/p%[1]d) -modifies(/parties) -SEND", i))
		rules = append(rules, fmt.Sprintf("always([+SEND -signed_by(/parties/p%d.id)] false)", i))
	}
	files[benchModel], files["rules/r.modality"] = modelOf(edges...), rulesOf(rules...)
	return files
}

// manyEdges is a workflow of steps that all differ. If they are not framed, each of them breaks two rules.
func manyEdges(frame string) shape {
	return func(n int) map[string]string {
		files := map[string]string{"rules/r.modality": rulesOf("always([-any_signed(/parties)] false)",
			"always([+modifies(/parties) -all_signed(/parties)] false)", "always([+MODEL -all_signed(/parties)] false)",
			"always(eventually(<+post_to_path(/s/1.text)> true))")}
		var edges []string
		for i := 1; i <= n; i++ {
			files[fmt.Sprintf("state/parties/p%d.id", i%3)] = fmt.Sprint("12D3KooWp", i%3)
			edges = append(edges, fmt.Sprintf("q%d --> q%d: +POST +post_to_path(/s/%[1]d.text) +signed_by(/parties/p%[3]d.id)%[4]s", i, i%n+1, i%3, frame))
		}
		files[benchModel] = modelOf(edges...)
		return files
	}
}

var framedEdges, failingEdges = manyEdges(" -modifies(/parties) -MODEL"), manyEdges("")

// desk is a contract on disk, with its model open.
type desk struct {
	*testing.B
	root, model string
	space       *workspace.Workspace
	strokes     int
}

func newDesk(b *testing.B, files map[string]string) *desk {
	d, disk := &desk{B: b, root: b.TempDir(), model: files[benchModel]}, fstest.MapFS{}
	for name, content := range files {
		disk[name] = &fstest.MapFile{Data: []byte(content)}
	}
	if err := os.CopyFS(d.root, disk); err != nil {
		b.Fatal(err)
	}
	d.space = &workspace.Workspace{FixedRoot: d.root}
	d.keystroke()
	return d
}

func (d *desk) document() feature.Document {
	snapshot := d.space.Snapshot()
	return feature.Document{File: snapshot.Buffer(filepath.Join(d.root, benchModel)), Snapshot: snapshot}
}

// keystroke types inside the model, after which every rule is checked again.
func (d *desk) keystroke() []diag.Diagnostic {
	d.strokes++
	typed := strings.Replace(d.model, "{", "{"+strings.Repeat(" ", d.strokes%2), 1)
	d.space.SetBuffer(&workspace.File{Path: filepath.Join(d.root, benchModel), Text: typed})
	return modality.New().Diagnostics(d.Context(), d.document())
}

func (d *desk) check() {
	if _, err := ide.Check(d.Context(), (&workspace.Workspace{FixedRoot: d.root}).Snapshot(), []string{d.root}); err != nil {
		d.Fatal(err)
	}
}

// lenses follow each keystroke, and wait for the contract's tests.
func (d *desk) lenses() {
	d.keystroke()
	modality.New().Lenses(d.Context(), d.document())
}

func (d *desk) codeAction() {
	findings := slices.DeleteFunc(d.keystroke(), func(finding diag.Diagnostic) bool { return finding.Code != "modality/rule-violated" })
	if fixed := modality.WithFixes(d.Context(), d.document(), findings[:1]); fixed[0].Fixes[0].Title != "Repair the model" {
		d.Fatalf("no repair for %+v", fixed[0].Message)
	}
}

func (d *desk) hover() {
	if modality.New().Hover(d.Context(), d.document(), strings.LastIndex(d.model, "q1")+1) == nil {
		d.Fatal("no hover")
	}
}

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

// BenchmarkContractGrowth reports what some work costs on a large contract over a small one, taking the best time of each.
func BenchmarkContractGrowth(b *testing.B) {
	keystroke := func(d *desk) { d.keystroke() }
	for _, c := range []struct {
		name         string
		shape        shape
		small, large int
		work         func(*desk)
	}{
		{"check/rules", manyRules, 50, 500, (*desk).check},
		{"check/tests", manyTests, 50, 500, (*desk).check},
		{"check/parties", manyParties, 20, 200, (*desk).check},
		{"check/edges", failingEdges, 100, 1000, (*desk).check},
		{"keystroke/rules", manyRules, 50, 500, keystroke},
		{"keystroke/tests", manyTests, 50, 500, (*desk).lenses},
		{"keystroke/parties", manyParties, 20, 200, keystroke},
		{"keystroke/edges", failingEdges, 100, 1000, keystroke},
		{"action/edges", failingEdges, 100, 1000, (*desk).codeAction},
		{"hover/state", manyNotes, 30, 3000, (*desk).hover},
	} {
		b.Run(c.name, func(b *testing.B) {
			small, large := newDesk(b, c.shape(c.small)), newDesk(b, c.shape(c.large))
			quickest := [2]time.Duration{time.Hour, time.Hour}
			for b.Loop() {
				for i, d := range []*desk{small, large} {
					quickest[i] = min(quickest[i], timed(func() { c.work(d) }))
				}
			}
			b.ReportMetric(float64(quickest[1])/float64(quickest[0]), fmt.Sprintf("x/%dx", c.large/c.small))
			b.ReportMetric(quickest[1].Seconds()*1000, "ms/large")
		})
	}
}

// BenchmarkContractKeystroke measures from an edit of the model to its diagnostics, in 16 ms frames at the median.
func BenchmarkContractKeystroke(b *testing.B) {
	for name, files := range map[string]map[string]string{
		"100 parties": manyParties(100), "1000 edges": framedEdges(1000), "1000 failing edges": failingEdges(1000),
	} {
		b.Run(name, func(b *testing.B) {
			d := newDesk(b, files)
			var times []time.Duration
			for b.Loop() {
				times = append(times, timed(func() { d.keystroke() }))
			}
			slices.Sort(times)
			b.ReportMetric(float64(times[len(times)/2])/float64(16*time.Millisecond), "frames/keystroke")
		})
	}
}
