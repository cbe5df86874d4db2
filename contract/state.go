package contract

import (
	"crypto/rand"
	"maps"
	"slices"
	"strings"
	"time"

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

	Edition     int64                `json:"edition,omitzero"` // counts the steps that changed an obligation
	Scope       Scope                `json:"scope,omitzero"`
	Globs       []string             `json:"globs,omitempty"`        // the paths of all surfaces that SurfaceFiles has been compared under; never altered
	Began       time.Time            `json:"began,omitzero"`         // when the first baseline was taken
	Baseline    int64                `json:"baseline,omitzero"`      // the revision that last stored one
	Commit      string               `json:"commit,omitempty"`       // git's HEAD at the last comparison
	FirstCommit string               `json:"first_commit,omitempty"` // git's HEAD when the scope last widened
	Awaited     map[string]time.Time `json:"awaited,omitempty"`      // until when a save may follow its ticket; never altered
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
	Digest   tree.Digest   `json:"digest"`
	Epoch    int64         `json:"epoch"` // of its last change; zero if it was only ever seen unchanged
	StatHash tree.StatHash `json:"mark,omitzero"`
	At       time.Time     `json:"at,omitzero"` // when its last change was recorded, and by what it was made
	By       string        `json:"by,omitempty"`
	Was      tree.Digest   `json:"was,omitempty"`    // its last reviewed text, unless that is the present one
	Commit   string        `json:"commit,omitempty"` // the last that was observed while it held Was
	Shared   []int         `json:"shared,omitempty"` // the numbers of the reviews that it shares with other files
}

// change is what one step writes, or what a process has yet to read.
type change struct {
	head
	obligations map[int]obligation
	files       map[string]file
	usedIDs     map[string]bool
	allFiles    bool                // files has every record that is left, and the others are dropped
	baseline    baseline            // in a step, nil unless it is replaced
	texts       map[string]keptText // in a step only
}

func newChange(h head) change {
	return change{head: h, obligations: map[int]obligation{}, files: map[string]file{}, usedIDs: map[string]bool{}}
}

type subject struct {
	kind   Kind
	target string
}

// state is a whole session: the sum of its changes, with indexes that keep a step's cost flat.
type state struct {
	change
	latest map[subject]int
	counts map[ObligationStatus]int // over the latest obligation of each subject

	baselineRevision int64 // of the baseline that has been read
}

func newState() state {
	return state{change: newChange(head{}), latest: map[subject]int{}, counts: map[ObligationStatus]int{}}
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
	for number, o := range c.obligations {
		if latest := s.latest[o.subject()]; number >= latest {
			s.counts[s.obligations[latest].Status]--
			s.counts[o.Status]++
			s.latest[o.subject()] = number
		}
		s.obligations[number] = o
	}
}

// A draft is one step in the making. It reads through to the state, which stays untouched until the step is stored.
type draft struct {
	change
	base      *state
	latest    map[subject]int
	surfaces  []Surface
	owner     *Owner
	textBytes int
}

func (s *state) draft(owner *Owner, surfaces []Surface) *draft {
	d := &draft{change: newChange(s.head), base: s, latest: map[subject]int{}, surfaces: surfaces, owner: owner}
	d.texts = map[string]keptText{}
	d.Tickets, d.Intents = slices.Clone(s.Tickets), slices.Clone(s.Intents)
	d.Revision++
	if d.Generation == "" {
		d.Generation = newID("gen")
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
