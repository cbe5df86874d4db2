package assist

import (
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
)

// offerList collects offers, each label once.
type offerList struct {
	offers []feature.Completion
	seen   map[string]bool
}

func (l *offerList) add(offer feature.Completion) {
	if l.seen == nil {
		l.seen = map[string]bool{}
	}
	if !l.seen[offer.Label] {
		l.seen[offer.Label] = true
		l.offers = append(l.offers, offer)
	}
}

// vocabulary draws offers from the names that some files use.
type vocabulary struct {
	cursor *Cursor
	files  []*syntax.File
}

// beingTyped reports whether a name is only the parser's reading of the word at the cursor.
func (v vocabulary) beingTyped(file *syntax.File, at diag.Range) bool {
	return at.Meets(v.cursor.word) && file.Text == v.cursor.text
}

// states returns the states of the model around the cursor, or else of every model.
func (v vocabulary) states() []feature.Completion {
	var list offerList
	for _, file := range v.files {
		for _, model := range file.AllModels() {
			own := file.Text == v.cursor.text && model.Range.Start < v.cursor.word.Start
			if v.cursor.blockScope() != inFormula {
				if !own {
					continue
				}
				list = offerList{} // the last model that starts before the cursor is the one around it
			}
			detail := "state of " + model.Title()
			mention := func(state syntax.StateRef) {
				if !v.beingTyped(file, state.Range()) {
					list.add(feature.Completion{Label: model.States[state.Index], Kind: feature.Member, Detail: detail})
				}
			}
			for _, initial := range model.Initials {
				mention(initial)
			}
			for i := range model.Edges {
				mention(model.Edges[i].From)
				mention(model.Edges[i].To)
			}
		}
	}
	return list.offers
}

func (v vocabulary) labelsInUse() iter.Seq[syntax.Label] {
	return func(yield func(syntax.Label) bool) {
		for _, file := range v.files {
			for labels := range file.LabelLists() {
				for _, label := range labels {
					if !v.beingTyped(file, label.Range) && !yield(label) {
						return
					}
				}
			}
		}
	}
}

// labels returns the labels in use and then the standard ones, each after the sign.
func (v vocabulary) labels(sign string) []feature.Completion {
	hasArguments := strings.HasPrefix(v.cursor.text[v.cursor.word.End:], "(")
	var list offerList
	for label := range v.labelsInUse() {
		offer := feature.Completion{Label: label.Atom(), Kind: feature.Function, Detail: "in use"}
		if len(label.Args) == 0 {
			offer.Kind = feature.Event
		} else if hasArguments {
			offer.Label = label.Name.Text
		}
		if entry, standard := predicate.Lookup(offer.Label); standard && !list.seen[offer.Label] {
			offer.Documentation = entry.Markdown()
		}
		list.add(offer)
	}
	for entry := range predicate.All() {
		if entry.Status == predicate.Enforced {
			list.add(standardLabel(entry, sign, hasArguments))
		}
	}
	for i := range list.offers {
		offer := &list.offers[i]
		if sign != "" {
			offer.Filter, offer.Label = offer.Label, sign+offer.Label
		}
	}
	return list.offers
}

func standardLabel(entry predicate.Entry, sign string, hasArguments bool) feature.Completion {
	offer := feature.Completion{
		Label: entry.Name, Kind: feature.Function, Detail: entry.Signature(), Documentation: entry.Markdown(),
	}
	if entry.Method {
		offer.Kind, offer.Detail = feature.Event, "commit method"
	} else if !hasArguments {
		var stops []string
		for i, param := range entry.Params[:entry.Required()] {
			stops = append(stops, fmt.Sprintf("${%d:%s}", i+1, placeholder(param)))
		}
		offer.Snippet = sign + entry.Name + "(" + strings.Join(stops, ", ") + ")"
	}
	return offer
}

// placeholder returns an argument that the parameter accepts, and that says what it stands for where it can.
func placeholder(param predicate.Param) string {
	switch {
	case param.Kind&predicate.Text != 0:
		return `"` + param.Name + `"`
	case param.Kind != predicate.Path:
		return "1"
	case len(param.Suffixes) > 0:
		return "/" + param.Name + param.Suffixes[0]
	}
	return "/" + param.Name
}

// arguments returns first what calls that begin alike have at this place, then every other path that suits it.
func (v vocabulary) arguments(call *frame) []feature.Completion {
	index := len(call.arguments)
	param := predicate.Param{Kind: predicate.Path}
	if entry, standard := predicate.Lookup(call.callee); standard && v.cursor.blockScope() != inCommitRule {
		if index >= len(entry.Params) {
			return nil
		}
		param = entry.Params[index]
	}
	var alike, paths offerList
	for label := range v.labelsInUse() {
		if index < len(label.Args) && spelling(label.Name.Text) == spelling(call.callee) &&
			slices.EqualFunc(label.Args[:index], call.arguments, sameArgument) {
			alike.add(argumentOffer(label.Args[index]))
		}
		for _, arg := range label.Args {
			if arg.Kind != syntax.PathArg || param.Kind&predicate.Path == 0 {
				continue
			}
			for folder := arg.Text; folder != "/" && !paths.seen[folder]; folder = path.Dir(folder) {
				paths.add(argumentOffer(syntax.Arg{Kind: syntax.PathArg, Text: folder}))
			}
		}
	}
	for _, offer := range paths.offers {
		if param.Accepts(offer.Label) {
			alike.add(offer)
		}
	}
	return alike.offers
}

// spelling returns the one name that stands for all spellings of a predicate.
func spelling(name string) string {
	if entry, _ := predicate.Lookup(name); entry.AliasOf != "" {
		return entry.AliasOf
	}
	return name
}

func sameArgument(arg syntax.Arg, typed string) bool { return arg.Text == strings.Trim(typed, `"`) }

func argumentOffer(arg syntax.Arg) feature.Completion {
	kinds := [...]feature.Kind{
		syntax.NameArg: feature.Member, syntax.StringArg: feature.String,
		syntax.PathArg: feature.Path, syntax.NumberArg: feature.Number,
	}
	return feature.Completion{Label: arg.String(), Kind: kinds[arg.Kind]}
}

// declared returns what a step of a test may name in a call.
func (v vocabulary) declared(callee string) []feature.Completion {
	var list offerList
	offer := func(wantedBy string, block syntax.Block, kind feature.Kind) {
		if callee == wantedBy && block.Name.Text != "" {
			list.add(feature.Completion{Label: block.Name.Text, Kind: kind})
		}
	}
	for _, file := range v.files {
		for _, model := range file.Models {
			offer("clone", model.Block, feature.Namespace)
		}
		for _, action := range file.Actions {
			offer("commit", action.Block, feature.Event)
		}
		for _, formula := range file.Formulas {
			offer("satisfies", formula.Block, feature.Type)
		}
	}
	return list.offers
}
