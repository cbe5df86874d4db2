package commit

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
)

// truth is the value of an atom. Either allows both signs.
type truth uint8

const (
	no truth = iota
	yes
	either
)

func truthOf(holds bool) truth {
	if holds {
		return yes
	}
	return no
}

// Satisfies reports whether a label without variables can be true of a commit, given the data before it.
func (c *Commit) Satisfies(label syntax.Label, data *Data) bool {
	value := c.truth(label, data)
	return value == either || (value == yes) != label.Negative
}

func (c *Commit) truth(label syntax.Label, data *Data) truth {
	entry, args := predicate.Of(label.Name.Text), theory.Values(label)
	switch {
	case len(args) > 0 && entry.Class == predicate.Attests:
		return truthOf(c.attests(label, args, data))
	case c.hasEvidence(label):
		return yes
	case len(args) > 0 && !entry.Fits(args):
		return no
	case len(args) > 0 && entry.Class.IsSignature():
		return truthOf(signedBy(c.Signers, label, data))
	case c.runsProgram() && !entry.Class.IsData(), data.Uncertain && entry.Reads&predicate.State != 0:
		return either
	case len(args) == 0:
		return truthOf(slices.ContainsFunc(c.Body, func(a Action) bool { return a.isNamed(label.Name.Text) }))
	case entry.Class.IsData():
		return truthOf(data.holds(entry, args))
	case entry.Class.Writes():
		holds := c.writes(entry.Class, args, data)
		if holds && c.Unsigned && entry.Class == predicate.PostsOwnKey {
			return either
		}
		return truthOf(holds)
	case entry.Class == predicate.MinedHeaders:
		return c.minesHeaders(args[0])
	}
	return truthOf(c.accountsFor(entry, args, data))
}

func (c *Commit) hasEvidence(label syntax.Label) bool {
	return slices.ContainsFunc(c.Evidence, func(e syntax.Label) bool { return theory.Key(e) == theory.Key(label) })
}

// IsOracle reports whether the validator takes attestations from the key at a path.
func IsOracle(name string) bool {
	return strings.HasPrefix(name, "/oracles/") && strings.HasSuffix(name, ".id")
}

func (c *Commit) attests(label syntax.Label, args []string, data *Data) bool {
	if len(args) < 3 { // the validator then stops before it compares anything
		isAttestation := func(e syntax.Label) bool { return predicate.Of(e.Name.Text).Class == predicate.Attests }
		return c.Attestation != nil || slices.ContainsFunc(c.Evidence, isAttestation)
	}
	key, isStored := data.Key(args[0])
	if !IsOracle(args[0]) || !isStored && !data.Uncertain {
		return false
	}
	a := c.Attestation
	return c.hasEvidence(label) ||
		a != nil && a.Verified && a.Oracle == args[0] && a.Claim == args[1] && a.Value == args[2] && (a.Key == key || data.Uncertain)
}

// holds evaluates a predicate that reads only the stored data.
func (d *Data) holds(entry *predicate.Entry, args []string) bool {
	value, present := d.Read(args[0])
	text, isText := value.(string)
	switch entry.Class {
	case predicate.HasProperty:
		for key := range strings.SplitSeq(args[1], ".") {
			object, _ := value.(map[string]any)
			value, present = object[key]
			present = present && key != ""
			if !present {
				return false
			}
		}
	case predicate.Flag:
		return value == any(entry.Value)
	case predicate.TextEquals:
		other, isOther := d.text(args[1])
		return isText && isOther && text == other
	case predicate.Substring:
		return isText && entry.Match(text, args[1])
	case predicate.InRange:
		return d.compares(args[0], predicate.Greater|predicate.Equal, args[1]) && d.compares(args[0], predicate.Less|predicate.Equal, args[2])
	case predicate.Comparison:
		return d.compares(args[0], entry.Order, args[1])
	}
	return present
}

func (d *Data) compares(left string, order predicate.Order, right string) bool {
	a, b := d.number(left), d.number(right)
	return a != nil && b != nil && order.Admits(a.Cmp(b))
}

// writes evaluates a predicate about where the commit writes.
func (c *Commit) writes(class predicate.Class, args []string, data *Data) bool {
	subject := theory.CleanPath(args[0])
	switch class {
	case predicate.Sets:
		return c.postsOnly(subject, func(value any) bool { return isSpelt(value, args[1]) })
	case predicate.SetsFrom:
		source, present := data.Read(args[1])
		return present && c.postsOnly(subject, func(value any) bool { return Equal(value, source) })
	case predicate.PostsOwnKey:
		return c.postsOnly(subject, func(value any) bool {
			key, isText := value.(string)
			return isText && (c.Unsigned || slices.Contains(c.Signers, Key(key)))
		})
	}
	return slices.ContainsFunc(c.Body, func(a Action) bool {
		return a.Path != "" && (class == predicate.ModifiesUnder || a.Is("post")) && theory.Under(theory.CleanPath(a.Path), subject)
	})
}

// postsOnly reports whether the commit posts to exactly a path, and every such post passes a test.
func (c *Commit) postsOnly(name string, passes func(value any) bool) (found bool) {
	for _, action := range c.Body {
		if action.Is("post") && theory.CleanPath(action.Path) == name {
			found = passes(asRead(name, action.Value))
			if !found {
				return false
			}
		}
	}
	return found
}

// isSpelt reports whether a label would write a value as some text. It can write no list or object.
func isSpelt(value any, text string) bool {
	switch value := value.(type) {
	case string:
		return value == text
	case bool:
		return strconv.FormatBool(value) == text
	case json.Number:
		return value.String() == text
	}
	return false
}

// minesHeaders cannot check a proof of work, so it knows no more than that a commit without headers needs none.
func (c *Commit) minesHeaders(folder string) truth {
	isHeader := func(a Action) bool {
		return a.Is("post") && strings.HasPrefix(theory.CleanPath(a.Path), theory.CleanPath(folder)+"/")
	}
	switch {
	case !slices.ContainsFunc(c.Body, isHeader):
		return yes
	case c.Accepted:
		return either
	}
	return no
}
