package source

import (
	"strings"

	"github.com/synthls/synthls/internal/base/lazy"
)

// This file finds what a keyword stands for, on its own line and in the block below it.

var (
	heading = lazy.Regexp(`^` + space + `*#`)
	// sectionEnd is a heading, a rule, or a line that starts like a clause.
	sectionEnd = lazy.Regexp(`^(?:#+(?:` + space + `|$)|<[hH]\d|(?:[-=*_]` + space + `*){3,}$|[Ff]\d+\b)`)
	// opaque is a code fence or a table's row, whose text is no keyword's value.
	opaque       = lazy.Regexp("^(?:```|~~~|\\|)")
	wordless     = lazy.Regexp(`^(?:>|` + space + `|` + tag + `)*$`)
	delimiterRow = lazy.Regexp(`^[ \t|:]*-[- \t:]*\|[- \t|:]*$`)
)

// valuesOf returns what a keyword stands for, and whether that is all that was put under it.
func (d *Document) valuesOf(line Line, whole Range, kind keywordKind) (values []Line, inFull bool) {
	isFact, isClause := kind == factKeyword, kind == clauseKeyword || kind == clauseHeading
	keyword := strings.ToLower(line.Keyword.In(d.text))
	block := block{src: d.text, head: whole, isHeading: heading().MatchString(content(d.text, whole).In(d.text))}
	if next, _ := lineAfter(d.text, whole); line.inRow && !isClause && delimiterRow().MatchString(content(d.text, next).In(d.text)) {
		return nil, false // it heads a column
	}
	last, opens := whole, block.isHeading || isClause || strings.HasSuffix(keyword, ":")
	if line.Text != "" {
		if !isFact {
			line.Text, last = unwrapped(d.text, line, whole)
		}
		values = []Line{line}
		opens = isFact || strings.HasSuffix(line.Text, ":") || strings.Contains(keyword, "assumptions") ||
			isClause && block.isHeading && !sentenceEnd().MatchString(line.Text)
		block.labelsOnly = isFact && !strings.HasSuffix(line.Text, ":")
	}
	if !opens || line.inRow || d.isCode && !isComment(d.text, whole) {
		return values, true
	}
	below, inFull := block.lines(line, last)
	if isClause {
		return asOne(values, below), true
	}
	return append(values, asSeveral(below, isFact)...), inFull
}

// block is what stands under a keyword: a heading's section, or else the lines and the list that follow at once.
type block struct {
	src        string
	head       Range // the keyword's line
	isHeading  bool
	labelsOnly bool
}

// blockLine is a line of a block, without its bullet.
type blockLine struct {
	Line
	margin                    int
	isItem, isLabel, afterGap bool
}

// lines returns those that come after last, and whether no fence or table is among them. They stop at the next keyword,
// so no line is in two blocks.
func (b block) lines(keyword Line, last Range) (lines []blockLine, inFull bool) {
	head := content(b.src, b.head).In(b.src)
	inComment, inList, margin := isComment(b.src, b.head), listItem().MatchString(head) && !isQuote(head), indentation(head)
	inFull, afterGap := true, false
	for next, more := lineAfter(b.src, b.head); more && inComment == isComment(b.src, next); next, more = lineAfter(b.src, next) {
		keyword.Number++
		at := content(b.src, next)
		written := at.In(b.src)
		if next.End <= last.End {
			continue
		}
		if wordless().MatchString(written) {
			afterGap = true
			continue
		}
		item := listItem().FindString(written)
		line := blockLine{Line: keyword, margin: indentation(written), isItem: strings.Trim(item, "> \t") != "", afterGap: afterGap}
		line.Value, line.Text = trimmed(b.src, at.Start+len(item), at.End)
		line.start, line.isLabel = next.Start, startsWithLabel().MatchString(line.Text)
		switch {
		case sectionEnd().MatchString(strings.TrimSpace(written)) || isStructured(written),
			b.labelsOnly && !line.isLabel, inList && line.isItem && line.margin <= margin:
			return lines, inFull
		case opaque().MatchString(line.Text):
			inFull = false
			if !b.isHeading || lines == nil {
				return lines, false
			}
		case afterGap && !b.isHeading && !line.isItem && !line.isLabel:
			return lines, inFull
		default:
			lines, afterGap = append(lines, line), false
		}
	}
	return lines, inFull
}

func isQuote(line string) bool { return strings.HasPrefix(trimSpace(line), ">") }

// asOne makes one clause of the text on a keyword's line, if any, and the lines below.
func asOne(own []Line, below []blockLine) []Line {
	if below == nil {
		return own
	}
	if own == nil {
		own, below = []Line{below[0].Line}, below[1:]
	}
	parts := []string{own[0].Text}
	for _, line := range below {
		if previous := &parts[len(parts)-1]; (line.isItem || line.afterGap) && strings.TrimRight(*previous, ".,;:!?") == *previous {
			*previous += ";"
		}
		parts = append(parts, line.Text)
	}
	own[0].Text = strings.Join(parts, " ")
	return own
}

// asSeveral makes a fact or an assumption of each item and each line, but for a line that carries on the one before.
func asSeveral(below []blockLine, areFacts bool) (values []Line) {
	for len(below) > 0 {
		first, parts := below[0], []string{below[0].Text}
		for below = below[1:]; len(below) > 0; below = below[1:] {
			next := below[0]
			if next.isItem || next.afterGap || areFacts && next.isLabel || next.margin <= first.margin && !wraps(parts[len(parts)-1], next.Text) {
				break
			}
			parts = append(parts, next.Text)
		}
		if !areFacts {
			first.Text = strings.Join(parts, " ")
		}
		// Under a heading, prose may introduce the list or remark on the facts.
		introduces := strings.HasSuffix(parts[len(parts)-1], ":") && len(below) > 0
		if first.isItem || first.isLabel || !introduces && (!areFacts || !first.afterGap || values == nil) {
			values = append(values, first.Line)
		}
	}
	return values
}
