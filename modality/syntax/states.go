package syntax

import (
	"hash/maphash"
	"math/bits"
	"slices"
)

// stateTable numbers the states of a model. A Go map would do, but on a large model its growth, which hashes every
// name again, took a third of the parse and made that worse than linear.
type stateTable struct {
	names []string
	slots []stateSlot // open addressing; a power of two long
}

type stateSlot struct {
	hash   uint32
	number int32 // the index of the name plus one, or 0 if the slot is empty
}

// A sparser table probes less, but on a large model its extra pages cost more than that saves.
const slotsPerName = 2 // at least

var stateSeed = maphash.MakeSeed()

func (t *stateTable) index(name string) int32 {
	if slotsPerName*len(t.names) == len(t.slots) {
		t.reserve(len(t.names) + 1)
	}
	// Large models are generated, and count their states. Adding the last character keeps q10 to q19 side by side,
	// which saves most cache misses.
	last := len(name) - 1
	hash, mask := uint32(maphash.String(stateSeed, name[:last]))+uint32(name[last]), uint32(len(t.slots)-1)
	for i := hash; ; i++ {
		slot := &t.slots[i&mask]
		if slot.number == 0 {
			t.names = append(t.names, name)
			*slot = stateSlot{hash, int32(len(t.names))}
		} else if slot.hash != hash || t.names[slot.number-1] != name {
			continue
		}
		return slot.number - 1
	}
}

// reserve makes room for at least so many names.
func (t *stateTable) reserve(names int) {
	old := t.slots
	t.slots = make([]stateSlot, slotsPerName<<bits.Len(uint(max(names, 4)-1)))
	t.names = slices.Grow(t.names, len(t.slots)/slotsPerName-len(t.names))
	mask := uint32(len(t.slots) - 1)
	for _, slot := range old {
		if slot.number == 0 {
			continue
		}
		i := slot.hash
		for t.slots[i&mask].number != 0 {
			i++
		}
		t.slots[i&mask] = slot
	}
}
