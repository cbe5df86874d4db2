package names

import (
	"cmp"
	"slices"
	"strings"

	"github.com/synthls/synthls/modality/source"
	"github.com/synthls/synthls/modality/syntax"
	"github.com/synthls/synthls/schema/jsondoc"
)

// InTests returns the names in a contract's test file.
func InTests(document *jsondoc.Document) Mentions {
	var all Mentions
	for accepted := range document.Root().Get("accepted").Items() {
		all.path(accepted.Get("about"))
	}
	for test := range document.Root().Get("tests").Items() {
		for _, question := range []jsondoc.Value{test.Get("never"), test.Get("can")} {
			all.signers(question)
			all.within(question.Get("goal"), looseNames)
		}
		for commit := range test.Get("commits").Items() {
			all.commit(commit)
		}
	}
	slices.SortStableFunc(all, func(a, b Mention) int { return cmp.Compare(a.Range.Start, b.Range.Start) })
	return all
}

func (all *Mentions) commit(commit jsondoc.Value) {
	all.signers(commit)
	all.whole(Formula, commit.Get("refused_by"), commit.Get("refused_by").Text())
	for path := range commit.Get("post").Members() {
		all.path(path)
	}
	for action := range commit.Get("do").Items() {
		all.whole(Label, action, strings.ToUpper(action.Text()))
	}
	for evidence := range commit.Get("evidence").Items() {
		all.within(evidence, looseNames)
	}
	for action := range commit.Get("body").Items() {
		method := strings.ToUpper(action.Get("method").Text())
		all.whole(Label, action.Get("method"), method)
		all.path(action.Get("path"))
		if method == "RULE" || method == "MODEL" {
			all.within(action.Get("value"), Shared)
		}
	}
}

func (all *Mentions) signers(holder jsondoc.Value) {
	for path := range holder.Get("signed_by").Items() {
		all.path(path)
	}
}

// path takes one without its first slash too, as the validator does.
func (all *Mentions) path(value jsondoc.Value) {
	if value.Text() != "" {
		all.whole(Path, value, "/"+strings.TrimLeft(value.Text(), "/"))
	}
}

func (all *Mentions) whole(kind Kind, value jsondoc.Value, name string) {
	all.add(kind, syntax.Ident{Text: name, Range: value.Inside()}, nil, false)
}

// within adds the names in the text of a string, at their places among its escapes.
func (all *Mentions) within(value jsondoc.Value, find func(text string) Mentions) {
	found := find(value.Text())
	if len(found) == 0 {
		return
	}
	offsets := value.Offsets()
	for _, mention := range found {
		mention.Range.Start, mention.Range.End, mention.Declares = offsets[mention.Range.Start], offsets[mention.Range.End], false
		*all = append(*all, mention)
	}
}

// looseNames reads labels of which the first need have no sign.
func looseNames(labels string) (found Mentions) {
	if strings.HasPrefix(labels, "+") || strings.HasPrefix(labels, "-") {
		found.loose(labels, 0)
	} else {
		found.loose("+"+labels, -1)
	}
	return found
}

// Shared returns the names of a posted text that mean the same in the contract's files.
func Shared(posted string) Mentions {
	tree, _ := syntax.Parse(posted)
	return slices.DeleteFunc(InContract(tree, &source.Document{}), func(m Mention) bool {
		return m.Kind != Label && m.Kind != Predicate && m.Kind != Path
	})
}
