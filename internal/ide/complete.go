package ide

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/ide/feature"
)

const mostCompletions = 500

// Complete returns the offers at a cursor. If there are too many, it keeps those that best fit what has been typed.
// A name that is already whole gets none, so that the list closes and Tab and Enter do what they usually do. For both
// reasons the editor must ask again at the next key, which incomplete says.
func Complete(ctx context.Context, doc feature.Document, offset int) (offers []feature.Completion, incomplete bool) {
	offers = LanguageFor(doc).Complete(ctx, doc, offset)
	if isWhole(offers, doc.Text, offset) {
		return nil, true
	}
	if len(offers) <= mostCompletions {
		return offers, len(offers) > 0
	}
	var starting, holding []feature.Completion
	for _, offer := range offers {
		name, typed := cmp.Or(offer.Filter, offer.Label), doc.Text[offer.Replace.Start:offset]
		if strings.HasPrefix(name, typed) {
			starting = append(starting, offer)
		} else if holdsInOrder(name, typed) {
			holding = append(holding, offer)
		}
	}
	offers = slices.Concat(starting, holding)
	return offers[:min(len(offers), mostCompletions)], true
}

// isWhole reports whether an offer would change nothing, and none would add to what has been typed.
func isWhole(offers []feature.Completion, text string, offset int) (whole bool) {
	for _, offer := range offers {
		typed := offer.Replace.In(text)
		if offer.Replace.End == offset && typed == cmp.Or(offer.Snippet, offer.Text, offer.Label) {
			whole = true
		} else if strings.HasPrefix(cmp.Or(offer.Filter, offer.Label), typed) {
			return false
		}
	}
	return whole
}
