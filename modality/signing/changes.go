package signing

import (
	"fmt"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/markdown"
	"github.com/synthls/synthls/internal/base/sorted"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/modality/reach"
	"github.com/synthls/synthls/modality/readout"
)

// Changes is the part of a Diff that takes no search.
type Changes struct {
	Keys         []Change `json:"keys"`
	Values       []Change `json:"values"`
	RulesAdded   []Rule   `json:"rules_added"`
	RulesRemoved []Rule   `json:"rules_removed"`
	// NewModel says that the model's text differs, whether or not its meaning does.
	NewModel bool `json:"new_model"`
}

// Change is a path that holds something else.
type Change struct {
	Path string `json:"path"`
	// Kind is "added", "replaced" or "removed".
	Kind    string `json:"change"`
	Before  any    `json:"before"`
	After   any    `json:"after"`
	Message string `json:"message"`
	// Unasked says that the holder of a key that goes need not sign the commit.
	Unasked bool `json:"unasked,omitempty"`
}

// Rule is one that only one version has.
type Rule struct {
	Name    string `json:"name"`
	File    string `json:"file"`
	Formula string `json:"formula"`
	// Says is the formula in English.
	Says string `json:"says"`
	// BindsAt is the state that a comment names, if that leaves commits before it free.
	BindsAt string `json:"binds_at,omitempty"`
}

// Pending returns what the pending commit of a contract with a log writes and adds.
func Pending(a *analysis.Analysis) Changes {
	changes := changesOfData(a.Log.Data, a.Data())
	inForce := map[string]bool{}
	for _, rule := range a.Rules {
		if _, committed := a.Committed(rule.File); committed && isLasting(rule.Formula) {
			inForce[reach.Normalized(rule.Formula.Expr)] = true
		}
	}
	// A file that was edited is posted whole. A rule of it that always holds already adds nothing.
	for _, rule := range a.Rules {
		if _, committed := a.Committed(rule.File); !committed && !rule.Query && !inForce[reach.Normalized(rule.Formula.Expr)] {
			changes.RulesAdded = append(changes.RulesAdded, ruleOf(rule))
		}
	}
	if a.State != nil {
		changes.markReposts(a.State.Writes)
	}
	file, _, err := a.Governing()
	changes.NewModel = err == nil && !a.IsLoggedModel(file)
	return changes
}

func (c Changes) markReposts(writes []commit.Action) {
	reposted := map[string]bool{}
	for _, write := range writes {
		reposted[write.Path] = write.Is("repost")
	}
	for _, list := range [][]Change{c.Keys, c.Values} {
		for i := range list {
			if reposted[list[i].Path] {
				list[i].Message += ", by a repost from another contract"
			}
		}
	}
}

func between(base, a *analysis.Analysis) Changes {
	changes := changesOfData(base.Data(), a.Data())
	changes.RulesAdded, changes.RulesRemoved = rulesOnlyIn(a, base), rulesOnlyIn(base, a)
	old, _, oldErr := base.Governing()
	file, _, err := a.Governing()
	changes.NewModel = err == nil && (oldErr != nil || !project.SameText(old, file))
	return changes
}

func rulesOnlyIn(a, other *analysis.Analysis) []Rule {
	meaning := func(in *analysis.Analysis, rule *analysis.Rule) string {
		return fmt.Sprint(reach.Normalized(rule.Formula.Expr), commitsLeftFree(in, rule))
	}
	only, known := []Rule{}, map[string]bool{}
	for _, rule := range other.Rules {
		if !rule.Query {
			known[meaning(other, rule)] = true
		}
	}
	for _, rule := range a.Rules {
		if !rule.Query && !known[meaning(a, rule)] {
			only = append(only, ruleOf(rule))
		}
	}
	return only
}

// commitsLeftFree returns how many steps from the start a rule binds, if that is late, and else 0. Unlike the name of
// that state, it stays the same when states are renamed.
func commitsLeftFree(a *analysis.Analysis, rule *analysis.Rule) (steps int) {
	for _, v := range rule.Verdicts {
		if v.Lateness() != "" {
			return a.StepsToBinding(v)
		}
	}
	return 0
}

func ruleOf(rule *analysis.Rule) Rule {
	described := Rule{Name: rule.Name, File: rule.File.Name, Formula: rule.Formula.Expr.String(), Says: markdown.Plain(readout.Says(rule.Formula.Expr))}
	for _, v := range rule.Verdicts {
		if v.Lateness() != "" {
			described.BindsAt = v.Model.States[v.BindsAt[0]]
			described.Says += "; but " + v.Lateness()
		}
	}
	return described
}

// IsKeyPath reports whether a path is one that holds a key.
func IsKeyPath(name string) bool { return strings.HasSuffix(name, ".id") }

// isDamaged finds a peer id with a slip or a line break in it. The validator stores that, as it looks only at the start.
func isDamaged(key string) bool {
	return strings.HasPrefix(key, "12D3KooW") && commit.PublicKey(key) == nil
}

// Shown returns a stored value as it is told of.
func Shown(value any) string { return text.Excerpt(commit.Canonical(value), mostShown) }

// In characters: what is shown of a value, of the part of it that changes, and on either side of that part.
const mostShown, mostShownOfChange, shownAround = 100, 1000, 30

// contrast tells of two values. Of long ones it shows the part that differs, and says so if that is too long as well.
func contrast(before, after any) string {
	was, is := []rune(commit.Canonical(before)), []rune(commit.Canonical(after))
	if max(len(was), len(is)) <= mostShown {
		return " from " + string(was) + " to " + string(is)
	}
	shorter, sameStart, sameEnd := min(len(was), len(is)), 0, 0
	for sameStart < shorter && was[sameStart] == is[sameStart] {
		sameStart++
	}
	for sameStart+sameEnd < shorter && was[len(was)-1-sameEnd] == is[len(is)-1-sameEnd] {
		sameEnd++
	}
	skipped, dropped, warning := max(sameStart-shownAround, 0), max(sameEnd-shownAround, 0), ""
	part := func(value []rune) string {
		end := len(value) - dropped
		if end > skipped+mostShownOfChange {
			end, warning = skipped+mostShownOfChange, "; more differs than is shown, so compare the two in full"
		}
		shown := string(value[skipped:end])
		if skipped > 0 {
			shown = "…" + shown
		}
		if end < len(value) {
			shown += "…"
		}
		return shown
	}
	words := " from " + part(was) + " to " + part(is)
	return words + warning
}

func changesOfData(before, after *commit.Data) Changes {
	changes := Changes{Keys: []Change{}, Values: []Change{}, RulesAdded: []Rule{}, RulesRemoved: []Rule{}}
	for _, name := range sorted.Set(before.Paths(), after.Paths()) {
		was, wasPresent := before.Read(name)
		is, isPresent := after.Read(name)
		change := Change{Path: name, Kind: "replaced", Message: name}
		switch {
		case !wasPresent:
			change.Kind = "added"
		case !isPresent:
			change.Kind = "removed"
		case commit.Equal(was, is):
			continue
		}
		change.Before, _ = before.Get(name)
		change.After, _ = after.Get(name)
		if IsKeyPath(name) {
			change.Message += aboutKey(name, before, after)
			changes.Keys = append(changes.Keys, change)
			continue
		}
		switch change.Kind {
		case "added":
			change.Message += " to " + Shown(change.After)
		case "removed":
			change.Message += " from " + Shown(change.Before)
		default:
			change.Message += contrast(change.Before, change.After)
		}
		changes.Values = append(changes.Values, change)
	}
	return changes
}

// aboutKey says whose a new key is, where the contract shows that.
func aboutKey(name string, before, after *commit.Data) string {
	key, isKey := after.Key(name)
	if _, present := after.Get(name); !isKey && present {
		return ", with something that is no key"
	}
	if isDamaged(string(key)) {
		return ", with a damaged key"
	}
	others := slices.DeleteFunc(after.PathsOf(key), func(other string) bool { return other == name })
	switch {
	case !isKey:
		return ""
	case len(others) > 0:
		return ", with the key that is also at " + english.Some(others)
	case before.PathsOf(key) != nil:
		return ", with the key that was at " + english.Some(before.PathsOf(key))
	}
	return ""
}
