package scan

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/tree"
)

// A Baseline is the files that owe nothing, sorted by name. It is replaced and never altered, and is stored in a form
// that is quick to read.
type Baseline []File

// A File is one of a baseline.
type File struct {
	Name string
	tree.FileState
}

// search returns where a name is or would be.
func (b Baseline) search(name string) (int, bool) {
	return slices.BinarySearchFunc(b, name, func(f File, name string) int { return strings.Compare(f.Name, name) })
}

// Of returns the zero state for a file that the baseline lacks.
func (b Baseline) Of(name string) tree.FileState {
	if i, ok := b.search(name); ok {
		return b[i].FileState
	}
	return tree.FileState{}
}

// With returns a baseline in which some files are added or replaced.
func (b Baseline) With(states map[string]tree.FileState) Baseline {
	next := append(Baseline{}, b...)
	next = slices.DeleteFunc(next, func(f File) bool { return states[f.Name].Digest != "" })
	for name, state := range states {
		next = append(next, File{name, state})
	}
	slices.SortFunc(next, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	return next
}

const wordSize = 8

// Encode writes the number of files, and then each one's stat hash, name and digest. A zero byte ends each string.
func (b Baseline) Encode() []byte {
	encoded := binary.BigEndian.AppendUint64(make([]byte, 0, wordSize+120*len(b)), uint64(len(b)))
	for _, f := range b {
		encoded = binary.BigEndian.AppendUint64(encoded, uint64(f.StatHash))
		encoded = append(encoded, f.Name+"\x00"+string(f.Digest)+"\x00"...)
	}
	return encoded
}

var errShort = errors.New("the baseline is cut short")

// DecodeBaseline is the inverse of Encode.
func DecodeBaseline(encoded string) (Baseline, error) {
	if len(encoded) < wordSize {
		return nil, errShort
	}
	count, rest := binary.BigEndian.Uint64([]byte(encoded[:wordSize])), encoded[wordSize:]
	b := make(Baseline, 0, min(count, uint64(len(rest)/wordSize)))
	for len(rest) > wordSize {
		var name, digest string
		hash := tree.StatHash(binary.BigEndian.Uint64([]byte(rest[:wordSize])))
		name, rest, _ = strings.Cut(rest[wordSize:], "\x00")
		digest, rest, _ = strings.Cut(rest, "\x00")
		b = append(b, File{name, tree.FileState{Digest: tree.Digest(digest), StatHash: hash}})
	}
	if uint64(len(b)) != count {
		return nil, errShort
	}
	return b, nil
}
