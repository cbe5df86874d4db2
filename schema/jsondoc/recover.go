package jsondoc

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/synthls/synthls/internal/base/diag"
)

const codeSyntax = "json/syntax"

// recovery reads a text that the strict reader refused. It names each fault and goes on, so that one slip does not
// hide the next and a half-typed document still has a tree.
type recovery struct {
	*Document
	offset  int
	depth   int
	tooDeep *diag.Range
}

func (d *Document) recover(start int) {
	r := recovery{Document: d, offset: start}
	r.skipBlanks()
	if r.atEnd() {
		r.damage(diag.New(diag.Error, codeSyntax, diag.Range{Start: start, End: start},
			"this document is empty; write a JSON object"))
	} else if !r.sees("{[") && !jsontext.Value(r.text[r.offset:]).IsValid() {
		r.damage(diag.New(diag.Error, codeSyntax, r.restOfLine(), `expected a JSON object, which starts with "{", found %s`,
			excerpt(r.restOfLine().In(r.text))))
	}
	r.value(r.offset)
	r.skipBlanks()
	if !r.atEnd() {
		r.damage(diag.New(diag.Error, "json/trailing-text", r.restOfLine(),
			"unexpected text after the end of the document; remove it, or check the brackets before it"))
	}
	if r.tooDeep != nil {
		d.refuse(diag.New(diag.Error, "json/too-deep", *r.tooDeep,
			"this document is nested deeper than the limit of 1,000 levels"))
	}
}

// report drops what follows damage, since it is most likely the same fault seen again.
func (r *recovery) report(finding diag.Diagnostic) {
	if !r.damaged && len(r.findings) <= maxFindings {
		r.findings = append(r.findings, finding)
	}
}

func (r *recovery) damage(finding diag.Diagnostic) {
	r.report(finding)
	r.damaged = true
}

// value adds one node. A value that is left out gets an empty one at the offset given.
func (r *recovery) value(leftOutAt int) {
	r.skipBlanks()
	switch {
	case r.atEnd() || r.sees(",:]}") || r.depth > 0 && r.seesKey():
		at := diag.Range{Start: leftOutAt, End: leftOutAt}
		r.report(diag.New(diag.Error, codeSyntax, at, "expected a value, found %s", r.found()))
		r.add(node{kind: Broken}, at)
	case r.sees("{"):
		keys := map[string]diag.Range{}
		r.container(Object, "}", func() bool { return r.member(keys) })
	case r.sees("["):
		r.container(Array, "]", r.item)
	case r.sees(`"'`):
		r.quoted()
	default:
		r.bareValue()
	}
}

func (r *recovery) add(n node, at diag.Range) Value {
	index := int32(len(r.nodes))
	n.start, n.end, n.after = int32(at.Start), int32(at.End), index+1
	r.nodes = append(r.nodes, n)
	return Value{r.Document, index}
}

// container reads elements between brackets. element reports false, having read nothing, where the text can only
// belong to an enclosing value.
func (r *recovery) container(kind Kind, closer string, element func() bool) {
	opener := r.take(1)
	index := r.add(node{kind: kind}, opener).index
	r.depth++
	if r.depth > maxDepth {
		r.tooDeep, r.offset = &opener, len(r.text)
	}
	r.elements(element)
	r.depth--

	n := &r.nodes[index]
	if r.sees(closer) {
		r.take(1)
	} else {
		n.unclosed = true
		finding := diag.New(diag.Error, codeSyntax, r.nextCharacter(), "expected %q, found %s", closer, r.found())
		finding.Related = []diag.Related{{Range: opener, Message: "this bracket is not closed"}}
		r.damage(finding)
	}
	n.end, n.after = int32(r.offset), int32(len(r.nodes))
}

func (r *recovery) elements(element func() bool) {
	var comma diag.Range // if one was the last thing read
	var previous Value   // if an element was
	for r.skipBlanks(); !r.atEnd() && !r.sees("]}"); r.skipBlanks() {
		if r.sees(",") {
			at := r.take(1)
			if previous.Exists() {
				comma, previous = at, Value{}
			} else {
				r.report(diag.New(diag.Error, codeSyntax, at, "this comma follows nothing; remove it").
					WithFix("Remove the comma", at, ""))
			}
			continue
		}
		first := Value{r.Document, int32(len(r.nodes))}
		if !element() {
			return
		}
		last := first
		if after := first.node().after; int(after) < len(r.nodes) {
			last.index = after // the value of a key
		}
		// Beside something broken, a missing comma is not news.
		if previous.Kind() > Broken && last.Kind() > Broken {
			end := previous.Range().End
			r.report(diag.New(diag.Error, codeSyntax, first.Range(), "expected a comma before this").
				WithFix("Add the comma", diag.Range{Start: end, End: end}, ","))
		}
		comma, previous = diag.Range{}, last
	}
	if comma.End != 0 && !r.atEnd() {
		r.report(diag.New(diag.Error, "json/trailing-comma", comma, "JSON does not allow a trailing comma; remove it").
			WithFix("Remove the trailing comma", comma, ""))
	}
}

func (r *recovery) item() bool {
	if r.sees(":") || r.seesKey() {
		return false
	}
	r.value(r.offset)
	return true
}

func (r *recovery) member(seen map[string]diag.Range) bool {
	if r.sees("{[:") {
		return false
	}
	key := r.key()
	if first, repeated := seen[key.Text()]; repeated {
		finding := diag.New(diag.Error, "json/duplicate-key", key.Range(), "duplicate key %s; keep only one", excerpt(key.Raw()))
		finding.Related = []diag.Related{{Range: first, Message: "first used here"}}
		r.report(finding)
	} else {
		seen[key.Text()] = key.Range()
	}

	r.skipBlanks()
	if r.sees(":") {
		r.value(r.take(1).End)
		return true
	}
	afterKey := diag.Range{Start: key.Range().End, End: key.Range().End}
	if r.atEnd() || r.sees(",]}") || r.seesKey() || strings.ContainsAny(r.text[afterKey.End:r.offset], "\r\n") {
		r.report(diag.New(diag.Error, codeSyntax, key.Range(), "expected a colon and a value after this key"))
		r.add(node{kind: Broken}, afterKey)
		return true
	}
	r.report(diag.New(diag.Error, codeSyntax, key.Range(), "expected a colon after this key").
		WithFix("Add the colon", afterKey, ":"))
	r.value(r.offset)
	return true
}
