package feature

import "github.com/synthls/synthls/internal/base/diag"

// Kind classifies completions, symbols and tokens, which an editor shows as icons and colours.
type Kind int

// The kinds.
const (
	Keyword   Kind = iota
	Namespace      // a model, a part, a contract, a list in a spec
	Type           // a rule, a formula, an item of a spec
	Function       // a predicate, a Go function
	Event          // an action label
	Member         // a state, one of a fixed set of values
	Variable       // a fixed-point variable, an id
	Property       // a JSON key
	Path           // a file, or a path in a contract's state
	Folder
	String
	Number
	Operator
	Comment
	Template // a snippet for a whole construct
)

// Completion is one offer. Offers are shown in the order given.
type Completion struct {
	Label         string
	Kind          Kind
	Detail        string
	Documentation string // Markdown
	// Replace is on one line and touches the cursor.
	Replace diag.Range
	// Text is inserted as it stands; empty means Label.
	Text string
	// Snippet, if set, takes the place of Text in editors that know LSP's snippet syntax.
	Snippet string
	// Filter is what the typed part of Replace is matched against; empty means Label.
	Filter string
	// Also are made together with the insertion, and lie clear of Replace.
	Also []diag.Edit
}

// Hover explains a range in Markdown.
type Hover struct {
	Range    diag.Range
	Markdown string
}

// Signature describes the call around the cursor. Each parameter is a range of Label.
type Signature struct {
	Label         string
	Documentation string // Markdown
	Parameters    []diag.Range
	Active        int
}

// Occurrences lists every place that names the same thing as the name under the cursor.
type Occurrences struct {
	Range  diag.Range
	Places []Place
	// Rename returns what a new name changes, or why it will not do. It is nil for a fixed name.
	Rename func(newName string) (Renaming, error)
}

// Renaming is all that a new name changes.
type Renaming struct {
	Edits []diag.Edit
	// Moves has the new path of each file or folder that is named after it.
	Moves map[string]string
}

// Place is one occurrence. An empty Path means the document in hand.
type Place struct {
	Path       string
	Range      diag.Range
	Definition bool
}

// Symbol is one entry of an outline. NameRange lies within Range.
type Symbol struct {
	Name, Detail     string
	Kind             Kind
	Range, NameRange diag.Range
	Children         []Symbol
}

// Fold is a range that can be collapsed: a block with its brackets, or a run of comments.
type Fold struct {
	Range   diag.Range
	Comment bool
}

// Token colours a range, which may span lines. Tokens do not overlap.
type Token struct {
	Range       diag.Range
	Kind        Kind
	Declaration bool
	Standard    bool // part of the language's own vocabulary
}

// Lens is a line of text above a range.
type Lens struct {
	Range diag.Range
	Title string
}

// Hint is a short text shown within a line.
type Hint struct {
	Offset  int
	Label   string
	Tooltip string
}

// Link leads from a range to a place, and also answers "go to definition" there. An empty Path means the document
// in hand; Offset 0 leads to the file as a whole, which then is not read.
type Link struct {
	Range   diag.Range
	Path    string
	Offset  int
	Tooltip string
}
