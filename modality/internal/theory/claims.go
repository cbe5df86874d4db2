package theory

import (
	"slices"
	"strings"
	"sync"
)

// claims are literals about the stored data and its keys, sorted by what they claim. A missing value makes every atom
// false, so only the positive ones force anything to be there.
type claims struct {
	asserted, denied [attests + 1][]*meaning // by family
	exact            bool                    // decide what the validator leaves open, too
	// texts has the paths that must hold a string, and the literals that they equal, in classes that are the same string.
	texts []text
}

type text struct {
	operand
	class  int  // the index of a text in the same class; a literal leads its class
	signed bool // of the one that leads: it is a key that signed
}

// Each edge of a model is asked about several times on a keystroke, so the lists are reused.
var spareClaims = sync.Pool{New: func() any { return new(claims) }}

// satisfiable reports whether some stored data and some signatures make the literals about them true.
func (t *Table) satisfiable(lists ...[]Lit) bool {
	c, _ := spareClaims.Get().(*claims)
	defer spareClaims.Put(c)
	c.exact, c.texts = t.kind == Standard, c.texts[:0]
	for f := exists; f <= attests; f++ {
		c.asserted[f], c.denied[f] = c.asserted[f][:0], c.denied[f][:0]
	}
	for _, lits := range lists {
		for _, lit := range lits {
			switch m := &t.atoms[lit.Atom()].meaning; {
			case !m.family.readsState():
			case lit.Negative():
				c.denied[m.family] = append(c.denied[m.family], m)
			default:
				c.asserted[m.family] = append(c.asserted[m.family], m)
			}
		}
	}
	return c.existenceHolds() && c.booleansHold() && c.numbersHold() && c.textsHold() && c.signaturesHold()
}

// existenceHolds knows that a count of signers, or an attestation, says nothing of its own path.
func (c *claims) existenceHolds() bool {
	for _, absent := range c.denied[exists] {
		for f := exists; f <= signedBy; f++ {
			if slices.ContainsFunc(c.asserted[f], func(m *meaning) bool { return m.readsPath(absent.path) }) {
				return false
			}
		}
	}
	return true
}

func (c *claims) booleansHold() bool {
	for _, m := range c.asserted[boolValue] {
		differs := func(other *meaning) bool { return other.path == m.path && other.entry != m.entry }
		agrees := func(other *meaning) bool { return other.path == m.path && other.entry == m.entry }
		if slices.ContainsFunc(c.asserted[boolValue], differs) || slices.ContainsFunc(c.denied[boolValue], agrees) {
			return false
		}
	}
	return true
}

// classOf returns the index of the text that leads an operand's class, or -1 if it need be no string.
func (c *claims) classOf(o operand) int {
	i := slices.IndexFunc(c.texts, func(t text) bool { return t.path == o.path && t.text == o.text })
	return c.leader(i)
}

func (c *claims) leader(i int) int {
	for i >= 0 && c.texts[i].class != i {
		i = c.texts[i].class
	}
	return i
}

func (c *claims) addText(o operand) int {
	if class := c.classOf(o); class >= 0 {
		return class
	}
	c.texts = append(c.texts, text{operand: o, class: len(c.texts)})
	return len(c.texts) - 1
}

// literalOf returns the string that a class is known to be.
func (c *claims) literalOf(class int) (literal string, known bool) {
	if class < 0 {
		return "", false
	}
	return c.texts[class].text, c.texts[class].path == ""
}

func (c *claims) textsHold() bool {
	for _, m := range c.asserted[textValue] {
		switch a, b := c.addText(m.subject()), c.addText(m.operands[0]); {
		case c.texts[a].path != "":
			c.texts[a].class = b
		case c.texts[b].path != "":
			c.texts[b].class = a
		case a != b:
			return false
		}
	}
	for _, f := range []family{substring, signedBy} {
		for _, m := range c.asserted[f] {
			c.addText(m.subject())
		}
	}
	equal := func(m *meaning) bool {
		class := c.classOf(m.subject())
		return class >= 0 && class == c.classOf(m.operands[0])
	}
	return !slices.ContainsFunc(c.denied[textValue], equal) &&
		!slices.ContainsFunc(c.asserted[substring], c.rulesOut) && !slices.ContainsFunc(c.denied[substring], c.forces)
}

// rulesOut reports whether the other claims make a substring test false.
func (c *claims) rulesOut(test *meaning) bool {
	passes, needle, class := test.entry.Match, test.operands[0].text, c.classOf(test.subject())
	if literal, known := c.literalOf(class); known {
		return !passes(literal, needle)
	}
	return test.entry.Anchored && slices.ContainsFunc(c.asserted[substring], func(other *meaning) bool {
		return other.entry == test.entry && !passes(other.operands[0].text, needle) && !passes(needle, other.operands[0].text) &&
			c.classOf(other.subject()) == class
	})
}

// forces reports whether the other claims make a substring test true.
func (c *claims) forces(test *meaning) bool {
	passes, needle, class := test.entry.Match, test.operands[0].text, c.classOf(test.subject())
	if literal, known := c.literalOf(class); known {
		return passes(literal, needle)
	}
	return class >= 0 && needle == "" || slices.ContainsFunc(c.asserted[substring], func(other *meaning) bool {
		return (other.entry == test.entry || !test.entry.Anchored) && passes(other.operands[0].text, needle) && c.classOf(other.subject()) == class
	})
}

// signaturesHold counts keys. Two paths may hold the same key, so only literals tell keys apart.
func (c *claims) signaturesHold() bool {
	if len(c.denied[signedBy])+len(c.denied[signedCount])+len(c.denied[allSigned]) == 0 {
		return true
	}
	for i, t := range c.texts {
		if t.isKey() && c.hasSigned(t.path) {
			c.texts[c.leader(i)].signed = true
		}
	}
	isSigned := func(m *meaning) bool {
		class := c.classOf(m.subject())
		return class >= 0 && c.texts[class].signed
	}
	isMet := func(m *meaning) bool { return c.leastSigned(m.path) >= m.count }
	isWhole := func(m *meaning) bool { return c.everyoneSigned(m.path) && c.leastSigned(m.path) > 0 }
	return !slices.ContainsFunc(c.denied[signedBy], isSigned) &&
		!slices.ContainsFunc(c.denied[signedCount], isMet) && !slices.ContainsFunc(c.denied[allSigned], isWhole)
}

func (o operand) isKey() bool { return strings.HasSuffix(o.path, ".id") }

// hasSigned reports whether a label says so of the key at a path, and not only of an equal key.
func (c *claims) hasSigned(path string) bool {
	return c.everyoneSigned(path) || slices.ContainsFunc(c.asserted[signedBy], func(m *meaning) bool { return m.path == path })
}

func (c *claims) everyoneSigned(path string) bool {
	return slices.ContainsFunc(c.asserted[allSigned], func(m *meaning) bool { return Under(path, m.path) })
}

// leastSigned returns how many different keys under a folder must have signed. The validator does not count a key for being
// equal to one that signed.
func (c *claims) leastSigned(folder string) (least int) {
	literals := make([]int, 0, 8)
	for i, t := range c.texts {
		class := c.leader(i)
		if !t.isKey() || !Under(t.path, folder) || !c.texts[class].signed || !c.exact && !c.hasSigned(t.path) {
			continue
		}
		if _, known := c.literalOf(class); known && !slices.Contains(literals, class) {
			literals = append(literals, class)
		}
		least = max(1, len(literals))
	}
	for _, f := range []family{signedCount, allSigned} {
		for _, m := range c.asserted[f] {
			if Under(m.path, folder) {
				least = max(least, m.count)
			}
		}
	}
	return least
}
