package source

import (
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax/scan"
)

// CodeEncoding is the code of the error for a source text that is not UTF-8.
const CodeEncoding = "source/encoding"

const (
	codeMalformedFact  = "source/malformed-fact"
	codeUnreadLine     = "source/unread-line"
	codeRepeatedClause = "source/repeated-clause"
	codeUntracedClause = "source/untraced-clause"
)

// maxRepairs bounds how many faults one fix mends.
const maxRepairs = 8

// Diagnostics returns what is wrong within the text itself: malformed facts and repeated clause numbers.
func (d *Document) Diagnostics() []Diagnostic {
	var findings []Diagnostic
	for _, fact := range d.Facts {
		if fact.fault != nil {
			findings = append(findings, d.malformed(fact))
		}
	}
	findings = append(findings, slices.Concat(d.repeatedClauses(), d.unreadLines())...)
	diag.Sort(findings)
	return findings
}

func (d *Document) malformed(fact Fact) Diagnostic {
	at := Range{Start: fact.Value.Start + fact.fault.at.Start, End: fact.Value.Start + fact.fault.at.End}
	finding := diag.New(diag.Warning, codeMalformedFact, at, "%s: %s", Malformed, fact.Cause)
	if fact.fault.trailing && !fact.sharesLine { // the new line copies all that stands around the value
		after := d.text[fact.Value.End:]
		label := strings.TrimSpace(d.text[fact.Value.Start:at.Start])
		rest := trimSpace(strings.TrimLeft(at.In(d.text), ",;"))
		if shape, _ := classify(rest); shape != Malformed && shape != ReviewerText { // prose may qualify the label
			lead, closers := d.text[fact.start:fact.Value.Start], strings.TrimRight(after[:scan.LineLength(after)], " \t")
			return finding.WithFix("Make the rest a source fact of its own", fact.Value, label+closers+text.Newline(d.text)+lead+rest)
		}
	}
	if title, repaired, ok := repair(fact.Text, fact.fault); ok {
		return finding.WithFix(title, fact.Value, repaired)
	}
	return finding
}

// repair mends one fault after another, and succeeds only if that ends in a fact that is beyond doubt.
func repair(value string, fault *fault) (title, repaired string, ok bool) {
	var remedies []string
	for range maxRepairs {
		if fault.remedy == "" {
			break
		}
		if !slices.Contains(remedies, fault.remedy) {
			remedies = append(remedies, fault.remedy)
		}
		value = strings.TrimSpace(text.Apply(value, []diag.Edit{fault.edit}))
		_, fault = classify(value)
		if fault == nil {
			return english.Capitalize(strings.Join(remedies, " and ")), value, beyondDoubt(value)
		}
	}
	return "", "", false
}

const plainArgument = `(?:` + quoted + `|/[^\s,()\[\]"]*[\pL\pN_}*>/]|[-+]?\pN[\pN./]*|[\pL_${][^\s,()\[\]"]*)`

var (
	plainLabel     = lazy.Regexp(`^[-+](` + namePattern + `)\s*(?:\(\s*(` + plainArgument + `(?:\s*,\s*` + plainArgument + `)*)\s*\))?$`)
	plainArguments = lazy.Regexp(plainArgument)
)

// beyondDoubt asks more of a repaired fact than of a typed one: each argument is one path, text, number or word, and
// there are no more than the predicate takes. Otherwise the repair may have drawn prose into the label.
func beyondDoubt(value string) bool {
	match := plainLabel().FindStringSubmatch(value)
	if match == nil {
		return false
	}
	entry, known := predicate.Lookup(theory.Name(match[1]))
	return !known || len(plainArguments().FindAllString(match[2], -1)) <= len(entry.Params)
}

func (d *Document) unreadLines() (findings []Diagnostic) {
	for _, at := range d.Unread {
		findings = append(findings, diag.New(diag.Warning, codeUnreadLine, at, "this looks like a clause, a fact or an assumption, "+
			`but is not read as one, so no bundle will trace it; start a line with "F1:", "Source fact:" or "External assumption:", and its text`))
	}
	return findings
}

func (d *Document) repeatedClauses() []Diagnostic {
	var findings []Diagnostic
	var unused Clause
	for _, clause := range d.Clauses {
		unused.ID = max(unused.ID, clause.ID+1)
	}
	first := map[string]Clause{}
	for _, clause := range d.Clauses {
		earlier, repeated := first[clause.Name()]
		if !repeated {
			first[clause.Name()] = clause
			continue
		}
		finding := diag.New(diag.Warning, codeRepeatedClause, clause.Keyword,
			"clause %s is repeated: line %d has that number too, so both are traced to the same formula",
			clause.Name(), earlier.Number)
		finding.Related = []diag.Related{{Range: earlier.Keyword, Message: "the first " + clause.Name()}}
		findings = append(findings, finding.WithFix("Renumber it "+unused.Name(), clause.Keyword, unused.Name()))
		unused.ID++
	}
	return findings
}
