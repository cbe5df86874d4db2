package scenario

import (
	"slices"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/reach"
	"github.com/synthls/synthls/schema/jsondoc"
)

// refusedCommit is a commit of a test that names a rule in "refused_by", and that the validator has refused.
type refusedCommit struct {
	written
	number  int
	signed  *commit.Commit
	before  *commit.Data
	refusal *history.Refusal
}

// requireRule fails a run unless the rule that a commit names would refuse it under every model.
func (r *Run) requireRule(rules *reach.Rules, c refusedCommit) {
	name, at := c.refusedBy.Text(), c.refusedBy.Range()
	refusing := rules.Refusing(c.signed, c.before)
	// A commit that posts a model is judged by that one alone, so a rule that fails on it refuses the commit for good.
	ownModelFails := c.signed.Has("model") && c.refusal.Kind == history.RuleFails
	if ownModelFails {
		refusing = append(refusing, reach.RuleNames(c.refusal.Rule.Formula, c.refusal.Rule.Path)...)
	}
	switch known := rules.Names(); {
	case slices.Contains(refusing, name) && rules.Doubt != "":
		r.Undecided = true
		r.fail(CodeInvalid, at, "it is not known whether %s refuses commit %d of test %s: %s", name, c.number, r.ID, rules.Doubt)
	case slices.Contains(refusing, name):
	case r.quiet:
		r.Passed = false
	case !slices.Contains(known, name):
		r.fail(CodeInvalid, at, "test %s cannot run: no rule called %s binds commit %d", r.ID, text.Visible(name), c.number)
		if meant := text.Suggest(name, known); meant != "" {
			r.Findings[len(r.Findings)-1].Message += "; did you mean " + meant + "?"
			r.offer(meant, at, jsondoc.Quote(meant))
		}
	case ownModelFails || !rules.OnlyForbids(name):
		r.Undecided = true
		r.fail(CodeInvalid, at, "commit %d of test %s is refused, but it is not known whether %s would refuse it under every model: %v",
			c.number, r.ID, name, c.refusal)
	case refusing != nil:
		r.fail(CodeFailed, at, "commit %d of test %s is refused by %s, and not by %s", c.number, r.ID, english.Some(refusing), name)
	default:
		r.fail(CodeFailed, at, "commit %d of test %s is refused, but %s does not forbid it, so another model could accept it: %v",
			c.number, r.ID, name, c.refusal)
	}
}
