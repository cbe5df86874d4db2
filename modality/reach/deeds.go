package reach

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/readout"
	"github.com/synthls/synthls/modality/syntax"
)

// This file says what a commit does, in words that follow "they can".

var methodDeeds = map[string]string{
	"POST": "post data", "REPOST": "repost data", "SEND": "send an asset", "RECV": "receive an asset", "CREATE": "create an asset",
	"MODEL": "replace the model", "RULE": "add a rule",
}

// mentionedDeeds returns the actions that labels are about: writes first, and those that change the terms last.
func (s *space) mentionedDeeds() (deeds []syntax.Label) {
	labels, seen := slices.Concat(s.lists...), map[string]bool{}
	if !s.sketch {
		labels = append(labels, call("SEND"), call("RULE"), call("MODEL"))
	}
	for _, label := range labels {
		label.Negative = false
		hasHole := slices.ContainsFunc(theory.Placeholders(label), func(p theory.Placeholder) bool { return p.Hole })
		if s.read(label).isAction() && !hasHole && !seen[theory.Key(label)] {
			seen[theory.Key(label)], deeds = true, append(deeds, label)
		}
	}
	rank := func(label syntax.Label) int {
		if len(label.Args) > 0 {
			return 1
		}
		return map[string]int{"POST": 2, "REPOST": 3, "RECV": 4, "CREATE": 5, "RULE": 6, "MODEL": 7}[label.Name.Text]
	}
	slices.SortStableFunc(deeds, func(a, b syntax.Label) int { return rank(a) - rank(b) })
	return deeds
}

// countOf returns words such as "2 of the members".
func countOf(count int, folder string) string {
	people := cmp.Or(readout.People(folder), "the keys under "+folder)
	if count == allKeys {
		return "all of " + people
	}
	return fmt.Sprint(count, " of ", people)
}

// called returns a path, or for a folder of signers words such as "the members".
func (s *space) called(name string) string {
	if s.folderAt[name] != nil {
		return cmp.Or(readout.People(name), name)
	}
	return name
}

// deedOf is for a label about an action.
func (s *space) deedOf(label syntax.Label) string {
	if len(label.Args) == 0 {
		return cmp.Or(methodDeeds[label.Name.Text], "do "+label.Name.Text)
	}
	if classOf(label) == predicate.ModifiesUnder {
		return "change " + s.called(subjectOf(label))
	}
	args := make([]string, len(label.Args))
	for i, arg := range label.Args {
		args[i] = arg.String()
	}
	return cmp.Or(predicate.Of(label.Name.Text).Phrase(args), "meet "+label.Atom())
}

// madeUpName matches the files that the search invents when a commit must write somewhere in a folder.
var madeUpName = lazy.Regexp(`^(note\.text|new\d+\.(id|text))$`)

// deedsOf is for a commit that the search has built in the solver's world.
func (s *space) deedsOf(c *commit.Commit) (deeds []string) {
	for _, action := range c.Body {
		if deed := s.deedIn(action); !slices.Contains(deeds, deed) {
			deeds = append(deeds, deed)
		}
	}
	if deeds == nil {
		return []string{"make an empty commit"}
	}
	return deeds
}

func (s *space) deedIn(action commit.Action) string {
	name, isMadeUp := strings.ToUpper(action.Method), madeUpName().MatchString(path.Base(action.Path))
	deed := cmp.Or(methodDeeds[name], "do "+name)
	fields, _ := action.Value.(map[string]any)
	switch {
	case name == "SEND" && fields == nil:
		deed = "make a malformed SEND"
	case name == "SEND":
		deed = fmt.Sprintf("send %v %v", fields["amount"], fields["asset_id"])
		if slices.ContainsFunc(s.atoms, func(a *atom) bool { return a.class == predicate.SentTo }) {
			deed += fmt.Sprint(" to ", fields["to_contract"])
		}
	case name != "POST" && name != "REPOST":
	case isMadeUp && path.Dir(action.Path) == "/":
		return deed
	case isMadeUp:
		return "change " + s.called(path.Dir(action.Path)) + byRepost(name)
	case isKeyPath(action.Path):
		return "put a key at " + action.Path + byRepost(name)
	default:
		return "set " + action.Path + " to " + text.Excerpt(commit.Canonical(action.Value), 60) + byRepost(name)
	}
	if action.Path != "" {
		deed += " at " + action.Path
	}
	return deed
}

func byRepost(method string) string {
	if method == "REPOST" {
		return " by a repost"
	}
	return ""
}
