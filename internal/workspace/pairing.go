package workspace

import (
	"path/filepath"
	"slices"
	"strings"
)

const modalityExtension = ".modality"

// Pairing names the files that belong with a rule file.
type Pairing struct {
	// Model and Source are empty unless the file exists. A model in the rule file itself outranks Model, which
	// only the caller, who parses it, can tell.
	Model, Source string
	// Witness and Bundle are where a synthesized model and the review bundle go, whether or not they exist.
	Witness, Bundle string
}

// Pair returns the files that belong with the rule file at path.
func (s *Snapshot) Pair(path string) Pairing {
	if !filepath.IsAbs(path) {
		return Pairing{}
	}
	base, name := contractFolder(path), stem(path)
	witness := filepath.Join(base, "model", name+modalityExtension)
	pairing := Pairing{Witness: witness, Bundle: filepath.Join(base, "review", name+".md")}
	if filepath.Dir(path) != filepath.Dir(witness) {
		pairing.Model = s.firstExisting(witness, filepath.Join(base, "model", "default"+modalityExtension))
	}
	sources := []string{filepath.Join(base, "source", name+".txt"), filepath.Join(filepath.Dir(path), name+".txt")}
	if subject, ok := strings.CutSuffix(name, "-rule"); ok {
		sources = append(sources, filepath.Join(filepath.Dir(path), subject+"-source.txt"))
	}
	pairing.Source = s.firstExisting(sources...)
	return pairing
}

// RulesOf returns the rule files whose model, source or bundle is the file at path, sorted.
func (s *Snapshot) RulesOf(path string) []string {
	if !filepath.IsAbs(path) {
		return nil
	}
	base, name := contractFolder(path), stem(path)
	var candidates []string
	for _, folder := range []string{filepath.Join(base, "rules"), base, filepath.Dir(path)} {
		candidates = append(candidates, filepath.Join(folder, name+modalityExtension))
		if subject, ok := strings.CutSuffix(name, "-source"); ok {
			candidates = append(candidates, filepath.Join(folder, subject+"-rule"+modalityExtension))
		}
		if path == filepath.Join(base, "model", "default"+modalityExtension) {
			candidates = append(candidates, s.List(folder, modalityExtension)...)
		}
	}
	slices.Sort(candidates)
	return slices.DeleteFunc(slices.Compact(candidates), func(rule string) bool {
		if rule == path || !s.Exists(rule) {
			return true
		}
		pairing := s.Pair(rule)
		return path != pairing.Model && path != pairing.Source && path != pairing.Bundle
	})
}

// contractFolder returns the folder that holds, or would hold, rules/, model/, source/ and review/.
func contractFolder(path string) string {
	folder := filepath.Dir(path)
	switch filepath.Base(folder) {
	case "rules", "model", "source", "review":
		return filepath.Dir(folder)
	}
	return folder
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

func (s *Snapshot) firstExisting(paths ...string) string {
	if index := slices.IndexFunc(paths, s.Exists); index >= 0 {
		return paths[index]
	}
	return ""
}
