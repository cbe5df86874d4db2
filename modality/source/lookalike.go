package source

import (
	"strings"

	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/internal/base/text"
)

// This file keeps a clause or a fact in a form that is not read from being dropped in silence.

const mostUnread = 100

var (
	// anyKeyword is looser than what is read.
	anyKeyword = lazy.Regexp(`(?i)(?:^|[^\pL\d])(f-?\d+(?:\.\d+)*[a-z]{0,3}|source[-_\t\p{Zs}]*facts?|external[-_\t\p{Zs}]*assumptions?)`)
	// onlyLead is a line's start without a word: any symbols, besides what may lead a keyword that is read.
	onlyLead = lazy.Regexp(`^[^\pL]*` + lead[1:] + `[^\pL]*$`)

	wordGoesOn     = lazy.Regexp(`^[\pL\d]`)
	sentenceGoesOn = lazy.Regexp(`^` + markup + `(?:[,;'’]|[-–][Ff]\d|` + space + `+\p{Ll})`)
	colonFollows   = lazy.Regexp(`^(?:\(\w+\))?` + markup + `[)\]]?` + markup + space + `*[:：]`)
	cellEnds       = lazy.Regexp(`^` + markup + space + `*(?:\||$)`)
	// labelEnds is the punctuation or the bold of a label, with text after it.
	labelEnds  = lazy.Regexp(`^` + markup + `(?:[.)\]]|` + space + `+[-–—]|\*\*|</\w+>)` + markup + space + `+\p{Lu}`)
	endsInNoun = lazy.Regexp(noun + `+` + markup + `$`)
	// isCaption is a line's start that ends in a number or a dash, such as "Part 2 " or "Payment – ", and so is no sentence.
	isCaption = lazy.Regexp(`^\S*(?:` + space + `+\S+){0,2}` + space + `*(?:[-–—:]|\d[.)]?|\b[IVX]+[.)]?)` + markup + space + `+` + markup + `$`)
	// cites is what comes before a keyword that is only referred to or quoted.
	cites = lazy.Regexp(`(?i)(?:\b(?:see|press|cf\.|in|of|on|to|by|per|under|with|from|about|as|and|or)` + space +
		`+(?:` + noun + `)?[*_]*|` + "[`\"“])$")
)

// noteLookalikes finds each keyword that is placed as a label would be, and is not among those read, given by line.
func (d *Document) noteLookalikes(lines *text.Lines, read map[int]Range) {
	clauses := map[string]bool{}
	for _, clause := range d.Clauses {
		clauses[clause.Name()] = true
	}
	for index := range lines.Count() {
		line := content(d.text, lines.Range(index))
		written := line.In(d.text)
		own, isRead := read[index]
		if !mayNameKeyword(written) || isRead && !mayNameKeyword(d.text[line.Start:own.Start]+" "+d.text[own.End:line.End]) {
			continue
		}
		isHeading, from := heading().MatchString(written), 0
		found := anyKeyword().FindAllStringSubmatchIndex(written, -1)
		for i, at := range found {
			to := len(written)
			if i+1 < len(found) {
				to = found[i+1][3]
			}
			// Each keyword sees only as far as its neighbours, which keeps a long line linear.
			word := placed{before: written[from:at[2]], name: written[at[2]:at[3]], after: written[at[3]:to], isFirst: i == 0, inHeading: isHeading}
			from = at[3]
			if (!isRead || own.Start != line.Start+at[2]) && len(d.Unread) < mostUnread && word.isLabel(clauses) {
				d.Unread = append(d.Unread, Range{Start: line.Start + at[2], End: line.Start + at[3]})
			}
		}
	}
}

// placed is a keyword with the text around it.
type placed struct {
	before, name, after string
	isFirst, inHeading  bool
}

// isLabel tells a keyword that labels some text from one that a sentence mentions.
func (p placed) isLabel(clauses map[string]bool) bool {
	isNumber := p.name[0]|' ' == 'f'
	opensLine, inSentence := p.isFirst && onlyLead().MatchString(p.before), sentenceGoesOn().MatchString(p.after)
	switch {
	case wordGoesOn().MatchString(p.after):
		return false
	case opensLine && !inSentence:
		return true
	case isNumber && clauses[clauseNamed(p.name).Name()]:
		return false // it refers to a clause that was read
	case opensLine:
		return !strings.HasSuffix(strings.ToLower(p.name), "s") && !endsInNoun().MatchString(p.before)
	case cites().MatchString(p.before):
		return false
	}
	bar := strings.LastIndexByte(p.before, '|')
	fillsCell := bar >= 0 && onlyLead().MatchString(p.before[bar:]) && (isNumber && !inSentence || cellEnds().MatchString(p.after))
	return fillsCell || colonFollows().MatchString(p.after) ||
		isNumber && (p.inHeading && !inSentence || p.isFirst && isCaption().MatchString(p.before) && labelEnds().MatchString(p.after))
}
