package contract

import (
	"crypto/rand"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/synthls/synthls/contract/ledger"
	"github.com/synthls/synthls/contract/scan"
	"github.com/synthls/synthls/internal/base/tree"
)

// The types with JSON tags in this file, with obligation and storedStep, are the ledger's stored format.

// head is the part of a session that every step rewrites. Its size does not depend on the session's history.
type head struct {
	Revision       int64         `json:"revision"`   // counts steps
	Generation     string        `json:"generation"` // tells this contract from one in a ledger that replaced it
	Epoch          int64         `json:"epoch"`      // counts observations
	Active         bool          `json:"active"`     // something has been ingested
	LastObligation int           `json:"last_obligation"`
	UnknownEffects int           `json:"unknown_effects,omitzero"` // commands, whose reach beyond the root is unknown
	Tickets        []reservation `json:"tickets,omitempty"`
	Intents        []string      `json:"intents,omitempty"`

	Edition  int64                `json:"edition,omitzero"` // counts the steps that changed an obligation
	Scope    Scope                `json:"scope,omitzero"`
	Globs    []string             `json:"globs,omitempty"`    // the paths of all surfaces that SurfaceFiles has been compared under; never altered
	Began    time.Time            `json:"began,omitzero"`     // when the first baseline was taken
	Baseline int64                `json:"baseline,omitzero"`  // the revision that last stored one
	Base     string               `json:"commit,omitempty"`   // git's HEAD at the last comparison, or its automatic merge
	Asked    int64                `json:"asked,omitzero"`     // the epoch up to which git has been asked about the changed files
	Settings map[string]string    `json:"settings,omitempty"` // of the surfaces that have one; never altered
	Awaited  map[string]time.Time `json:"awaited,omitempty"`  // until when a save may follow its ticket; never altered
}

// reservation is the ledger's side of a ticket. Its maps are replaced, never altered, so drafts can share them.
type reservation struct {
	ID        string                 `json:"id"`
	Holder    string                 `json:"holder"`
	Slot      int                    `json:"slot"` // the lock that the holder keeps while it lives
	Source    string                 `json:"source"`
	Epoch     int64                  `json:"epoch"`
	Reserved  time.Time              `json:"reserved"`
	Deadline  time.Time              `json:"deadline,omitzero"`
	Workspace bool                   `json:"workspace,omitzero"`
	Before    map[string]tree.Digest `json:"before,omitempty"`
	Observed  *observation           `json:"observed,omitempty"`
}

// observation is what was on disk after an effect: each declared file or, for the workspace, each changed one.
type observation struct {
	Epoch int64                  `json:"epoch"`
	After map[string]tree.Digest `json:"after"`
}

// file is what the contract last saw of a path.
type file struct {
	Digest    tree.Digest   `json:"digest"`
	Epoch     int64         `json:"epoch"` // of its last change; zero if it was only ever seen unchanged
	StatHash  tree.StatHash `json:"mark,omitzero"`
	At        time.Time     `json:"at,omitzero"` // when its last change was recorded, and by what it was made
	By        string        `json:"by,omitempty"`
	Was       tree.Digest   `json:"was,omitempty"`      // its last reviewed text, unless that is the present one
	Base      string        `json:"commit,omitempty"`   // git's, when the file was last seen to hold Was
	Shared    []int         `json:"shared,omitempty"`   // the numbers of the reviews that it shares with other files
	Committed bool          `json:"committed,omitzero"` // git has its present text
}

// asCommitted stands in a file's Was for the text that its Base has, which need never have been seen on disk.
const asCommitted tree.Digest = "committed"

// change is what one step writes, or what a process has yet to read.
type change struct {
	head
	obligations map[int]obligation
	files       map[string]file
	usedIDs     map[string]bool
	allFiles    bool                   // files has every record that is left, and the others are dropped
	baseline    scan.Baseline          // in a step, nil unless it is replaced
	texts       map[string]ledger.Text // in a step only
}

func newChange(h head) change {
	return change{head: h, obligations: map[int]obligation{}, files: map[string]file{}, usedIDs: map[string]bool{}}
}

type topic struct {
	kind   Kind
	target string
}

// state is a session as it stands: the sum of its changes, with indexes that keep a step's cost flat. Of the obligations
// it has the pending ones and each surface's latest validation. The storage has the others, so history costs nothing.
type state struct {
	change
	latest map[topic]int
	counts map[ObligationStatus]int

	baselineRevision int64 // of the baseline that has been read
}

func newState() state {
	return state{change: newChange(head{}), latest: map[topic]int{}, counts: map[ObligationStatus]int{}}
}

func (s *state) apply(c change) {
	s.head = c.head
	if c.baseline != nil {
		s.baseline, s.baselineRevision = c.baseline, c.Baseline
	}
	if c.allFiles {
		s.files = map[string]file{}
	}
	maps.Copy(s.files, c.files)
	maps.Copy(s.usedIDs, c.usedIDs)
	for _, number := range slices.Sorted(maps.Keys(c.obligations)) {
		o := c.obligations[number]
		latest, live := s.latest[o.topic()], o.Status == Pending || o.Kind == Validation
		if number < latest || number > latest && !live {
			continue
		}
		if former, ok := s.obligations[latest]; ok {
			s.counts[former.Status]--
			delete(s.obligations, latest)
			delete(s.latest, o.topic())
		}
		if live {
			s.counts[o.Status]++
			s.obligations[number], s.latest[o.topic()] = o, number
		}
	}
}

// known returns a copy of what a scan needs, as the disk is too slow to read while the state is locked.
func (s *state) known() scan.Known {
	known := scan.Known{Baseline: s.baseline, Files: make(map[string]tree.FileState, len(s.files))}
	for name, f := range s.files {
		known.Files[name] = tree.FileState{Digest: f.Digest, StatHash: f.StatHash}
	}
	return known
}

// A draft is one step in the making. It reads through to the state, which stays untouched until the step is stored.
type draft struct {
	change
	base      *state
	latest    map[topic]int
	surfaces  []Surface
	owner     *Owner
	textBytes int
	reviewed  map[string]tree.Digest // the texts that a person has read in this step
}

func (s *state) draft(owner *Owner, surfaces []Surface) *draft {
	d := &draft{change: newChange(s.head), base: s, latest: map[topic]int{}, surfaces: surfaces, owner: owner}
	d.texts, d.reviewed = map[string]ledger.Text{}, map[string]tree.Digest{}
	d.Tickets, d.Intents = slices.Clone(s.Tickets), slices.Clone(s.Intents)
	d.Revision++
	if d.Generation == "" {
		d.Generation, d.Settings = newID("gen"), settingsOf(surfaces)
	}
	return d
}

func (d *draft) file(name string) (file, bool) {
	if f, ok := d.files[name]; ok {
		return f, true
	}
	f, ok := d.base.files[name]
	return f, ok
}

// ticket returns the open reservation with an ID, or nil.
func (h *head) ticket(id string) *reservation {
	if i := slices.IndexFunc(h.Tickets, func(r reservation) bool { return r.ID == id }); i >= 0 {
		return &h.Tickets[i]
	}
	return nil
}

func (d *draft) retire(id string) {
	d.Tickets = slices.DeleteFunc(d.Tickets, func(r reservation) bool { return r.ID == id })
}

func (d *draft) nextEpoch() int64 {
	d.Epoch++
	return d.Epoch
}

func newID(prefix string) string { return prefix + "-" + strings.ToLower(rand.Text()[:16]) }

func sortedNames[V any](files map[string]V) []string { return slices.Sorted(maps.Keys(files)) }
