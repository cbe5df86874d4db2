// Package analysis takes a Modality contract and returns one value: which rule is checked on which model, with what
// verdict, what each [Pass] finds, and the one [Report] with the outcome. The editor, the command line, review bundles
// and the modality validator all read that value, so they cannot disagree.
package analysis

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/lint"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/modality/syntax"
)

// What is analysed comes from package project, which can also load it from files.
type (
	// Contract is the files that are analysed together.
	Contract = project.Contract
	// File is one text of a contract.
	File = project.File
	// Identity says which file a text is.
	Identity = project.Identity
)

// Parse reads a text.
func Parse(identity Identity, content string) *File { return project.Parse(identity, content) }

// Options are the ways in which readers differ on purpose.
type Options struct {
	// Under Auto and Network a rule binds where its commit arrives. Under Standard and Opaque it binds at the start, and
	// the log is not read.
	Theory check.Theory
	At     string // the state at which every rule must hold instead
	// Synthesized is for a model that is not the author's, whose states no "// binds at" comment or test block can name.
	Synthesized bool
}

// Mode is what the options come to for one contract.
type Mode struct {
	// Logic is the theory in force, which is never Auto.
	Logic check.Theory
	// Placed says that rules bind where their commits arrive, and not at the start.
	Placed bool
	// Validated says that whatever Modality's validator would refuse is an error.
	Validated bool
	// IsSketch says that no network could run the contract, whatever the theory.
	IsSketch bool
}

func resolve(theory check.Theory, isSketch bool) Mode {
	mode := Mode{Logic: theory, Placed: theory == check.Auto || theory == check.Network, IsSketch: isSketch}
	if theory == check.Auto {
		mode.Logic = check.Network
		if isSketch {
			mode.Logic = check.Standard
		}
	}
	mode.Validated = mode.Logic == check.Network
	return mode
}

// queryLogic is the theory for queries and test blocks, which no validator judges.
func (m Mode) queryLogic() check.Theory {
	if m.Validated {
		return check.Standard
	}
	return m.Logic
}

// Analysis is all that is known of a contract. It is safe for concurrent use, and nobody may change it.
type Analysis struct {
	// Timeline has the contract's files together with those that are only in its log. Given is the contract as it came.
	project.Timeline
	Given *Contract
	Options
	Mode
	// Sketch is nil for a contract that a network could run, and where rules are not placed.
	Sketch *project.Sketch
	// Rules has every formula, in order of file and place.
	Rules []*Rule
	// Verdicts has those of all the rules, in the same order.
	Verdicts []*Verdict
	// TooLarge says why nothing was checked, if the contract is past the limit.
	TooLarge string

	passes    []*runningPass
	byFormula map[*syntax.Formula]*Rule
	byFile    map[*File]*fileIndex
	models    map[*syntax.Model]*modelCache
	testing   testing
	report    memo[Report]
	repairs   memo[repairs]
	conflict  memo[[]*Rule]
	defeats   memo[[]Defeat]

	home            func() *File
	supersededRules func() map[*File][]syntax.Diagnostic
}

// fileIndex is what concerns one file.
type fileIndex struct {
	models   []*File // those that its rules are checked on
	rules    []*Rule
	onModels []*Verdict
	role     lint.Role                   // in which the pending commit posts it
	lints    *memo[fileLints]            // they depend only on the file and its models, and so outlast other edits
	findings []memo[[]syntax.Diagnostic] // by pass
	tests    testFile
}

// MaxWork bounds the number of rules times the number of edges that they are checked on. A model counts as at least
// leastEdges, as each verdict takes room of its own.
const (
	MaxWork    = 50_000_000
	leastEdges = 250
)

// Analyze checks every rule of a contract on each of its models. It fails only if ctx ends.
func Analyze(ctx context.Context, contract Contract, options Options) (*Analysis, error) {
	return (*Analysis)(nil).Update(ctx, contract, options)
}

// Update is Analyze for a contract that has been edited: a rule whose text and model are as they were is not checked
// again. The receiver may be nil.
func (a *Analysis) Update(ctx context.Context, contract Contract, options Options) (*Analysis, error) {
	if a != nil && (a.Options != options || a.Given.Log != contract.Log || a.Given.State != contract.State) {
		a = nil
	}
	if a != nil && haveSameFiles(a.Given, &contract) {
		return a, nil
	}
	next := index(&contract, options)
	if a != nil && a.Mode != next.Mode {
		a = nil
	}
	next.prepareModels(ctx, a)
	next.takeOver(a)
	if work := next.work(); work > MaxWork {
		next.TooLarge = fmt.Sprintf("its rules times the edges that they are checked on come to %d, and the limit is %d",
			work, MaxWork)
		return next, nil
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	next.pair()
	if err := next.decide(ctx); err != nil {
		return nil, err
	}
	shareSteps(next.Verdicts)
	return next, nil
}

func haveSameFiles(a, b *Contract) bool {
	return a.Chosen == b.Chosen && a.Whole == b.Whole && slices.Equal(a.Tests, b.Tests) && slices.Equal(a.Strays, b.Strays) &&
		slices.Equal(a.RuleFiles, b.RuleFiles) && slices.Equal(a.ModelFiles, b.ModelFiles)
}

func index(contract *Contract, options Options) *Analysis {
	sketch := contract.Sketch()
	a := &Analysis{
		Given: contract, Options: options, Mode: resolve(options.Theory, sketch != nil), passes: startPasses(),
		byFormula: map[*syntax.Formula]*Rule{}, byFile: map[*File]*fileIndex{}, models: map[*syntax.Model]*modelCache{},
	}
	if a.Placed {
		a.Timeline, a.Sketch = contract.Timeline(), sketch
	} else {
		withoutLog := *contract
		withoutLog.Log = nil
		a.Timeline = withoutLog.Timeline()
	}
	a.home, a.supersededRules = sync.OnceValue(a.findHome), sync.OnceValue(a.findSuperseded)
	a.testing.vocabulary = sync.OnceValue(a.testVocabulary)
	a.Rules = rulesOf(a.Files())
	modelsOf := a.Pairing()
	for _, file := range a.Files() {
		a.indexFile(file).models = modelsOf(file)
	}
	for _, file := range a.Tests {
		a.indexFile(file).tests.parsed = parseLater(file)
	}
	for _, rule := range a.Rules {
		a.byFormula[rule.Formula] = rule
		a.byFile[rule.File].rules = append(a.byFile[rule.File].rules, rule)
	}
	return a
}

func (a *Analysis) indexFile(file *File) *fileIndex {
	a.byFile[file] = &fileIndex{
		role: a.roleOf(file), lints: new(memo[fileLints]), findings: make([]memo[[]syntax.Diagnostic], len(a.passes)),
	}
	return a.byFile[file]
}

// takeOver keeps what an earlier analysis worked out from each file that is as it was, and has the same models.
func (a *Analysis) takeOver(earlier *Analysis) {
	if earlier == nil {
		return
	}
	for file, index := range a.byFile {
		if old := earlier.byFile[file]; old != nil && old.role == index.role && slices.Equal(old.models, index.models) {
			index.lints, index.tests.parsed = old.lints, old.tests.parsed
		}
	}
}

// modelFiles returns the files whose models a rule is checked on.
func (a *Analysis) modelFiles(rule *Rule) []*File {
	if rule.Query && !a.Chosen {
		return []*File{rule.File}
	}
	return a.byFile[rule.File].models
}

func (a *Analysis) work() (work int) {
	edges := map[*File]int{}
	for file := range a.byFile {
		for _, model := range file.Models() {
			edges[file] += max(len(model.Edges), leastEdges)
		}
	}
	for _, rule := range a.Rules {
		for _, file := range a.modelFiles(rule) {
			work += edges[file]
		}
	}
	return work
}

// pair lays out a verdict, as yet undecided, for each rule and model.
func (a *Analysis) pair() {
	for _, rule := range a.Rules {
		for _, file := range a.modelFiles(rule) {
			for _, model := range file.Models() {
				verdict := &Verdict{Result: check.Result{Formula: rule.Formula, Model: model}, Rule: rule, ModelFile: file}
				a.Verdicts, rule.Verdicts = append(a.Verdicts, verdict), append(rule.Verdicts, verdict)
				a.byFile[file].onModels = append(a.byFile[file].onModels, verdict)
			}
		}
	}
}

// RuleOf returns the rule of a formula. That is nil for one that a contract block adds, which gets no verdict.
func (a *Analysis) RuleOf(formula *syntax.Formula) *Rule { return a.byFormula[formula] }

// RulesIn returns the rules of one of the contract's files.
func (a *Analysis) RulesIn(file *File) []*Rule { return a.byFile[file].rules }

// VerdictsOn returns the verdicts on the models of one of the contract's files.
func (a *Analysis) VerdictsOn(file *File) []*Verdict { return a.byFile[file].onModels }

// Graph returns one of the contract's models as the checker sees it.
func (a *Analysis) Graph(model *syntax.Model) *check.Graph { return a.models[model].graph() }

// Has reports whether any verdict is the given one.
func (a *Analysis) Has(verdict check.Verdict) bool {
	return slices.ContainsFunc(a.Verdicts, func(v *Verdict) bool { return v.Verdict == verdict })
}
