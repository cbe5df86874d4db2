package contract

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// WholeWorkspace is the target of an obligation that is about no single file.
const WholeWorkspace = "."

// Kind says what an obligation asks for.
type Kind string

// The kinds of obligation. A person satisfies a review or an unreserved write; only Rerun settles a validation.
const (
	Review          Kind = "review"
	Validation      Kind = "validation"
	UnreservedWrite Kind = "unreserved_write"
)

// ObligationStatus says where an obligation stands. Only a pending one can change, or a failed one be waived.
type ObligationStatus string

// The statuses of an obligation.
const (
	Pending   ObligationStatus = "pending"
	Satisfied ObligationStatus = "satisfied"
	Failed    ObligationStatus = "failed"
	Waived    ObligationStatus = "waived"
)

// An Obligation is something that a change leaves to do. At most one of a kind and target is pending.
type Obligation struct {
	ID          string           `json:"id"`
	Kind        Kind             `json:"kind"`
	Status      ObligationStatus `json:"status"`
	Target      string           `json:"target"` // a root-relative slash path, WholeWorkspace, or a surface's ID
	Explanation string           `json:"explanation"`
	// ReplacedBy names the validation that followed a failed one, which is then history and not owed.
	ReplacedBy string `json:"replaced_by,omitempty"`
}

// ObligationList is a contract's obligations, oldest first. It says nothing about tickets.
type ObligationList struct {
	SessionID    string       `json:"session_id"`
	GenerationID string       `json:"generation_id"`
	Obligations  []Obligation `json:"obligations"`
	// Unseen has the reviews that ReviewAll left, because it was the first to see their text.
	Unseen []Obligation `json:"unseen,omitempty"`
	// Warning says why the list may not match the disk.
	Warning string `json:"warning,omitempty"`
}

type obligation struct {
	Obligation
	Number    int   `json:"number"`           // that of its first ID
	Former    []int `json:"former,omitempty"` // those of the IDs that it had lately
	Since     int64 `json:"since"`            // the epochs of the first and the last change that it is about
	Epoch     int64 `json:"epoch"`
	Protected bool  `json:"protected,omitzero"` // its explanation records a doubt, which a later save must not erase
	// Ran is the fingerprint of the commands that gave a validation its answer. Format 1 did not record it.
	Ran string `json:"ran,omitempty"`
	// AllFiles makes a validation about every file of its surface, changed or not.
	AllFiles bool `json:"all_files,omitzero"`
}

func (o obligation) topic() topic { return topic{o.Kind, o.Target} }

// last returns the latest obligation about a topic, or the zero one.
func (d *draft) last(about topic) obligation {
	if number, ok := d.latest[about]; ok {
		return d.obligations[number]
	}
	return d.base.obligations[d.base.latest[about]]
}

func (d *draft) obligation(number int) obligation {
	if o, ok := d.obligations[number]; ok {
		return o
	}
	return d.base.obligations[number]
}

func (d *draft) put(o obligation) {
	d.obligations[o.Number] = o
	d.latest[o.topic()] = o.Number
}

// owe returns the pending obligation about a topic, which may be a new one, brought up to the current epoch.
func (d *draft) owe(about topic) obligation {
	o := d.last(about)
	if o.Status != Pending {
		o = d.newObligation(about)
	}
	o.Status, o.Epoch = Pending, d.Epoch
	return o
}

func (d *draft) newObligation(about topic) obligation {
	d.LastObligation++
	listed := Obligation{ID: obligationID(d.LastObligation), Kind: about.kind, Target: about.target}
	return obligation{Obligation: listed, Number: d.LastObligation, Since: d.Epoch, Epoch: d.Epoch}
}

// oweReview opens a review or adds to the pending one, whose ID must then no longer settle it.
func (d *draft) oweReview(kind Kind, target, explanation, doubt string) {
	o := d.renewed(d.owe(topic{kind, target}))
	if doubt != "" {
		o.Explanation, o.Protected = explanation+"; "+doubt, true
	} else if !o.Protected {
		o.Explanation = explanation
	}
	d.put(o)
}

func (d *draft) oweValidation(surface string, since int64, explanation string) {
	about := topic{Validation, surface}
	// The files of a failed validation have still not passed, so the next one is about them too.
	last, o := d.last(about), d.owe(about)
	if last.Status == Failed {
		since, o.AllFiles = min(since, last.Since), last.AllFiles
	}
	o.Since, o.Explanation = min(o.Since, since), explanation
	d.put(o)
}

// Obligations lists the contract. It works while a ticket is pending, and settles nothing.
func (o *Owner) Obligations() (list ObligationList, err error) {
	err = o.view(func(s *state) error {
		if !s.Active {
			return ErrNoContract
		}
		all, err := o.allObligations(s)
		list = o.list(s.Generation, all)
		return err
	})
	return list, err
}

// allObligations adds the closed ones to those of a state.
func (o *Owner) allObligations(s *state) (map[int]obligation, error) {
	all, err := o.storage.closed()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrPersistence, err)
	}
	maps.Copy(all, s.obligations)
	return all, nil
}

// PendingFor returns the pending review and unreserved write of one file. Its cost does not grow with the contract.
func (o *Owner) PendingFor(path string) (pending []Obligation, err error) {
	err = o.view(func(s *state) error {
		for _, kind := range []Kind{Review, UnreservedWrite} {
			if owed := s.obligations[s.latest[topic{kind, o.tree.Name(path)}]]; owed.Status == Pending {
				pending = append(pending, owed.Obligation)
			}
		}
		return nil
	})
	return pending, err
}

func (o *Owner) list(generation string, obligations map[int]obligation) ObligationList {
	list := ObligationList{SessionID: o.session, GenerationID: generation, Obligations: []Obligation{}}
	failures := map[topic]int{} // where each surface's last one is listed
	for _, number := range slices.Sorted(maps.Keys(obligations)) {
		next := obligations[number]
		if i, ok := failures[next.topic()]; ok {
			list.Obligations[i].ReplacedBy = next.ID
			delete(failures, next.topic())
		}
		if next.Status == Failed {
			failures[next.topic()] = len(list.Obligations)
		}
		list.Obligations = append(list.Obligations, next.Obligation)
	}
	return list
}

// open returns the obligations that are pending, or failed with no later attempt, oldest first.
func (s *state) open() (open []obligation) {
	for _, number := range slices.Sorted(maps.Values(s.latest)) {
		if o := s.obligations[number]; o.Status == Pending || o.Status == Failed {
			open = append(open, o)
		}
	}
	return open
}

func obligationID(number int) string { return "ob-" + strconv.Itoa(number) }

func idNumber(id string) int {
	number, _ := strconv.Atoi(strings.TrimPrefix(id, "ob-"))
	return number
}

// byID finds an obligation. An ID that a review had before its text changed is refused.
func (o *Owner) byID(s *state, id string) (obligation, error) {
	number := idNumber(id)
	if found := s.obligations[number]; found.ID == id && id != "" {
		return found, nil
	}
	for _, found := range s.obligations {
		if found.ID == id {
			return found, nil
		}
	}
	all, err := o.allObligations(s)
	if err != nil {
		return obligation{}, err
	}
	for _, found := range all {
		switch {
		case found.ID == id:
			return found, nil
		case id == obligationID(number) && (found.Number == number || slices.Contains(found.Former, number)):
			return found, found.outdates(id)
		}
	}
	if id == obligationID(number) && number > 0 && number <= s.LastObligation {
		return obligation{}, OutdatedError{error: fmt.Errorf("%s %w, which has changed since; list the obligations again", id, ErrOutdated)}
	}
	return obligation{}, fmt.Errorf("no obligation %q in this contract; list the obligations to see their IDs", id)
}

// outdates refuses an ID that the review once had.
func (o obligation) outdates(id string) error {
	changed := o.Target
	if o.Target == WholeWorkspace {
		changed = "one of its files"
	}
	refusal := OutdatedError{error: fmt.Errorf("%s %w: %s has changed since, and its review is now %s (%s)", id, ErrOutdated, changed, o.ID, o.Status)}
	if o.Status == Pending {
		refusal.CurrentID = o.ID
	}
	return refusal
}
