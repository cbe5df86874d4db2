package jsondoc

import (
	"cmp"
	"errors"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/synthls/synthls/internal/base/diag"
)

// maxFindings bounds the work on a document that is wrong throughout.
const maxFindings = 1000

// Validate returns, in the order of the text, where a document is not JSON and where it breaks the format's schema.
func (f *Format) Validate(d *Document) []diag.Diagnostic {
	v := validation{findings: slices.Clone(d.findings)}
	if d.damaged {
		return v.findings
	}
	root := place{value: d.Root(), definition: f.Definition()}
	v.accepted, _ = f.lastAccepted.Load().(itemShapes)
	v.seen = itemShapes{}
	err := f.compiled().Validate(v.sample(root.value, root.definition))
	if err == nil {
		f.lastAccepted.Store(v.seen)
	}
	if failure, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		v.children, v.keysChecked = map[Value]map[string][]place{}, map[Value]bool{}
		for _, fault := range faults(failure) {
			v.follow(root, strings.Split(fault.InstanceLocation, "/")[1:], path.Base(fault.KeywordLocation))
		}
		if len(v.findings) == 0 { // the verdict is the validator's, whether or not it could be put in better words
			v.findings = []diag.Diagnostic{diag.New(diag.Error, codeValue, root.head(), "%v", failure)}
		}
	}
	diag.Sort(v.findings)
	// Two keywords of one value may have the same thing to say.
	return slices.CompactFunc(v.findings, func(a, b diag.Diagnostic) bool { return a.Range == b.Range && a.Message == b.Message })
}

// faults returns the failures of single keywords, in an order that does not depend on the validator's maps.
func faults(failure *jsonschema.ValidationError) []*jsonschema.ValidationError {
	if len(failure.Causes) == 0 || path.Base(failure.KeywordLocation) == "anyOf" {
		return []*jsonschema.ValidationError{failure}
	}
	var all []*jsonschema.ValidationError
	for _, cause := range failure.Causes {
		all = append(all, faults(cause)...)
	}
	slices.SortStableFunc(all, func(a, b *jsonschema.ValidationError) int {
		return cmp.Compare(a.InstanceLocation, b.InstanceLocation)
	})
	return all
}

// place is a value with what a message about it needs.
type place struct {
	value      Value
	key        Value // of the value, or of the array that holds it
	isItem     bool
	definition *Definition
}

type validation struct {
	sampler
	findings    []diag.Diagnostic
	children    map[Value]map[string][]place // what each step into the sample of a value stands for
	keysChecked map[Value]bool
}

// follow explains a fault at every value that a location in the sample stands for.
func (v *validation) follow(at place, steps []string, keyword string) {
	switch {
	case v.full() || at.value.Kind() == Broken:
	case len(steps) == 0 && keyword == "type" && at.value.Kind() == Object && at.definition.Type == "object":
		v.follow(at, []string{""}, keyword) // the validator leaves an empty key out of its locations
	case len(steps) == 0:
		v.explain(at, keyword)
	case at.definition.Of(at.value).forbids(pointerStep(steps[0])) != nil:
		v.explain(at, "additionalProperties")
	default:
		for _, child := range v.childrenOf(at)[pointerStep(steps[0])] {
			v.follow(child, steps[1:], keyword)
		}
	}
}

func (v *validation) full() bool { return len(v.findings) >= maxFindings }

func (v *validation) childrenOf(parent place) map[string][]place {
	if children, known := v.children[parent.value]; known {
		return children
	}
	children, d := map[string][]place{}, parent.definition.Of(parent.value)
	v.eachShape(parent.value, d, func(item Value, number int) {
		step := strconv.Itoa(number)
		children[step] = append(children[step], place{item, parent.key, true, d.Item()})
	})
	for key, value := range parent.value.Members() {
		if children[key.Text()] == nil {
			children[key.Text()] = []place{{value, key, false, d.Key(key.Text())}}
		}
	}
	v.children[parent.value] = children
	return children
}

// pointerStep undoes the validator's escaping: that of a JSON pointer, inside that of a URL.
func pointerStep(step string) string {
	if unescaped, err := url.PathUnescape(step); err == nil {
		step = unescaped
	}
	return strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")
}
