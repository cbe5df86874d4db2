package run

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/synthls/synthls/internal/base/disk"
	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/internal/base/text"
)

// vetted makes a candidate of files that were changed elsewhere, and holds each to the evaluation's rules. A change
// that breaks one stays in the recipe if a diff can show it, for whoever inspects a held proposal.
func (t *trial) vetted(id string, files map[string]patch.Image, faults map[string]string) recipe {
	var causes []string
	for _, name := range slices.Sorted(maps.Keys(faults)) {
		causes = append(causes, faults[name])
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if files[name].Fits(t.source.Image(name)) {
			continue
		}
		obstacle := t.obstacle(name, files)
		if obstacle != "" {
			delete(files, name)
		}
		if cause := cmp.Or(t.prohibition(name), obstacle); cause != "" {
			causes = append(causes, fmt.Sprintf("it changes %s, %s", name, cause))
		}
	}
	return fixedRecipe(id, files, causes)
}

// prohibition says why the evaluation does not let a path change, or nothing.
func (t *trial) prohibition(name string) string {
	switch {
	case t.rules.Oracle.Covers(name):
		return "which is outside mutation_paths, being an oracle"
	case !t.rules.Mutation.Covers(name) && !t.rules.Tests.Covers(name):
		return "which is outside mutation_paths"
	}
	for _, validator := range t.request.Validators {
		if name == t.source.RealPath(validator.SchemaPath) || slices.Contains(validator.RulePaths, name) {
			return fmt.Sprintf("by which validator %q judges it", validator.ID)
		}
	}
	for _, scenario := range t.request.Scenarios {
		if _, replaced := scenario.Inputs[name]; replaced {
			return fmt.Sprintf("which scenario %q replaces", scenario.ID)
		}
	}
	for link, direct := range t.source.Real {
		if direct == name && t.rules.Oracle.Covers(link) {
			return "which is the oracle " + link
		}
	}
	return ""
}

// obstacle says why a change to a path could be neither measured nor applied, or nothing.
func (t *trial) obstacle(name string, files map[string]patch.Image) string {
	switch before := t.source.Image(name); {
	case t.source.RealPath(name) != name || t.source.Links[name] != "":
		return "which is a symbolic link"
	case t.comparison == nil && (text.CheckEncoding(before.Content, "") != nil || text.CheckEncoding(files[name].Content, "") != nil):
		return "which is binary, or not UTF-8 text"
	case len(files[name].Content) > t.limits.MaxFileBytes:
		return fmt.Sprintf("which would have %d bytes, above the max_file_bytes limit of %d", len(files[name].Content), t.limits.MaxFileBytes)
	case before.Exists:
		return ""
	case !t.rules.TakesIn(name) || t.source.InDependency(name):
		return "which source_paths does not capture"
	}
	for above := name; above != "."; above = path.Dir(above) {
		switch info, err := os.Lstat(filepath.Join(t.Root, above)); {
		case err != nil:
		case above == name && t.replacesOtherSpelling(name, files):
		case above == name && !info.IsDir():
			return "which is in the workspace but is not captured, as when git ignores it"
		case above == name || !info.IsDir():
			return fmt.Sprintf("which needs %s to turn from a file or link into a folder, or back", above)
		}
	}
	return ""
}

// replacesOtherSpelling recognises a rename of case. On a disk that ignores case, the new name seems to be taken already.
func (t *trial) replacesOtherSpelling(name string, files map[string]patch.Image) bool {
	for other, image := range files {
		if !image.Exists && disk.SameName(filepath.Join(t.Root, other), filepath.Join(t.Root, name)) {
			return true
		}
	}
	return false
}
