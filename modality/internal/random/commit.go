package random

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/synthls/synthls/modality/commit"
)

// The commits of a Writer keep to a few paths and values, so that labels about them are often true and often related.
var (
	keyPaths  = []string{"/m/a.id", "/m/b.id", "/m/e/c.id", "/mx.id"}
	dataPaths = []string{"/d/x.num", "/d/y.num", "/z.num", "/d/s.text", "/t.text", "/d/f.bool", "/j.json", "/m/a/note.text", "/m/b/note.text"}
	keys      = []string{"k1", "k2", "k3"}
	values    = map[string][]any{
		".id":   {"k1", "k2", "k3"},
		".num":  {json.Number("0"), json.Number("1"), json.Number("1.0"), json.Number("1.5"), json.Number("2"), json.Number("2e0"), json.Number("-1")},
		".text": {"", "a", "ab", "ba", "k1", "/t.text"},
		".bool": {true, false},
		".json": {nil, map[string]any{"a": map[string]any{"b": nil}}, map[string]any{"a": "b"}},
	}
)

// Atoms returns atoms of every standard predicate that a commit and its data settle, by what they are about.
func Atoms() [][]string {
	return [][]string{
		slices.Concat(
			fill("signed_by(?)", keyPaths...),
			fill("any_signed(?);all_signed(?);threshold(1, ?)", "/m", "/m/e", "/m/a.id"),
			fill("threshold(?, /m)", "0", "2", "3"),
			fill("posts_own_key(?);modifies(?)", "/m/b.id"),
			fill("text_eq(/m/a.id, ?);text_eq(/m/b.id, ?)", `"k1"`, `"k2"`, "/mx.id"),
			fill("state_exists(?)", "/m/a.id", "/m/e/c.id")),
		slices.Concat(
			fill("num_?(/d/x.num, 1);num_?(/d/x.num, 1.5);num_?(/d/x.num, /d/y.num);num_?(/d/y.num, /z.num);num_?(/z.num, 1.0)",
				"eq", "gt", "gte", "lt", "lte"),
			fill("amount_in_range(/d/x.num, ?)", "1, 2", "2, 1", "-1, /d/y.num", "/z.num, /d/y.num"),
			fill("state_exists(?);sets(?, 1);sets(?, 2);sets_from(?, /d/y.num);keeps_product(?, /d/y.num)", "/d/x.num", "/z.num")),
		slices.Concat(
			fill("text_eq(/d/s.text, ?);text_eq(/t.text, ?)", `""`, `"a"`, `"ab"`, "/t.text", "/m/a.id"),
			fill(`text_?(/d/s.text, "a");text_?(/d/s.text, "ab");text_?(/t.text, "b");text_?(/t.text, "")`, "contains", "starts_with", "ends_with"),
			fill(`state_exists(?);sets(?, "a")`, "/d/s.text", "/t.text")),
		slices.Concat(
			fill("?", "POST", "REPOST", "CREATE", "MODEL", "RULE", `sets(/d/f.bool, "true")`),
			fill("modifies(?);post_to_path(?)", "/d", "/d/f.bool", "/m", "/m/a", "/m/a.id", "/j.json"),
			fill("?(/d/f.bool)", "bool_true", "bool_false", "state_exists"),
			fill(`has_property(/j.json, "?")`, "a", "a.b")),
	}
}

// fill puts each filler in place of the question marks of atoms that semicolons part.
func fill(atoms string, fillers ...string) (filled []string) {
	for _, filler := range fillers {
		filled = append(filled, strings.Split(strings.ReplaceAll(atoms, "?", filler), ";")...)
	}
	return filled
}

// Some returns up to so many of the choices.
func (w Writer) Some(count int, choices []string) (some []string) {
	for _, i := range w.Perm(len(choices))[:min(count, len(choices))] {
		some = append(some, choices[i])
	}
	return some
}

// Commit returns a commit of up to so many actions, which any of the keys may have signed.
func (w Writer) Commit(most int) (c commit.Commit) {
	for _, name := range w.Some(1+w.IntN(most), slices.Concat(keyPaths, dataPaths)) {
		fitting := values[path.Ext(name)]
		action := commit.Action{Method: "post", Path: name, Value: fitting[w.IntN(len(fitting))]}
		switch w.IntN(20) {
		case 0:
			action = commit.Action{Method: "create"}
		case 1:
			action.Method = "repost"
		case 2: // nothing checks the type of what is reposted
			action.Method, action.Value = "repost", []any{"1", json.Number("1"), true}[w.IntN(3)]
		}
		c.Body = append(c.Body, action)
	}
	for _, key := range w.Some(w.IntN(len(keys)+1), keys) {
		c.Signers = append(c.Signers, commit.KeyOf(key))
	}
	return c
}

// Setup returns an unsigned commit that writes most of the paths.
func (w Writer) Setup() commit.Commit {
	return commit.Commit{Body: slices.Concat(w.Commit(len(dataPaths)).Body, w.Commit(len(dataPaths)).Body, w.Commit(len(dataPaths)).Body)}
}
