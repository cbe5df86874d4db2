package signing

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"text/tabwriter"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/reach"
)

// Row is one thing that a diff says, in plain text.
type Row struct {
	Label, Text string
	// Details go below it.
	Details []string
}

// Rows returns the diff for people.
func (d *Diff) Rows() (rows []Row) {
	add := func(label, words string, details ...string) { rows = append(rows, Row{label, words, details}) }
	for _, key := range d.Keys {
		var details []string
		if key.Before != nil {
			details = append(details, "was "+Shown(key.Before))
		}
		if key.After != nil {
			details = append(details, "now "+Shown(key.After))
		}
		if effect := key.Effect(); effect != "" {
			details = append(details, effect)
		}
		add("key "+key.Kind, key.Message, details...)
	}
	for _, value := range d.Values {
		add(map[string]string{"added": "value set", "replaced": "value changed", "removed": "value removed"}[value.Kind], value.Message)
	}
	for _, rule := range d.RulesAdded {
		add("new rule", rule.Name+" (permanent)", rule.Says)
	}
	for _, rule := range d.RulesRemoved {
		add("rule removed", rule.Name, rule.Says)
	}
	for _, veto := range d.Vetoes {
		add("new veto", veto.Message)
	}
	rows = append(rows, d.rowsOf("newly forbidden", d.NewlyForbidden)...)
	rows = append(rows, d.rowsOf("newly allowed", d.NewlyAllowed)...)
	for _, remark := range d.Unknown {
		add("unknown", remark.Message)
	}
	for i, way := range d.Signers {
		add([]string{"to be signed by", "or by"}[min(i, 1)], way.Message)
	}
	for _, remark := range d.Notes {
		add("note", remark.Message)
	}
	if d.Refused != "" {
		add("not accepted", d.Refused)
	}
	return rows
}

// Effect says what the loss of a key means, which the lists of what is allowed do not, as they know signers by their paths.
func (c Change) Effect() string {
	var parts []string
	holder := strings.TrimSuffix(path.Base(c.Path), ".id")
	if key, isKey := c.After.(string); isDamaged(key) {
		parts = append(parts, "that is no well-formed key, so nobody can sign as "+holder+", though the lists below assume that someone can")
	} else if isKey && c.Kind == "replaced" {
		parts = append(parts, "whoever holds the new key signs as "+holder+" from now on")
	}
	if c.Unasked {
		parts = append(parts, holder+" need not sign this commit")
	}
	return strings.Join(parts, ", and ")
}

func (d *Diff) rowsOf(label string, examples []reach.Example) (rows []Row) {
	for _, example := range examples {
		row := Row{Label: label, Text: example.Message}
		for i, step := range example.Steps {
			if len(example.Steps) > 1 { // the message tells of the last
				row.Details = append(row.Details, fmt.Sprintf("(%d) %s", i+1, step))
			}
		}
		rows = append(rows, row)
	}
	switch {
	case rows != nil:
		return rows
	case len(d.Unknown) > 0:
		return []Row{{Label: label, Text: "nothing was found, but see what is unknown"}}
	}
	return []Row{{Label: label, Text: "nothing"}}
}

// String returns the rows in two columns, safe to print in a terminal.
func (d *Diff) String() string {
	var out strings.Builder
	for _, row := range d.Rows() {
		fmt.Fprintf(&out, "%-16s %s\n", row.Label, reach.OneLine(row.Text))
		for _, detail := range row.Details {
			fmt.Fprintf(&out, "%-16s   %s\n", "", reach.OneLine(detail))
		}
	}
	return out.String()
}

// Summary says on one line what the changes are, such as "replaces the key of erin and adds the rule audit". It is
// empty if there are none.
func (c Changes) Summary() string {
	var parts []string
	add := func(verb, noun string, names []string) {
		if len(names) > 2 {
			parts = append(parts, verb+" "+english.Count(len(names), noun))
			return
		}
		for _, name := range names {
			parts = append(parts, verb+" "+name)
		}
	}
	for _, kind := range [][2]string{{"replaced", "replaces"}, {"added", "adds"}, {"removed", "removes"}} {
		var names []string
		for _, key := range c.Keys {
			if key.Kind == kind[0] {
				names = append(names, "the key of "+strings.TrimSuffix(path.Base(key.Path), ".id"))
			}
		}
		add(kind[1], "key", names)
	}
	var values, rules []string
	for _, value := range c.Values {
		values = append(values, value.Path)
	}
	for _, rule := range c.RulesAdded {
		rules = append(rules, "the rule "+rule.Name)
	}
	add("changes", "value", values)
	add("adds", "rule", rules)
	if c.NewModel {
		parts = append(parts, "replaces the model")
	}
	return text.Visible(english.And(parts))
}

// PowersText returns powers in three columns, safe to print in a terminal.
func PowersText(powers []reach.Power) string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "move\tfewest signers in one commit\tin several commits")
	for _, power := range powers {
		fmt.Fprintf(table, "%s\t%s\t%s\n", power.Move, power.Now.Message, Eventually(power))
	}
	_ = table.Flush() // a builder takes everything
	for _, power := range powers {
		if reason := cmp.Or(power.Now.Reason, power.Eventually.Reason); reason != "" {
			fmt.Fprintf(&out, "It is unknown who can %s: %s.\n", power.Move, text.Visible(reason))
		}
	}
	return out.String()
}

// Eventually says who can make a move in several commits, so that a difference from now stands out.
func Eventually(power reach.Power) string {
	if power.Eventually.Message == power.Now.Message && power.Eventually.Result != reach.Unknown {
		return "the same"
	}
	return power.Eventually.Message
}
