package predicate

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEntriesAreWhole(t *testing.T) {
	if len(byName) != len(catalogue) {
		t.Errorf("%d names for %d entries", len(byName), len(catalogue))
	}
	for entry := range All() {
		if entry.Reads == 0 || !strings.HasSuffix(entry.Meaning, ".") || (entry.Status == NeverHolds) != (entry.Instead != "") {
			t.Errorf("%s is incomplete: %+v", entry.Name, entry)
		}
		for _, param := range entry.Params[:entry.Required()] {
			if !strings.Contains(entry.Meaning, param.Name) {
				t.Errorf("the meaning of %s does not mention %s", entry.Name, param.Name)
			}
		}
	}
}

func TestDocumentation(t *testing.T) {
	for name, want := range map[string][]string{
		"oracle_attests": {"oracle_attests(oracle, claim, value?)", "- `oracle`: a path ending in .id", "Reads outside evidence."},
		"num_gt":         {"- `bound`: a number or a path ending in .num"},
		"posts_to":       {"posts_to(path, value)", "Another spelling of `sets`."},
		"wasm":           {"wasm(program, …)", "**Never holds"},
		"POST":           {"POST\n", "Reads the commit."},
	} {
		entry, _ := Lookup(name)
		got := entry.Signature() + "\n" + entry.Markdown()
		for _, part := range want {
			if !strings.Contains(got, part) {
				t.Errorf("%s lacks %q:\n%s", name, part, got)
			}
		}
	}
}

func TestAccepts(t *testing.T) {
	for _, test := range []struct {
		param     Param
		good, bad string
	}{
		{path("p", ".id"), "/a.id /users/$k.id", "/a /a.id/ /users/$k /a.idx alice 3 /$k/a /$k.text"},
		{path("p"), "/ /a /a/b.text", "a 3"},
		{amount("n", Number), "7 -3 0.25 +5 5. .5 /a.num", "x /a.text 1/3 1e3 . +-1"},
		{Param{Kind: WholeNumber}, "0 12 +1", "-1 10.0 1.5 /a.num two"},
		{value("v"), "x /a 3", ""},
	} {
		for want, arguments := range map[bool]string{true: test.good, false: test.bad} {
			for argument := range strings.FieldsSeq(arguments) {
				if test.param.Accepts(argument) != want {
					t.Errorf("%s, given %s: want %t", test.param.Expects(), argument, want)
				}
			}
		}
	}
}

func TestAgreesWithTheCorpus(t *testing.T) {
	corpus := os.Getenv("SYNTHLS_CORPUS")
	if corpus == "" {
		t.Skip("SYNTHLS_CORPUS is not set")
	}
	table, err := os.ReadFile(filepath.Join(corpus, "predicates.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	statuses := map[string]Status{"never-holds": NeverHolds, "offline-only": OfflineOnly, "undocumented": Undocumented}
	evidence := map[string]Evidence{"commit": Commit, "state": State, "signatures": Signatures, "external": External}
	rows := strings.Split(strings.TrimSpace(string(table)), "\n")[1:]
	if len(rows) != len(catalogue) {
		t.Errorf("%d entries for %d rows", len(catalogue), len(rows))
	}
	for _, row := range rows {
		column := strings.Split(row, "\t")
		var reads Evidence
		for name := range strings.SplitSeq(column[5], "+") {
			reads |= evidence[name]
		}
		entry, known := Lookup(column[0])
		arity := fmt.Sprint(entry.Required())
		if entry.Open {
			arity = strings.Replace(arity+"+", "0+", "?", 1)
		} else if entry.Required() < len(entry.Params) {
			arity += fmt.Sprint("-", len(entry.Params))
		}
		if !known || entry.Method != (column[1] == "method") || (entry.AliasOf != "") != (column[1] == "alias") ||
			arity != column[2] || entry.Status != statuses[column[4]] || entry.Reads != reads {
			t.Errorf("%q differs from %+v", column[:6], entry)
		}
	}
}
