package commit_test

import (
	"bytes"
	"encoding/base32"
	"encoding/hex"
	"slices"
	"strings"
	"testing"

	"github.com/mr-tron/base58"

	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/syntax"
)

func labels(t *testing.T, written string) []syntax.Label {
	t.Helper()
	file, findings := syntax.Parse("action a { " + written + " }")
	if findings != nil {
		t.Fatal(written, findings)
	}
	return file.Actions[0].Labels
}

// posting returns a commit that posts the members of a JSON object.
func posting(t *testing.T, object string, signers ...string) *commit.Commit {
	t.Helper()
	var values map[string]any
	if err := commit.Decode(object, &values); err != nil {
		t.Fatal(err)
	}
	c := &commit.Commit{}
	for path, value := range values {
		c.Body = append(c.Body, commit.Action{Method: "post", Path: path, Value: value})
	}
	for _, signer := range signers {
		c.Signers = append(c.Signers, commit.KeyOf(signer))
	}
	return c
}

func storing(t *testing.T, object string) *commit.Data {
	return new(commit.Data).After(posting(t, object))
}

const club = `{"/m/ann.id": "A", "/m/alias.id": "A", "/m/bob.id": "B", "/m/sub/cy.id": "C", "/mx.id": "X", "/m/note.text": "A",
	"/x.num": 100, "/y.num": 1e2, "/big.num": 9007199254740993, "/name.text": "a b", "/open.bool": false, "/j.json": {"a": {"b": null}}}`

func TestLabelsOfACommit(t *testing.T) {
	for _, c := range []struct {
		posts   string
		signers []string
		meets   string
	}{
		{`{}`, []string{"A"}, `+signed_by(/m/alias.id) -signed_by(/m/note.text) +any_signed(/m) -any_signed(/) -threshold(2, /m) -POST`},
		{`{}`, []string{"A", "A", "X"}, `-threshold(2, /m) +threshold(0, /empty) -all_signed(/empty) +all_signed(/mx.id)`},
		{`{}`, []string{"A", "B"}, `+threshold(2, /m) -threshold(3, /m) -all_signed(/m) -any_signed(/m/sub)`},
		{`{"/new.id": "N"}`, []string{"N"}, `+posts_own_key(/new.id) -signed_by(/new.id) -state_exists(/new.id)`},
		{`{"/m/sub/cy.id": "A"}`, nil, `+POST +modifies(/m) +post_to_path(/m/sub) -modifies(/m/su) -modifies(/) +sets_from(/m/sub/cy.id, /m/ann.id)`},
		{`{"/x.num": 1.50}`, nil, `-sets(/x.num, 1.50) +sets(/x.num, 1.5) +sets(/x.num, 3/2) +num_eq(/x.num, 100.0) +num_eq(/x.num, /y.num) +num_eq(/x.num, 200/2) -num_eq(/x.num, "200/2")`},
		{`{}`, nil, `+num_gt(/big.num, 9007199254740992) +amount_in_range(/x.num, 100, /y.num) -num_lt(/none.num, 1) -num_gte(/none.num, 1)`},
		{`{}`, nil, `+text_contains(/name.text, " ") +text_eq(/m/note.text, /m/ann.id) -text_eq(/no.text, /no.text) -text_eq(/x.num, "100")`},
		{`{}`, nil, `+bool_false(/open.bool) -bool_false(/no.bool) +has_property(/j.json, "a.b") -has_property(/j.json, "a.b.c") -state_exists(/m)`},
		{`{"/x.num": 125, "/y.num": 80}`, nil, `+keeps_product(/x.num, /y.num) -keeps_product(/x.num, /y.num, 0.003)`},
		{`{"/x.num": -100, "/y.num": -100}`, nil, `-keeps_product(/x.num, /y.num)`},
		{`{}`, nil, `-before(/x.datetime) -after(/x.datetime) -unheard_of(/x.num) -oracle_attests(/mx.id, "sent")`},
		{`{"/m/bob/a.text": "", "/m/bob.id": "B"}`, []string{"B"}, `+signed_by(/m/$k.id) -modifies(/m/!$k) -signed_by(/m/!$k.id)`},
	} {
		made, data := posting(t, c.posts, c.signers...), storing(t, club)
		if missed, _ := made.Misses(labels(t, c.meets), data); len(missed) > 0 {
			t.Errorf("%s signed by %v misses %s", c.posts, c.signers, syntax.LabelText(missed))
		}
	}
}

func TestAnEdgesVariableIsOneNameForAllItsLabels(t *testing.T) {
	own := labels(t, "+signed_by(/m/$k.id) -modifies(/m/!$k)")
	for posts, takes := range map[string]bool{
		`{"/m/bob/a.text": ""}`: true, `{"/m/ann/a.text": ""}`: false, `{"/m/bobby/a.text": ""}`: false, `{"/m/bob/a.text": "", "/m/ann.id": "B"}`: false,
	} {
		if missed, _ := posting(t, posts, "B").Misses(own, storing(t, club)); (len(missed) == 0) != takes {
			t.Errorf("%s misses %v", posts, missed)
		}
	}
}

func TestWhatNoCommitCanMeet(t *testing.T) {
	for written, want := range map[string]string{
		"+threshold(2, /m) -signed_by(/m/ann.id) +POST":                          "",
		"+threshold(2, /m) -signed_by(/m/ann.id) -any_signed(/m/sub)":            "-any_signed(/m/sub)",
		"+signed_by(/m/ann.id) -signed_by(/m/alias.id)":                          "-signed_by(/m/alias.id)",
		"+any_signed(/m) -all_signed(/m) -threshold(2, /m) -num_gt(/x.num, 100)": "",
		"+POST +bool_true(/open.bool)":                                           "+bool_true(/open.bool)",
	} {
		got := ""
		if obstacle := commit.Obstacle(labels(t, written), storing(t, club)); obstacle != nil {
			got = obstacle.String()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", written, got, want)
		}
	}
}

func TestAWriteLeavesEarlierDataAlone(t *testing.T) {
	before := storing(t, club)
	aliased := before.With("/m/alias.id", "Z")
	replaced := aliased.After(posting(t, `{"/m/ann.id": "Z", "/new.num": 1}`))
	for data, want := range map[*commit.Data][]string{before: {"/m/alias.id", "/m/ann.id"}, aliased: {"/m/ann.id"}, replaced: nil} {
		key := commit.KeyOf("A")
		if !slices.Equal(data.PathsOf(key), want) || data.HasKey("/m", key) != (want != nil) || data.KeyCount("/m") != len(data.Keys("/m")) {
			t.Errorf("the key is at %v, want %v; /m has %d keys", data.PathsOf(key), want, data.KeyCount("/m"))
		}
	}
	if _, present := before.Get("/new.num"); present {
		t.Error("a write reached earlier data")
	}
}

// spellings returns one key as a peer id, in the Modality spelling, as a CID in two bases, and in hexadecimal.
func spellings(seed byte) []string {
	key := bytes.Repeat([]byte{seed}, 32)
	id := append([]byte{0x00, 0x24, 0x08, 0x01, 0x12, 0x20}, key...)
	cid := append([]byte{0x01, 0x72}, id...)
	forwards := "b" + strings.ToLower(base32.StdEncoding.WithPadding(base32.NoPadding).EncodeToString(cid))
	backwards := []byte(forwards)
	slices.Reverse(backwards)
	return []string{base58.Encode(id), string(backwards), forwards, "z" + base58.Encode(cid), hex.EncodeToString(key)}
}

func TestAKeyIsOneInEverySpelling(t *testing.T) {
	spelt := spellings(7)
	for i, spelling := range spelt {
		data := storing(t, `{"/m/a.id": "`+spelt[0]+`", "/m/b.id": "`+spelling+`", "/t.text": "`+spelt[0]+`", "/n.id": "`+spelling+`\n"}`)
		meets := labels(t, `+signed_by(/m/b.id) +all_signed(/m) -threshold(2, /m) +text_eq(/m/a.id, /m/b.id) -signed_by(/n.id) -text_eq(/m/a.id, /t.text)
			+sets_from(/c.id, /m/a.id) +posts_own_key(/c.id) +text_eq(/m/b.id, "`+spelt[1]+`") -text_eq(/m/a.id, "`+spelt[0]+`") -sets(/c.id, "`+spelt[0]+`")`)
		if missed, _ := posting(t, `{"/c.id": "`+spelling+`"}`, spelt[(i+1)%len(spelt)]).Misses(meets, data); missed != nil {
			t.Errorf("%s: %s", spelling, syntax.LabelText(missed))
		}
	}
}

func TestFilesOfState(t *testing.T) {
	spelt := spellings(7)
	for ending, c := range map[string]struct{ good, bad []string }{
		".id":       {[]string{spelt[0], spelt[0] + "\n", spelt[1], `"` + spelt[1] + "\"\n"}, []string{spelt[1] + "\n", spelt[2], spelt[4] + "a", "alice", "7"}},
		".date":     {[]string{"2030-02-31", "\"1970-01-01\"\n"}, []string{"2030-01-01\n", "1969-12-31", "2030-13-01", "31/01/2030", "2030"}},
		".datetime": {[]string{"2030-01-31T12:00:00Z\n", "1900000000\n", "-1"}, []string{"2030-01-31", "2030-01-31 12:00:00", "1.5", "true"}},
		".num":      {[]string{"19.90\n", "1e2"}, []string{"1e999", "+5", `"5"`}},
		".gitkeep":  {nil, []string{""}},
	} {
		for _, content := range slices.Concat(c.good, c.bad) {
			if err := commit.CheckStateFile("/a"+ending, commit.ReadValue(content)); (err == nil) != slices.Contains(c.good, content) {
				t.Errorf("%q in a%s: %v", content, ending, err)
			}
		}
	}
}

func TestValuesCompareAsParsed(t *testing.T) {
	for pair, want := range map[string]bool{
		`[19.90, 19.9]`: true, `[1e2, 100.0]`: true, `[100, 100.0]`: false, `[{"a": [1.50]}, {"a": [1.5]}]`: true, `["1", 1]`: false,
		`[0.10000000000000000001, 0.1]`: true, `[9007199254740993, 9007199254740992]`: false, `[null, {}]`: false, `[[], null]`: false,
	} {
		if values, _ := commit.ReadValue(pair).([]any); commit.Equal(values[0], values[1]) != want {
			t.Errorf("%s: want %t", pair, want)
		}
	}
}
