package modality_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/synthls/synthls/internal/ide/modality"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/modality/project"
)

func TestAKeystrokeVerifiesNoCommitAgain(t *testing.T) {
	const model, first = "model M { a -> a }", `{"body":[{"method":"post","path":"/a.num","value":1}],"head":{}}`
	root, space, id := t.TempDir(), &workspace.Workspace{}, fmt.Sprintf("%x", sha256.Sum256([]byte(first)))
	stored := ".contract/commits/" + id + ".json"
	err := os.CopyFS(root, fstest.MapFS{
		"model/default.modality": {Data: []byte(model)},
		".contract/HEAD":         {Data: []byte(id)},
		".contract/config.json":  {Data: []byte(`{"contract_id": "ours"}`)},
		stored:                   {Data: []byte(first)},
	})
	if err != nil {
		t.Fatal(err)
	}
	logAfter := func(source string) *project.Log {
		return modality.ContractOf(typed(space, filepath.Join(root, "model", "default.modality"), source)).Log
	}
	verified := logAfter(model)
	if verified.Err != nil {
		t.Fatal(verified.Err)
	}
	for _, source := range []string{"model M { a -> a [", "model M { a -> a [+POST] }"} {
		if logAfter(source) != verified {
			t.Errorf("typing %q read the log again", source)
		}
	}
	if err := os.Remove(filepath.Join(root, stored)); err != nil {
		t.Fatal(err)
	}
	if logAfter(model).Err == nil {
		t.Error("a commit has gone, and the log was not read again")
	}
}
