package judge

import (
	"maps"
	"path"
	"regexp"
	"slices"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/internal/base/patch"
)

var (
	// A doctest runs from a prompt to a blank line, or to the quotes that end its string.
	pythonExample = lazy.Regexp(`(?m)^[ \t]*>>>.*\n(?:[ \t]*(?:[^\s"']|["'][^"'\n]|["']{2}[^"'\n]).*\n)*`)
	rustExample   = lazy.Regexp("(?m)^[ \t]*//[/!] *```.*\n(?:[ \t]*//[/!].*\n)*?[ \t]*//[/!] *```.*\n")

	// examples finds, by a file's extension, the documentation that a runner may take for tests.
	examples = map[string]*regexp.Regexp{".py": pythonExample(), ".md": pythonExample(), ".rst": pythonExample(), ".txt": pythonExample(), ".rs": rustExample()}
)

// withExamplesOf returns a text with its edits to the examples of an earlier one undone.
func withExamplesOf(name, before, after string) string {
	example := examples[path.Ext(name)]
	if example == nil {
		return after
	}
	spans := example.FindAllStringIndex(before, -1)
	if len(spans) == 0 {
		return after
	}
	return patch.Undo(before, after, func(start, end int) bool {
		return slices.ContainsFunc(spans, func(span []int) bool { return span[0] <= start && end <= span[1] && start < span[1] && span[0] < end })
	})
}

// doubtExamples says why a candidate's results rest on its edits to examples, or nothing until a run shows it. Those
// are tests, but they stand among the code, so the common tests do not replace them.
func (c *canary) doubtExamples(s *candidateResult) string {
	files := maps.Clone(c.historyOf(s.entry, c.set).files)
	var edited []string
	for _, change := range s.code {
		image := files[change.Path]
		if undone := withExamplesOf(change.Path, change.Before, image.Content); image.Exists && undone != image.Content {
			image.Content = undone
			files[change.Path], edited = image, append(edited, change.Path)
		}
	}
	if len(edited) == 0 || c.same(s, files) || len(c.historyOfFiles(s.Name, files).runs) == 0 {
		return ""
	}
	return "passes only with its changes to the examples in " + english.Some(edited)
}
