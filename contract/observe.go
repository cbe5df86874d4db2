package contract

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/synthls/synthls/contract/history"
	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/tree"
)

// A change enters the contract in one way. A ticket's aftercare, a watcher, an editor and a scan of the disk each make a
// report of what some files hold, and observe works out from the tickets who wrote them.

// A report says what some files hold.
type report struct {
	seen    map[string]tree.Digest
	ticket  *reservation // the one whose aftercare this is, if any
	doubt   string       // why that ticket's files need a closer look, whether or not they changed
	certain bool         // it comes from the writer, who held no ticket
	answers map[string]answer
}

// An answer is what git says of the text that a file was seen to hold.
type answer struct {
	reason history.Reason
	// from, if set, is the base whose text the review must start from. The last reviewed text is no longer a sound start
	// once a pull or a checkout has changed the file under it.
	from string
}

func (a answer) excuses() bool { return a.reason != history.Reason{} }

// A writer is whom a file's text is laid to.
type writer int

const (
	nobody    writer = iota // the contract already accounts for it
	undecided               // only the end of a ticket can tell
	holder                  // that of the reported ticket
	lateSave                // an editor whose ticket was retired before it wrote
	stranger                // someone with no ticket
	gitItself               // a commit or an earlier review has the text, whoever wrote it
)

// observed is what came of a report.
type observed struct {
	written   []string // by the holder
	undecided []string
}

// manyFiles is the most files of one effect that get a review each. Past it, they share one.
const manyFiles = 200

const (
	noReservation = "on disk"
	changedBack   = "; then changed back to the text last reviewed"
)

// observe records a report's changes, and opens the reviews and validations that they need.
func (d *draft) observe(r report) observed {
	by, mayBeTicketed := map[writer][]string{}, d.mayBeTicketed()
	var changed []string
	for _, name := range sortedNames(r.seen) {
		who := d.writerOf(r, name, mayBeTicketed)
		by[who] = append(by[who], name)
		if who == holder || who != nobody && who != undecided && d.isNews(r, name) {
			changed = append(changed, name)
		}
	}
	if len(changed) > 0 && r.ticket == nil { // A ticket's own observation has advanced it.
		d.nextEpoch()
	}
	d.excuse(r, by[gitItself])
	d.oweUnreserved(r, by[stranger])
	if len(by[holder]) > 0 {
		d.oweReviews(r, by[holder], r.ticket.author())
	}
	d.oweReviews(r, by[lateSave], "by the editor save, which outlasted its ticket")
	d.stopAwaiting(slices.Concat(by[holder], by[lateSave]))
	for _, surface := range d.surfaces { // after the reviews, in the list as in the work
		if covered := surface.Among(changed); len(covered) > 0 {
			d.oweValidation(surface.ID, d.Epoch, NotValidated(covered))
		}
	}
	return observed{by[holder], by[undecided]}
}

// observeAll is observe as a whole step.
func (d *draft) observeAll(r report) error {
	d.observe(r)
	if len(d.files) == 0 {
		return errNothingToDo
	}
	return nil
}

func (d *draft) writerOf(r report, name string, mayBeTicketed func(string) bool) writer {
	if r.ticket != nil {
		return d.writerUnderTicket(r, name)
	}
	digest, answer := r.seen[name], r.answers[name]
	if !r.certain && mayBeTicketed(name) {
		return undecided
	}
	if !r.certain && slices.ContainsFunc(d.Tickets, func(t reservation) bool { return t.explains(name, digest) }) {
		return nobody
	}
	if known, _ := d.file(name); known.Epoch == 0 && d.owner.predatesBaseline(name) {
		d.files[name] = file{Digest: cmp.Or(d.owner.opened[name], tree.Unknown)}
	}
	switch {
	case answer.excuses():
		return gitItself
	case !d.isNews(r, name) && answer.from == "":
		return nobody
	case r.certain && d.owner.now().Before(d.Awaited[name]):
		return lateSave
	}
	return stranger
}

func (d *draft) writerUnderTicket(r report, name string) writer {
	after, before, expected := r.seen[name], r.ticket.Before[name], d.expected(name)
	_, known := d.file(name)
	if !known && (expected == "" || expected == after) {
		// The review starts from this, and any process can tell a watcher's echo by it.
		d.files[name] = file{Digest: cmp.Or(expected, before, tree.Unknown)}
	}
	switch {
	case r.doubt != "" || !after.Same(before):
		return holder
	case expected == "" || expected == after || len(d.owner.tree.Counted([]string{name})) == 0:
		return nobody
	case expected == tree.Absent && !known: // It is new, and this is the first write of it that was seen.
		return holder
	}
	return stranger // It changed before the reservation.
}

// isNews reports whether a file holds something else than when it was last seen.
func (d *draft) isNews(r report, name string) bool { return !d.expected(name).Same(r.seen[name]) }

// recorded returns what the stored contract has for a file, or nothing if the file lies outside its scope.
func (d *draft) recorded(name string) tree.Digest {
	if known, ok := d.file(name); ok {
		return known.Digest
	}
	if found := d.base.baseline.Of(name); found.Digest != "" {
		return found.Digest
	}
	if d.compared(name) {
		return tree.Absent
	}
	return ""
}

// expected returns what a file held when it was last seen, or nothing if it never was.
func (d *draft) expected(name string) tree.Digest {
	return cmp.Or(d.recorded(name), d.owner.opened[name])
}

// reportDelay is how long after a write an editor's report of it may still come.
const reportDelay = 2 * time.Second

// mayBeTicketed returns a test of whether a change to a file may yet turn out to have had a ticket.
func (d *draft) mayBeTicketed() func(name string) bool {
	o, now := d.owner, d.owner.now()
	return func(name string) bool {
		return slices.ContainsFunc(d.Tickets, func(r reservation) bool { return r.Workspace || r.declares(name) && o.inFlight(r) }) ||
			now.Before(d.Awaited[name]) && o.tree.HasFile(name) && !o.tree.RestedSince(name, now.Add(-reportDelay))
	}
}

// explains reports whether what a file holds may be this reservation's effect, which reconciling it will ingest.
func (r reservation) explains(name string, digest tree.Digest) bool {
	if r.Observed != nil {
		return digest.Same(r.Observed.After[name])
	}
	return r.declares(name)
}

// predatesBaseline reports whether a write that is reported now came before the baseline, which then shows nothing of
// what the file held: it was written just before that was taken, and not since.
func (o *Owner) predatesBaseline(name string) bool {
	stamp, fresh := o.fresh[name]
	return fresh && stamp == o.tree.Stamp(name)
}

// oweReviews records reserved changes, each with a review of its own unless they are many.
func (d *draft) oweReviews(r report, names []string, by string) {
	unreviewed := d.recordChanges(r, names, by, changedBack)
	if r.doubt == "" {
		names = unreviewed
	}
	if len(names) > manyFiles {
		d.oweShared(Review, names, r.doubt, func(all []string) string { return fmt.Sprintf("%s were changed %s", listSome(all), by) })
		return
	}
	for _, name := range names {
		verb := whatHappened(r.seen[name])
		if r.doubt != "" {
			verb = "possibly changed"
		}
		d.oweReview(Review, name, verb+" "+by, r.doubt)
	}
}

// oweUnreserved records changes that had no reservation. Several at once are a burst, and share one obligation.
func (d *draft) oweUnreserved(r report, names []string) {
	r.ticket = nil
	switch names = d.recordChanges(r, names, noReservation, changedBack); len(names) {
	case 0:
	case 1:
		d.oweReview(UnreservedWrite, names[0], whatHappened(r.seen[names[0]])+" "+noReservation, "")
	default:
		d.oweShared(UnreservedWrite, names, "", changedUnreserved)
	}
}

func changedUnreserved(names []string) string {
	return fmt.Sprintf("%s changed %s: %s", english.Count(len(names), "file"), noReservation, listSome(names))
}

// oweShared adds files to the one review that many share.
func (d *draft) oweShared(kind Kind, names []string, doubt string, explain func(all []string) string) {
	shared := d.owe(topic{kind, WholeWorkspace})
	for _, name := range names {
		if f := d.files[name]; !slices.Contains(f.Shared, shared.Number) {
			f.Shared = append(slices.Clip(f.Shared), shared.Number)
			d.files[name] = f
		}
	}
	d.put(shared)
	d.oweReview(kind, WholeWorkspace, explain(d.filesOf(shared)), doubt)
}

// excuse records texts that are owed no review. Those that are news get an obligation that is satisfied from the start,
// and says why.
func (d *draft) excuse(r report, names []string) {
	byReason := map[string][]string{}
	for _, name := range names {
		reason := r.answers[name].reason.String()
		byReason[reason] = append(byReason[reason], name)
	}
	for _, reason := range sortedNames(byReason) {
		names, closing := byReason[reason], "; "+reason+", so no review is owed"
		news := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !d.isNews(r, name) || len(d.reviewsOf(name)) > 0 })
		d.recordChanges(r, names, noReservation, closing)
		if len(news) == 0 {
			continue
		}
		o := d.newObligation(topic{UnreservedWrite, WholeWorkspace})
		o.Status, o.Explanation = Satisfied, changedUnreserved(news)+closing
		if len(news) == 1 {
			o.Target, o.Explanation = news[0], whatHappened(r.seen[news[0]])+" "+noReservation+closing
		}
		d.obligations[o.Number] = o
	}
}

// recordChanges notes what the files hold, and returns those that need a review opened. The reviews that they had get new
// IDs, and one with nothing left to read is closed, with closing added to its explanation.
func (d *draft) recordChanges(r report, names []string, by, closing string) (unreviewed []string) {
	outdated := map[int]bool{}
	for _, name := range names {
		last, _ := d.file(name)
		reviews, answer, news := d.reviewsOf(name), r.answers[name], r.ticket != nil || d.isNews(r, name)
		next := last
		next.Digest, next.Was, next.Shared = r.seen[name], d.lastReviewed(name), nil
		next.Committed = answer.excuses() && !answer.reason.Reviewed
		if news {
			next.Epoch, next.StatHash = d.Epoch, 0
		}
		if news || next.At.IsZero() {
			next.At, next.By = d.owner.now().UTC(), by
		}
		switch {
		case answer.excuses():
			next.Was = next.Digest
		case answer.from != "":
			next.Was, next.Base = asCommitted, answer.from
		case next.Was == "":
			next.Was, next.Base = cmp.Or(d.expected(name), tree.Unknown), d.Base
		}
		if next.Digest.Same(next.Was) {
			next.Was, next.Base = "", ""
		}
		if answer.reason.Reviewed {
			d.keep(name, next.Digest, d.Base)
		}
		for _, review := range reviews {
			outdated[review.Number] = outdated[review.Number] || news || next.Was != last.Was || next.Base != last.Base
			if review.Target == WholeWorkspace && (next.Was != "" || review.Protected) {
				next.Shared = append(next.Shared, review.Number)
			}
		}
		if next.Was != "" && (news || len(reviews) == 0) {
			unreviewed = append(unreviewed, name)
		}
		d.files[name], d.Active = next, d.Active || news || next.Was != ""
	}
	for _, number := range slices.Sorted(maps.Keys(outdated)) {
		if outdated[number] {
			d.renewOrClose(d.obligation(number), closing)
		}
	}
	return unreviewed
}

// NotValidated explains a pending validation by the files that it is about.
func NotValidated(names []string) string { return "not validated since a change to " + listSome(names) }

func whatHappened(after tree.Digest) string {
	switch after {
	case tree.Absent:
		return "deleted"
	case tree.Unknown:
		return "left unreadable, so in an unknown state,"
	}
	return "changed"
}

// RecordWatched reports files that a watcher saw change. It passes over one whose content the contract already accounts
// for, through any process. It returns those that a ticket in flight covers: only once that has ended can a change be
// told from its effect.
func (o *Owner) RecordWatched(paths []string) (undecided []string, err error) {
	err = o.record(func(d *draft) error {
		undecided = d.observe(report{seen: o.tree.Digests(o.withLostFiles(d, paths))}).undecided
		if len(d.files) == 0 {
			return errNothingToDo
		}
		return nil
	})
	return undecided, err
}

// RecordUnreserved reports files that are known to have been written under no open ticket: by an override, or by a save
// that [Owner.Await] was told of.
func (o *Owner) RecordUnreserved(paths []string) error {
	return o.record(func(d *draft) error {
		return d.observeAll(report{seen: o.tree.Digests(o.withLostFiles(d, paths)), certain: true})
	})
}

// withLostFiles names the paths, but for a folder, which may be gone, the files that the contract has seen in it.
func (o *Owner) withLostFiles(d *draft, paths []string) []string {
	names, folders := map[string]bool{}, map[string]bool{}
	for _, name := range o.names(paths) {
		names[name] = true
		if !o.tree.HasFile(name) {
			folders[name] = true
		}
	}
	if len(folders) == 0 {
		return sortedNames(names)
	}
	for name := range d.base.seen {
		for folder := path.Dir(name); folder != path.Dir(folder); folder = path.Dir(folder) {
			if folders[folder] {
				names[name] = true
				delete(names, folder)
			}
		}
	}
	return sortedNames(names)
}

// Await notes that admitted saves, whose ticket has been retired, may still come until a time. A change to one of
// those files is called unreserved only once its editor has had a moment to report it.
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

// NoteOpened notes what a file holds now, so that a later report of a write which changed nothing is passed over. It is
// not stored, and counts only while the contract has no record of the file.
func (o *Owner) NoteOpened(file string) {
	name := o.tree.Name(file)
	digest := o.tree.Digest(name)
	o.mu.Lock()
	defer o.mu.Unlock()
	if _, ok := o.opened[name]; !ok {
		o.opened[name] = digest
	}
}
