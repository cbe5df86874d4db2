package reach

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
)

// Signing is one way to sign a commit so that it is accepted. Its paths are those of the keys from before that commit.
type Signing struct {
	Message string `json:"message"`
	// Required must each sign.
	Required []string `json:"required"`
	// Counts has, by folder, how many of its keys must sign in all.
	Counts map[string]int `json:"counts"`
	// Example is one group that would do.
	Example []string `json:"example"`

	conditions []string // any others, in words
}

// Signings returns the ways to sign the next commit, as the contract's model judges it.
func (c *Contract) Signings(ctx context.Context, next *commit.Commit) (ways []Signing, err error) {
	var written []syntax.Label
	for _, action := range next.Body {
		if action.Path != "" {
			written = append(written, call("modifies", action.Path))
		}
	}
	s := c.open(newMeter(ctx, questionBudget), written)
	s.world = newWorld(s.stock, groupOf(keysIn(c.start.Data)))
	for _, state := range c.start.States {
		for index := range c.start.Graph.Leaving(state) {
			for _, lits := range s.edges[c.start.Model.Edges[index].LabelSet] {
				way, ok := s.signing(next, lits)
				if ok && !slices.ContainsFunc(ways, way.asksAsMuchAs) {
					ways = append(slices.DeleteFunc(ways, func(other Signing) bool { return other.asksAsMuchAs(way) }), way)
				}
			}
		}
	}
	return ways, cmp.Or(s.problem, s.err)
}

func (w Signing) asksAsMuchAs(other Signing) bool {
	for folder, count := range other.Counts {
		if max(w.Counts[folder], w.requiredUnder(folder)) < count {
			return false
		}
	}
	return !slices.ContainsFunc(other.Required, func(name string) bool { return !slices.Contains(w.Required, name) }) &&
		!slices.ContainsFunc(other.conditions, func(words string) bool { return !slices.Contains(w.conditions, words) })
}

func (w Signing) requiredUnder(folder string) (count int) {
	for _, name := range w.Required {
		if theory.Under(name, folder) {
			count++
		}
	}
	return count
}

// signing returns what an edge asks of the signers of a commit, unless no signers would get it through.
func (s *space) signing(next *commit.Commit, lits []lit) (way Signing, ok bool) {
	isSignature := func(l lit) bool { return s.atom(l).kind == signature }
	signatures := slices.DeleteFunc(slices.Clone(lits), func(l lit) bool { return !isSignature(l) })
	if !s.meets(next, slices.DeleteFunc(slices.Clone(lits), isSignature), s.start.Data) {
		return way, false
	}
	keys, ok := s.signersFor(signatures)
	way = Signing{Required: []string{}, Counts: map[string]int{}, Example: append([]string{}, s.pathsOf(keys)...)}
	slices.Sort(way.Example)
	for _, l := range lits {
		switch a := s.atom(l); {
		case a.class == predicate.PostsOwnKey && !l.Negative():
			way.conditions = append(way.conditions, "the new key for "+a.path)
		case a.kind != signature:
		case l.Negative() && a.countsKeys():
			way.conditions = append(way.conditions, "not "+countOf(a.count, a.path))
		case l.Negative():
			way.conditions = append(way.conditions, "not "+shortNames([]string{a.path}, s.start.Data)[0])
		case a.countsKeys() && a.count != allKeys && a.count < s.stock.KeyCount(a.path):
			way.Counts[a.path] = max(way.Counts[a.path], a.count)
		default:
			for _, h := range s.stock.keysOf(a) {
				way.Required = append(way.Required, s.stock.PathsOf(h.key)[0])
			}
		}
	}
	slices.Sort(way.Required)
	way.Required = slices.Compact(way.Required)
	way.Message = text.Visible(s.tellSigning(way))
	return way, ok
}

// tellSigning returns words such as "alice and any 3 others".
func (s *space) tellSigning(way Signing) string {
	parts := shortNames(way.Required, s.start.Data)
	for _, folder := range slices.Sorted(maps.Keys(way.Counts)) {
		named := 0
		for _, name := range way.Required {
			if key, _ := s.stock.Key(name); s.stock.HasKey(folder, key) {
				named++
			}
		}
		switch more := way.Counts[folder] - named; {
		case more <= 0:
		case named == 0:
			parts = append(parts, "any "+countOf(more, folder))
		case named == len(way.Required) && len(way.Counts) == 1:
			parts = append(parts, "any "+english.Count(more, "other"))
		default:
			parts = append(parts, fmt.Sprint("another ", countOf(more, folder)))
		}
	}
	if parts == nil {
		parts = []string{"anyone"}
	}
	return english.And(append(parts, way.conditions...))
}

// DoesWithout reports whether a key, in the data from before the commit, is known not to be needed for this way.
func (w Signing) DoesWithout(key commit.Key, before *commit.Data) bool {
	isAmong := func(paths []string) bool {
		return slices.ContainsFunc(before.PathsOf(key), func(name string) bool { return slices.Contains(paths, name) })
	}
	if w.conditions != nil { // they may bar those who would stand in
		return !isAmong(w.Example)
	}
	for folder, count := range w.Counts {
		if before.HasKey(folder, key) && before.KeyCount(folder) <= count {
			return false
		}
	}
	return !isAmong(w.Required)
}
