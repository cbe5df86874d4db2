package lsp_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/synthls/synthls/lsp/internal/lsptest"
)

const (
	bundleCommand = "synthls.reviewBundle"
	bundleFile    = "review/post.md"
	bundleSource  = "source/post.txt"
	unmodelled    = `
-- rules/post.modality --
rule reviewed { formula { always([+POST -signed_by(/users/reviewer.id)] false) } }
-- source/post.txt --
F1: A reviewer signs each post.
Source fact: +sets(/posts/{id}/body)
`
)

type bundleReport struct {
	Verifier    string
	WitnessPath string `json:"witness_path"`
	BundlePath  string `json:"bundle_path"`
	Unsaved     []string
}

func writeBundle(t *testing.T, e *lsptest.Editor, name string) (report bundleReport) {
	t.Helper()
	if err := e.Execute(bundleCommand, name, nil, &report); err != nil {
		t.Fatal(err)
	}
	return report
}

func bundleAction(e *lsptest.Editor, name string) (lsptest.Command, bool) {
	for _, action := range e.Actions(name, "") {
		if action.Command.Command == bundleCommand {
			return action.Command, true
		}
	}
	return lsptest.Command{}, false
}

func TestTheBundleActionWritesWhatTheCommandLineDoes(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{Files: unmodelled + "-- notes.txt --\nSource fact: +POST\n"})
	for name, want := range map[string]bool{ruleFile: true, bundleSource: true, "notes.txt": false} {
		e.Open(name)
		if _, offered := bundleAction(e, name); offered != want {
			t.Errorf("offered on %s: %t", name, offered)
		}
	}
	command, _ := bundleAction(e, bundleSource)
	var report bundleReport
	if err := e.Run(command, &report); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(bundleReport{Verifier: "passed", WitnessPath: modelFile, BundlePath: bundleFile}, report); diff != "" {
		t.Error(diff)
	}
	lsptest.Await(e, "window/showDocument", func(shown struct{ URI string }) bool { return shown.URI == e.URI(bundleFile) })

	bundle := e.Read(bundleFile)
	twin := e.CLI("model", "synthesize", "--rule", ruleFile, "--source-file", bundleSource, "--verify",
		"--review-bundle", "review/cli.md", "-o", modelFile)
	if output, err := twin.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	if diff := cmp.Diff(bundle, e.Read("review/cli.md")); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyAnUntouchedWitnessIsReplaced(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{Files: unmodelled})
	e.Open(ruleFile)
	writeBundle(t, e, ruleFile)
	e.Replace(ruleFile, "reviewer", "editor")
	e.Pushed(ruleFile, lsptest.Has("review/stale"))
	report := writeBundle(t, e, ruleFile)
	witness := e.Read(modelFile)
	if !strings.Contains(witness, "editor.id") || !slices.Equal(report.Unsaved, []string{ruleFile}) {
		t.Errorf("%+v with the witness:\n%s", report, witness)
	}
	e.Pushed(ruleFile, lsptest.None)

	// No witness: the earlier one stays, and is still known for what it is.
	e.Replace(ruleFile, "always(", "false & always(")
	if report := writeBundle(t, e, ruleFile); report.Verifier != "failed" || e.Read(modelFile) != witness {
		t.Errorf("without a witness: %+v", report)
	}
	e.Replace(ruleFile, "false & ", "")
	if report := writeBundle(t, e, ruleFile); report.WitnessPath != modelFile {
		t.Errorf("after a failure: %+v", report)
	}

	// An edit makes the model a person's, even before it is saved.
	e.Open(modelFile)
	e.Replace(modelFile, "editor", "author")
	for range 2 {
		before := e.Read(modelFile)
		report := writeBundle(t, e, modelFile)
		if report.Verifier != "failed" || e.Read(modelFile) != before || !strings.Contains(e.Read(bundleFile), "author.id") {
			t.Errorf("with a person's model: %+v\n%s", report, e.Read(bundleFile))
		}
		e.Save(modelFile)
	}
}

func TestAPersonsModelIsCheckedWhereverItIs(t *testing.T) {
	const model = "model Mine { a -> a [-POST] }\n"
	for files, outcome := range map[string]string{
		unmodelled + "-- model/default.modality --\n" + model:                  "passed",
		strings.Replace(unmodelled, "rule reviewed", model+"rule reviewed", 1): "failed", // the validator takes no model in a rule file
	} {
		e := lsptest.Start(t, lsptest.Setup{Files: files})
		report := writeBundle(t, e, ruleFile)
		if _, err := os.Stat(e.Path(modelFile)); err == nil || report.Verifier != outcome || !strings.Contains(e.Read(bundleFile), model) {
			t.Errorf("%+v\n%s", report, e.Read(bundleFile))
		}
	}
}

func TestAnEditedBundleIsReplacedOnlyOnRequest(t *testing.T) {
	for choice, replaced := range map[string]bool{"": false, "Cancel": false, "Replace": true} {
		e := lsptest.Start(t, lsptest.Setup{Files: unmodelled, Choose: choice})
		writeBundle(t, e, ruleFile)
		writeBundle(t, e, ruleFile)
		if asked := lsptest.Received[any](e, "window/showMessageRequest"); len(asked) > 0 {
			t.Errorf("asked about an untouched bundle: %v", asked)
		}
		e.Write(bundleFile, e.Read(bundleFile)+"\nSigned off.\n")
		err := e.Execute(bundleCommand, ruleFile, nil, nil)
		if kept := strings.Contains(e.Read(bundleFile), "Signed off."); kept == replaced || (err == nil) != replaced {
			t.Errorf("answer %q: kept %t, error %v", choice, kept, err)
		}
	}
}

func TestAnAnswerAppliesToTheTextAsItIsThen(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{Files: signedPosts, Choose: "Replace", Meanwhile: func(e *lsptest.Editor) {
		e.Replace(ruleFile, "rule reviewed", "rule never { formula { always([+POST] false) } }\nrule reviewed")
	}})
	e.Open(ruleFile)
	writeBundle(t, e, ruleFile)
	e.Write(bundleFile, e.Read(bundleFile)+"\nSigned off.\n")
	if report := writeBundle(t, e, ruleFile); report.Verifier != "failed" || !strings.Contains(e.Read(bundleFile), "never") {
		t.Errorf("%+v\n%s", report, e.Read(bundleFile))
	}
}

func TestTheBundleActionWaitsForAPendingTicket(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{Files: unmodelled})
	e.Open(ruleFile)
	// A save that is announced and reaches the disk, but is never reported.
	e.Request("synthls/reserve", object{"uri": e.URI(bundleSource)}, nil)
	e.Write(bundleSource, "F1: Changed.\n")
	e.Pushed(ruleFile, lsptest.Has("contract/pending-ticket"))

	err := e.Execute(bundleCommand, ruleFile, nil, nil)
	if _, missing := os.Stat(e.Path("review")); err == nil || !strings.Contains(err.Error(), "requires reconciliation") || missing == nil {
		t.Fatalf("with a pending ticket: %v", err)
	}
	if err := e.Execute("synthls.contract.reconcile", ruleFile, nil, nil); err != nil {
		t.Fatal(err)
	}
	writeBundle(t, e, ruleFile)
}

func TestTheBundleActionExplainsARefusal(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{Files: signedPosts + "-- notes.txt --\nF1: x\n"})
	e.OpenText("untitled:new.modality", "rule r { formula { true } }")
	e.Open(modelFile)
	e.Replace(modelFile, "-> open", "->")
	for name, want := range map[string]string{
		"notes.txt": "no rule file pairs with it", "untitled:new.modality": "save the rules in a file first", ruleFile: "model/post.modality:3:",
	} {
		if err := e.Execute(bundleCommand, name, nil, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
