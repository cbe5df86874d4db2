package capture_test

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/synth/capture"
	"github.com/synthls/synthls/synth/spec"
)

func write(t *testing.T, root string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

func readWhole(t *testing.T, root string, request spec.Spec) *capture.Capture {
	t.Helper()
	request.SourcePaths = append(request.SourcePaths, ".")
	source, err := capture.Read(t.Context(), capture.Options{Root: root, DataDir: filepath.Join(root, "data"), Request: &request,
		Limits: spec.Limits{MaxSourceBytes: math.MaxInt, MaxFileBytes: math.MaxInt}, IgnoredFolders: true})
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func TestIgnoredFoldersAreDependencies(t *testing.T) {
	root := t.TempDir()
	write(t, root, map[string]string{".gitignore": ".env\ndist\ntarget\ndata\n", ".env": "", "lib/dist/x": "", "target/x": "", "data/x": "", "big": ""})
	for _, test := range []struct {
		request spec.Spec
		want    []string
	}{
		{spec.Spec{}, []string{"lib/dist", "target"}},
		{spec.Spec{DependencyPaths: []string{"big"}}, []string{"big", "lib/dist", "target"}},
		{spec.Spec{DependencyPaths: []string{}}, nil},
		{spec.Spec{ExcludePaths: []string{"target"}}, []string{"lib/dist"}},
		{spec.Spec{SourcePaths: []string{"target/x"}}, []string{"lib/dist"}},
	} {
		source := readWhole(t, root, test.request)
		if !slices.Equal(source.Dependencies, test.want) || source.Has(".env") {
			t.Errorf("%+v: the dependencies are %q, and the files %q", test.request, source.Dependencies, source.Source)
		}
		if installed := source.Installed(&test.request).Paths(); !slices.Equal(installed, test.request.DependencyPaths) {
			t.Errorf("%+v: a change to %q would stop an apply", test.request, installed)
		}
	}
}

func TestAFileThatIsReadAgainMustNotHaveChanged(t *testing.T) {
	root := t.TempDir()
	write(t, root, map[string]string{"a": "held", "big": strings.Repeat("\x00", spec.MaxSourceBytes), "y": "same", "z": "old"})
	source := readWhole(t, root, spec.Spec{})
	write(t, root, map[string]string{"a": "edited", "z": "new"})
	if got := source.Image("a").Content + " " + source.Image("y").Content; got != "held same" || source.Err() != nil {
		t.Errorf("%q, %v", got, source.Err())
	}
	if got := source.Image("z").Content; got == "new" || source.Err() == nil {
		t.Errorf("%q, %v", got, source.Err())
	}
}
