package modality_test

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/ide/modality"
	"github.com/synthls/synthls/internal/workspace"
)

const (
	clubRules = "rules/club.modality"
	club      = `
-- rules/club.modality --
rule parties_only { formula { always([-any_signed(/parties)] false) } }
rule own_folder { formula { always([+modifies(/data/$k) -signed_by(/parties/$k.id)] false) } }
// binds at open
rule keys { formula { always([+modifies(/parties) -signed_by(/admin/chair.id)] false) } }
rule limit { formula { always([+SEND -sent_lte("usd", /limit.num)] false) } }
-- model/default.modality --
model Club {
  initial empty
  empty --> open
  open --> open: +signed_by(/parties/$k.id) +any_signed(/parties) -modifies(/data/!$k) -modifies(/parties) -SEND
  open --> open: +any_signed(/parties) +signed_by(/admin/chair.id) -modifies(/data) +sent_lte("usd", /limit.num)
}
-- source/all.md --
Source fact: +modifies(/parties/{name}.id)
-- state/parties/editor.id --
"12D3KooWNzR6YWcR5Xbj44x2SuQtRfEgLvLbSnD9XtECnFkWPHpW"
-- state/admin/chair.id --
"12D3KooWKJpFSbvCmuhJBLzNatqQH5Za3vUvNMtDxHy2ABEaFErb"
-- state/limit.num --
5
-- tests/club.test.json --
{"schema": "synthls-tests/v1", "tests": [
  {"id": "keys", "commits": [
    {"post": {"/parties/new.id": "k"}, "signed_by": ["/parties/editor.id"], "expect": "refused"},
    {"post": {"\/parties\/new.id": "k"}, "signed_by": ["/parties/editor.id", "/admin/chair.id"]},
    {"body": [{"method": "post", "path": "/data/editor/a.text", "value": "x"}], "signed_by": ["/parties/editor.id"]},
    {"body": [{"method": "rule", "value": "rule r {\n formula { always([+modifies(/parties) -any_signed(/parties)] false) } }"}],
     "signed_by": ["/parties/editor.id"]}]},
  {"id": "stranger", "never": {"goal": "+modifies(/parties)"}}]}
`
)

// onDisk is a contract in a folder, on which renames are carried out as an editor would.
type onDisk struct {
	*testing.T
	root string
}

func newOnDisk(t *testing.T, archive string) onDisk {
	files, err := txtar.FS(txtar.Parse([]byte(archive)))
	d := onDisk{t, t.TempDir()}
	d.ok(err)
	d.ok(os.CopyFS(d.root, files))
	return d
}

func (d onDisk) ok(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d onDisk) open(name string) feature.Document {
	snapshot := new(workspace.Workspace).Snapshot()
	file, err := snapshot.File(filepath.Join(d.root, name))
	d.ok(err)
	return feature.Document{File: file, Snapshot: snapshot}
}

func (d onDisk) rename(name, piece, newName string) error {
	doc := d.open(name)
	return d.renameAt(doc, (&desk{T: d.T}).cursor(doc, piece), newName)
}

func (d onDisk) renameAt(doc feature.Document, offset int, newName string) error {
	found := modality.New().Occurrences(d.Context(), doc, offset)
	if found.Rename == nil {
		return os.ErrInvalid
	}
	renaming, err := found.Rename(newName)
	if err != nil {
		return err
	}
	byPath := map[string][]diag.Edit{}
	for _, edit := range renaming.Edits {
		byPath[edit.Path] = append(byPath[edit.Path], edit)
	}
	for path, edits := range byPath {
		content, err := os.ReadFile(path)
		d.ok(err)
		d.ok(os.WriteFile(path, []byte(text.Apply(string(content), edits)), 0o600))
	}
	for from, to := range renaming.Moves {
		d.ok(os.MkdirAll(filepath.Dir(to), 0o700))
		d.ok(os.Rename(from, to))
	}
	return nil
}

// results has each verdict, and what became of each commit of each test.
func (d onDisk) results(rules string) (all []string) {
	doc := d.open(rules)
	a := modality.Analyze(d.Context(), doc.Snapshot, modality.ContractOf(doc))
	for _, verdict := range a.Verdicts {
		all = append(all, fmt.Sprint(verdict.Verdict, verdict.BindsAt))
	}
	for _, run := range a.AllRuns(d.Context()) {
		all = append(all, fmt.Sprint(run.Passed, len(run.Commits)))
	}
	return append(all, string(a.Report(d.Context()).Outcome))
}

func TestRenamingAFolderLeavesNothingBehind(t *testing.T) {
	d := newOnDisk(t, club)
	d.ok(d.rename(clubRules, "any_signed(/‸parties", "/people"))
	d.ok(d.rename("model/default.modality", "--> ‸open", "running"))
	d.ok(d.rename(clubRules, "/‸data/$k", "/files/$k"))
	d.ok(d.rename("tests/club.test.json", "/‸admin/chair.id", "/board/head.id"))
	for _, name := range []string{clubRules, "model/default.modality", "source/all.md", "tests/club.test.json"} {
		for _, old := range []string{"/parties", "open", "/data", "chair"} {
			if strings.Contains(d.open(name).Text, old) {
				t.Errorf("%s still has %s:\n%s", name, old, d.open(name).Text)
			}
		}
	}
	d.open("state/people/editor.id")
	d.open("state/board/head.id")
	if results := d.results(clubRules); !slices.Contains(results, "passed") {
		t.Errorf("got %q", results)
	}
}

func TestRenameRefusesToMoveAPathFromItsGuards(t *testing.T) {
	d := newOnDisk(t, club)
	for _, c := range []struct{ file, piece, newName, reason string }{
		{clubRules, "/‸admin/chair.id", "/parties/chair.id", "which would then cover it"},
		{clubRules, "/‸admin/chair.id", "/admin/chair.text", "the type of its value"},
		{clubRules, "/‸admin/chair.id", "/the-board/chair.id", "would change what comes of the contract"},
		{clubRules, "/‸admin/chair.id", "/oracles/chair.id", "a meaning of its own"},
		{clubRules, "any_signed(/‸parties", "/admin", "already has the path /admin/chair.id"},
		{clubRules, "any_signed(/‸parties", "/parties/all", "lies under the other"},
		{clubRules, "/‸data/$k", "/data/$who", "only the folder above"},
		{"tests/club.test.json", `["/‸parties/editor.id`, "/parties/writer.id", "whose variable ties"},
		{"tests/club.test.json", `["/‸parties/editor.id`, "/editor.id", "would no longer cover it"},
	} {
		if err := d.rename(c.file, c.piece, c.newName); err == nil || !strings.Contains(err.Error(), c.reason) {
			t.Errorf("%s to %s: %v", c.piece, c.newName, err)
		}
	}
}

func TestRenameRefusesWhatTheLogHasFixed(t *testing.T) {
	const rule = "rule r { formula { always([+modifies(/b.num) -POST] false) } }\n"
	first := fmt.Sprintf(`{"body":[{"method":"post","path":"/d/a.num","value":1},{"method":"rule","path":"/rules/r.modality","value":%q}],"head":{}}`, rule)
	id := fmt.Sprintf("%x", sha256.Sum256([]byte(first)))
	d := newOnDisk(t, "-- rules/r.modality --\n"+rule+`-- model/default.modality --
model M { a --> a: +POST  a --> a: +POST -modifies(/d) -modifies(/b.num) -modifies(/c.num) }
-- .contract/config.json --
{"contract_id": "ours"}
-- .contract/HEAD --
`+id+"\n-- .contract/commits/"+id+".json --\n"+first)
	for _, c := range []struct{ file, piece, newName, reason string }{
		{"model/default.modality", "/‸d)", "/e", "the log has fixed the path /d/a.num"},
		{"model/default.modality", "/‸b.num", "/e.num", "the log has fixed the path /b.num"},
		{"rules/r.modality", "rule ‸r", "s", "posted as a second rule"},
	} {
		if err := d.rename(c.file, c.piece, c.newName); err == nil || !strings.Contains(err.Error(), c.reason) {
			t.Errorf("%s to %s: %v", c.piece, c.newName, err)
		}
	}
	d.ok(d.rename("model/default.modality", "/‸c.num", "/e.num"))
}

func TestARenameChangesNoResult(t *testing.T) {
	newNames := []string{"fresh", "FRESH", "open", "SHIP", "X", "keys", "/fresh", "/fresh/a.id", "/parties/b.id", "/data", "/data/b.num", "/n.num", "/f/$k.id"}
	done, refused := 0, 0
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		archive, rules := club, clubRules
		if seed%3 == 0 {
			archive, rules = shop, shopRules
		}
		d := newOnDisk(t, archive)
		before, files := d.results(rules), txtar.Parse([]byte(archive)).Files
		for range 25 {
			name := files[random.IntN(len(files))].Name
			if strings.HasPrefix(name, "state/") {
				continue
			}
			doc := d.open(name)
			mentions := modality.Mentions(doc.File)
			mention, newName := mentions[random.IntN(len(mentions))], newNames[random.IntN(len(newNames))]
			if d.renameAt(doc, mention.Range.Start+1, newName) != nil {
				refused++
				continue
			}
			done++
			if after := d.results(rules); !slices.Equal(after, before) {
				t.Fatalf("seed %d: renaming %s to %s gives %q instead of %q", seed, mention.Text, newName, after, before)
			}
		}
	}
	if done < 50 || refused < 50 {
		t.Errorf("only %d renames were done and %d refused", done, refused)
	}
}

func TestRenameRefusesToChangeMeaning(t *testing.T) {
	d := newDesk(t, shop)
	for _, c := range []struct{ file, piece, newName, reason string }{
		{shopRules, "+‸PAY", "SHIP", "already has the action label SHIP"},
		{shopRules, "+‸PAY", "two words", "is no name"},
		{shopRules, "/users/‸buyer", "/log", "the type of its value"},
		{shopRules, "/users/‸buyer", "/a//b", "is no path"},
		{shopModel, "‸open", "done", "already has the state done"},
		{shopModel, "‸done", "X", "already has the variable X"},
		{shopModel, "‸done", "true", "keyword"},
		{shopRules, "lfp(‸X", "done", "already has the state done"},
		{"rules/other.modality", "gfp(‸X", "Y", "already has the variable Y"},
	} {
		if _, err := d.occurrences(c.file, c.piece).Rename(c.newName); err == nil || !strings.Contains(err.Error(), c.reason) {
			t.Errorf("%s to %s: %v", c.piece, c.newName, err)
		}
	}
	if d.occurrences(shopRules, "‸signed_by").Rename != nil {
		t.Error("a standard predicate can be renamed")
	}
	d.set("rules/other.modality", "formula half { <+PAY")
	if _, err := d.occurrences(shopRules, "+‸PAY").Rename("SETTLE"); err == nil || !strings.Contains(err.Error(), "other.modality") {
		t.Errorf("with a syntax error in a paired file: %v", err)
	}
}
