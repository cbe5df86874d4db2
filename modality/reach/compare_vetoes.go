package reach

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/syntax"
)

// A veto need not name its holder: it may come from a threshold, from a folder with one key, or from the loss of another
// member. So it is sought by asking what all the others together can still do.

// Veto is a signer whom the others could do without for some moves, and no longer can in any number of commits.
type Veto struct {
	Path    string   `json:"path"`
	Moves   []string `json:"moves"`
	Message string   `json:"message"`
}

// vetoable is a move over which someone may have a veto.
type vetoable struct {
	words  string
	labels []syntax.Label
	// wider is a move that includes this one. Its veto says all that this one's would.
	wider *vetoable
	// holders are those who gain a veto over this move or a wider one.
	holders map[commit.Key]bool
}

// vetoables returns each move after the one that is wider.
func (s *census) vetoables() []*vetoable {
	anyCommit := &vetoable{words: "make a commit"}
	moves, sending := []*vetoable{anyCommit}, anyCommit
	for _, deed := range s.mentionedDeeds() {
		moves = append(moves, &vetoable{words: s.deedOf(deed), labels: []syntax.Label{deed}, wider: anyCommit})
		if deed.Name.Text == "SEND" {
			sending = moves[len(moves)-1]
		}
	}
	for _, a := range s.assets() {
		wider := sending
		for low := range a.limits {
			words, labels := a.tier(low, len(a.limits))
			wider = &vetoable{words: words, labels: labels, wider: wider}
			moves = append(moves, wider)
		}
		if a.receivers != nil {
			words, labels := a.toOthers()
			moves = append(moves, &vetoable{words: words, labels: labels, wider: moves[len(moves)-len(a.limits)]})
		}
	}
	return moves
}

// vetoes returns those that only the later version has, and the questions about them that stay open.
func (c *comparer) vetoes() (vetoes []Veto, unknown []string) {
	work := newMeter(c.ctx, compareBudget)
	now := &census{space: c.open(work, nil)}
	now.world = newWorld(now.stock, group{})
	moves := now.vetoables()
	var labels []syntax.Label
	for _, move := range moves {
		labels = append(labels, move.labels...)
	}
	old := c.spaces[earlier].open(work, labels)
	keys, oldKeys := newRoster(now.start.Data), newRoster(old.start.Data)
	gained, doubted := map[commit.Key][]string{}, map[commit.Key]bool{}
	for _, move := range moves {
		move.holders = map[commit.Key]bool{}
		for _, key := range now.indispensable(keys, now.goal(move.labels)) {
			if move.wider != nil && move.wider.holders[key] {
				move.holders[key] = true
				continue
			}
			others := oldKeys.lacking(cmp.Or(c.earlierKey[key], key))
			switch answer := old.ask(others, means{attested: true}, old.goal(move.labels), DefaultDepth); {
			case answer.Result == Reachable && now.doubt == "":
				move.holders[key], gained[key] = true, append(gained[key], OneLine(move.words))
			case answer.Result != Impossible && work.err == nil:
				doubted[key] = true
			}
		}
	}
	var mayGain []string
	for _, key := range keys.all {
		paths := now.stock.PathsOf(key)
		if gained[key] != nil {
			message := now.holderAt(paths) + ", without whom nobody can ever " + english.Series(english.Abridge(gained[key], mostNamed), "or")
			vetoes = append(vetoes, Veto{paths[0], gained[key], OneLine(message)})
		} else if doubted[key] {
			mayGain = append(mayGain, now.stock.shortNames(paths)[0])
		}
	}
	if mayGain != nil {
		unknown = append(unknown, OneLine("whether "+english.Series(english.Abridge(mayGain, mostNamed), "or")+" gains a veto"))
	}
	if work.err != nil {
		unknown = append(unknown, "whether there is a new veto that is not listed, as "+work.err.Error())
	}
	return vetoes, unknown
}

// holderAt names a key by all its paths, since one of them may be there only to hide whose it is.
func (s *space) holderAt(paths []string) string {
	names := s.stock.shortNames(paths)
	if len(names) == 1 {
		return names[0]
	}
	return fmt.Sprintf("%s (whose key is also that of %s)", names[0], english.And(english.Abridge(names[1:], mostNamed)))
}

// roster is the different keys of a version, with the groups of them that have been asked about.
type roster struct {
	all    []commit.Key
	groups map[[2]int]group
}

func newRoster(data *commit.Data) roster {
	r, seen := roster{groups: map[[2]int]group{}}, map[commit.Key]bool{}
	for _, key := range keysIn(data) {
		if !seen[key] {
			seen[key], r.all = true, append(r.all, key)
		}
	}
	return r
}

// without returns the group of all but a range of the keys.
func (r roster) without(from, to int) group {
	g, known := r.groups[[2]int{from, to}]
	if !known {
		g = groupOf(slices.Concat(r.all[:from], r.all[to:]))
		r.groups[[2]int{from, to}] = g
	}
	return g
}

func (r roster) lacking(key commit.Key) group {
	if i := slices.Index(r.all, key); i >= 0 {
		return r.without(i, i+1)
	}
	return r.without(0, 0)
}

// indispensable returns each key without which the rest are proved unable to reach a goal that all together may. It
// leaves out half of the keys at a time, as most goals need none of them in particular.
func (s *space) indispensable(keys roster, aim *goal) (found []commit.Key) {
	canWithout := func(from, to int) bool { return s.allows(s.prove(keys.without(from, to), means{attested: true}), aim) }
	var narrow func(from, to int)
	narrow = func(from, to int) {
		switch {
		case from == to || canWithout(from, to) || s.err != nil:
		case to-from == 1:
			found = append(found, keys.all[from])
		default:
			narrow(from, (from+to)/2)
			narrow((from+to)/2, to)
		}
	}
	if canWithout(0, 0) {
		narrow(0, len(keys.all))
	}
	return found
}
