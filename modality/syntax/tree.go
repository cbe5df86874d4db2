// Package syntax reads and writes Modality text. Parsing never fails: it returns a tree with exact byte ranges,
// comments included, and diagnostics. It knows nothing of what a formula means.
package syntax

import (
	"iter"
	"slices"
	"strconv"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/text"
)

// Range is a half-open interval of byte offsets.
type Range = diag.Range

// Diagnostic is a finding with a range, a code, a message and fixes.
type Diagnostic = diag.Diagnostic

// File is one parsed text. Every list is in source order.
type File struct {
	Text string

	Models      []*Model   // top-level models; those of a contract stay in their commit
	Rules       []*Rule    // named and default rules
	Formulas    []*Formula // top-level formulas and those of Rules: everything that gets a verdict
	Actions     []*Action
	Tests       []*Test
	Contracts   []*Contract
	CommitRules []*CommitRule

	Comments   []Range // with their delimiters, without a final line break
	BareLines  []Range // source lines, such as "Source fact: …", that lack their "//"
	Keywords   []Range // the names that were read as keywords
	Separators []Range // the optional commas between labels and semicolons after items
}

// Ident is a word and its place. An absent one has no Text.
type Ident struct {
	Text  string
	Range Range
}

// Block is what every braced construct has.
type Block struct {
	Range   Range // from the first keyword to the closing brace
	Keyword Range // "model", "export default rule", …
	Name    Ident
	Body    Range // the braces and all between them
	Broken  bool  // a syntax error may have hidden part of it, so nothing may be concluded from it
}

// Head returns the place that stands for the block in a message: its name, or else its keyword.
func (b *Block) Head() Range {
	if b.Name.Text != "" {
		return b.Name.Range
	}
	return b.Keyword
}

// Title returns the block's name, or "default" if it has none.
func (b *Block) Title() string {
	if b.Name.Text != "" {
		return b.Name.Text
	}
	return "default"
}

// Model is a labelled transition system.
type Model struct {
	Block
	Source   string     // the text that the ranges refer to
	States   []string   // in order of first mention
	Initials []StateRef // one for each "initial" item
	Edges    []Edge     // those of all parts too
	Parts    []Part
	// LabelSets has each distinct list of edge labels once, with its places on the first edge that has it. The first
	// list is empty.
	LabelSets [][]Label

	lines func() *text.Lines // shared by the models of a file
}

// Line returns the 1-based line on which one of the model's edges starts.
func (m *Model) Line(edge *Edge) int { return m.lines().Index(edge.Range.Start) + 1 }

// Part groups the edges Edges[First:End] of its model.
type Part struct {
	Block
	First, End int
}

// StateRef is one mention of a state.
type StateRef struct {
	Index      int32 // into Model.States
	start, end int32
}

// Range returns the place of the mention.
func (r StateRef) Range() Range { return Range{Start: int(r.start), End: int(r.end)} }

// Edge stands for the commits that may take a model from one state to another.
type Edge struct {
	Range     Range // without a final semicolon
	From, To  StateRef
	LabelSet  int32 // into Model.LabelSets; see also Model.Labels
	shift     int32 // from the places of the label set to those on this edge
	LongArrow bool  // written "a --> b: labels" rather than "a -> b [labels]"
	Bracketed bool  // has brackets, possibly empty
}

// Label is an atom with a sign. A bare atom in a formula may lack the sign.
type Label struct {
	Range    Range
	Name     Ident
	Args     []Arg
	Negative bool
}

// ArgKind says how an argument is written.
type ArgKind uint8

// The kinds of argument.
const (
	NameArg ArgKind = iota
	StringArg
	PathArg
	NumberArg
)

// Arg is an argument of a predicate.
type Arg struct {
	Range Range  // with quotes and nested arguments
	Text  string // without them
	Args  []Arg  // only after a name
	Kind  ArgKind
}

// Rule is a set of formulas that bind a contract.
type Rule struct {
	Block
	Anchors  []Ident // one for each "starting_at" item
	Formulas []*Formula
}

// Formula is a "formula" or "add_rule" block.
type Formula struct {
	Block
	Source string // the text that the ranges refer to
	Rule   *Rule  // nil outside a rule
	Expr   *Expr  // never nil
}

// Action names a set of labels.
type Action struct {
	Block
	Labels []Label
}

// Test is a script of steps on copies of models.
type Test struct {
	Block
	Steps []Step
}

// StepKind says what a test step does.
type StepKind uint8

// The kinds of step.
const (
	Clone        StepKind = iota // Variable = clone(Operand)
	CommitNamed                  // Variable.commit(Operand)
	CommitInline                 // Variable.commit(action("Operand"))
	Assert                       // assert Variable.satisfies(Operand)
)

// Step is one statement of a test.
type Step struct {
	Range             Range
	Kind              StepKind
	Variable, Operand Ident
}

// Contract is a log of commits.
type Contract struct {
	Block
	Commits []*Commit
}

// Commit is one entry of a contract.
type Commit struct {
	Block
	Signatures []Signature
	Models     []*Model
	Rules      []*Formula
	Labels     []Label // of all "do" items
}

// Signature is a "signed_by" item of a commit.
type Signature struct{ Signer, Value Ident }

// CommitRule is a "rule_for_this_commit" block. Its expression has only OpAnd, OpOr, OpParen and OpAtom, and the
// arguments of signed_by_n are the number followed by the signers.
type CommitRule struct {
	Block
	Signers *Expr
}

// AllModels returns the top-level models, then those inside contracts.
func (f *File) AllModels() []*Model {
	all := slices.Clip(f.Models)
	for commit := range f.commits() {
		all = append(all, commit.Models...)
	}
	return all
}

// AllFormulas returns Formulas, then the rules added inside contracts.
func (f *File) AllFormulas() []*Formula {
	all := slices.Clip(f.Formulas)
	for commit := range f.commits() {
		all = append(all, commit.Rules...)
	}
	return all
}

// LabelLists yields the labels of every edge, modality, bare atom, action and commit that has any.
func (f *File) LabelLists() iter.Seq[[]Label] {
	return func(yield func([]Label) bool) {
		wanted := true
		offer := func(labels []Label) { wanted = wanted && (len(labels) == 0 || yield(labels)) }
		for _, model := range f.AllModels() {
			for i := range model.Edges {
				offer(model.Labels(&model.Edges[i]))
			}
		}
		for _, formula := range f.AllFormulas() {
			for e := range formula.Expr.All() {
				offer(e.Labels)
			}
		}
		for _, action := range f.Actions {
			offer(action.Labels)
		}
		for commit := range f.commits() {
			offer(commit.Labels)
		}
	}
}

func (f *File) commits() iter.Seq[*Commit] {
	return func(yield func(*Commit) bool) {
		for _, contract := range f.Contracts {
			for _, commit := range contract.Commits {
				if !yield(commit) {
					return
				}
			}
		}
	}
}

// Title returns the name that reports use: the formula's own at top level, else its rule's. Where a rule has several
// formulas, the formula's name or number follows a dot.
func (f *Formula) Title() string {
	switch {
	case f.Rule == nil || f.Name.Text != "" && f.Rule.Name.Text == "":
		return f.Block.Title()
	case len(f.Rule.Formulas) == 1:
		return f.Rule.Title()
	case f.Name.Text != "":
		return f.Rule.Title() + "." + f.Name.Text
	}
	index, _ := slices.BinarySearchFunc(f.Rule.Formulas, f.Range.Start, func(g *Formula, start int) int {
		return g.Range.Start - start
	})
	return f.Rule.Title() + "." + strconv.Itoa(index+1)
}

// Head returns the place that stands for the formula in a message: its rule's if it is that rule's only one.
func (f *Formula) Head() Range {
	if f.Rule != nil && len(f.Rule.Formulas) == 1 {
		return f.Rule.Head()
	}
	return f.Block.Head()
}
