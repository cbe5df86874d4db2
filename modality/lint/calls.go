package lint

import (
	"fmt"
	"path"
	"strings"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
)

// calls compares labels with the catalogue. A name of the user's own without arguments is an action, and always fine.
func (l *linter) calls(labels []syntax.Label) {
	for i := range labels {
		label := &labels[i]
		switch entry, standard := predicate.Lookup(label.Name.Text); {
		case !standard:
			if len(label.Args) > 0 {
				l.unknownPredicate(label)
			}
		case entry.Status == predicate.NeverHolds:
			l.neverHolds(label, entry.Instead)
		case len(label.Args) == 1 && entry.Class == predicate.Sets:
			l.neverHolds(label, "it lacks the value; for any value, write post_to_path")
		case !l.trailingSlash(label, entry):
			l.arguments(label, entry)
		}
	}
}

func (l *linter) unknownPredicate(label *syntax.Label) {
	if !l.admit(unknownPredicate) {
		return
	}
	var names []string
	for entry := range predicate.All() {
		if entry.Status == predicate.Enforced && !entry.Method {
			names = append(names, entry.Name)
		}
	}
	f := l.report(unknownPredicate, label.Name.Range,
		"%s is no standard predicate, so it is checked as an atom about which nothing is known", brief(label.Name.Text))
	if l.Theory == check.Network {
		f.Message = brief(label.Name.Text) + " is no standard predicate, so the validator takes it to be false of every commit"
	}
	if meant := text.Suggest(label.Name.Text, names); meant != "" {
		f.Message += "; did you mean " + meant + "?"
		f.fix("Change to the standard predicate "+meant, replace(label.Name.Range, meant))
	}
}

func (l *linter) neverHolds(label *syntax.Label, instead string) {
	if !l.admit(neverHolds) {
		return
	}
	f := l.report(neverHolds, label.Range, "%s never holds on a real commit: %s", brief(label.Atom()), instead)
	working := syntax.Label{Args: label.Args}
	switch name, args := theory.Name(label.Name.Text), label.Args; {
	case name == "sets":
		working.Name.Text = "post_to_path"
	case name == "adds_rule" && len(args) == 0:
		working.Name.Text = "RULE"
	case name == "signed_by_n" && len(args) == 2:
		working.Name.Text = "threshold"
		if strings.HasPrefix(args[0].Text, "/") {
			working.Args = []syntax.Arg{args[1], args[0]}
		}
	default:
		return
	}
	f.fix("Change to "+brief(working.Atom())+", which real commits can satisfy",
		replace(syntax.Range{Start: label.Name.Range.Start, End: label.Range.End}, working.Atom()))
}

func (l *linter) arguments(label *syntax.Label, entry predicate.Entry) {
	args := label.Args
	if len(args) < entry.Required() || len(args) > len(entry.Params) && !entry.Open {
		if l.admit(predicateArguments) {
			l.report(predicateArguments, label.Range, "%s takes %s, not %d", entry.Signature(), arity(entry), len(args))
		}
		return
	}
	for i, param := range entry.Params[:min(len(args), len(entry.Params))] {
		if param.Accepts(theory.Value(args[i])) {
			continue
		}
		if l.admit(predicateArguments) {
			f := l.report(predicateArguments, args[i].Range, "in %s, %s must be %s, and %s is not",
				entry.Signature(), param.Name, param.Expects(), brief(args[i].String()))
			if args[i].Kind == syntax.NumberArg && strings.Contains(theory.Value(args[i]), "/") {
				f.Message += ", since the validator reads only a fraction that is a finite decimal"
			}
			offerArguments(f, entry, args, i)
		}
		return
	}
	l.literals(label, entry)
}

func arity(entry predicate.Entry) string {
	switch least, most := entry.Required(), len(entry.Params); {
	case most == 0:
		return "no arguments"
	case least < most:
		return fmt.Sprintf("%d or %d arguments", least, most)
	default:
		return english.Count(most, "argument")
	}
}

func offerArguments(f *finding, entry predicate.Entry, args []syntax.Arg, faulty int) {
	if len(args) == 2 && entry.Params[0].Accepts(args[1].Text) && entry.Params[1].Accepts(args[0].Text) {
		f.fix("Swap the arguments", replace(args[0].Range, args[1].String()), replace(args[1].Range, args[0].String()))
		return
	}
	param, arg := entry.Params[faulty], args[faulty]
	if len(param.Suffixes) == 1 && strings.HasPrefix(arg.Text, "/") && path.Ext(arg.Text) == "" {
		arg.Text += param.Suffixes[0]
		f.fix("Change to the path "+brief(arg.Text)+", here only", replace(arg.Range, arg.String()))
	}
}
