package project_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/modality/project"
)

// empty returns a source of files with no text.
func empty(names ...string) project.Source {
	return project.Overlay(nil, ".", project.Changes{Written: names, Read: func(string) (string, error) { return "", nil }})
}

func load(texts map[string]string) *project.Contract {
	source := project.Overlay(nil, ".", project.Texts(texts))
	return project.Load(source, project.LayoutIn(source, "."))
}

func ExampleLoad() {
	source := project.Overlay(nil, ".", project.Texts(map[string]string{
		"model/default.modality": "model Vault { a -> a [+POST] }",
		"rules/open.modality":    "rule open { formula { always(<+POST> true) } }",
		"state/limit.num":        "100",
	}))
	contract := project.Load(source, project.LayoutIn(source, "."))
	for _, action := range contract.Timeline().Pending(contract.ModelFiles[0]).Body {
		fmt.Println(action.Method, action.Path)
	}
	// Output:
	// post /limit.num
	// rule /rules/open.modality
	// model /model/default.modality
}

func TestPairingGoesBothWays(t *testing.T) {
	path := filepath.FromSlash
	source := empty("Rules/own.modality", "models/own.modality", "Source/OWN.md", "Rules/a.modality", "Rules/a.txt",
		"Rules/deep/b.MODALITY", "Source/b.txt", "slice/x-rule.modality", "slice/x-source.txt")
	for rule, want := range map[string][2]string{
		"Rules/own.modality":    {"Source/OWN.md", "review/own.md"},
		"Rules/a.modality":      {"Rules/a.txt", "review/a.md"},
		"Rules/deep/b.MODALITY": {"Source/b.txt", "review/deep/b.md"},
		"slice/x-rule.modality": {"slice/x-source.txt", "slice/review/x-rule.md"},
	} {
		layout := project.LayoutOf(source, path(rule))
		if text, bundle := layout.SourceOf(path(rule)), layout.BundleOf(path(rule)); text != path(want[0]) || bundle != path(want[1]) {
			t.Errorf("%s: %s, %s", rule, text, bundle)
		}
		for _, partner := range want {
			if !slices.Contains(project.LayoutOf(source, path(partner)).RulesOf(path(partner)), path(rule)) {
				t.Errorf("%s does not lead back to %s", partner, rule)
			}
		}
	}
	if got := project.LayoutIn(source, ".").Witness(); got != path("models/default.modality") {
		t.Errorf("the witness goes to %s", got)
	}
}

func TestWhichContractAFileIsIn(t *testing.T) {
	folders := map[string]string{
		"a/model/default.modality": "a", "a/rules/model/guard.modality": "a", "a/rules/x/rules/y.modality": "a", "a/loose.modality": "a",
		"a/other/z.modality": "a/other", "b/rules/deep/er/r.modality": "b",
		"models/c/model/m.modality": "models/c", "models/c/rules/r.modality": "models/c", "models/d/loose.modality": "models/d",
		"a/tests/deep/t.test.json": "a", "a/t.test.json": "a", "a/state/model/x.num": "a", "a/.contract/HEAD": "a", "a/reposts/c/x.num": "a",
	}
	source := empty(slices.Collect(maps.Keys(folders))...)
	for name, want := range folders {
		if got := project.LayoutOf(source, filepath.FromSlash(name)).Folder; got != filepath.FromSlash(want) {
			t.Errorf("%s is in %s, want %s", name, got, want)
		}
	}
}

func TestAnOverlayWritesAndDeletes(t *testing.T) {
	changes := project.Texts(map[string]string{"rules/new.modality": "rule r { formula { true } }"})
	changes.Deleted = []string{"rules/old.modality", "rules/README"}
	source := project.Overlay(empty("c/model/default.modality", "c/rules/old.modality", "c/rules/README"), "c", changes)
	c := project.Of(source, filepath.FromSlash("c/model/default.modality"))
	if len(c.RuleFiles) != 1 || !c.RuleFiles[0].HasRules() || c.Strays != nil {
		t.Errorf("the rule files are %v, and the strays %v", c.RuleFiles, c.Strays)
	}
}

func TestStagedPathsGoAsReposts(t *testing.T) {
	const origin = `{"source_contract": "c", "source_path": "/x.num", "source_commit": "1"}`
	for staged, want := range map[string]string{
		`{"/rate.num": ` + origin + `, "/reposts/c/x.num": ` + origin + `}`: "post /a.num, repost /rate.num, repost /reposts/c/x.num",
		`{"/reposts/c/x.num": ` + origin + `, "/gone.num": ` + origin + `}`: "/gone.num is to be reposted, and its file is missing",
		`{}`:                       "reposts/c/x.num has changed, and nothing says where its value comes from",
		`{"/reposts/c/x.num": {}}`: "does not say which contract",
		`[`:                        "pending-reposts.json is damaged",
	} {
		state := load(map[string]string{
			"state/a.num": "1", "state/rate.num": "2", "reposts/c/x.num": "3", ".contract/pending-reposts.json": staged,
		}).State
		got := state.Problems
		for _, write := range state.Writes {
			got = append(got, write.Method+" "+write.Path)
		}
		if !strings.Contains(strings.Join(got, ", "), want) {
			t.Errorf("%s: got %q", staged, got)
		}
	}
}

func TestATestBesideTheModelIsTheContracts(t *testing.T) {
	source := empty("model/default.modality", "rules/a.modality", "model/a.test.json")
	if tests := project.LayoutIn(source, ".").Tests; len(tests) != 1 {
		t.Errorf("got %q", tests)
	}
}
