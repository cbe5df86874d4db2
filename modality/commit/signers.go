package commit

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
)

// group reads a label about the keys under a folder. A count of everyone means all of them.
func group(label syntax.Label) (folder string, count int, ok bool) {
	entry := predicate.Of(label.Name.Text)
	if !entry.Class.IsSignature() || entry.Class == predicate.SignedBy || len(label.Args) <= entry.Subject {
		return "", 0, false
	}
	folder = label.Args[entry.Subject].Text
	count = 1
	switch entry.Class {
	case predicate.AllSigned:
		count = everyone
	case predicate.Threshold:
		count = theory.Count(theory.Value(label.Args[0]))
	}
	return theory.CleanPath(folder), count, theory.IsPath(folder) && (count >= 0 || entry.Class == predicate.AllSigned)
}

const everyone = -1

// scope returns the path under which a label about signatures looks for keys, or "" if it can find none.
func scope(label syntax.Label, data *Data) string {
	if folder, _, isGroup := group(label); isGroup {
		return folder
	}
	if predicate.Of(label.Name.Text).Class == predicate.SignedBy && len(label.Args) > 0 && theory.IsPath(label.Args[0].Text) {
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
	case count == everyone:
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
	var asked []Key
	for _, label := range labels {
		if !label.Negative {
			asked = append(asked, data.Keys(scope(label, data))...)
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
		tries--
		if tries < 0 || slices.ContainsFunc(labels, isBroken(false)) {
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
	slices.Sort(asked)
	return search(slices.Compact(asked), map[Key]bool{})
}

// Obstacle returns a label that no commit can meet while the data is as given, or nil. It looks at what the labels
// read, and takes what they say of the commit's own body to be possible.
func Obstacle(labels []syntax.Label, data *Data) *syntax.Label {
	var signatures []syntax.Label
	for i, label := range labels {
		if isSignature(label) {
			signatures = append(signatures, label)
		}
		if isSignature(label) && !canBeSigned(signatures, data) || lacksData(label, data) {
			return &labels[i]
		}
	}
	return nil
}

func isSignature(label syntax.Label) bool {
	return len(label.Args) > 0 && theory.IsSignature(label.Name.Text)
}

// lacksData reports whether the data alone makes a label false, whoever signs.
func lacksData(label syntax.Label, data *Data) bool {
	switch class, args := predicate.Of(label.Name.Text).Class, label.Args; {
	case class.IsData():
		return len(args) > 0 && !new(Commit).Satisfies(label, data)
	case class == predicate.Attests && !label.Negative && len(args) > 2:
		_, isStored := data.Key(args[0].Text)
		return !isStored || !IsOracle(args[0].Text)
	case class == predicate.SetsFrom && !label.Negative && len(args) > 1:
		_, present := data.Get(args[1].Text)
		return !present
	}
	return false
}

// Unshown returns why the validator finds no commit that meets some labels while the data is as given, or nil. It finds
// fewer than Obstacle allows, as it tries only one set of signers.
func Unshown(table *theory.Table, pool []theory.Lit, data *Data) *theory.Doubt {
	const unmet = "no commit meets %s with the data that the contract has then"
	labels := make([]syntax.Label, len(pool))
	for i, lit := range pool {
		labels[i] = table.Label(lit)
		for _, name := range table.Mentions(lit) {
			value, _ := data.Read(name)
			if number, isNumber := value.(json.Number); isNumber && !theory.IsExact(number.String()) {
				return theory.NewDoubt(labels[i], "the validator cannot reason about %s, since the number stored there has more than 15 digits or an exponent")
			}
			if _, isText := value.(string); !isText && !lit.Negative() && predicate.Of(labels[i].Name.Text).Class == predicate.Attests {
				return theory.NewDoubt(labels[i], unmet)
			}
		}
		if predicate.Of(labels[i].Name.Text).Class.IsData() && lacksData(labels[i], data) {
			return theory.NewDoubt(labels[i], unmet)
		}
	}
	labels = slices.DeleteFunc(labels, func(label syntax.Label) bool { return !isSignature(label) })
	if !slices.ContainsFunc(labels, func(label syntax.Label) bool { return label.Negative || !hasEnoughKeys(label, data) }) {
		return nil // it takes no list of signers to see that
	}
	signers := firstSigners(labels, data)
	missed := slices.IndexFunc(labels, func(label syntax.Label) bool { return signedBy(signers, label, data) == label.Negative })
	if missed < 0 {
		return nil
	}
	if obstacle := Obstacle(labels, data); obstacle != nil {
		return theory.NewDoubt(*obstacle, unmet)
	}
	return theory.NewDoubt(labels[missed], "the validator fills a count of signers with the first keys in order, tries no others, and those do not meet %s")
}

func hasEnoughKeys(label syntax.Label, data *Data) bool {
	_, count, isGroup := group(label)
	if !isGroup || count == everyone {
		count = 1
	}
	return data.KeyCount(scope(label, data)) >= count
}

// firstSigners returns each key that the labels ask for, and for each count the first keys that are not forbidden by name.
func firstSigners(labels []syntax.Label, data *Data) (signers []Key) {
	forbidden := map[Key]bool{}
	for _, label := range labels {
		if key, isKey := data.Key(label.Args[0].Text); isKey && label.Negative && predicate.Of(label.Name.Text).Class == predicate.SignedBy {
			forbidden[key] = true
		}
	}
	for _, label := range labels {
		if label.Negative {
			continue
		}
		keys := data.Keys(scope(label, data))
		if _, count, isGroup := group(label); isGroup && count != everyone {
			keys = slices.Clone(keys[:min(len(keys), count+len(forbidden))])
			keys = slices.DeleteFunc(keys, func(key Key) bool { return forbidden[key] })
			keys = keys[:min(len(keys), count)]
		}
		signers = append(signers, keys...)
	}
	return signers
}
