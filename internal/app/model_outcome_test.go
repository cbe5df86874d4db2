package app

import (
	"crypto/ed25519"
	"encoding/hex"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/ide"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/ide/modality"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/synth/run"
)

const (
	madeModel = "model/default.modality"
	madeRules = "rules/signed.modality"
	madeTests = "tests/club.test.json"
	madeKey   = "state/members/m0.id"
)

// madeContract is a club whose members write notes, and whose keys never change. It passes until a fault is put in.
type madeContract struct {
	files map[string]string
	keys  []ed25519.PrivateKey
	head  string
}

func publicHex(key ed25519.PrivateKey) string {
	return hex.EncodeToString(key.Public().(ed25519.PublicKey))
}

func keyNumber(n int) ed25519.PrivateKey {
	return ed25519.NewKeyFromSeed(fmt.Appendf(nil, "%032d", n))
}

func makeContract(r *rand.Rand, withLog bool) *madeContract {
	c := &madeContract{files: map[string]string{}}
	for i := range 1 + r.IntN(3) {
		c.keys = append(c.keys, keyNumber(i))
		c.files[fmt.Sprintf("state/members/m%d.id", i)] = string(commit.KeyOf(publicHex(c.keys[i])))
	}
	c.files["state/limit.num"] = fmt.Sprint(r.IntN(100))
	signature, phases := pick(r, "any_signed(/members)", "threshold(1, /members)", "signed_by(/members/m0.id)"), 1+r.IntN(3)
	var model strings.Builder
	model.WriteString("model Club {\n  initial start\n  start --> p0\n")
	for i := range phases {
		fmt.Fprintf(&model, "  p%d --> p%d: +%s -modifies(/members) -SEND\n", i, (i+1)%phases, signature)
	}
	c.files[madeModel] = model.String() + "}\n"
	c.files[madeRules] = "rule signed { formula { always([-any_signed(/members)] false) } }\n"
	c.files[pick(r, "rules/", "rules/deep/")+"keys.modality"] = "rule keys { formula { always([+modifies(/members)] false) } }\n"
	c.files["source/signed.txt"] = "F1: Every commit is signed by a member.\n"
	c.files[madeTests] = `{"schema": "synthls-tests/v1", "tests": [{"id": "notes", "commits": [
  {"post": {"/note.text": "mine"}, "signed_by": ["/members/m0.id"]},
  {"post": {"/note.text": "theirs"}, "signers": ["a stranger"], "expect": "refused"}]}]}`
	if withLog {
		c.commitAll()
		for i := range 1 + r.IntN(3) {
			c.commit(c.keys[0], action("post", "/note.text", fmt.Sprint("note ", i)))
		}
	}
	return c
}

func action(method, path string, value any) map[string]any {
	return map[string]any{"method": method, "path": path, "value": value}
}

// commitAll makes the first commit, which posts every file.
func (c *madeContract) commitAll() {
	var body []any
	for _, name := range slices.Sorted(maps.Keys(c.files)) {
		switch folder, inner, _ := strings.Cut(name, "/"); folder {
		case "state":
			body = append(body, action("post", "/"+inner, commit.ReadValue(c.files[name])))
		case "rules", "model":
			body = append(body, action(strings.TrimSuffix(folder, "s"), "/"+name, c.files[name]))
		}
	}
	c.files[".contract/config.json"] = `{"contract_id": "club"}`
	c.commit(nil, body...)
}

func (c *madeContract) commit(signer ed25519.PrivateKey, body ...any) {
	head := map[string]any{}
	if c.head != "" {
		head["parent"] = c.head
	}
	whole := map[string]any{"body": body, "head": head}
	if signer != nil {
		signature := ed25519.Sign(signer, []byte(history.SignedText("club", whole)))
		head["signatures"] = map[string]any{publicHex(signer): hex.EncodeToString(signature)}
	}
	stored := commit.Canonical(whole)
	c.head = must(history.ID(stored))
	c.files[".contract/HEAD"], c.files[".contract/commits/"+c.head+".json"] = c.head, stored
}

func (c *madeContract) edit(name, old, text string) {
	c.files[name] = strings.ReplaceAll(c.files[name], old, text)
}

// faults are changes to a made contract, with the outcome after each.
var faults = []struct {
	name     string
	needsLog bool
	want     analysis.Outcome
	make     func(*madeContract)
}{
	{"none", false, analysis.Passed, func(*madeContract) {}},
	{"a new value", false, analysis.Passed, func(c *madeContract) { c.files["state/limit.num"] = "100.50" }},
	{"a new rule that holds", false, analysis.Passed, func(c *madeContract) {
		c.files["rules/more.modality"] = "rule more { formula { always([+SEND] false) } }"
	}},
	{"a rule that fails", false, analysis.Failed, func(c *madeContract) { c.edit(madeModel, " -modifies(/members)", "") }},
	{"a rule that cannot be decided", false, analysis.Undecided, func(c *madeContract) {
		c.files["rules/more.modality"] = "rule more { formula { always([" + strings.Repeat("+POST ", 10_001) + "] false) } }"
	}},
	{"a test that fails", false, analysis.Failed, func(c *madeContract) { c.edit(madeTests, "refused", "accepted") }},
	{"a misspelt schema", false, analysis.Failed, func(c *madeContract) { c.edit(madeTests, "synthls-tests", "synthls-test") }},
	{"an empty test file", false, analysis.Failed, func(c *madeContract) { c.files["more.test.json"] = "" }},
	{"a misspelt signer", false, analysis.Failed, func(c *madeContract) {
		c.edit(madeTests, `"signers": ["a stranger"]`, `"signed_by": ["/membres/m0.id"]`)
	}},
	{"a misspelt action", false, analysis.Failed, func(c *madeContract) { c.edit(madeTests, `"signers"`, `"do": ["SNED"], "signers"`) }},
	{"a made-up key", false, analysis.Failed, func(c *madeContract) { c.files["state/guest.id"] = "guest" }},
	{"a stray file", false, analysis.Failed, func(c *madeContract) { c.files["rules/README.md"] = "The rules." }},
	{"a comment after an edge", false, analysis.Failed, func(c *madeContract) { c.edit(madeModel, "-SEND\n", "-SEND // why\n") }},
	{"a byte order mark", false, analysis.Failed, func(c *madeContract) { c.files[madeModel] = "\ufeff" + c.files[madeModel] }},
	{"a repost from nowhere", false, analysis.Failed, func(c *madeContract) { c.files["reposts/other/rate.num"] = "2" }},
	{"a changed key", true, analysis.Failed, func(c *madeContract) { c.files[madeKey] = string(commit.KeyOf(publicHex(keyNumber(9)))) }},
	{"a damaged log", true, analysis.Failed, func(c *madeContract) { c.edit(".contract/commits/"+c.head+".json", "note ", "nose ") }},
	{"a model that breaks the log", true, analysis.Failed, func(c *madeContract) { c.edit(madeModel, "-SEND", "-SEND -post_to_path(/note.text)") }},
}

func writeAll(a *App, files map[string]string) {
	for name, content := range files {
		if saved, err := workspace.ReadFile(a.Absolute(name)); err != nil || saved != content {
			must(0, os.MkdirAll(filepath.Dir(a.Absolute(name)), 0o755))
			must(0, os.WriteFile(a.Absolute(name), []byte(content), 0o644))
		}
	}
}

func documentOf(a *App, snapshot *workspace.Snapshot, name string) feature.Document {
	return feature.Document{File: must(snapshot.File(a.Absolute(name))), Snapshot: snapshot}
}

// validatorOutcome offers the files as a candidate's, over whatever the disk has.
func validatorOutcome(t *testing.T, a *App, files map[string]string) analysis.Outcome {
	findings, doubt := a.checkCandidateModel(t.Context(), run.File{Path: madeModel, Text: files[madeModel]},
		[]run.File{{Path: madeRules, Text: files[madeRules]}}, run.Files(project.Texts(files)))
	switch {
	case findings != nil:
		return analysis.Failed
	case doubt != nil:
		return analysis.Undecided
	}
	return analysis.Passed
}

// passers says of each reader that tells only whether the contract passes what it says.
func passers(t *testing.T, a *App, editor *workspace.Workspace, names []string, one string) map[string]bool {
	says := map[string]bool{"editor": true}
	for _, name := range names {
		if project.IsModality(name) || project.IsTestFile(name) {
			says["editor"] = says["editor"] && !diag.HasErrors(ide.Diagnose(t.Context(), documentOf(a, editor.Snapshot(), name)))
		}
	}
	isGreen := func(lens feature.Lens) bool {
		counts := regexp.MustCompile(`(\d+) of (\d+)`).FindStringSubmatch(lens.Title)
		return !strings.ContainsAny(lens.Title, "✗?") && (counts == nil || counts[1] == counts[2])
	}
	lenses := modality.New().Lenses(t.Context(), documentOf(a, editor.Snapshot(), madeModel))
	says["model's lenses"] = len(slices.DeleteFunc(lenses, isGreen)) == 0
	for _, path := range []string{".", one} {
		says["check of "+path] = !slices.ContainsFunc(must(ide.Check(t.Context(), a.savedFiles(), []string{a.Absolute(path)})), ide.Finding.IsError)
	}
	repair, err := a.RepairModel(t.Context(), RepairRequest{Snapshot: a.savedFiles(), Path: a.Root})
	says["repair"] = err == nil && len(repair.Added) == 0 && repair.Outcome == analysis.Passed
	return says
}

func isStale(a *App, snapshot *workspace.Snapshot) bool {
	return modality.StaleRecords(documentOf(a, snapshot, "review/contract.md")) != nil
}

func TestEveryReaderGivesAContractOneOutcome(t *testing.T) {
	for seed := range 2 * len(faults) {
		r, fault := rand.New(rand.NewPCG(uint64(seed), 20)), faults[seed%len(faults)]
		t.Run(fmt.Sprint(fault.name, " ", seed), func(t *testing.T) {
			a := must(Open(t.TempDir(), Options{DataDirectory: t.TempDir()}))
			defer a.Close()
			c, editor := makeContract(r, fault.needsLog || seed < len(faults)), &workspace.Workspace{FixedRoot: a.Root}
			writeAll(a, c.files)
			bundle := func() analysis.Outcome {
				must(a.ReviewBundle(t.Context(), BundleRequest{Path: a.Absolute(madeModel), Whole: true, Snapshot: editor.Snapshot}))
				page := must(workspace.ReadFile(a.Absolute("review/contract.md")))
				return analysis.Outcome(regexp.MustCompile(`(?m)^- Verifier result: (.*)$`).FindStringSubmatch(page)[1])
			}
			if got := bundle(); got != analysis.Passed || isStale(a, editor.Snapshot()) {
				t.Fatalf("before the fault, the bundle says %s, or is stale", got)
			}

			// The editor is told of nothing, and has just read the contract as it was.
			fault.make(c)
			outcomes := map[string]analysis.Outcome{"validator": validatorOutcome(t, a, c.files)}
			writeAll(a, c.files)
			if stale := isStale(a, editor.Snapshot()); stale != (fault.name != "none") {
				t.Errorf("stale: %v", stale)
			}
			outcomes["picture"] = modality.PictureOf(t.Context(), documentOf(a, editor.Snapshot(), madeModel)).Outcome
			outcomes["model check"] = must(a.CheckModel(t.Context(), ReviewRequest{Snapshot: a.savedFiles()}, a.Root, "")).Verifier
			outcomes["bundle"] = bundle()
			for reader, got := range outcomes {
				if got != fault.want {
					t.Errorf("the %s says %s, want %s", reader, got, fault.want)
				}
			}
			names := slices.Sorted(maps.Keys(c.files))
			for reader, passes := range passers(t, a, editor, names, pick(r, names...)) {
				if passes != (fault.want == analysis.Passed) {
					t.Errorf("by the %s it passes: %v, want %s", reader, passes, fault.want)
				}
			}
		})
	}
}

func TestABundleGoesStaleWithAnyFileOfItsContract(t *testing.T) {
	for seed := range uint64(4) {
		r := rand.New(rand.NewPCG(seed, 21))
		a := must(Open(t.TempDir(), Options{DataDirectory: t.TempDir()}))
		c := makeContract(r, seed%2 == 0)
		c.files[".contract/pending-reposts.json"] = "{}"
		writeAll(a, c.files)
		request := ReviewRequest{Snapshot: a.savedFiles(), Bundle: a.Absolute("review/contract.md")}
		target := a.Root
		if seed >= 2 { // the tests make a part rest on the whole
			target, request.Rules = a.Absolute(madeModel), []string{a.Absolute(madeRules)}
			delete(c.files, "source/signed.txt")
		}
		must(a.CheckModel(t.Context(), request, target, ""))
		for name, content := range c.files {
			writeAll(a, map[string]string{name: " " + content})
			edited := isStale(a, a.savedFiles())
			must(0, os.Remove(a.Absolute(name)))
			deleted := isStale(a, a.savedFiles())
			writeAll(a, map[string]string{name: content})
			if restored := isStale(a, a.savedFiles()); !edited || !deleted || restored {
				t.Errorf("seed %d, %s: stale when edited %v, deleted %v, restored %v", seed, name, edited, deleted, restored)
			}
		}
		must(0, a.Close())
	}
}
