// Package commit has real commits and the data that they write, and says which labels are true of one. The checker
// reasons about every commit that there could be; this package looks at just one.
package commit

import (
	"fmt"
	"iter"
	"math/big"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/btree"

	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
)

// Data is what a contract stores, by path. Values are as encoding/json decodes them, with json.Number. It never changes:
// a write returns new data that shares all but a few tree nodes with the old. The zero value stores nothing.
type Data struct {
	values btree.Map[string, stored]
	// Keys are indexed, so that judging a commit costs no more in a large contract.
	holders   btree.Map[string, string] // the path of each key, under holding(key, path)
	keyCounts btree.Map[string, int]    // by folder: how many different keys lie under it
	keyLists  sync.Map                  // by folder: those that Keys has listed
	// Uncertain is set once a program has written what the log does not show.
	Uncertain bool
}

// stored is a value as it was written, and as labels read it.
type stored struct{ written, read any }

// degree keeps tree nodes small, as each write copies those above it.
const degree = 6

// fork returns a tree that can be changed without changing the given one, which it takes by value because Copy writes.
func fork[V any](tree btree.Map[string, V]) btree.Map[string, V] {
	if tree.Len() == 0 {
		return *btree.NewMap[string, V](degree).Copy()
	}
	return *tree.Copy()
}

func (d *Data) fork() *Data {
	return &Data{values: fork(d.values), holders: fork(d.holders), keyCounts: fork(d.keyCounts), Uncertain: d.Uncertain}
}

// After returns the data with the writes of a commit.
func (d *Data) After(c *Commit) *Data {
	if !c.runsProgram() && !slices.ContainsFunc(c.Body, Action.writes) {
		return d
	}
	after := d.fork()
	after.Uncertain = d.Uncertain || c.runsProgram()
	for _, action := range c.Body {
		if action.writes() && action.Is("delete") {
			after.remove(theory.CleanPath(action.Path))
		} else if action.writes() {
			after.set(action.Path, action.Value)
		}
	}
	return after
}

// With returns the data with a value at a path.
func (d *Data) With(name string, value any) *Data {
	with := d.fork()
	with.set(name, value)
	return with
}

// Without returns the data with nothing at a path.
func (d *Data) Without(name string) *Data {
	without := d.fork()
	without.remove(theory.CleanPath(name))
	return without
}

// Get returns the value at a path, as it was written.
func (d *Data) Get(name string) (value any, present bool) {
	s, present := d.values.Get(theory.CleanPath(name))
	return s.written, present
}

// Read returns the value at a path as labels read it: a number reprinted, and a key in its one spelling.
func (d *Data) Read(name string) (value any, present bool) {
	s, present := d.values.Get(theory.CleanPath(name))
	return s.read, present
}

// Paths returns the paths that hold a value, sorted.
func (d *Data) Paths() []string { return d.values.Keys() }

// Under yields, in order, the paths under a folder with their values. As in a label, that includes the path itself, and
// "/" covers nothing.
func (d *Data) Under(folder string) iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for name, value := range under(&d.values, theory.CleanPath(folder)) {
			if !yield(name, value.written) {
				return
			}
		}
	}
}

func under[V any](tree *btree.Map[string, V], folder string) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		if value, present := tree.Get(folder); present && !yield(folder, value) {
			return
		}
		prefix := folder + "/"
		tree.Ascend(prefix, func(name string, value V) bool { return strings.HasPrefix(name, prefix) && yield(name, value) })
	}
}

// set is only for data that nobody else has seen yet.
func (d *Data) set(name string, value any) {
	name = theory.CleanPath(name)
	d.forgetKey(name)
	d.values.Set(name, stored{value, asRead(name, value)})
	if key, isKey := d.Key(name); isKey {
		d.count(key, name, +1)
		d.holders.Set(holding(key, name), name)
	}
}

func (d *Data) remove(name string) {
	d.forgetKey(name)
	d.values.Delete(name)
}

func (d *Data) forgetKey(name string) {
	if key, isKey := d.Key(name); isKey {
		d.holders.Delete(holding(key, name))
		d.count(key, name, -1)
	}
}

// count changes the number of keys in each folder above a path that has the key nowhere else.
func (d *Data) count(key Key, name string, change int) {
	for folder := name; len(folder) > 1 && !d.HasKey(folder, key); folder = folder[:strings.LastIndexByte(folder, '/')] {
		d.keyCounts.Set(folder, d.KeyCount(folder)+change)
	}
}

func holding(key Key, name string) string { return string(key) + "\x00" + name }

// HasKey reports whether a key lies under a folder.
func (d *Data) HasKey(folder string, key Key) bool {
	for range under(&d.holders, holding(key, theory.CleanPath(folder))) {
		return true
	}
	return false
}

// KeyCount returns the number of different keys under a folder.
func (d *Data) KeyCount(folder string) int {
	count, _ := d.keyCounts.Get(theory.CleanPath(folder))
	return count
}

// Keys returns the different keys under a folder, sorted. The list is shared, and must not be changed.
func (d *Data) Keys(folder string) []Key {
	if known, isKnown := d.keyLists.Load(folder); isKnown {
		keys, _ := known.([]Key)
		return keys
	}
	var keys []Key
	for name := range d.Under(folder) {
		if key, isKey := d.Key(name); isKey {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	keys = slices.Clip(slices.Compact(keys))
	d.keyLists.Store(folder, keys)
	return keys
}

// PathsOf returns the paths that hold a key, sorted.
func (d *Data) PathsOf(key Key) (paths []string) {
	for _, name := range under(&d.holders, holding(key, "")) {
		paths = append(paths, name)
	}
	return paths
}

// Key returns the key at a path, which must end in .id.
func (d *Data) Key(name string) (Key, bool) {
	if !strings.HasSuffix(name, ".id") {
		return "", false
	}
	value, _ := d.Read(name)
	key, isText := value.(string)
	return Key(key), isText
}

// text reads an argument that is a string, or the path that holds one.
func (d *Data) text(arg string) (text string, known bool) {
	if !theory.IsPath(arg) {
		return arg, true
	}
	value, _ := d.Read(arg)
	text, known = value.(string)
	return text, known
}

// number reads an argument that is a decimal, or the path that holds one. It is nil if there is none.
func (d *Data) number(arg string) *big.Rat {
	if !theory.IsPath(arg) {
		return theory.Decimal(arg)
	}
	value, _ := d.Read(arg)
	return exact(value)
}

// amount is number for a whole amount of an asset.
func (d *Data) amount(arg string) *big.Int {
	if !theory.IsPath(arg) {
		amount, _ := new(big.Int).SetString(arg, 10)
		return amount
	}
	value, _ := d.Read(arg)
	return whole(value)
}

// mostAssumed bounds the keys that are made up for one threshold.
const mostAssumed = 1000

// AssumeKeys returns data in which each key that the labels name is posted, and each group has enough members.
func AssumeKeys(lists [][]syntax.Label) *Data {
	data := NamedKeys(lists)
	for _, labels := range lists {
		for _, label := range labels {
			if folder, count, isGroup := group(label); isGroup && theory.Placeholders(label) == nil && !strings.HasSuffix(folder, "/") {
				for i := 1; data.KeyCount(folder) < min(max(count, 1), mostAssumed); i++ {
					data.assume(fmt.Sprintf("%s/member%d.id", folder, i))
				}
			}
		}
	}
	return data
}

// NamedKeys returns data with a key at each .id path that the labels name.
func NamedKeys(lists [][]syntax.Label) *Data {
	data := new(Data).fork()
	for _, labels := range lists {
		for _, label := range labels {
			for _, arg := range label.Args {
				if path.Ext(arg.Text) == ".id" && theory.IsPath(arg.Text) && theory.Placeholders(label) == nil {
					data.assume(arg.Text)
				}
			}
		}
	}
	return data
}

// Assume returns the data with a key of its own at a path, if that holds nothing.
func (d *Data) Assume(name string) *Data {
	with := d.fork()
	with.assume(name)
	return with
}

func (d *Data) assume(name string) {
	if _, present := d.Get(name); !present {
		d.set(name, "the key of "+theory.CleanPath(name))
	}
}
