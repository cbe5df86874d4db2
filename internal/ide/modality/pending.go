package modality

import (
	"context"

	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/modality/signing"
)

// PendingSummary says what the pending commit of a document's contract changes. It is "" if there is no log, or nothing
// to commit. It takes no search, and so suits a lens.
func PendingSummary(ctx context.Context, doc feature.Document) string {
	if !isModality(doc.File) || !doc.HasLocation() || ContractOf(doc).Log == nil {
		return ""
	}
	a := analysisOf(ctx, doc)
	if a == nil || a.Log == nil || a.Log.Err != nil {
		return ""
	}
	return signing.Pending(a.Analysis).Summary()
}
