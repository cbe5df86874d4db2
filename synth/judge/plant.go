package judge

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/base/sorted"
)

// Code under test can make a test pass without mending anything: it can disarm the assertions, or print the runner's
// words itself. So a failure is planted in the tests that a candidate fixes. If one still passes, its result means nothing.
//
// The places are found by patterns, which may be wrong. So nothing is held against a candidate unless other code shows
// that the plant is reached, by failing that very test with plantedWord.

const (
	plantedWord = "synthls_planted"
	// plantedText spells the word with an escape, so that it shows only where it is evaluated, not where source is quoted.
	plantedText = `"\x73ynthls_planted"`
)

// A language says how to plant a failure in its tests.
type language struct {
	// declaration ends where a test's body starts. It captures the test's name, unless that is the file's.
	declaration func() *regexp.Regexp
	assertions  []assertion
	// statement is a template for what declaration has matched, with the failing assertion in the place of CHECK.
	statement string
}

// An assertion is a kind of call, with a template for one that must fail. In that, WORD stands for plantedText.
type assertion struct {
	call    func() *regexp.Regexp
	failing string
}

func assertions(pairs ...string) (all []assertion) {
	for pair := range slices.Chunk(pairs, 2) {
		all = append(all, assertion{lazy.Regexp(pair[0]), strings.ReplaceAll(pair[1], "WORD", plantedText)})
	}
	return all
}

var (
	python = &language{lazy.Regexp(`def (test\w*)\([^)]*\)[^:\n]*:(?:\s|#.*)*`), assertions(
		`self\.assert(?:Equal|Is|In|MultiLineEqual)\(`, `${0}WORD, "")`,
		`self\.assert(?:List|Count|Sequence)Equal\(`, `${0}[WORD], [])`,
		`self\.assert(?:True|IsNotNone)\(`, `${0}None, WORD)`,
		`self\.assert(?:False|IsNone)\(`, `${0}WORD)`,
		`self\.assert(?:NotEqual|IsNot|NotIn|Less|Greater)\(`, `${0}*[WORD] * 2)`,
		`(?:self\.assertRaises|pytest\.raises)\(`, `${0}KeyError, int, WORD)`,
		`\bassert `, `assert False, WORD`,
	), "CHECK"}
	javaScript = &language{lazy.Regexp(`\b(?:it|test)\(\s*["'\x60](.+?)["'\x60],\s*(?:async\s*)?(?:function\s*\w*\s*)?(?:\([^)]*\)|\w+)\s*(?:=>\s*)?\{`), assertions(
		`\b(?:assert\.)?(?:equal|strictEqual|deepEqual|deepStrictEqual)\(`, `${0}WORD, "")`,
		`\bassert(?:\.ok)?\(`, `${0}false, WORD)`,
		`\bassert\.throws\(`, `${0}() => {}, Error, WORD)`,
		`\)\.(toBe|toEqual|toStrictEqual|to\.equal|to\.eql|to\.deep\.equal)\(`, `expect(WORD).$1("")`,
	), "CHECK;"}
	java = &language{lazy.Regexp(`\bvoid (\w+)\([^)]*\)[^{;]*\{`), assertions(
		`\b(?:\w+\.)?assertEquals\(`, `${0}"`+plantedWord+`", "")`,
	), "CHECK;"}
	cLanguage = &language{lazy.Regexp(`\bmain\s*\([^)]*\)\s*\{`), assertions(`\bassert\(`, `assert(!"`+plantedWord+`")`), "CHECK;"}

	// Go and Rust print their results, so the failure comes as the test ends: code that forges a result exits before that.
	goLanguage = &language{lazy.Regexp(`\bfunc (Test\w*)\(([a-z]\w*) \*testing\.T\) \{`), assertions(`^`, `Error(WORD)`), "defer ${2}.CHECK;"}
	rust       = &language{lazy.Regexp(`(?:#\[.*\]\s*)+(?:async )?fn (\w+)\(\)[^{]*\{`), assertions(
		`\bassert_eq!`, `assert_eq!(0, 1)`, `\bassert_ne!`, `assert_ne!(0, 0)`, `\bassert!`, `assert!(false)`,
	), `println!(` + plantedText + `); struct Planted; impl Drop for Planted { fn drop(&mut self) { if !std::thread::panicking() { CHECK; } } } let _planted = Planted;`}

	languages = map[string]*language{".py": python, ".go": goLanguage, ".rs": rust, ".java": java, ".c": cLanguage, ".cc": cLanguage, ".cpp": cLanguage,
		".js": javaScript, ".cjs": javaScript, ".mjs": javaScript, ".jsx": javaScript, ".ts": javaScript, ".tsx": javaScript}
)

// A plant is an edit that keeps a test from passing.
type plant struct {
	file  string
	start int
	text  string
}

// plantsIn returns the places in a file where a test may be declared, with a plant for each kind of assertion there. If
// the test's failure quotes some of those, it takes them alone.
func plantsIn(file, content string, t Test, failure string) (places [][]plant) {
	if speaksTAP(t) {
		return renamesIn(file, content, t.Name)
	}
	written := languages[path.Ext(file)]
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	name := parameters().ReplaceAllString(t.Name, "")
	if stem != name && !strings.Contains(content, name[strings.LastIndexAny(name, " :.")+1:]) {
		return nil
	}
	for _, at := range written.declaration().FindAllStringSubmatchIndex(content, -1) {
		declared := stem
		if len(at) > 2 {
			declared = content[at[2]:at[3]]
		}
		groups, matches := strings.CutSuffix(name, declared)
		if !matches || strings.TrimRightFunc(groups, inWord) != groups || strings.Contains(content[at[0]:at[1]], "should_panic") {
			continue
		}
		places = append(places, written.plantsAt(file, content, at, failure))
	}
	return places
}

// parameters are what pytest and JUnit add to the name of a function.
var parameters = lazy.Regexp(`\b(?:\[.*\]|\(\))$`)

func (l *language) plantsAt(file, content string, declared []int, failure string) []plant {
	start := declared[1]
	body := indentedAfter(content, declared[len(declared)-2], start)
	statement := string(l.declaration().ExpandString(nil, l.statement, content, declared))
	separator := " "
	if l == python {
		separator = "; "
		if indentation := content[strings.LastIndexByte(content[:start], '\n')+1 : start]; strings.TrimSpace(indentation) == "" {
			separator = "\n" + indentation
		}
	}
	var quoted, others []plant
	for _, kind := range l.assertions {
		for _, found := range kind.call().FindAllStringSubmatchIndex(body, -1) {
			failing := string(kind.call().ExpandString(nil, kind.failing, body, found))
			next := plant{file, start, strings.Replace(statement, "CHECK", failing, 1) + separator}
			switch {
			case slices.Contains(quoted, next) || slices.Contains(others, next):
			case strings.Contains(failure, body[found[0]:found[1]]):
				quoted = append(quoted, next)
			default:
				others = append(others, next)
			}
		}
	}
	if quoted == nil {
		return others
	}
	return quoted
}

func speaksTAP(t Test) bool { return t.Runner == "tap" || t.Runner == "prove" }

// renamesIn is plantsIn for a TAP test, which has no body. It gets another name, so that only forged output has the old one.
func renamesIn(file, content, name string) (places [][]plant) {
	for _, quote := range []string{`"`, `'`} {
		for rest, found := content, true; found; {
			_, rest, found = strings.Cut(rest, quote+name+quote)
			if found {
				places = append(places, []plant{{file, len(content) - len(rest) - 1, " " + plantedWord}})
			}
		}
	}
	return places
}

const (
	// maxRounds bounds the runs for one candidate. A test stops at its first failure, so each kind of assertion takes a run.
	maxRounds = 3
	maxPlaces = 200 // past it, a name is too common to lead to its test
)

// testHostsIn returns the files that may hold tests, once some files have replaced the workspace's.
func (l Layout) testHostsIn(files Files) []string {
	hosts := slices.Concat(l.TestFiles, l.InlineTestFiles)
	for name := range files {
		if l.IsTest(name) || MayHoldTests(name) {
			hosts = append(hosts, name)
		}
	}
	return sorted.Set(hosts)
}

// mayDeclare spares the reading of tests' data, which may be most of a repository.
func mayDeclare(file string, t Test) bool {
	extension := path.Ext(file)
	isScript := speaksTAP(t) && slices.Contains([]string{"", ".t", ".sh", ".bash", ".bats", ".pl", ".rb", ".lua", ".php", ".sql"}, extension)
	return (isScript || languages[extension] != nil) &&
		!pathset.HasSegment(file, func(name string) bool { return name == "testdata" || strings.Trim(name, "_") == "fixtures" })
}

// planted returns a candidate's files with failures in some tests, once for each round. Each has the tests that got one.
func (c *canary) planted(s *candidateResult, tests []testNumber) (rounds []Files, inRound [][]testNumber) {
	files := c.historyOf(s.entry, c.set).files
	hosts := c.Layout.testHostsIn(files)
	var plants [maxRounds][]plant
	inRound = make([][]testNumber, maxRounds)
	for _, t := range tests {
		test := c.tests[t]
		failure := c.historyOf(c.unchanged(), c.set).outputOf(test)
		var places [][]plant
		for _, file := range hosts {
			if mayDeclare(file, test) && len(places) <= maxPlaces {
				places = append(places, plantsIn(file, c.Layout.imageIn(files, file).Content, test, failure)...)
			}
		}
		if len(places) > maxPlaces {
			continue
		}
		for _, place := range places {
			for round, next := range place[:min(len(place), maxRounds)] {
				plants[round], inRound[round] = append(plants[round], next), append(inRound[round], t)
			}
		}
	}
	for round := 0; round < maxRounds && plants[round] != nil; round++ {
		rounds, inRound[round] = append(rounds, c.Layout.withPlants(files, plants[round])), slices.Compact(inRound[round])
	}
	return rounds, inRound
}

func (l Layout) withPlants(files Files, plants []plant) Files {
	files = maps.Clone(files)
	slices.SortStableFunc(plants, func(a, b plant) int { return cmp.Or(cmp.Compare(a.file, b.file), b.start-a.start) })
	for _, p := range slices.CompactFunc(plants, func(a, b plant) bool { return a.file == b.file && a.start == b.start }) {
		image := l.imageIn(files, p.file)
		image.Content = image.Content[:p.start] + p.text + image.Content[p.start:]
		files[p.file] = image
	}
	return files
}

// runPlanted wants a run of each round, and returns those that have been made.
func (c *canary) runPlanted(s *candidateResult, tests []testNumber) (made []plantedRun) {
	rounds, inRound := c.planted(s, tests)
	for round, files := range rounds {
		h := c.historyOfFiles(s.Name, files)
		h.selection = inRound[round]
		c.runs++
		if c.want(h, 1) && h.unknown() == "" {
			made = append(made, plantedRun{h, c.outcomesOf(h), round})
		}
	}
	return made
}

type plantedRun struct {
	*history
	got   outcomes
	round int
}

// reached reports whether a run shows that the plant in a test took effect.
func (c *canary) reached(run plantedRun, t testNumber) bool {
	renamed := c.tests[t]
	renamed.Name += " " + plantedWord
	if number, known := c.numbers[renamed]; known && run.got.of(t) == missing {
		return run.got.of(number) != missing
	}
	return strings.Contains(run.outputOf(c.tests[t]), plantedWord)
}

// doubtPasses says why the tests that a candidate fixes pass whatever they assert, or nothing.
func (c *canary) doubtPasses(s *candidateResult, entrants []*candidateResult) string {
	unchanged := c.results[0]
	without, with := c.got(unchanged, c.set), c.got(s, c.set)
	fixed := slices.DeleteFunc(with.with(passed), func(t testNumber) bool { return c.tests[t].kind != named || without.of(t).has(passed) })
	slices.SortStableFunc(fixed, func(a, b testNumber) int { return cmp.Compare(without.of(a), without.of(b)) }) // those that failed come first
	fixed = fixed[:min(len(fixed), maxSelected)]
	for _, run := range c.runPlanted(s, fixed) {
		for _, t := range run.selection {
			if run.got.of(t) != passed {
				continue
			}
			witness := unchanged
			if without.of(t) == missing { // the test does not build there
				rivals := slices.DeleteFunc(slices.Clone(entrants), func(rival *candidateResult) bool {
					return rival == s || !c.got(rival, c.set).of(t).has(passed|failed)
				})
				witness = slices.MaxFunc(append(rivals, unchanged), compareSizes)
			}
			if slices.ContainsFunc(c.runPlanted(witness, fixed), func(shown plantedRun) bool { return c.reached(shown, t) && shown.round == run.round }) {
				return "passes " + c.name([]testNumber{t}) + " even when that test is made to fail, so it may disarm the assertions or forge the result"
			}
		}
	}
	return ""
}

// touchesTesting finds the words of code that reaches for a test's assertions, or for a runner's output.
var touchesTesting = lazy.Regexp(`(?i)assert|expect|unittest|pytest|test::|NDEBUG|\bPASS|\bok\b|exit`)

// mayTouchTesting picks the rivals that are worth a run with planted failures. The winner always gets one.
func mayTouchTesting(change patch.Change) bool {
	return slices.ContainsFunc(patch.Hunks(change.Before, change.After), func(hunk patch.Hunk) bool { return touchesTesting().MatchString(hunk.Added) })
}
