package lsp_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/lsp/internal/lsptest"
)

type picture struct {
	Models []struct {
		Name, Initial, URI string
		States             []string
		Edges              []struct {
			From, To string
			Labels   []string
			Line     int
		}
		Counterexamples []struct {
			Rule  string
			Edges []int
		}
		Rules []struct{ Rule, Verdict string }
	}
	Errors []string
}

func pictureOf(e *lsptest.Editor, name string) (got picture) {
	e.Request("synthls/modelGraph", object{"uri": e.URI(name)}, &got)
	return got
}

func TestModelGraph(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{Files: signedPosts + "-- source/post.txt --\nF1: x\n-- main.go --\npackage main\n"})
	e.Open(modelFile)
	e.Replace(modelFile, "}", "  open -> shut [+SHUT]\n}")
	graph := "{[{Posts open " + e.URI(modelFile) + " [open shut] [{open open [+POST +signed_by(/users/reviewer.id)] 3} {open shut [+SHUT] 4}] " +
		"[{reviewed [1]}] [{reviewed fails}]}] []}"
	for name, want := range map[string]string{
		modelFile: graph, ruleFile: graph, "source/post.txt": graph, "main.go": "{[] []}", "else/missing.modality": "{[] []}",
	} {
		if got := fmt.Sprint(pictureOf(e, name)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

func TestAModelGraphNamesTheErrorsThatMayHideARule(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{Files: signedPosts + "-- rules/other.modality --\nrul other {}\n"})
	if got := pictureOf(e, modelFile).Errors; len(got) != 1 || !strings.HasPrefix(got[0], "rules/other.modality:1:") {
		t.Errorf("got %q", got)
	}
}

type judged struct {
	Outcome, Summary string
	Problems         []struct{ Code, URI string }
}

func TestThePictureIsToldOfEveryChangeToItsContract(t *testing.T) {
	const tests = `{"schema": "synthls-tests/v1", "tests": [{"id": "t", "commits": [{"post": {"/n.text": "x"}, "signed_by": ["/a.id"]}]}]}`
	e := lsptest.Start(t, lsptest.Setup{Files: `
-- model/default.modality --
model M {
  q0 --> q1
  q1 --> q1: +signed_by(/a.id)
}
-- rules/signed.modality --
rule signed { formula { always([-signed_by(/a.id)] false) } }
-- else/notes --
-- .contract/config.json --
{"contract_id": "ours"}
-- state/a.id --
12D3KooWalice
-- tests/t.test.json --
` + tests})
	const model = "model/default.modality"
	var got judged
	after := func(change func(), want, code string) {
		t.Helper()
		e.Request("synthls/idle", nil, nil)
		e.Request("synthls/modelGraph", object{"uri": e.URI(model)}, new(judged))
		e.Forget()
		change()
		lsptest.Await(e, "synthls/contractChanged", func(told struct{ URIs []string }) bool { return slices.Contains(told.URIs, e.URI(model)) })
		got = judged{}
		e.Request("synthls/modelGraph", object{"uri": e.URI(model)}, &got)
		if got.Outcome != want || code != "" && got.Problems[0].Code != code {
			t.Fatalf("want %s by %q, got %+v", want, code, got)
		}
	}
	// A file is renamed into place, so that the server cannot find it half written. The client reports none of this.
	replace := func(name, text string) func() {
		return func() {
			e.Write("else/new", text)
			if err := os.Rename(e.Path("else/new"), e.Path(name)); err != nil {
				t.Fatal(err)
			}
		}
	}
	after(func() {
		e.OpenText("tests/t.test.json", strings.Replace(tests, "]}]}]}", `], "expect": "refused"}]}]}`, 1))
	}, "failed", "modality/test-failed")
	if got.Problems[0].URI != e.URI("tests/t.test.json") || !strings.Contains(got.Summary, "should be refused") {
		t.Errorf("got %+v", got)
	}
	after(func() { e.Close("tests/t.test.json") }, "passed", "")
	after(replace("state/a.id", "alice"), "failed", "modality/refused")
	after(replace("state/a.id", "12D3KooWbob"), "passed", "")
	after(replace(".contract/HEAD", "lost"), "failed", "modality/log")
}

func TestAClientThatReportsNoChangesGetsFreshDiagnostics(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{Files: signedPosts})
	e.Open(ruleFile)
	e.Request("synthls/idle", nil, nil)
	e.Write(modelFile, strings.Replace(e.Read(modelFile), " +signed_by(/users/reviewer.id)", "", 1))
	e.Pushed(ruleFile, lsptest.Has("modality/rule-violated"))
}
