package specrules_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/schema/jsondoc"
	"github.com/synthls/synthls/synth/spec/specrules"
	"github.com/synthls/synthls/synth/spec/spectest"
)

func summary(findings []diag.Diagnostic) string {
	var words []string
	for _, finding := range findings {
		words = append(words, fmt.Sprint(finding.Severity, " ", finding.Code))
	}
	return strings.Join(words, ", ")
}

func TestAnEvaluationsPaths(t *testing.T) {
	const lists = `"source_paths": ["."], "mutation_paths": ["./a.go"]`
	for paths, want := range map[string]string{
		`"source_paths": ["."], "mutation_paths": ["model", "**/*.go", "new.txt"], "oracle_paths": ["pool_test.go"]`: "",
		`"source_paths": ["config/*.json", "new"], "mutation_paths": ["config", "new"], "test_paths": ["none/**"]`:   "",
		`"source_paths": ["config"], "mutation_paths": ["model"]`:                                                    "error spec/not-captured",
		`"source_paths": ["."], "mutation_paths": ["judge/run.sh"], "oracle_paths": ["judge"]`:                       "error spec/mutable-oracle",
		lists + `, "exclude_paths": ["pool_test.go"], "dependency_paths": ["jud*"]`:                                  "",
		lists + `, "dependency_paths": [".git"]`:                                                                     "error spec/missing-file",
		`"source_paths": ["judge"], "mutation_paths": ["judge/x"], "dependency_paths": ["judge"]`:                    "error spec/captured-dependency",
		lists + `, "exclude_paths": ["` + strings.Repeat("d/", 101) + `"]`:                                           "error spec/path",
		lists + `, "exclude_paths": [` + alike(257) + `]`:                                                            "error spec/limit",
	} {
		doc := jsondoc.Parse(spectest.Edited(t, spectest.Evaluation, lists, paths))
		findings := append(specrules.Review(doc, jsondoc.Evaluation),
			specrules.ReviewFiles(doc, jsondoc.Evaluation, specrules.Workspace{FS: spectest.SoundWorkspace()})...)
		if got := summary(findings); got != want {
			t.Errorf("%.200s: %v", paths, findings)
		}
	}
}

func alike(count int) string {
	var globs []string
	for index := range count {
		globs = append(globs, fmt.Sprintf(`"*[%d].txt"`, index))
	}
	return strings.Join(globs, ",")
}

func TestWhatARunWouldRefuseOrCouldNotDecide(t *testing.T) {
	review := func(source string, most map[string]int) string {
		doc := jsondoc.Parse(source)
		return summary(append(specrules.Review(doc, jsondoc.Spec), specrules.ReviewFiles(doc, jsondoc.Spec,
			specrules.Workspace{FS: spectest.SoundWorkspace(), Ceilings: specrules.Ceilings{Profile: "economy", Most: most}})...))
	}
	// Each is the least ceiling that the spec fits.
	for key, fit := range map[string]int{
		"max_source_bytes": 4096, "max_candidates": 4, "check_timeout_seconds": 30, "run_timeout_seconds": 90,
		"max_check_runs": 12,
	} {
		if at, under := review(spectest.Sound, map[string]int{key: fit}), review(spectest.Sound, map[string]int{key: fit - 1}); at != "" ||
			under != "warning spec/ceiling" {
			t.Errorf("%s: %q at the ceiling, and %q under it", key, at, under)
		}
	}
	if got := review(spectest.Edited(t, spectest.Sound, `["**/*.go"]`, `["*.og"]`), nil); got != "error spec/unmatched-validator" {
		t.Errorf("a blocking validator that matches nothing: %q", got)
	}
	repeated := `"programs": [` + strings.Repeat(`"eight", `, specrules.MaxOperationsPerFile) + `"eight"]`
	if got := review(spectest.Edited(t, spectest.Sound, `"programs": ["eight"]`, repeated), nil); got != "error spec/limit" {
		t.Errorf("too many operations: %q", got)
	}
}

func TestManyTimeoutsAboveTheCeilingGiveOneWarning(t *testing.T) {
	large := spectest.Large(20_000, "") // its checks ask for 1, 2, 3… seconds
	checks := strings.Count(large, "timeout_seconds")
	for tooLong, want := range map[int]int{10: 10, 11: 1} {
		ceilings := specrules.Ceilings{Most: map[string]int{"check_timeout_seconds": checks - tooLong}}
		findings := specrules.ReviewFiles(jsondoc.Parse(large), jsondoc.Spec, specrules.Workspace{FS: spectest.SoundWorkspace(), Ceilings: ceilings})
		findings = slices.DeleteFunc(findings, func(d diag.Diagnostic) bool { return d.Code != "spec/ceiling" })
		if len(findings) != want || want == 1 && !strings.Contains(findings[0].Message, "too long in 11 checks") {
			t.Errorf("%d timeouts are too long: got %v", tooLong, findings)
		}
	}
}
