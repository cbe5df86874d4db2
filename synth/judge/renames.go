package judge

import (
	"regexp"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/internal/base/patch"
)

// maxRenamesRead bounds the search of test files for bodies. Past it, as when a large suite has moved, the count decides.
const maxRenamesRead = 200

// notRenamed returns those of the tests that a candidate's own tests lack which are not among its new ones by another
// name. A new name is not enough, or a test could be swapped for an empty one: the body must still be there too.
func (a *assessment) notRenamed(s *candidateResult, dropped, added []testNumber) (removed []testNumber) {
	if len(dropped) == 0 {
		return nil
	}
	unmatched := map[string]int{}
	for _, t := range added {
		unmatched[a.tests[t].Runner]++
	}
	var before, after strings.Builder
	for _, change := range s.own.changes {
		before.WriteString(withoutSpace(change.Before))
		after.WriteString(withoutSpace(change.After))
	}
	own := a.got(s, s.own)
	for index, t := range dropped {
		test, body := a.tests[t], ""
		mayBeRenamed := own.of(t) == missing && unmatched[test.Runner] > 0
		if mayBeRenamed && index < maxRenamesRead {
			body = withoutSpace(bodyOf(test, s.own.changes))
		}
		bodyStays := body == "" || strings.Count(after.String(), body) >= strings.Count(before.String(), body)
		if mayBeRenamed && bodyStays {
			unmatched[test.Runner]--
		} else {
			removed = append(removed, t)
		}
	}
	return removed
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }

var nameSeparator = lazy.Regexp(`::|[./ ]|\[.*|\(.*`)

// bodyOf returns what follows a test's name in the file that declared it, as far as the lines are indented more. Runners
// put the names of classes and groups first and those of cases last, so it looks for the longest end of the name that
// a file holds, and then for each single part.
func bodyOf(t Test, changes []patch.Change) string {
	var clues []string
	for _, separator := range slices.Concat([][]int{{0, 0}}, nameSeparator().FindAllStringIndex(t.Name, -1)) {
		clues = append(clues, t.Name[separator[1]:])
	}
	parts := nameSeparator().Split(t.Name, -1)
	slices.Reverse(parts)
	for _, clue := range slices.Concat(clues, parts) {
		for _, change := range changes {
			if at := indexWord(change.Before, clue); at >= 0 {
				return indentedAfter(change.Before, at, at+len(clue))
			}
		}
	}
	return ""
}

// indexWord finds a text where it is no part of a longer word. Go writes the spaces in a name as underscores.
func indexWord(text, word string) int {
	if end := word[strings.LastIndexByte(word, '_')+1:]; !strings.ContainsFunc(word, inWord) || !strings.Contains(text, end) {
		return -1
	}
	pattern := strings.ReplaceAll(regexp.QuoteMeta(word), "_", "[_ ]")
	if found := regexp.MustCompile(`(?:^|\W)(` + pattern + `)(?:\W|$)`).FindStringSubmatchIndex(text); found != nil {
		return found[2]
	}
	return -1
}

func indentedAfter(text string, start, end int) string {
	indentation := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	depth := indentation(text[strings.LastIndexByte(text[:start], '\n')+1:])
	length := 0
	for line := range strings.Lines(text[end:]) {
		if trimmed := strings.TrimSpace(line); length > 0 && trimmed != "" && trimmed != "{" && indentation(line) <= depth {
			break
		}
		length += len(line)
	}
	return text[end : end+length]
}

// mentions reports whether one of the changed files declared a test.
func mentions(changes []patch.Change, t Test) bool {
	return t.kind == counted || bodyOf(t, changes) != ""
}

// deletedTests returns the test files that are gone, but for those of which most lines are now in another.
func deletedTests(changes []patch.Change) (paths []string) {
	kept := map[string]bool{}
	for _, change := range changes {
		for line := range strings.Lines(change.After) {
			kept[strings.TrimSpace(line)] = true
		}
	}
	for _, change := range changes {
		lines, moved := 0, 0
		for line := range strings.Lines(change.Before) {
			line = strings.TrimSpace(line)
			if line != "" {
				lines++
				if kept[line] {
					moved++
				}
			}
		}
		if change.Deleted && 2*moved < lines {
			paths = append(paths, change.Path)
		}
	}
	return paths
}
