package commit

import (
	"encoding/json"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
)

// Need is something that a commit must have for a label to be true of it, in a form that can be looked up.
type Need struct {
	kind        needKind
	name, value string
}

type needKind uint8

const (
	needsMethod needKind = iota + 1
	needsWrite           // at or under a path
	needsValue           // posted to a path
	needsSigner          // whose key is at or under a path
	needsPayee           // of whatever is sent of an asset
)

// Signer returns the need of a signature by a key at or under a path.
func Signer(name string) Need { return Need{kind: needsSigner, name: name} }

// NeedOf returns that of a label, if it has one.
func NeedOf(label syntax.Label) (need Need, found bool) {
	if label.Negative || theory.Placeholders(label) != nil {
		return need, false
	}
	entry, args := predicate.Of(label.Name.Text), theory.Values(label)
	folder, count, isGroup := group(label)
	switch {
	case len(args) == 0:
		return methodNeed(label.Name.Text), true
	case !entry.Fits(args):
	case entry.Class == predicate.Sets:
		return Need{needsValue, theory.CleanPath(args[0]), args[1]}, true
	case entry.Class.Writes():
		return Need{kind: needsWrite, name: theory.CleanPath(args[0])}, true
	case entry.Class == predicate.SignedBy:
		return Signer(theory.CleanPath(args[0])), true
	case entry.Class == predicate.SentTo && !theory.IsPath(args[1]):
		return Need{needsPayee, assetName(args[0]), string(KeyOf(args[1]))}, true
	case isGroup && count != 0:
		return Signer(folder), true
	}
	return need, false
}

// NeedsOf returns those of some labels.
func NeedsOf(labels []syntax.Label) (needs []Need) {
	for _, label := range labels {
		if need, found := NeedOf(label); found {
			needs = append(needs, need)
		}
	}
	return needs
}

// methodNeed is the same for names that differ only in their letter case.
func methodNeed(name string) Need {
	return Need{kind: needsMethod, name: strings.ToUpper(strings.ToLower(name))}
}

// offers yields the needs that a commit meets, given the data before it.
func (c *Commit) offers(data *Data) iter.Seq[Need] {
	var met []Need
	upwards := func(kind needKind, name string) {
		for ; name != ""; name = name[:strings.LastIndexByte(name, '/')] {
			met = append(met, Need{kind: kind, name: name})
		}
	}
	for _, action := range c.Body {
		name := theory.CleanPath(action.Path)
		met = append(met, methodNeed(action.Method))
		upwards(needsWrite, name)
		switch value := asRead(name, action.Value).(type) {
		case string:
			met = append(met, Need{needsValue, name, value})
		case bool:
			met = append(met, Need{needsValue, name, strconv.FormatBool(value)})
		case json.Number:
			met = append(met, Need{needsValue, name, value.String()})
		}
	}
	for _, signer := range c.Signers {
		for _, name := range data.PathsOf(signer) {
			upwards(needsSigner, name)
		}
	}
	return slices.Values(met)
}

// WorthIndexing is the number of lists of labels from which an Index is quicker than a look at each.
const WorthIndexing = 12

// Index finds, among many lists of labels, the few that one commit may meet. It never changes.
type Index struct {
	// payees has those of each list. None is filed under one, since a commit that sends nothing meets it.
	payees [][]Need
	byNeed map[Need][]int
	// needless are the lists that any commit may meet.
	needless   []int
	hasSigners bool
}

// NewIndex takes the needs of each list, and files the list under the one that the fewest others share.
func NewIndex(lists [][]Need) *Index {
	x, uses := &Index{payees: make([][]Need, len(lists)), byNeed: map[Need][]int{}}, map[Need]int{}
	for _, need := range slices.Concat(lists...) {
		uses[need] += 2
		if need.kind == needsSigner && uses[need] == 2 { // a commit often has many signers and few actions
			uses[need]++
		}
	}
	for i, all := range lists {
		var needs []Need
		for _, need := range all {
			if need.kind == needsPayee {
				x.payees[i] = append(x.payees[i], need)
			} else {
				needs = append(needs, need)
			}
		}
		if len(needs) == 0 {
			x.needless = append(x.needless, i)
			continue
		}
		rarest := slices.MinFunc(needs, func(a, b Need) int { return uses[a] - uses[b] })
		x.byNeed[rarest] = append(x.byNeed[rarest], i)
		x.hasSigners = x.hasSigners || rarest.kind == needsSigner
	}
	return x
}

// IsSelective reports whether a look-up of any one need leaves out most of the lists.
func (x *Index) IsSelective() bool {
	most := 0
	for _, lists := range x.byNeed {
		most = max(most, len(lists))
	}
	return 2*(most+len(x.needless)) <= len(x.payees)
}

// HasSigners reports whether any list is filed under a signature.
func (x *Index) HasSigners() bool { return x.hasSigners }

// Given returns, in order, the lists that may be met by a commit which meets only some needs.
func (x *Index) Given(needs iter.Seq[Need]) []int {
	found, seen := slices.Clone(x.needless), map[Need]bool{}
	for need := range needs {
		if lists := x.byNeed[need]; lists != nil && !seen[need] {
			seen[need], found = true, append(found, lists...)
		}
	}
	slices.Sort(found)
	return found
}

// For returns, in order, the lists that a commit may meet, given the data before it.
func (x *Index) For(c *Commit, data *Data) []int {
	if c.Evidence == nil && !c.Unsigned && !c.runsProgram() && !data.Uncertain {
		sends := c.transfers("send", "to_contract")
		paysAnother := func(payee Need) bool {
			return slices.ContainsFunc(sends, func(t transfer) bool { return t.asset == payee.name && string(t.party) != payee.value })
		}
		return slices.DeleteFunc(x.Given(c.offers(data)), func(i int) bool { return slices.ContainsFunc(x.payees[i], paysAnother) })
	}
	all := make([]int, len(x.payees)) // its body and signers do not show all that is true of it
	for i := range all {
		all[i] = i
	}
	return all
}
