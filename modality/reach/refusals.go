package reach

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/sorted"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/internal/core"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
)

// Rules follows, commit by commit, what a contract's rules forbid under every model. It is not for concurrent use.
type Rules struct {
	// Doubt is why some of them may not bind yet, or "".
	Doubt string

	book    *rulebook
	now     *duties
	waiting []*duty // of a sketch: those that bind once a commit is made
	names   map[*syntax.Formula][]string
	count   int // of the commits so far
	sketch  bool
}

// Rules returns those that bind the contract's next commit. Given some names, it leaves out the rules that have none of them.
func (c *Contract) Rules(wanted ...string) *Rules {
	return c.rulesThat(func(formula *syntax.Formula, postedAt string) bool {
		return wanted == nil || slices.ContainsFunc(wanted, func(name string) bool {
			// The first test is only quicker.
			return (formula.Rule == nil || strings.HasPrefix(name, formula.Rule.Name.Text)) && slices.Contains(RuleNames(formula, postedAt), name)
		})
	})
}

func (c *Contract) rulesThat(isWanted func(formula *syntax.Formula, postedAt string) bool) *Rules {
	r := &Rules{Doubt: c.doubt, book: c.newRulebook(), names: map[*syntax.Formula][]string{}, count: len(c.entries), sketch: c.sketch}
	toReplace := c.weakened.Rule
	r.book.choose = func(formula *syntax.Formula, postedAt string) *syntax.Formula {
		if !isWanted(formula, postedAt) {
			return nil
		}
		names := RuleNames(formula, postedAt)
		if toReplace != nil && isSameRule(formula, toReplace) {
			formula, toReplace = c.weakened.Weaker, nil
		}
		r.names[formula] = append(r.names[formula], names...)
		return formula
	}
	r.now = r.book.follow()[len(c.entries)]
	for _, written := range c.sketchRules {
		if c.fileOf == nil || c.fileOf(written) == "" {
			continue
		}
		switch formula := r.book.choose(written, c.fileOf(written)); {
		case formula == nil:
		case check.StartsAtParent(formula) && r.count == 0:
			r.waiting = append(r.waiting, r.book.add(formula)...)
		default:
			r.now = r.book.set(slices.Concat(r.now.all, r.book.add(formula)))
		}
	}
	return r
}

// isSameRule goes by the text, since a posted rule is read anew.
func isSameRule(a, b *syntax.Formula) bool {
	return a.Range.In(a.Source) == b.Range.In(b.Source) && a.Title() == b.Title()
}

// Replacing returns the contract for which Rules reads a weaker formula in the place of one of its own.
func (c *Contract) Replacing(rule, weaker *syntax.Formula) *Contract {
	replaced := *c
	replaced.weakened = Weakening{Rule: rule, Weaker: weaker}
	return &replaced
}

// Filed returns a sketch that knows the file of each rule, as no commit has posted them. Rules leaves out those that get "".
func (c *Contract) Filed(fileOf func(*syntax.Formula) string) *Contract {
	filed := *c
	filed.fileOf = fileOf
	return &filed
}

// RuleNames returns the names of a formula that was posted at a path: its own, then its rule's. A rule without a name goes
// by its file.
func RuleNames(formula *syntax.Formula, postedAt string) []string {
	names := []string{formula.Title()}
	if formula.Rule == nil {
		return names
	}
	names = append(names, formula.Rule.Title())
	file := strings.TrimSuffix(path.Base(postedAt), path.Ext(postedAt))
	if formula.Rule.Name.Text == "" && postedAt != "" {
		for i, name := range names {
			if rest, unnamed := strings.CutPrefix(name, "default"); unnamed && (rest == "" || rest[0] == '.') {
				names[i] = file + rest
			}
		}
	}
	return slices.Compact(names)
}

// Follow goes on past a commit that was accepted, given the data before it.
func (r *Rules) Follow(entry history.Entry, before *commit.Data) {
	r.now = r.book.set(slices.Concat(r.book.after(r.now, &entry.Commit, before).all, r.waiting))
	r.waiting = nil
	if entry.Has("rule") && !r.sketch {
		r.now = r.book.set(slices.Concat(r.now.all, r.book.posted(r.count, entry)))
	}
	r.count++
}

// Names returns those of all the rules, sorted.
func (r *Rules) Names() []string {
	return sorted.Set(slices.Collect(maps.Values(r.names))...)
}

// Refusing returns the names of the rules that are proved to refuse the next commit under every model, sorted.
func (r *Rules) Refusing(next *commit.Commit, data *commit.Data) (names []string) {
	for _, ban := range r.now.bans {
		if next.TakesStep() && next.Takes(ban.labels, data) {
			names = append(names, r.names[ban.rule.formula]...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// OnlyForbids reports whether Refusing tells all that the rules with a name refuse. One that asks for something to stay
// possible may refuse more, and so may one whose path variables span several commits.
func (r *Rules) OnlyForbids(name string) bool {
	for formula, names := range r.names {
		if !slices.Contains(names, name) {
			continue
		}
		nodes, obstacle := core.Lower(theory.New(theory.Network), formula.Expr)
		if obstacle != nil || slices.ContainsFunc(nodes, func(n core.Node) bool { return n.Op == core.Diamond || n.Op == core.Lfp }) {
			return false
		}
		if slices.ContainsFunc(r.book.ahead(r.book.add(formula)), func(d *duty) bool { return !d.bans && theory.Variables(d.labels) != nil }) {
			return false
		}
	}
	return true
}
