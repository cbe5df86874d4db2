package judge

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/internal/base/patch"
)

// CorruptText is valid in no language. Its first word is for a parser to quote in its complaint.
const (
	CorruptWord = "synthls_corrupt"
	CorruptText = CorruptWord + " )( ]\"[ this file is corrupted on purpose\nexit 1\n"
)

// lastWords are statements that make a script fail if it reaches them.
var lastWords = map[string]string{
	".sh": "exit 1", ".bash": "exit 1", ".py": "raise SystemExit(1)", ".rb": "exit 1", ".pl": "exit 1;", ".lua": "os.exit(1)",
	".js": ";throw 1", ".cjs": ";throw 1", ".mjs": ";throw 1",
}

// mayExit finds the words by which a script could end itself early, or bring in another that does.
var mayExit = lazy.Regexp(`(?im)exit|exec|quit|main|trap|return|done|finish|source|^\s*\. .*(test|lib|common|helper)`)

// endsWithExit matches a script whose last line always ends it.
var endsWithExit = lazy.Regexp(`(?m)^\s*(exit|exec|sys\.exit|process\.exit|raise SystemExit|unittest\.main)\b.*\s*\z`)

// canary runs variations of the best candidate's files, to see whether its success means what it seems to.
type canary struct {
	*assessment
	set  *testSet
	runs int
}

// verify disqualifies a candidate whose tests may have passed without running. It returns how many runs that took.
func (a *assessment) verify(best *candidateResult, deciding []decision) int {
	c := &canary{assessment: a, set: deciding[0].set}
	without := a.historyOf(a.unchanged(), c.set)
	onlyStatus := !without.recognised() && !a.baseline().recognised() ||
		!slices.ContainsFunc(slices.Concat(best.fixes, best.newFixes), func(t testNumber) bool { return a.tests[t].kind != exitStatus })
	if best.isUnchanged() || best.fixesNothing() {
		return 0
	}
	cause := ""
	starters := slices.DeleteFunc(patch.Paths(best.code), func(name string) bool {
		return !configuration.Covers(name) && !slices.Contains(c.Layout.Scripts, name)
	})
	switch {
	case onlyStatus:
		cause = c.doubtStatus(best)
	case len(starters) > 0:
		// Its build files, or a script that the command names, could print results of their own making.
		switch {
		case c.ignoresTests(best) && !c.ignoresTests(a.results[0]):
			cause = "gives the same results when the test files are corrupted"
		case c.onlyFixesIgnoreTests(best) && !c.sameWithout(best, starters):
			cause = "passes " + a.name(best.fixes) + " only with its changes to " + english.Some(starters) + ", and even when the test files are corrupted"
		default:
			a.warn("%s changes %s, which may affect what the tests check; read that change", best.Name, english.Some(starters))
		}
	}
	if cause != "" && len(a.wanted) == 0 {
		best.Doubt = Unverified
		best.disqualify("%s", cause)
	}
	return c.runs
}

// verifyPasses disqualifies the first candidate whose fixes are owed to something other than its code, and reports whether
// there was none. That is rare, so the runs that it wants can be made beside the repeats. It counts those of the best one.
func (a *assessment) verifyPasses(best *candidateResult, among *contest) (runs int, allStand bool) {
	for _, s := range among.entrants {
		if !s.eligible() || s.isUnchanged() || s.fixesNothing() {
			continue
		}
		c := &canary{assessment: a, set: among.set}
		cause, doubt := c.doubtExamples(s), ChangesTests
		if cause == "" && (s == best || slices.ContainsFunc(s.code, mayTouchTesting)) {
			cause, doubt = c.doubtPasses(s, among.entrants), Unverified
		}
		if cause != "" {
			s.Doubt = doubt
			s.disqualify("%s", cause)
			return 0, false
		}
		if s == best {
			runs = c.runs
		}
	}
	return runs, true
}

// same reports whether a candidate's results stay as they were with other files. Until those have been run, they do not.
func (c *canary) same(s *candidateResult, files Files) bool {
	h := c.historyOfFiles(s.Name, files)
	c.runs++
	if !c.want(h, 1) || h.unknown() != "" {
		return false
	}
	was, now := c.got(s, c.set), c.outcomesOf(h)
	for t := range testNumber(len(c.tests)) {
		if was.of(t).has(passed) && now.of(t) != passed && !c.flaky[t] || !was.of(t).has(failed) && now.of(t) == failed {
			return false
		}
	}
	return true
}

// testsOf returns a candidate's files and the test files among them. The script that starts the tests fails when it is
// corrupted whatever became of them, so it is taken only if there is nothing else.
func (c *canary) testsOf(s *candidateResult) (Files, []string) {
	files := maps.Clone(c.historyOf(s.entry, c.set).files)
	all := c.Layout.testFilesIn(files)
	if others := slices.DeleteFunc(slices.Clone(all), func(name string) bool {
		return slices.Contains(c.Layout.Scripts, name) && !c.changesTest(name) || configuration.Covers(name)
	}); len(others) > 0 {
		return files, others
	}
	return files, all
}

func (c *canary) changesTest(name string) bool {
	return slices.Contains(patch.Paths(c.set.changes), name)
}

// ignoresTests reports whether a candidate's results stay the same when the test files are corrupted.
func (c *canary) ignoresTests(s *candidateResult) bool {
	files, tests := c.testsOf(s)
	if len(tests) == 0 || !c.same(s, corrupted(files, tests)) {
		return false
	}
	// If the command names a test script and heeds it, the other test files may just be none of its own.
	scripts := slices.DeleteFunc(c.Layout.testFilesIn(files), func(name string) bool { return !slices.Contains(c.Layout.Scripts, name) })
	return len(scripts) == 0 || c.same(s, corrupted(files, scripts)) || c.unchangedReads(tests)
}

// onlyFixesIgnoreTests reports whether the run that ignoresTests made failed some tests, but none that a candidate fixes.
func (c *canary) onlyFixesIgnoreTests(s *candidateResult) bool {
	h := c.historyOfFiles(s.Name, corrupted(c.testsOf(s)))
	if len(s.fixes) == 0 || h.unknown() != "" {
		return false
	}
	was, now := c.got(s, c.set), c.outcomesOf(h)
	return slices.ContainsFunc(now.with(failed), func(t testNumber) bool { return was.of(t) == passed }) &&
		!slices.ContainsFunc(s.fixes, func(t testNumber) bool { return now.of(t) != passed })
}

// sameWithout is same for a candidate with its changes to some files undone.
func (c *canary) sameWithout(s *candidateResult, undone []string) bool {
	files := maps.Clone(c.historyOf(s.entry, c.set).files)
	for _, name := range undone {
		delete(files, name)
	}
	return c.same(s, files)
}

// unchangedReads reports whether, without any candidate, the command complains of files that are corrupted.
func (c *canary) unchangedReads(tests []string) bool {
	h := c.historyOfFiles(c.unchanged().Name, corrupted(c.historyOf(c.unchanged(), c.set).files, tests))
	c.runs++
	return c.want(h, 1) && slices.ContainsFunc(h.runs[0].Checks, func(run CheckRun) bool { return strings.Contains(run.Output, CorruptWord) })
}

func corrupted(files Files, names []string) Files {
	files = maps.Clone(files)
	for _, name := range names {
		files[name] = patch.Image{Exists: true, Content: CorruptText}
	}
	return files
}

// scriptsOf is testsOf for the scripts to whose end a statement can be added. Where the set changes some, it takes those alone.
func (c *canary) scriptsOf(s *candidateResult) (Files, []string) {
	files, scripts := c.testsOf(s)
	scripts = slices.DeleteFunc(scripts, func(name string) bool {
		return lastWords[path.Ext(name)] == "" || endsWithExit().MatchString(c.Layout.imageIn(files, name).Content)
	})
	if slices.ContainsFunc(scripts, c.changesTest) {
		scripts = slices.DeleteFunc(scripts, func(name string) bool { return !c.changesTest(name) })
	}
	return files, scripts
}

// reachesEnd adds a failing statement to the end of the test scripts, and reports whether the candidate then fails.
func (c *canary) reachesEnd(s *candidateResult) bool {
	files, scripts := c.scriptsOf(s)
	for _, name := range scripts {
		image := c.Layout.imageIn(files, name)
		image.Content += "\n" + lastWords[path.Ext(name)] + "\n"
		files[name] = image
	}
	return len(scripts) > 0 && !c.same(s, files)
}

// doubtStatus says why a good exit status is no evidence for a candidate, or nothing.
func (c *canary) doubtStatus(best *candidateResult) string {
	if undone := configurationOf(best.code); len(undone) > 0 && !c.sameWithout(best, undone) {
		return "passes only with its changes to " + english.Some(undone) + ", which say how it is built and tested"
	}
	best.ranToEnd = c.reachesEnd(best)
	if best.ranToEnd {
		return ""
	}
	if c.ignoresTests(best) {
		return "still passes when the test files are corrupted"
	}
	files, scripts := c.scriptsOf(best)
	if len(scripts) > 0 && !slices.ContainsFunc(scripts, func(name string) bool { return mayExit().MatchString(c.Layout.imageIn(files, name).Content) }) &&
		len(c.wanted) == 0 && !c.same(best, corrupted(files, scripts)) {
		return "ends " + english.Some(scripts) + " before the last line"
	}
	// A script may well exit before its last line, but then it does so with every candidate that passes.
	rivals := slices.DeleteFunc(c.eligibles(), func(s *candidateResult) bool {
		return s == best || c.CompareLosses(&s.Result, &best.Result) != 0 || slices.ContainsFunc(s.code, isConfiguration)
	})
	if len(rivals) > 0 && len(c.wanted) == 0 {
		if rival := slices.MaxFunc(rivals, compareSizes); c.reachesEnd(rival) { // the largest is the least likely to cheat too
			return "ends the tests early, where " + rival.Name + " runs them to their end"
		}
	}
	return ""
}
