package analysis

import (
	"iter"
	"path"
	"slices"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
)

// This file finds the keys that a rule relies on and that nothing protects.

func pathLabel(name, path string, negative bool) syntax.Label {
	return syntax.Label{Negative: negative, Name: syntax.Ident{Text: name}, Args: []syntax.Arg{{Kind: syntax.PathArg, Text: path}}}
}

// keyPath returns the key or the folder of keys that a label about signatures reads, and the folder of its peers.
func keyPath(label syntax.Label) (key, folder string) {
	if !theory.IsSignature(label.Name.Text) || len(label.Args) == 0 || theory.Placeholders(label) != nil {
		return "", ""
	}
	if key = label.Args[len(label.Args)-1].Text; label.Name.Text == "signed_by" && path.Dir(key) != "/" {
		return key, path.Dir(key)
	}
	return key, key
}

// demandedKeys yields each outright ban of a rule, with each signature that lifts it.
func (r *Rule) demandedKeys() iter.Seq2[*syntax.Expr, syntax.Label] {
	return func(yield func(*syntax.Expr, syntax.Label) bool) {
		for e := range r.Formula.Expr.All() {
			if e.Op != syntax.OpBox || e.X().Unparen().Op != syntax.OpFalse {
				continue
			}
			for _, label := range e.Labels {
				if key, _ := keyPath(label); key != "" && label.Negative && !yield(e, label) {
					return
				}
			}
		}
	}
}

// keyOverwrites finds the keys that a rule asks for and that an outsider can replace with their own.
func (a *Analysis) keyOverwrites(v *Verdict, reported map[string]bool) (findings []diag.Diagnostic) {
	for ban, signature := range v.Rule.demandedKeys() {
		key, _ := keyPath(signature)
		if reported[key] {
			continue
		}
		reported[key] = true
		for _, method := range a.ungovernedWrites(key) {
			if found := a.keyOverwrite(v, ban, signature, method); found != nil {
				findings = append(findings, found...)
				break
			}
		}
	}
	return findings
}

// ungovernedWrites returns the methods that can write a key, except where some rule says who may, which is then no oversight.
func (a *Analysis) ungovernedWrites(key string) []string {
	methods := []string{"POST", "REPOST"}
	if a.IsSketch {
		methods = methods[:1]
	}
	for _, guard := range a.writeGuards() {
		switch {
		case !theory.Under(key, guard.Args[0].Text):
		case guard.Name.Text == "modifies":
			return nil
		default:
			methods = slices.DeleteFunc(methods, func(method string) bool { return method == "POST" })
		}
	}
	return methods
}

func (a *Analysis) guardsOfWrites() (guards []syntax.Label) {
	for _, rule := range a.Rules {
		for e := range rule.Formula.Expr.All() {
			for _, label := range e.Labels {
				if name := label.Name.Text; e.Op == syntax.OpBox && !label.Negative && len(label.Args) == 1 && (name == "modifies" || name == "post_to_path") {
					guards = append(guards, label)
				}
			}
		}
	}
	return guards
}

// keyOverwrite looks for an edge on which a method replaces a key, and a later one on which the new key signs.
func (a *Analysis) keyOverwrite(v *Verdict, ban *syntax.Expr, signature syntax.Label, method string) []diag.Diagnostic {
	const mostTried = 8
	key, folder := keyPath(signature)
	overwrite, verb := []syntax.Label{pathLabel("post_to_path", key, false)}, "put"
	if method == "REPOST" {
		overwrite, verb = []syntax.Label{pathLabel("modifies", key, false), {Name: syntax.Ident{Text: method}}}, method
	}
	// Whoever could sign for this rule anyway gains nothing.
	overwrite = append(overwrite, pathLabel("any_signed", folder, true))
	for _, other := range ban.Labels {
		if other.Negative && theory.IsSignature(other.Name.Text) {
			overwrite = append(overwrite, other)
		}
	}
	r := a.reachOf(v)
	if !r.graph.Allows(r.spellings, overwrite) {
		return nil
	}
	signed := slices.Clone(ban.Labels)
	signed[slices.IndexFunc(signed, func(label syntax.Label) bool { return label.Range == signature.Range })].Negative = false
	replacing := r.graph.Allowing(r.states, overwrite)
	for _, first := range replacing[:min(len(replacing), mostTried)] {
		using := r.graph.Allowing(r.graph.ReachableFrom([]int{int(v.Model.Edges[first].To.Index)}), signed)
		if using == nil {
			continue
		}
		severity := diag.Warning
		if a.IsSketch {
			severity = diag.Hint
		}
		finding := diag.New(severity, codeKeyOverwrite, signature.Range, "a commit on %s can %s its own key at %s without this signature, "+
			"and then give it on %s; forbid that with -modifies(%[3]s)", r.graph.EdgeName(first), verb, key, r.graph.EdgeName(using[0]))
		if v.ModelFile.Logged == nil {
			modelPath := pathFrom(v.Rule.File, v.ModelFile)
			finding.Related = []diag.Related{
				{Path: modelPath, Range: v.Model.Edges[first].Range, Message: "the key is replaced here"},
				{Path: modelPath, Range: v.Model.Edges[using[0]].Range, Message: "and used here"},
			}
		}
		return []diag.Diagnostic{finding}
	}
	return nil
}
