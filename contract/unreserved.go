package contract

import (
	"path"
	"slices"
	"time"

	"github.com/synthls/synthls/internal/base/tree"
)

// The methods in this file record writes that come with no ticket. They open none and settle none, and pass over a
// file whose content the contract already accounts for, through any process.

// RecordWatched records files that a watcher saw change. It returns those that a ticket in flight covers: only once
// that has ended can a change be told from its effect.
func (o *Owner) RecordWatched(paths []string) (undecided []string, err error) {
	err = o.record(func(d *draft) error {
		seen, doubted := map[string]tree.Digest{}, o.undecided(d)
		for _, name := range o.withLostFiles(d, paths) {
			if doubted(name) {
				undecided = append(undecided, name)
			} else if digest := o.tree.Digest(name); !d.explained(name, digest) {
				seen[name] = digest
			}
		}
		return d.recordUnreserved(seen)
	})
	return undecided, err
}

// reportDelay is how long after a write an editor's report of it may still come.
const reportDelay = 2 * time.Second

// undecided returns a test of whether a change to a file may yet turn out to have had a ticket.
func (o *Owner) undecided(d *draft) func(name string) bool {
	open := slices.DeleteFunc(slices.Clone(d.Tickets), func(r reservation) bool { return !r.Workspace && !o.inFlight(r) })
	now := o.now()
	return func(name string) bool {
		return slices.ContainsFunc(open, func(r reservation) bool { return r.Workspace || r.declares(name) }) ||
			now.Before(d.Awaited[name]) && o.tree.HasFile(name) && !o.tree.RestedSince(name, now.Add(-reportDelay))
	}
}

// Await notes that admitted saves, whose ticket has been retired, may still come until a time. A change to one of
// those files is called unreserved only once its editor has had a moment to report it to RecordLate.
func (o *Owner) Await(paths []string, until time.Time) error {
	return o.record(func(d *draft) error {
		d.stopAwaiting(nil)
		for _, name := range o.names(paths) {
			d.Awaited[name] = until.UTC()
		}
		return nil
	})
}

// stopAwaiting leaves the draft a map of its own, without the names and without what has expired.
func (d *draft) stopAwaiting(names []string) {
	awaited := map[string]time.Time{}
	for name, until := range d.Awaited {
		if d.owner.now().Before(until) && !slices.Contains(names, name) {
			awaited[name] = until
		}
	}
	d.Awaited = awaited
}

// predatesBaseline reports whether a write that is reported now came before the baseline, which then shows nothing of
// what the file held: it was written just before that was taken, and not since.
func (o *Owner) predatesBaseline(name string) bool {
	stamp, fresh := o.fresh[name]
	return fresh && stamp == o.tree.Stamp(name)
}

// RecordUnreserved records files that are known to have been written with no reservation, as by an override.
func (o *Owner) RecordUnreserved(paths []string) error {
	return o.record(func(d *draft) error { return d.recordUnreserved(o.tree.Digests(o.withLostFiles(d, paths))) })
}

// RecordLate records an admitted effect that entered only after its ticket had been retired as unused.
func (o *Owner) RecordLate(source string, paths []string) error {
	return o.record(func(d *draft) error {
		changed := d.news(o.tree.Digests(o.names(paths)))
		if len(changed) == 0 {
			return errNothingToDo
		}
		d.nextEpoch()
		d.stopAwaiting(sortedNames(changed))
		d.ingest(changed, "by the "+source+", which outlasted its ticket", "")
		return nil
	})
}

// NoteOpened notes what a file holds now, so that a later report of a write which changed nothing is passed over. It is
// not stored, and counts only while the contract has no record of the file.
func (o *Owner) NoteOpened(file string) {
	name := o.tree.Name(file)
	digest := o.tree.Digest(name)
	o.mu.Lock()
	defer o.mu.Unlock()
	if _, ok := o.glimpses[name]; !ok {
		o.glimpses[name] = digest
	}
}

// withLostFiles names the paths, but for a folder, which may be gone, the files that the contract has seen in it.
func (o *Owner) withLostFiles(d *draft, paths []string) []string {
	names, folders := map[string]bool{}, map[string]bool{}
	for _, name := range o.names(paths) {
		if names[name] = true; !o.tree.HasFile(name) {
			folders[name] = true
		}
	}
	if len(folders) == 0 {
		return sortedNames(names)
	}
	for _, name := range (knowledge{baseline: d.base.baseline, files: d.base.files}).names() {
		for folder := path.Dir(name); folder != path.Dir(folder); folder = path.Dir(folder) {
			if folders[folder] {
				names[name] = true
				delete(names, folder)
			}
		}
	}
	return sortedNames(names)
}

// record does not try storage again after a fault: that is for Reconcile.
func (o *Owner) record(step func(*draft) error) error {
	return o.update("", func(d *draft) error {
		if err := o.fault(); err != nil {
			return err
		}
		return step(d)
	})
}

func (r reservation) declares(name string) bool {
	_, declared := r.Before[name]
	return declared
}

func (d *draft) explained(name string, digest tree.Digest) bool {
	return slices.ContainsFunc(d.Tickets, func(r reservation) bool { return r.explains(name, digest) })
}

// explains reports whether what a file holds may be this reservation's effect, which reconciling it will ingest.
func (r reservation) explains(name string, digest tree.Digest) bool {
	if r.Observed != nil {
		return digest.Same(r.Observed.After[name])
	}
	return r.declares(name)
}
