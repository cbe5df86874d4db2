package specs

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/schema/jsondoc"
	"github.com/synthls/synthls/synth/spec"
)

// Symbols outlines a document by its keys, and its lists by the ids of their items.
func (*Language) Symbols(_ context.Context, doc feature.Document) []feature.Symbol {
	return outlineObject(Parse(doc.File).Root())
}

func outlineObject(object jsondoc.Value) []feature.Symbol {
	var symbols []feature.Symbol
	for key, value := range object.Members() {
		if strings.TrimSpace(key.Text()) == "" {
			continue // editors refuse a symbol with no name
		}
		symbol := feature.Symbol{Name: key.Text(), Kind: feature.Namespace, NameRange: key.Range(),
			Range: diag.Range{Start: key.Range().Start, End: value.Range().End}}
		switch value.Kind() {
		case jsondoc.Object:
			symbol.Children = outlineObject(value)
		case jsondoc.Array:
			symbol.Detail, symbol.Children = english.Count(value.Len(), "item"), outlineList(value)
		default:
			symbol.Kind, symbol.Detail = feature.Property, cmp.Or(value.Text(), value.Raw())
		}
		symbols = append(symbols, symbol)
	}
	return symbols
}

func outlineList(list jsondoc.Value) []feature.Symbol {
	var symbols []feature.Symbol
	for item := range list.Items() {
		name := cmp.Or(item.Get("id"), item.Get("proposal_id"), item.Get("kind"))
		if strings.TrimSpace(name.Text()) != "" {
			symbols = append(symbols, feature.Symbol{Name: name.Text(), Detail: detailOf(item), Kind: feature.Type,
				Range: item.Range(), NameRange: name.Inside(), Children: outlineList(item.Get("operations"))})
		}
	}
	return symbols
}

func detailOf(item jsondoc.Value) string {
	joined := func(key, separator string) string {
		var words []string
		for word := range item.Get(key).Items() {
			words = append(words, word.Text())
		}
		return strings.Join(words, separator)
	}
	return cmp.Or(describeOperation(item), joined("programs", " + "), joined("command", " "), joined("paths", ", "))
}

// Folds returns every object and list that spans lines.
func (*Language) Folds(_ context.Context, doc feature.Document) []feature.Fold {
	return appendFolds(nil, Parse(doc.File).Root())
}

func appendFolds(folds []feature.Fold, value jsondoc.Value) []feature.Fold {
	if value.Kind() < jsondoc.Array || !strings.ContainsAny(value.Raw(), "\r\n") {
		return folds
	}
	folds = append(folds, feature.Fold{Range: value.Range()})
	children := slices.Collect(value.Items())
	for _, member := range value.Members() {
		children = append(children, member)
	}
	for _, child := range children {
		folds = appendFolds(folds, child)
	}
	return folds
}

// Decoded returns the spec in a file, or nil if that is not a valid one.
var Decoded = workspace.Derive(func(file *workspace.File) *spec.Spec {
	decoded, err := spec.Decode(file.Text)
	if err != nil {
		return nil
	}
	return decoded
})

// Candidates yields each candidate's id and where it is written. The unchanged state stands at the key of the list.
func Candidates(file *workspace.File) iter.Seq2[string, diag.Range] {
	return func(yield func(string, diag.Range) bool) {
		key, candidates := Parse(file).Root().Member("candidates")
		if !key.Exists() || !yield(spec.Unchanged, key.Range()) {
			return
		}
		for candidate := range candidates.Items() {
			if id := candidate.Get("id"); !yield(id.Text(), id.Range()) {
				return
			}
		}
	}
}
