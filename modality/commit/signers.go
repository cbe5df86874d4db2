package commit

import (
	"maps"
	"slices"
	"strconv"

	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
)

// group reads a label about the keys under a folder. A count of -1 means all of them.
func group(label syntax.Label) (folder string, count int, ok bool) {
	switch name, args := label.Name.Text, label.Args; {
	case name == "any_signed" && len(args) > 0:
		return theory.CleanPath(args[0].Text), 1, true
	case name == "all_signed" && len(args) > 0:
		return theory.CleanPath(args[0].Text), -1, true
	case name == "threshold" && len(args) > 1:
		count, err := strconv.ParseUint(args[0].Text, 10, 31)
		return theory.CleanPath(args[1].Text), int(count), err == nil
	}
	return "", 0, false
}

// scope returns the path under which a label about signatures looks for keys, or "" if it can find none.
func scope(label syntax.Label, data *Data) string {
	if folder, _, isGroup := group(label); isGroup {
		return folder
	}
	if label.Name.Text == "signed_by" && len(label.Args) > 0 {
		if _, isKey := data.Key(label.Args[0].Text); isKey {
			return label.Args[0].Text
		}
	}
	return ""
}

// signedBy evaluates the atom of a label about signatures.
func signedBy(signers []Key, label syntax.Label, data *Data) bool {
	folder, signed := scope(label, data), map[Key]bool{}
	for _, signer := range signers {
		if data.HasKey(folder, signer) {
			signed[signer] = true
		}
	}
	switch _, count, isGroup := group(label); {
	case !isGroup:
		return len(signed) > 0
	case count < 0:
		return len(signed) > 0 && len(signed) == data.KeyCount(folder)
	default:
		return len(signed) >= count
	}
}

// mostSignerSets bounds the search for signers that satisfy labels of both signs.
const mostSignerSets = 4096

// canBeSigned reports whether some of the stored keys, signing together, satisfy labels about signatures. It starts
// with all of them, and leaves out one more for as long as a negative label is broken.
func canBeSigned(labels []syntax.Label, data *Data) bool {
	var everyone []Key
	for _, label := range labels {
		if !label.Negative {
			everyone = append(everyone, data.Keys(scope(label, data))...)
		}
	}
	tries := mostSignerSets
	var search func(signers []Key, needed map[Key]bool) bool
	search = func(signers []Key, needed map[Key]bool) bool {
		isBroken := func(negative bool) func(syntax.Label) bool {
			return func(label syntax.Label) bool {
				return label.Negative == negative && signedBy(signers, label, data) == negative
			}
		}
		if tries--; tries < 0 || slices.ContainsFunc(labels, isBroken(false)) {
			return false
		}
		broken := slices.IndexFunc(labels, isBroken(true))
		if broken < 0 {
			return true
		}
		needed, folder := maps.Clone(needed), scope(labels[broken], data)
		for i, signer := range signers {
			if data.HasKey(folder, signer) && !needed[signer] {
				if search(slices.Delete(slices.Clone(signers), i, i+1), needed) {
					return true
				}
				needed[signer] = true
			}
		}
		return false
	}
	slices.Sort(everyone)
	return search(slices.Compact(everyone), map[Key]bool{})
}

// Obstacle returns a label that no commit can meet while the data is as given, or nil. It looks at what the labels
// read, and takes what they say of the commit's own body to be possible.
func Obstacle(labels []syntax.Label, data *Data) *syntax.Label {
	var signatures []syntax.Label
	for i, label := range labels {
		entry, _ := predicate.Lookup(label.Name.Text)
		needsValue := !label.Negative && len(label.Args) >= entry.Required()
		switch {
		case theory.IsSignature(entry.Name):
			if signatures = append(signatures, label); !canBeSigned(signatures, data) {
				return &labels[i]
			}
		case entry.Reads == predicate.State && !new(Commit).Satisfies(label, data),
			needsValue && entry.Name == "oracle_attests" && !data.holds("state_exists", texts(label)),
			needsValue && entry.Name == "sets_from" && !data.holds("state_exists", texts(label)[1:]):
			return &labels[i]
		}
	}
	return nil
}
