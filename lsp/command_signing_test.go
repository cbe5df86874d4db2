package lsp_test

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/synthls/synthls/lsp/internal/lsptest"
)

func TestALensSaysWhatThePendingCommitChanges(t *testing.T) {
	var files strings.Builder
	club := os.DirFS("../examples/club")
	err := fs.WalkDir(club, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(club, name)
		if !strings.HasSuffix(string(content), "\n") && strings.HasPrefix(name, "state/") && !strings.HasSuffix(name, ".num") {
			content = []byte(`"` + string(content) + `"`) // an archive ends each file with a line break
		}
		files.WriteString("-- " + name + " --\n" + strings.TrimSuffix(string(content), "\n") + "\n")
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	const model = "model/default.modality"
	e := lsptest.Start(t, lsptest.Setup{Files: files.String()})
	e.Open(model)
	var lenses []struct {
		Command struct {
			Title     string `json:"title"`
			Command   string `json:"command"`
			Arguments []any  `json:"arguments"`
		}
	}
	e.Request("textDocument/codeLens", e.At(model, "Club"), &lenses)
	for _, lens := range lenses {
		if lens.Command.Command != "synthls.modelDiff" {
			continue
		}
		const want = "The pending commit replaces the key of dev, changes /budget/limit.num, adds the rule housekeeping and replaces the model"
		if !strings.HasPrefix(lens.Command.Title, want) {
			t.Errorf("the lens says %q", lens.Command.Title)
		}
		var diff struct{ Vetoes []struct{ Path string } }
		e.Request("workspace/executeCommand", map[string]any{"command": lens.Command.Command, "arguments": lens.Command.Arguments}, &diff)
		if len(diff.Vetoes) != 1 || diff.Vetoes[0].Path != "/members/ben.id" {
			t.Errorf("got %+v", diff)
		}
		return
	}
	t.Fatalf("no lens opens the diff: %+v", lenses)
}
