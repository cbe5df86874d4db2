package ide

import (
	"context"
	"io/fs"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/modality/project"
)

// maxFoundSymbols is more than a person reads; the editor asks again as the query grows.
const maxFoundSymbols = 500

// FoundSymbol is a symbol taken out of its outline.
type FoundSymbol struct {
	feature.Symbol
	File      *workspace.File
	Container string
}

// Flatten lists an outline, parents first.
func Flatten(file *workspace.File, outline []feature.Symbol) []FoundSymbol {
	var flat []FoundSymbol
	var add func([]feature.Symbol, string)
	add = func(symbols []feature.Symbol, container string) {
		for _, symbol := range symbols {
			flat = append(flat, FoundSymbol{symbol, file, container})
			add(symbol.Children, symbol.Name)
		}
	}
	add(outline, "")
	return flat
}

// FindSymbols searches the open buffers, and the contracts and specs in the editor's folders, for names that hold
// the letters of query in order.
func FindSymbols(ctx context.Context, snapshot *workspace.Snapshot, query string) []FoundSymbol {
	var found []FoundSymbol
	search := func(file *workspace.File) {
		outline := LanguageOf(file).Symbols(ctx, feature.Document{File: file, Snapshot: snapshot.Fresh()})
		found = append(found, slices.DeleteFunc(Flatten(file, outline), func(s FoundSymbol) bool { return !holdsInOrder(s.Name, query) })...)
	}
	for _, buffer := range snapshot.Buffers() {
		search(buffer)
	}
	for _, folder := range snapshot.Folders() {
		// A folder that cannot be read has no symbols to offer.
		_ = Walk(folder, func(path string) error {
			if len(found) >= maxFoundSymbols {
				return fs.SkipAll
			}
			if snapshot.Buffer(path) == nil && (project.IsModality(path) || strings.HasSuffix(path, ".synth.json")) {
				if file, err := snapshot.Fresh().File(path); err == nil {
					search(file)
				}
			}
			return ctx.Err()
		})
	}
	return found[:min(len(found), maxFoundSymbols)]
}

func holdsInOrder(name, query string) bool {
	rest := strings.ToLower(name)
	for _, letter := range strings.ToLower(query) {
		var ok bool
		_, rest, ok = strings.Cut(rest, string(letter))
		if !ok {
			return false
		}
	}
	return true
}
