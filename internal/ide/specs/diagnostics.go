package specs

import (
	"context"
	"slices"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/schema/jsondoc"
	"github.com/synthls/synthls/synth/spec/specrules"
)

// An analysis of the workspace runs on the keystroke if it fits a budget of a few milliseconds, and else among the slow
// diagnostics. A large document needs those milliseconds for itself.
const (
	largeDocument = 32 << 10
	usualBudget   = 2000
	smallBudget   = 100
	slowBudget    = 5_000_000
)

// An analysis looks at the workspace. Its findings count only if it did not spend its budget.
type analysis func(*files, *budget) []diag.Diagnostic

func analysesOf(format *jsondoc.Format) []analysis {
	switch format {
	case jsondoc.Evidence:
		return nil
	case jsondoc.DesiredState:
		return []analysis{reviewContract}
	}
	return []analysis{reviewFiles, tryOperations}
}

var review = workspace.Derive(func(file *workspace.File) []diag.Diagnostic {
	return specrules.Review(Parse(file), FormatOf(file))
})

// Diagnostics returns the findings about the text, and those about the workspace that are quick to make.
func (*Language) Diagnostics(ctx context.Context, doc feature.Document) []diag.Diagnostic {
	findings := slices.Clone(review(doc.File))
	eachAnalysis(doc, func(analyse analysis, f *files) {
		quick, _ := within(keystrokeBudget(ctx, doc), analyse, f)
		findings = append(findings, quick...)
	})
	diag.Sort(findings)
	return findings
}

// SlowDiagnostics returns the findings of the analyses that Diagnostics had to give up.
func (*Language) SlowDiagnostics(ctx context.Context, doc feature.Document) []diag.Diagnostic {
	var findings []diag.Diagnostic
	eachAnalysis(doc, func(analyse analysis, f *files) {
		quick, whole := within(keystrokeBudget(ctx, doc), analyse, f)
		if whole {
			return
		}
		slow, whole := within(&budget{left: slowBudget, ctx: ctx, asksGit: true}, analyse, f)
		slow = slices.DeleteFunc(slow, func(d diag.Diagnostic) bool {
			return slices.ContainsFunc(quick, func(shown diag.Diagnostic) bool { return shown.Range == d.Range && shown.Code == d.Code })
		})
		if !whole {
			slow = []diag.Diagnostic{diag.New(diag.Warning, "spec/not-checked", diag.Range{},
				"this document names too many files or operations to try them all before a run")}
		}
		findings = append(findings, slow...)
	})
	return findings
}

func keystrokeBudget(ctx context.Context, doc feature.Document) *budget {
	if len(doc.Text) > largeDocument {
		return &budget{left: smallBudget, ctx: ctx}
	}
	return &budget{left: usualBudget, ctx: ctx}
}

func eachAnalysis(doc feature.Document, run func(analysis, *files)) {
	if Parse(doc.File).Damaged() {
		return
	}
	if f := openFiles(doc); f != nil {
		defer f.close()
		for _, analyse := range analysesOf(FormatOf(doc.File)) {
			run(analyse, f)
		}
	}
}

func within(b *budget, analyse analysis, f *files) (findings []diag.Diagnostic, whole bool) {
	findings = analyse(f, b)
	if b.spent() {
		return nil, false
	}
	return findings, !b.neededGit
}

// sureWithoutGit are the findings that stand whatever turns out to be ignored.
var sureWithoutGit = []string{"spec/missing-file", "spec/not-a-file", "spec/outside-root", "spec/unmatched-validator", "spec/omitted-files"}

func reviewFiles(f *files, b *budget) []diag.Diagnostic {
	ignores := git.NewIgnores(b.ctx, pathset.Real(f.root.Name()))
	seen := specrules.Workspace{FS: meteredFS{f.root.FS(), b}, Ignored: ignores.Has}
	if !b.asksGit {
		seen.Ignored = func(string) bool { b.neededGit = true; return false }
	}
	seen.Ceilings.Profile, seen.Ceilings.Most = f.doc.Snapshot.Ceilings(f.root.Name())
	findings := specrules.ReviewFiles(Parse(f.doc.File), FormatOf(f.doc.File), seen)
	if b.neededGit {
		return slices.DeleteFunc(findings, func(d diag.Diagnostic) bool { return !slices.Contains(sureWithoutGit, d.Code) })
	}
	if err := ignores.Err(); err != nil {
		return []diag.Diagnostic{diag.New(diag.Warning, "spec/not-checked", diag.Range{}, "the files cannot be listed: %v", err)}
	}
	return findings
}
