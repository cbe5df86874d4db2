// Package digest names changes by their SHA-256, in hexadecimal. Stores and reports hold these names.
package digest

import (
	"fmt"

	"github.com/synthls/synthls/internal/base/manifest"
	"github.com/synthls/synthls/internal/base/patch"
)

// OfChanges identifies a state by its changes, which are sorted by path.
func OfChanges(changes []patch.Change) string {
	var listing []byte
	for _, change := range changes {
		listing = fmt.Appendf(listing, "%q %s %s\n", change.Path, manifest.Sum(change.Before), manifest.Sum(change.After))
		if change.Created || change.Deleted || change.OldMode != change.NewMode { // a plain edit keeps the name that stores hold
			listing = fmt.Appendf(listing, "%t %t %q %q\n", change.Created, change.Deleted, change.OldMode, change.NewMode)
		}
	}
	return manifest.Sum(listing)
}
