package analysis

import (
	"fmt"
	"strings"

	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/readout"
	"github.com/synthls/synthls/modality/syntax"
)

// Rule is one formula of a contract.
type Rule struct {
	File    *File
	Formula *syntax.Formula
	// Name is the formula's title or, for one without a name, its file's. Title adds the place where two share a Name.
	Name, Title string
	// Query is set for a top-level formula beside a model. It only asks about that model, and binds nobody.
	Query bool
	// Verdicts has one for each model that the rule is checked on.
	Verdicts []*Verdict

	bindsAt string // the state that a comment names
}

var bindsAtComment = lazy.Regexp(`(?i)^//\s*binds at\s+(\w+)\s*\.?\s*$`)

// BindsAt returns where a "// binds at" comment names its state, and false for any other comment.
func BindsAt(source string, comment syntax.Range) (syntax.Range, bool) {
	found := bindsAtComment().FindStringSubmatchIndex(comment.In(source))
	if found == nil {
		return syntax.Range{}, false
	}
	return syntax.Range{Start: comment.Start + found[2], End: comment.Start + found[3]}, true
}

func rulesOf(files []*File) []*Rule {
	var rules []*Rule
	uses := map[string]int{}
	for _, file := range files {
		comments, named, end := file.Tree.Comments, "", 0
		for _, formula := range file.Formulas() {
			rule := &Rule{File: file, Formula: formula, Name: nameOf(file, formula), Query: file.IsQuery(formula)}
			if rule.block().End != end {
				named, end = "", rule.block().End
			}
			for ; len(comments) > 0 && comments[0].Start < formula.Range.End; comments = comments[1:] {
				if state, binds := BindsAt(file.Tree.Text, comments[0]); binds {
					named = state.In(file.Tree.Text)
				}
			}
			rule.bindsAt = named
			rules = append(rules, rule)
			uses[rule.Name]++
		}
	}
	for _, rule := range rules {
		rule.Title = rule.Name
		if uses[rule.Name] > 1 {
			rule.Title += fmt.Sprintf(" (%s:%d)", rule.File.Name, rule.File.Lines().Index(rule.Formula.Head().Start)+1)
		}
	}
	return rules
}

func nameOf(file *File, formula *syntax.Formula) string {
	if formula.Name.Text != "" || formula.Rule != nil && formula.Rule.Name.Text != "" {
		return formula.Title()
	}
	return file.BaseName() + strings.TrimPrefix(formula.Title(), "default")
}

// block returns the text that the rule's verdict depends on: the formula with its anchors.
func (r *Rule) block() syntax.Range {
	if r.Formula.Rule != nil {
		return r.Formula.Rule.Range
	}
	return r.Formula.Range
}

// Verdict is the result of one rule on one model. Steps takes the place of the result's Trace, which has no bound.
type Verdict struct {
	check.Result
	Rule      *Rule
	ModelFile *File
	Steps     []Step
	// Later is, for a rule that fails where it was assumed to bind, a later state at which it would hold.
	Later string

	answer   *answer
	place    placement
	untraced bool
	binding  *check.Binding // nil for a query, and where rules are not placed
}

// Lateness says, of a rule that binds later than the next commit, what that leaves free. It is "" for any other.
func (v *Verdict) Lateness() string {
	if !v.place.late {
		return ""
	}
	return "it binds only at " + v.Model.States[v.place.States[0]] + ", and leaves the commits before that free"
}

// Brief returns Message, and where the rule would hold instead.
func (v *Verdict) Brief() string {
	if v.Later == "" {
		return v.Message
	}
	return v.Message + "; it would hold if it were added at " + v.Later
}

// Explanation returns all that is said of the verdict.
func (v *Verdict) Explanation() string {
	if v.Detail == "" {
		return v.Brief()
	}
	return v.Brief() + ". " + v.Detail
}

// Step is one edge of a counterexample. A gap in the numbers is where steps are left out; the last never is.
type Step struct {
	Number     int // from 1
	Edge       int // into the model's Edges
	StartsLoop bool
}

// The limits on steps: at each end of one trace, and in all the traces of a contract.
const (
	mostStepsAtAnEnd = 50
	mostSteps        = 20_000
)

// TraceLength returns the number of steps in the whole counterexample.
func (v *Verdict) TraceLength() int {
	if len(v.Steps) == 0 {
		return 0
	}
	return v.Steps[len(v.Steps)-1].Number
}

// EdgeText returns the edge of a step as Modality text, shortened if its labels are very many.
func (v *Verdict) EdgeText(step Step) string {
	const mostCharacters = 1000
	return text.Excerpt(readout.EdgeText(v.Model, step.Edge), mostCharacters)
}

func stepsOf(result check.Result) []Step {
	var steps []Step
	for i, edge := range result.Trace {
		if i < mostStepsAtAnEnd || i >= len(result.Trace)-mostStepsAtAnEnd || i == result.Loop {
			steps = append(steps, Step{Number: i + 1, Edge: edge, StartsLoop: i == result.Loop})
		}
	}
	return steps
}

// shareSteps leaves only the last step to the traces that come after the allowance is spent.
func shareSteps(verdicts []*Verdict) {
	left := mostSteps
	for _, v := range verdicts {
		left -= len(v.Steps)
		if left < 0 && len(v.Steps) > 0 {
			v.Steps = v.Steps[len(v.Steps)-1:]
		}
	}
}
