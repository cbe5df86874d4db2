package contract

import (
	"fmt"

	"github.com/synthls/synthls/internal/tree"
)

// WholeWorkspace is the target of an obligation that is about no single file.
const WholeWorkspace = "."

// manyFiles is the most files of one effect that get a review each. Past it, they share one.
const manyFiles = 200

// commit ingests a reservation's observation and retires it. With a doubt, even an unchanged file needs review.
func (d *draft) commit(r reservation, doubt string) {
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

// recordUnreserved records those of the files that the contract does not already account for. Several at once are a
// burst, and share one obligation.
func (d *draft) recordUnreserved(seen map[string]tree.Digest) error {
	changed := map[string]tree.Digest{}
	for name, digest := range seen {
		if known, _ := d.file(name); !known.Digest.Same(digest) {
			changed[name] = digest
		}
	}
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
			d.oweValidation(surface.ID, d.Epoch, "not validated since a change to "+listSome(covered))
		}
	}
}

func whatHappened(after tree.Digest) string {
	switch after {
	case tree.Absent:
		return "deleted"
	case tree.Unknown:
		return "left unreadable, so in an unknown state,"
	}
	return "changed"
}

// RecordUnreserved looks at files that were written with no reservation that the caller knows of. It opens no ticket
// and settles none. A file whose content the contract accounts for, by a ticket of any process, is passed over.
//
// It returns the files that a ticket in flight covers: only once that has ended can they be told from its effect.
func (o *Owner) RecordUnreserved(paths []string) (undecided []string, err error) {
	return o.recordUnreserved(paths, false)
}

// RecordOverride is RecordUnreserved for files that are known not to be the effect of any open ticket, because an
// editor saved them without one.
func (o *Owner) RecordOverride(paths []string) error {
	_, err := o.recordUnreserved(paths, true)
	return err
}

func (o *Owner) recordUnreserved(paths []string, certain bool) (undecided []string, err error) {
	err = o.update("", func(d *draft) error {
		if err := o.fault(); err != nil {
			return err
		}
		flying := map[string]bool{}
		for _, r := range d.Tickets {
			flying[r.ID] = o.inFlight(r)
		}
		seen := map[string]tree.Digest{}
	files:
		for _, name := range o.names(paths) {
			for _, r := range d.Tickets {
				if _, declared := r.Before[name]; !certain && flying[r.ID] && (declared || r.Workspace) {
					undecided = append(undecided, name)
					continue files
				}
			}
			digest := o.tree.Digest(name)
			for _, r := range d.Tickets {
				if r.explains(name, digest, certain) {
					continue files
				}
			}
			seen[name] = digest
		}
		return d.recordUnreserved(seen)
	})
	return undecided, err
}

// explains reports whether what a file holds is this reservation's effect, which reconciling it will ingest.
func (r reservation) explains(name string, digest tree.Digest, override bool) bool {
	if r.Observed != nil {
		return digest.Same(r.Observed.After[name])
	}
	_, declared := r.Before[name]
	return declared && !override
}
