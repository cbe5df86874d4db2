package review

import (
	"context"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/markdown"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/modality/reach"
	"github.com/synthls/synthls/modality/signing"
	"github.com/synthls/synthls/modality/source"
)

// Bundle returns the review as a Markdown page. The same review always gives the same page.
func (r *Review) Bundle(ctx context.Context) (string, error) {
	b := newBundle(ctx, r)
	b.WriteString("# " + title + "\n")
	b.paragraph("%s", strings.TrimSpace(b.partOnly()+b.headline()+b.findingCount()+" "+b.Sketch()))
	if concerns := b.concerns(); concerns != nil {
		b.paragraph("**Look at these too:** %s.", english.And(concerns))
	}
	rest := b.opening(ctx)
	modelHeading := "Witness Model"
	if r.Outcome == Failed || r.Outcome == Undecided {
		modelHeading = "Candidate Witness Model"
	}
	for _, section := range []struct {
		heading string
		write   func()
	}{
		{"Original Source", b.originalSource},
		{"Rule File", b.ruleFiles},
		{"Extracted Facts", b.extractedFacts},
		{"Source Clause Trace", b.clauseTrace},
		{"Source Facts", b.sourceFacts},
		{"Source Assumptions", b.sourceAssumptions},
		{"Review Checklist", b.checklist},
		{"Extracted Formulas", b.extractedFormulas},
		{"Parser Result", b.parserResult},
		{"Formula Lint", b.formulaLint},
		{"Verifier Result", b.verifierResult},
		{modelHeading, b.witnessModel},
		{"Assumptions", b.assumptions},
		{"Known Gaps", b.knownGaps},
	} {
		b.paragraph("## %s", section.heading)
		section.write()
	}
	if rest != nil {
		b.paragraph("## The Opening, Continued")
	}
	for _, write := range rest {
		write()
	}
	b.contractFiles()
	b.WriteString("\n---\n\n")
	return bundleSeal.apply(b.String()), ctx.Err()
}

// bundle is a page being written, with what several of its sections need.
type bundle struct {
	page
	*Review
	notes []notes
	// whole is the analysis that the opening speaks of. It is nil only if the context has ended.
	whole   *analysis.Analysis
	defeats []analysis.Defeat
	// pending is what the next commit would change, or nil if there is no log or that is not known, for unknownChange.
	pending       *signing.Diff
	unknownChange error
}

// notes are the structured lines and the lints of one file.
type notes struct {
	*source.Document
	file  File
	trace *source.Trace // from its clauses to formulas
	lints []diag.Diagnostic
	lines *text.Lines // of a file that may have lints
}

func newBundle(ctx context.Context, r *Review) *bundle {
	b := &bundle{Review: r, whole: r.entire(ctx)}
	if b.whole != nil && r.isJudged() {
		b.defeats = b.whole.Defeats(ctx)
	}
	if b.whole != nil && b.whole.Log != nil && b.whole.Whole == nil {
		b.pending, b.unknownChange = signing.AgainstLog(ctx, b.whole)
	}
	lints := map[*project.File][]diag.Diagnostic{}
	for _, finding := range r.analysis.About(ctx, analysis.Lints, analysis.Validator, analysis.Posting) {
		lints[finding.File] = append(lints[finding.File], finding.Diagnostic)
	}
	all := &source.Trace{}
	for _, file := range r.commonSources() {
		b.notes = append(b.notes, notes{Document: source.Parse(file.Content), file: r.cite(file), trace: all})
	}
	for _, file := range b.authored() {
		comments, own := source.ParseContract(file.Tree), all
		all.Add(file.Tree, comments)
		if hasFormulas(file) {
			own = &source.Trace{}
			own.Add(file.Tree, comments)
		}
		if text := r.sourceOf(file); text != nil {
			b.notes = append(b.notes, notes{Document: source.Parse(text.Content), file: r.cite(text), trace: own})
		}
		b.notes = append(b.notes, notes{comments, r.cite(file), own, lints[file], file.Lines()})
	}
	return b
}

// partOnly opens the first line of a bundle that could be taken for one of the whole contract.
func (b *bundle) partOnly() string {
	if b.subject.OtherRules == nil {
		return ""
	}
	return "**This bundle covers only some of the contract's rules.** It leaves out those of " +
		english.And(abridged(namesOf(b.subject.OtherRules, func(f File) string { return f.mention() }))) + ". "
}

func (b *bundle) headline() string {
	subject := "The model"
	if b.synthesized {
		subject = "The witness"
	}
	const caveat = " That says nothing of whether the rules capture what was meant: compare each clause with its formula."
	switch {
	case b.Outcome == NotRun:
		return "**A witness was found, but not verified.** Run again with `--verify` before relying on it."
	case b.Outcome == Undecided:
		return "**Undecided: nothing is proved or refuted.** This is not a contract approval. See Verifier Result."
	case b.Outcome == Failed && b.synthesized && b.Witness == "":
		return "**The search found no witness for these rules.** This is not a contract approval. See Verifier Result."
	case b.Outcome == Failed && !b.has(check.Fails) && b.refusal() == nil:
		return "**The contract does not pass its tests.** This is not a contract approval. See Verifier Result."
	case b.Outcome == Failed && !b.has(check.Fails):
		return "**The validator would refuse this contract.** This is not a contract approval. See Verifier Result."
	case b.Outcome == Failed:
		return "**The model breaks its rules.** This is not a contract approval. See Verifier Result for each counterexample."
	case b.subject.At != "":
		subject = "At state " + markdown.Code(b.subject.At) + ", which need not be where it starts, the model"
	}
	object := "every rule"
	if b.subject.OtherRules != nil {
		object = "the rules below"
	}
	verdict := subject + " satisfies " + object + "."
	if b.isCommitPending() { // to its signers, that the rules hold is the least of it
		return "**" + b.gist() + "** " + verdict + b.lateRules() + " That does not make the commit safe to sign."
	}
	return "**" + verdict + b.lateRules() + "**" + caveat
}

// lateRules names those that bind later than the next commit.
func (b *bundle) lateRules() string {
	var late []string
	for _, result := range b.Results {
		if result.Passes() && result.Lateness() != "" {
			late = append(late, b.name(result.Formula)+" at "+markdown.Code(result.Model.States[result.BindsAt[0]]))
		}
	}
	if late == nil {
		return ""
	}
	return " But a rule that binds later than the next commit leaves the commits before it free: " + english.And(abridged(late)) + "."
}

func (b *bundle) findingCount() string {
	var lints, defeats int
	for _, finding := range b.Findings {
		if !reach.IsCode(finding.Code) {
			lints++
		}
	}
	for _, defeat := range b.defeats {
		if defeat.Severity != diag.Hint {
			defeats++
		}
	}
	var counts []string
	if defeats > 0 {
		counts = append(counts, english.Count(defeats, "finding")+" below")
	}
	if lints > 0 {
		counts = append(counts, english.Count(lints, "finding")+" under Formula Lint")
	}
	if b.Outcome != Passed || counts == nil {
		return ""
	}
	return " **But see " + english.And(counts) + ": a pass may mean less than it seems to.**"
}

// concerns counts the warnings further down, which a reader who stops at the verdict would miss.
func (b *bundle) concerns() []string {
	var aboutSource, lints int
	for _, n := range b.notes {
		aboutSource += len(n.Diagnostics()) + len(n.trace.Untraced(n.Document))
		for _, finding := range n.lints {
			if finding.Severity == diag.Warning {
				lints++
			}
		}
	}
	var concerns []string
	if unchecked := b.addedRules(); unchecked > 0 {
		concerns = append(concerns, english.Count(unchecked, "unchecked `add_rule` formula"))
	}
	if aboutSource > 0 {
		concerns = append(concerns, english.Count(aboutSource, "warning")+" about the source's clauses and facts")
	}
	if lints > 0 && b.findingCount() == "" { // the first line has counted them
		concerns = append(concerns, english.Count(lints, "lint warning"))
	}
	return concerns
}
