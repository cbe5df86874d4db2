package contract

import (
	"fmt"

	"github.com/synthls/synthls/internal/tree"
)

// WholeWorkspace is the target of an obligation that is about no single file.
const WholeWorkspace = "."

// manyFiles is the most files of one effect that get a review each. Past it, they share one.
const manyFiles = 200

// commit ingests a reservation's observation, retires it, and returns the files that need review: those that changed
// or, with a doubt, all.
func (d *draft) commit(r reservation, doubt string) []string {
	changed := map[string]tree.Digest{}
	for name, after := range r.Observed.After {
		if doubt != "" || !after.Same(r.Before[name]) {
			changed[name] = after
		} else if _, known := d.file(name); !known {
			d.files[name] = file{Digest: after} // so that a watcher's echo of this write is recognised
		}
	}
	by := "by the " + r.Source
	if r.Workspace {
		d.UnknownEffects++
		by += ", whose effects outside the workspace are unknown"
		if doubt != "" {
			d.oweReview(Review, WholeWorkspace, "any file may have been changed "+by, doubt)
		}
	}
	d.ingest(changed, by, doubt)
	d.retire(r.ID)
	return sortedNames(changed)
}

// ingest records reserved changes and the reviews that they need.
func (d *draft) ingest(changed map[string]tree.Digest, by, doubt string) {
	names := sortedNames(changed)
	if len(names) > manyFiles {
		d.oweReview(Review, WholeWorkspace, fmt.Sprintf("%s were changed %s", listSome(names), by), doubt)
	} else {
		for _, name := range names {
			verb := whatHappened(changed[name])
			if doubt != "" {
				verb = "reserved"
			}
			d.oweReview(Review, name, verb+" "+by, doubt)
		}
	}
	d.recordChanges(changed)
}

// news returns those of the files whose content the contract does not already account for.
func (d *draft) news(seen map[string]tree.Digest) map[string]tree.Digest {
	changed := map[string]tree.Digest{}
	for name, digest := range seen {
		if known, _ := d.file(name); !known.Digest.Same(digest) {
			changed[name] = digest
		}
	}
	return changed
}

// recordUnreserved records the news among the files. Several at once are a burst, and share one obligation.
func (d *draft) recordUnreserved(seen map[string]tree.Digest) error {
	changed := d.news(seen)
	names := sortedNames(changed)
	if len(names) == 0 {
		return errNothingToDo
	}
	d.nextEpoch()
	if len(names) == 1 {
		d.oweReview(UnreservedWrite, names[0], whatHappened(changed[names[0]])+" with no reservation", "")
	} else {
		explanation := fmt.Sprintf("%d files changed with no reservation: %s", len(names), listSome(names))
		d.oweReview(UnreservedWrite, WholeWorkspace, explanation, "")
	}
	d.recordChanges(changed)
	return nil
}

// recordChanges notes what the files hold at the current epoch, and owes a validation for each surface they touch.
func (d *draft) recordChanges(changed map[string]tree.Digest) {
	d.Active = true
	for name, digest := range changed {
		d.files[name] = file{Digest: digest, Epoch: d.Epoch}
	}
	names := sortedNames(changed)
	for _, surface := range d.surfaces {
		if covered := surface.among(names); len(covered) > 0 {
			d.oweValidation(surface.ID, d.Epoch, notValidated(covered))
		}
	}
}

func notValidated(names []string) string { return "not validated since a change to " + listSome(names) }

func whatHappened(after tree.Digest) string {
	switch after {
	case tree.Absent:
		return "deleted"
	case tree.Unknown:
		return "left unreadable, so in an unknown state,"
	}
	return "changed"
}
