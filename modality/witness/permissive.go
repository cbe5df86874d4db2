package witness

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/internal/core"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
)

// permissive looks for a witness that allows all that the rules allow. It needs no solver: it builds the models that
// some plans call for, from the one that leaves out least, and takes the first that is accepted.
type permissive struct {
	*problem
	ctx     context.Context
	options Options
	meaning *meaning
	// rejected is the first model that was not accepted, and unmet the rules that the first to break any broke.
	rejected form
	unmet    []*syntax.Formula
	timedOut bool
}

// search returns nil if it finds none, which proves nothing.
func (p *permissive) search() *Result {
	for _, stages := range p.stagings() {
		for _, method := range []method{prohibitionsOnly, avoidingDeadEnds, takingSides} {
			if found := p.tryWithFrames(plan{stages: stages, method: method}); found != nil {
				return found
			}
		}
	}
	p.timedOut = p.ctx.Err() != nil
	return nil
}

// failure is the result where no other method can be tried.
func (p *permissive) failure() *Result {
	if p.rejected.text == "" {
		bare := &model{problem: p.problem}
		bare.addEdge(0, 0, nil, nil)
		p.rejected = p.options.forms(bare)[0]
	}
	return &Result{Model: p.rejected.text, States: p.rejected.states, unfit: !p.timedOut, violated: p.unmet}
}

// excuse says why a smallest witness stands in.
func (p *permissive) excuse() string {
	if len(p.unmet) == 0 && p.timedOut {
		return "This is a smallest witness, as time ran out for the model that allows all that the rules allow."
	}
	if len(p.unmet) == 0 {
		return "This is a smallest witness, as the model that allows all that the rules allow would be too large, or does not fit the log."
	}
	return fmt.Sprintf("This is a smallest witness, as the model that allows all that the rules do not prohibit cannot meet %s.",
		p.options.titles(p.unmet))
}

// stagings returns ways to group the rules by the commit that adds them. A log may hold commits that a later rule
// forbids; where it does not, one group makes the plainer model.
func (p *permissive) stagings() [][]ruleSet {
	together := [][]ruleSet{{p.everyRule()}}
	if p.options.AddedBy == nil {
		return together
	}
	var stages []ruleSet
	for index := range p.options.Past {
		added := slices.DeleteFunc(p.everyRule(), func(r int) bool { return p.options.AddedBy(p.rules[r].formula) != index })
		if len(added) > 0 || p.options.Past[index].Has("rule") {
			stages = append(stages, added)
		}
	}
	if len(stages) < 2 {
		return together
	}
	return append(together, stages)
}

// tryWithFrames adds, if the plan needs any, as few labels as let the validator keep track of keys and values. Without
// those it cannot prove that a move stays possible.
func (p *permissive) tryWithFrames(plan plan) *Result {
	built := p.build(plan)
	if built == nil {
		return nil
	}
	if found := p.judge(built); found != nil || p.table.Kind() != theory.Network {
		return found
	}
	plan.framing = p.framesFor(built)
	if len(plan.framing) == 0 {
		return nil
	}
	best := p.judge(p.build(plan))
	for i := len(plan.framing) - 1; i >= 0 && best != nil; i-- {
		fewer := plan
		fewer.framing = slices.Delete(slices.Clone(plan.framing), i, i+1)
		if found := p.judge(p.build(fewer)); found != nil {
			plan, best = fewer, found
		}
	}
	return best
}

// framesFor returns a "-modifies" label for each path that a diamond or an edge reads, those of diamonds first.
func (p *permissive) framesFor(built *construction) (frames []theory.Lit) {
	var moves [][]theory.Lit
	for _, n := range p.nodes {
		if n.op == core.Diamond {
			moves = append(moves, p.guards[n.guard])
		}
	}
	labels := slices.Concat(moves...)
	for _, e := range built.edges {
		labels = append(labels, e.labels...)
	}
	seen := map[string]bool{}
	for _, label := range labels {
		for _, path := range p.pathsRead(label) {
			frame := p.table.Literal(notModifying(path))
			blocks := func(move []theory.Lit) bool { return !p.table.Compatible(move, []theory.Lit{frame}) }
			if !seen[path] && !slices.ContainsFunc(moves, blocks) {
				frames = append(frames, frame)
			}
			seen[path] = true
		}
	}
	return frames
}

// pathsRead takes a folder of signers for the keys in it, if any are known, so that the others can still change.
func (p *permissive) pathsRead(lit theory.Lit) []string {
	label := p.table.Label(lit)
	if theory.Placeholders(label) != nil {
		return nil
	}
	if !theory.IsSignature(label.Name.Text) {
		return p.table.Reads(lit)
	}
	var paths []string
	for _, folder := range p.table.Mentions(lit) {
		keys := keysUnder(p.options.Data, folder)
		if len(keys) == 0 {
			keys = []string{folder}
		}
		paths = append(paths, keys...)
	}
	return paths
}

func keysUnder(data *commit.Data, folder string) []string {
	if data == nil {
		return nil
	}
	return slices.DeleteFunc(data.Paths(), func(path string) bool {
		_, isKey := data.Key(path)
		return !isKey || !theory.Under(path, folder)
	})
}

func notModifying(path string) syntax.Label {
	return syntax.Label{Negative: true, Name: syntax.Ident{Text: "modifies"}, Args: []syntax.Arg{{Kind: syntax.PathArg, Text: path}}}
}

// judge returns the result for a model, or nil if it is not accepted.
func (p *permissive) judge(built *construction) *Result {
	if built == nil {
		return nil
	}
	for _, form := range p.options.forms(built.model) {
		failing, accepted := p.options.judge(p.ctx, form.text, p.formulas(p.everyRule()))
		if accepted {
			return &Result{Outcome: Found, Model: form.text, States: form.states, Permissive: true, Unmet: p.leftOut(built)}
		}
		p.rejected = cmp.Or(p.rejected, form)
		p.blame(failing)
	}
	return nil
}

func (p *permissive) blame(failing []*syntax.Formula) {
	if len(p.unmet) == 0 && p.ctx.Err() == nil {
		p.unmet = failing
	}
}

// leftOut says what the rules allow and the model does not.
func (p *permissive) leftOut(built *construction) (sentences []string) {
	say := func(format string, rules ruleSet) {
		if len(rules) > 0 {
			sentences = append(sentences, fmt.Sprintf(format, p.options.titles(p.formulas(rules))))
		}
	}
	say("It leaves out the commits after which it could not keep %s.", built.guarded)
	say("No one model allows all that %s allows, since that can be met in several ways. The witness takes the first.", built.sided)
	say("It leaves out a commit that acts for several names at once under %s, since an edge speaks of one name.", built.named)
	if built.mostAsked < unlimited {
		sentences = append(sentences, fmt.Sprintf("It leaves out commits that must meet more than %s at once, which would take over %d edges.",
			english.Count(built.mostAsked, "condition"), mostEdges))
	}
	var paths []string
	for _, frame := range built.framing {
		paths = append(paths, p.table.Label(frame).Args[0].Text)
	}
	if len(paths) > 0 {
		sentences = append(sentences, fmt.Sprintf("It leaves out commits that write %s: the validator can prove that a move stays "+
			"possible only while it knows the keys and values that the move needs.", english.Some(paths)))
	}
	return sentences
}
