package contract

import (
	"encoding/binary"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/tree"
)

// A baseline is the files of the scope as the contract found them. A file's own record, if it has one, outranks it.
// It is replaced and never altered, and is stored apart from the steps, in a form that is quick to read.
type baseline []found // sorted by name

type found struct {
	name string
	tree.FileState
}

// search returns where a name is or would be.
func (b baseline) search(name string) (int, bool) {
	return slices.BinarySearchFunc(b, name, func(f found, name string) int { return strings.Compare(f.name, name) })
}

// of returns the zero FileState for a file that was not there.
func (b baseline) of(name string) tree.FileState {
	if i, ok := b.search(name); ok {
		return b[i].FileState
	}
	return tree.FileState{}
}

func (b baseline) with(sights map[string]tree.FileState) baseline {
	next := slices.DeleteFunc(slices.Clone(b), func(f found) bool { return sights[f.name].Digest != "" })
	for name, sight := range sights {
		next = append(next, found{name, sight})
	}
	slices.SortFunc(next, func(a, b found) int { return strings.Compare(a.name, b.name) })
	return next
}

const markSize = 8

// encode writes each file as its mark, and then its name and digest, each ended by a zero byte.
func (b baseline) encode() []byte {
	encoded := binary.BigEndian.AppendUint64(make([]byte, 0, markSize+120*len(b)), uint64(len(b)))
	for _, f := range b {
		encoded = binary.BigEndian.AppendUint64(encoded, uint64(f.StatHash))
		encoded = append(encoded, f.name+"\x00"+string(f.Digest)+"\x00"...)
	}
	return encoded
}

var errBaseline = errors.New("the baseline is cut short")

func decodeBaseline(encoded string) (baseline, error) {
	if len(encoded) < markSize {
		return nil, errBaseline
	}
	count, rest := binary.BigEndian.Uint64([]byte(encoded[:markSize])), encoded[markSize:]
	b := make(baseline, 0, min(count, uint64(len(rest)/markSize)))
	for len(rest) > markSize {
		var name, digest string
		mark := tree.StatHash(binary.BigEndian.Uint64([]byte(rest[:markSize])))
		name, rest, _ = strings.Cut(rest[markSize:], "\x00")
		digest, rest, _ = strings.Cut(rest, "\x00")
		b = append(b, found{name, tree.FileState{Digest: tree.Digest(digest), StatHash: mark}})
	}
	if uint64(len(b)) != count {
		return nil, errBaseline
	}
	return b, nil
}

// foldAfter is how many records of settled files a session keeps. Every command reads them, and a checkout can add
// tens of thousands.
const foldAfter = 1000

// fold is a whole step that moves the files which owe nothing into the baseline, if there are many.
func (d *draft) fold() error {
	if len(d.Tickets) > 0 {
		return errNothingToDo
	}
	settled := map[string]tree.FileState{}
	for name, f := range d.base.files {
		if f.Was == "" && filepath.IsLocal(name) && len(d.reviewsOf(name)) == 0 {
			settled[name] = tree.FileState{Digest: f.Digest, StatHash: f.StatHash}
		}
	}
	if len(settled) > foldAfter {
		for _, plan := range d.base.plans(d.surfaces) {
			for _, name := range plan.Paths {
				delete(settled, name)
			}
		}
	}
	if len(settled) <= foldAfter {
		return errNothingToDo
	}
	d.baseline, d.Baseline = d.base.baseline.with(settled), d.Revision
	if d.Scope == AllFiles { // in which a file with no record is taken to be absent
		d.baseline = slices.DeleteFunc(d.baseline, func(f found) bool { return f.Digest == tree.Absent })
	}
	d.files, d.allFiles = maps.Clone(d.base.files), true
	maps.DeleteFunc(d.files, func(name string, _ file) bool { return settled[name].Digest != "" })
	return nil
}

// accept notes files that owe nothing: those first seen, and those written with the bytes that they had. Unless the scope
// widens, a few go into their own records, which is quicker than a new baseline.
func (d *draft) accept(sights map[string]tree.FileState, widens bool) {
	if len(sights) > manyFiles || widens {
		d.baseline, d.Baseline = d.base.baseline.with(sights), d.Revision
		return
	}
	for name, sight := range sights {
		f, _ := d.file(name)
		f.Digest, f.StatHash = sight.Digest, sight.StatHash
		d.files[name] = f
	}
}
