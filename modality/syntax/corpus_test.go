package syntax_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/synthls/synthls/modality/syntax"
)

// corpus returns the texts of one folder of upstream's files, by path.
func corpus(t *testing.T, folder string) map[string]string {
	t.Helper()
	root := os.Getenv("SYNTHLS_CORPUS")
	if root == "" {
		t.Skip("SYNTHLS_CORPUS is not set")
	}
	texts := map[string]string{}
	err := filepath.WalkDir(filepath.Join(root, "modality", folder), func(path string, _ os.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".modality" {
			return err
		}
		data, err := os.ReadFile(path)
		texts[path] = string(data)
		return err
	})
	if err != nil || len(texts) == 0 {
		t.Fatalf("read %d files: %v", len(texts), err)
	}
	return texts
}

func TestCurrentCorpusParses(t *testing.T) {
	for path, source := range corpus(t, "current") {
		if _, findings := syntax.Parse(source); len(findings) > 0 {
			t.Errorf("%s: %v", path, findings)
		}
		mustRoundTrip(t, source)
	}
}

func TestRetiredCorpusGetsFewErrors(t *testing.T) {
	for path, source := range corpus(t, "retired") {
		_, findings := syntax.Parse(source)
		if len(findings) == 0 || len(findings) > 5 {
			t.Errorf("%s: %d errors, want 1 to 5", path, len(findings))
		}
	}
}
