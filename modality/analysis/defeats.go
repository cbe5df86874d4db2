package analysis

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/reach"
	"github.com/synthls/synthls/modality/scenario"
	"github.com/synthls/synthls/modality/syntax"
)

// Defeat is a finding of the search over commits.
type Defeat struct {
	Finding
	// Claim is the message without the run.
	Claim string
	// About is the path that it concerns, if there is one. With the code, that tells it from the others.
	About string
	// Signers is the real number, for an escalation.
	Signers int
	// Run shows it, and may be empty.
	Run history.Run
	// Accepted is the entry of a tests file that accepts it, or nil.
	Accepted *scenario.Acceptance
}

// Search returns the contract for questions about what signers can reach, beginning where a test does. It fails if a
// validator might never come that far. KeyPaths are as for Beginning.
func (a *Analysis) Search(ctx context.Context, keyPaths ...string) (*reach.Contract, error) {
	start, err := a.Beginning(ctx, keyPaths...)
	if err != nil {
		return nil, err
	}
	if stop := a.StopsValidator(ctx); stop != "" || a.TooLarge != "" {
		return nil, errors.New("the contract does not pass: " + stop + a.TooLarge)
	}
	return a.SearchFrom(start), ctx.Err()
}

// SearchFrom is Search for a state that Beginning returned, whether or not the contract passes.
func (a *Analysis) SearchFrom(start *history.State) *reach.Contract {
	if a.Validated {
		for _, v := range a.Verdicts {
			if _, committed := a.Committed(v.Rule.File); !committed && v.Rule.bindsAt != "" && !slices.Equal(v.BindsAt, start.States) {
				return reach.New(start).InDoubt(fmt.Sprintf("%s is only to be added at %s, and binds nobody until then", v.Rule.Title, v.Rule.bindsAt))
			}
		}
		return reach.New(start)
	}
	var holding []*syntax.Formula
	for _, v := range a.Verdicts {
		if v.Model == start.Model && v.Passes() && !v.Rule.Query {
			holding = append(holding, v.Formula)
		}
	}
	return reach.Sketch(start, holding).Filed(func(formula *syntax.Formula) string { return a.RuleOf(formula).fileFromStart() })
}

// fileFromStart returns the name of a rule's file, or "" if the rule is only to be added at some later state.
func (r *Rule) fileFromStart() string {
	if slices.ContainsFunc(r.Verdicts, func(v *Verdict) bool { return v.place.late }) {
		return ""
	}
	return r.File.Name
}

// IsDraft reports whether the contract has neither keys nor a log.
func (a *Analysis) IsDraft() bool {
	isKey := func(path string) bool { return strings.HasSuffix(path, ".id") }
	return a.Log == nil && !slices.ContainsFunc(a.Data().Paths(), isKey)
}

// searchOfAll is Search for the whole contract, with keys made up for a draft. It returns nil if there can be none, or if
// some rule is not about the governing model.
func (a *Analysis) searchOfAll(ctx context.Context) *reach.Contract {
	_, model, err := a.Governing()
	if err != nil || a.At != "" {
		return nil
	}
	for _, rule := range a.Rules {
		if !rule.Query && !slices.ContainsFunc(rule.Verdicts, func(v *Verdict) bool { return v.Model == model }) {
			return nil
		}
	}
	search, _ := a.Search(ctx, a.DraftKeys()...) // other findings say why there is none
	return search
}

// DraftKeys returns the paths at which a draft is given made-up keys, and nil for any other contract.
func (a *Analysis) DraftKeys() []string {
	_, model, err := a.Governing()
	if err != nil || !a.IsDraft() {
		return nil
	}
	lists := slices.Clip(model.LabelSets)
	for _, rule := range a.Rules {
		for e := range rule.Formula.Expr.All() {
			lists = append(lists, e.Labels)
		}
	}
	return reach.DraftKeys(lists)
}

// Defeats returns the ways in which the contract can be defeated, or is stuck, whether or not its author accepts them.
func (a *Analysis) Defeats(ctx context.Context) []Defeat {
	return a.defeats.get(ctx, func() (defeats []Defeat) {
		if a.Whole != nil {
			return a.defeatsOfWhole(ctx)
		}
		search := a.searchOfAll(ctx)
		if search == nil || !slices.ContainsFunc(a.Rules, func(rule *Rule) bool { return !rule.Query }) && a.IsDraft() {
			return nil
		}
		for _, found := range search.Findings(ctx, a.IsDraft()) {
			defeats = append(defeats, a.defeat(found))
		}
		return defeats
	})
}

// KnownDefeats is Defeats for a reader that must not wait for the search.
func (a *Analysis) KnownDefeats() []Defeat { return a.defeats.ifKnown() }

// defeatsOfWhole is for a part of a contract, whose other rules may well close what the part leaves open.
func (a *Analysis) defeatsOfWhole(ctx context.Context) (defeats []Defeat) {
	whole := a.whole(ctx)
	if whole == nil || a.Synthesized {
		return nil
	}
	for _, defeat := range whole.Defeats(ctx) {
		files := a.Files()
		if i := slices.IndexFunc(files, func(file *File) bool { return file.Path == defeat.File.Path }); i >= 0 {
			defeat.File = files[i]
			defeats = append(defeats, defeat)
		}
	}
	return defeats
}

func (a *Analysis) defeat(found reach.Finding) Defeat {
	d := Defeat{Claim: found.Message, About: found.About, Signers: found.Signers, Run: found.Run}
	d.Diagnostic = diag.New(diag.Warning, found.Code, diag.Range{}, "%s", found.Message)
	d.File, d.Range = a.locate(found.Site)
	if len(found.Run.Moves) > 0 {
		d.Message += ". The run: " + reach.Outline(found.Run)
	}
	switch {
	case !a.Validated:
		d.Severity = diag.Hint
	case found.Code == reach.CodeUndecided, found.Unfinished && a.IsDraft():
		d.Severity = diag.Info
	}
	if found.Remedy != nil {
		d.Fixes = a.fixesFor(d.File, found)
	}
	for _, file := range a.Tests {
		for i, acceptance := range a.acceptances(file) {
			if acceptance.Covers(found) {
				d.Accepted = &a.acceptances(file)[i]
			}
		}
	}
	return d
}

func (a *Analysis) acceptances(file *File) []scenario.Acceptance {
	if file.Unread != nil || diag.HasErrors(a.TestErrors(file)) {
		return nil
	}
	return a.byFile[file].tests.parsed().Accepted
}

// locate finds the file of a place in a posted text. What only the log has is told of at the model.
func (a *Analysis) locate(site reach.Site) (*File, diag.Range) {
	modelFile, model, _ := a.Governing()
	if site.Formula == nil && modelFile.Logged == nil {
		return modelFile, site.Range
	}
	for _, exactly := range []bool{true, false} {
		for _, rule := range a.Rules {
			switch {
			case site.Formula == nil || rule.File.Logged != nil:
			case exactly && rule.Formula.Source == site.Formula.Source:
				return rule.File, site.Range
			case !exactly && rule.Formula.Expr.String() == site.Formula.Expr.String():
				return rule.File, rule.Formula.Head()
			}
		}
	}
	if modelFile.Logged == nil {
		return modelFile, model.Head()
	}
	if files := a.Given.Files(); len(files) > 0 {
		return files[0], diag.Range{}
	}
	return modelFile, model.Head()
}

// fixesFor returns the edits of a remedy, for a finding in some file. After them, the search runs again.
func (a *Analysis) fixesFor(from *File, found reach.Finding) []diag.Fix {
	remedy := found.Remedy
	if remedy.Path != "" {
		return a.valueFix(remedy)
	}
	modelFile, model, _ := a.Governing()
	target := a.fileForNewRule(from)
	if target == nil || modelFile.Logged != nil && len(remedy.Labels) > 0 {
		return nil
	}
	written := fmt.Sprintf("\nrule %s {\n  formula {\n    %s\n  }\n}\n", a.unusedRuleName(found), remedy.Formula)
	end := diag.Range{Start: len(target.Content), End: len(target.Content)}
	fix := diag.Fix{Title: "Add the rule " + remedy.Formula}
	for edge := range model.Edges {
		if labels := remedy.Labels[edge]; labels != nil {
			edit := model.AddLabels(&model.Edges[edge], labels)
			edit.Path = pathFrom(from, modelFile)
			fix.Edits = append(fix.Edits, edit)
		}
	}
	if fix.Edits != nil {
		fix.Title += ", and the labels that the model needs for it"
	}
	fix.Edits = append(fix.Edits, diag.Edit{Path: pathFrom(from, target), Range: end, NewText: strings.ReplaceAll(written, "\n", text.Newline(target.Content))})
	return []diag.Fix{fix}
}

// fileForNewRule prefers the finding's own file, and one that has not been committed, since a changed file is posted again.
func (a *Analysis) fileForNewRule(from *File) (best *File) {
	rank := func(file *File) (rank int) {
		if _, committed := a.Committed(file); !committed {
			rank += 2
		}
		if file == from {
			rank++
		}
		return rank
	}
	for _, rule := range a.Rules {
		if rule.File.Logged == nil && !rule.Query && (best == nil || rank(rule.File) > rank(best)) {
			best = rule.File
		}
	}
	return best
}

var notInNames = lazy.Regexp(`[^A-Za-z0-9]+`)

func (a *Analysis) unusedRuleName(found reach.Finding) string {
	subject := strings.Trim(notInNames().ReplaceAllString(found.About, "_"), "_")
	switch {
	case strings.Contains(found.Remedy.Formula, "+MODEL") || subject == "":
		subject = "terms"
	case strings.Contains(found.Remedy.Formula, "+REPOST"):
		subject = "reposts"
	}
	name := "guard_" + subject
	for i := 2; slices.ContainsFunc(a.Rules, func(rule *Rule) bool { return rule.Name == name }); i++ {
		name = fmt.Sprintf("guard_%s_%d", subject, i)
	}
	return name
}

func (a *Analysis) valueFix(remedy *reach.Remedy) []diag.Fix {
	if a.State == nil {
		return nil
	}
	for _, file := range a.State.Files {
		if file.PostedAs == remedy.Path && strings.TrimSpace(file.Content) == remedy.Text {
			// In quotes it is JSON, and so survives an editor that ends every file with a line break.
			edit := diag.Edit{Path: file.Path, Range: diag.Range{End: len(file.Content)}, NewText: commit.Canonical(remedy.Text)}
			return []diag.Fix{{Title: "Write " + edit.NewText + " in " + file.Name, Edits: []diag.Edit{edit}}}
		}
	}
	return nil
}

// defeatFindings leaves out what the author has accepted, and names each acceptance that is of no finding.
func (a *Analysis) defeatFindings(ctx context.Context) (findings []Finding) {
	defeats := a.Defeats(ctx)
	for _, defeat := range defeats {
		if defeat.Accepted == nil {
			findings = append(findings, defeat.Finding)
		}
	}
	for _, file := range a.Tests {
		acceptances := a.acceptances(file)
		for i := range acceptances {
			isUsed := slices.ContainsFunc(defeats, func(d Defeat) bool { return d.Accepted == &acceptances[i] })
			if !isUsed && a.Whole == nil && a.searchOfAll(ctx) != nil {
				findings = append(findings, Finding{File: file, Diagnostic: diag.New(diag.Info, codeNothingToAccept, acceptances[i].Range,
					"the contract has no such finding, so this accepts nothing")})
			}
		}
	}
	return findings
}

const codeNothingToAccept = "modality/nothing-to-accept"

// acceptedDefeats tells a reviewer what the author has accepted, and why.
func (a *Analysis) acceptedDefeats(ctx context.Context) (findings []Finding) {
	for _, defeat := range a.Defeats(ctx) {
		if defeat.Accepted != nil {
			defeat.Severity, defeat.Fixes = diag.Info, nil
			defeat.Message = fmt.Sprintf("accepted, for the reason “%s”: %s", text.Visible(defeat.Accepted.Reason), defeat.Message)
			findings = append(findings, defeat.Finding)
		}
	}
	return findings
}
