package commit

import (
	"slices"

	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
)

// Misses returns the labels of an edge that are false of the commit, so the commit takes the edge if there are none.
// Where the edge has variables, they get the names under which the fewest are. It is not decided if there are too many
// names to try.
func (c *Commit) Misses(labels []syntax.Label, data *Data) (missed []syntax.Label, decided bool) {
	variables := theory.Variables(labels)
	if variables == nil {
		return c.missesUnder(nil, labels, data), true
	}
	fewest, tries := labels, mostNamings
	candidates := func(variable string) []string { return c.namesFor(variable, labels, data) }
	theory.Assignments(variables, candidates, theory.Names{}, func(names theory.Names) bool {
		if missed := c.missesUnder(names, labels, data); len(missed) < len(fewest) {
			fewest = missed
		}
		tries--
		return len(fewest) > 0 && tries > 0
	})
	return fewest, len(fewest) == 0 || tries > 0
}

// Takes reports whether the commit is known to meet the labels of an edge.
func (c *Commit) Takes(labels []syntax.Label, data *Data) bool {
	if !c.Unsigned && theory.Variables(labels) == nil {
		return !slices.ContainsFunc(labels, func(label syntax.Label) bool { return !c.Satisfies(label, data) })
	}
	missed, _ := c.Misses(labels, data)
	return len(missed) == 0
}

// mostNamings bounds the ways to name the variables of one edge that are tried for one commit.
const mostNamings = 1 << 20

func (c *Commit) missesUnder(names theory.Names, labels []syntax.Label, data *Data) (missed []syntax.Label) {
	var signatures []syntax.Label
	satisfies := func(instance syntax.Label) bool {
		if c.Unsigned && isSignature(instance) {
			signatures = append(signatures, instance)
			return canBeSigned(signatures, data)
		}
		return c.Satisfies(instance, data)
	}
	for _, label := range labels {
		segments := func(p theory.Placeholder) []string { return append(c.segmentsAt(p, label, data), stranger+p.Suffix) }
		if names == nil && !satisfies(label) || names != nil && !theory.Instances(label, names, segments, satisfies) {
			missed = append(missed, label)
		}
	}
	return missed
}

// stranger stands for all the names that occur nowhere, which behave alike.
const stranger = "\x00"

// namesFor returns the names that are worth trying for a variable. A label that must be true of it narrows them down.
func (c *Commit) namesFor(variable string, labels []syntax.Label, data *Data) []string {
	var names []string
	narrowed := false
	for _, label := range labels {
		for _, p := range theory.Placeholders(label) {
			if p.Variable == variable && !narrowed && !label.Negative && !p.Hole && c.bounds(label) {
				names, narrowed = c.segmentsAt(p, label, data), true
			}
		}
	}
	for _, label := range labels {
		for _, p := range theory.Placeholders(label) {
			if p.Variable == variable && !narrowed {
				names = append(names, c.segmentsAt(p, label, data)...)
			}
		}
	}
	for i, segment := range names {
		names[i] = theory.Stem(segment)
	}
	slices.Sort(names)
	return append(slices.Compact(names), stranger+variable)
}

// bounds reports whether a label can be true only of paths that the commit itself points to, which are few.
func (c *Commit) bounds(label syntax.Label) bool {
	class := predicate.Of(label.Name.Text).Class
	return class.IsSignature() && !c.Unsigned || class.Writes() && class != predicate.SetsFrom
}

// segmentsAt returns the segments that could make a label's atom true in the place of a placeholder.
func (c *Commit) segmentsAt(p theory.Placeholder, label syntax.Label, data *Data) (segments []string) {
	var paths []string
	if !c.bounds(label) && p.Folder == "" {
		paths = data.Paths()
	} else if !c.bounds(label) {
		for name := range data.Under(p.Folder) {
			paths = append(paths, name)
		}
	}
	for _, signer := range c.Signers {
		paths = append(paths, data.PathsOf(signer)...)
	}
	for _, action := range c.Body {
		paths = append(paths, theory.CleanPath(action.Path))
	}
	for _, name := range paths {
		if all := theory.Segments(name); p.Position < len(all) && all[p.Position] != "" {
			segments = append(segments, all[p.Position])
		}
	}
	return segments
}
