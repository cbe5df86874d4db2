package analysis

import (
	"fmt"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
)

const codeModelOnly = "modality/model-only-guard"

// modelOnlyGuards finds signatures that a model asks for and no rule does, where someone else can replace that model.
func (a *Analysis) modelOnlyGuards(file *File) (findings []diag.Diagnostic) {
	if a.IsSketch {
		return nil
	}
	verdicts := slices.DeleteFunc(slices.Clone(a.VerdictsOn(file)), func(v *Verdict) bool { return v.Rule.Query })
	if len(verdicts) == 0 || slices.ContainsFunc(verdicts, func(v *Verdict) bool { return !v.Passes() }) {
		return nil
	}
	asked, reported := a.ruleKeys(), []string(nil)
	v := verdicts[0]
	r := a.reachOf(v)
	replacement := syntax.Label{Name: syntax.Ident{Text: "MODEL"}}
	for spelling, labels := range v.Model.LabelSets {
		for _, label := range labels {
			key, _ := keyPath(label)
			isAsked := func(other string) bool { return theory.Under(key, other) || theory.Under(other, key) }
			if key == "" || label.Negative || !r.spellings[spelling] || slices.ContainsFunc(asked, isAsked) || slices.Contains(reported, key) || len(findings) == mostOfAKind {
				continue
			}
			reported = append(reported, key)
			replacing := r.graph.Allowing(r.states, []syntax.Label{replacement, theory.Opposite(label)})
			if !slices.ContainsFunc(labels, check.IsMove) {
				// The edge only lets one more party in. That those whom the rules trust can end that is no oversight.
				replacing = slices.DeleteFunc(replacing, func(edge int) bool {
					return slices.ContainsFunc(v.Model.LabelSets[v.Model.Edges[edge].LabelSet], func(other syntax.Label) bool {
						signer, _ := keyPath(other)
						return !other.Negative && slices.Contains(asked, signer)
					})
				})
			}
			if len(replacing) > 0 {
				finding := diag.New(diag.Warning, codeModelOnly, label.Range, "no rule asks for %s, and a commit on %s can replace this model without it",
					label.Atom(), r.graph.EdgeName(replacing[0]))
				finding.Fixes = ruleFix(v, file, r, labels, label)
				findings = append(findings, finding)
			}
		}
	}
	return findings
}

func (a *Analysis) keysOfRules() (keys []string) {
	for _, rule := range a.Rules {
		for e := range rule.Formula.Expr.All() {
			for _, label := range e.Labels {
				if key, _ := keyPath(label); key != "" && !rule.Query && !slices.Contains(keys, key) {
					keys = append(keys, key)
				}
			}
		}
	}
	return keys
}

// ruleFix writes the rule that an edge suggests: its moves need its signature. If the model does not satisfy that yet, the
// title says so.
func ruleFix(v *Verdict, file *File, r reach, edge []syntax.Label, signature syntax.Label) []diag.Fix {
	target := v.Rule.File
	if target.Logged != nil {
		return nil
	}
	guard := slices.DeleteFunc(slices.Clone(edge), func(label syntax.Label) bool { return !check.IsMove(label) || theory.Placeholders(label) != nil })
	if len(guard) == 0 {
		guard = []syntax.Label{{Name: syntax.Ident{Text: "MODEL"}}}
	}
	guard = append(guard, theory.Opposite(signature))
	formula := "always([" + syntax.LabelText(guard) + "] false)"
	title := "Write the rule " + formula
	if r.graph.Allows(r.spellings, guard) {
		title += ", which the model must then be made to satisfy"
	}
	content := target.Tree.Text
	written := fmt.Sprintf("\nrule signed_%d {\n  formula {\n    %s\n  }\n}\n", len(target.Tree.Rules)+1, formula)
	return []diag.Fix{{Title: title, Edits: []diag.Edit{{
		Path: pathFrom(file, target), Range: diag.Range{Start: len(content), End: len(content)},
		NewText: strings.ReplaceAll(written, "\n", text.Newline(content)),
	}}}}
}
