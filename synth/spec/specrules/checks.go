package specrules

import (
	"path"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/schema/jsondoc"
	"github.com/synthls/synthls/synth/spec/scope"
)

func (r *review) checkChecks() {
	r.checkIDs("checks", "check")
	limit, longest := r.limit("check_timeout_seconds")
	judges := NewJudges(r.mutation.entries, r.tests.entries)
	for check := range r.request.Get("checks").Items() {
		first := true
		for word := range check.Get("command").Items() {
			r.checkNoNUL("command", word)
			if first && word.Kind() == jsondoc.String {
				r.checkExecutable(word)
			}
			first = false
		}
		r.checkJudges(judges, check.Get("command"))
		timeout := check.Get("timeout_seconds")
		if seconds := timeout.Int(); longest > 0 && seconds > longest && seconds <= MaxCheckTimeoutSeconds {
			r.fail("limit", timeout.Range(), "timeout_seconds is more than limits.check_timeout_seconds; write at most %d, "+
				"or raise the limit", longest).see(limit, "the limit")
		}
	}
}

// checkExecutable keeps a candidate from being judged by a checker that is not an oracle.
func (r *review) checkExecutable(word jsondoc.Value) {
	name := word.Text()
	command, _, spaced := strings.Cut(name, " ")
	inCapture := strings.ContainsAny(name, `/\`) && !isAbsolute(backslashes.Replace(name))
	switch {
	case name == "":
		r.fail("command", word.Range(), "a command starts with the program to run")
	case spaced && !strings.ContainsAny(command, `/\`) && !r.oracle.covering(path.Clean(name)).Exists():
		r.reportUnsplit(word, inCapture && r.source.covering(path.Clean(name)).Exists())
	case inCapture:
		if file, ok := r.path(word); ok {
			r.checkOracle(word, file)
		}
	case path.Ext(name) != "" && (r.source.written[name].Exists() || r.oracle.written[name].Exists()):
		r.warn("command", word.Range(), "%q is looked up in PATH; write %q to run the captured file", name, "./"+name).
			replace(word, "./"+name)
		r.checkOracle(word, name)
	}
}

func (r *review) checkOracle(word jsondoc.Value, file string) {
	switch {
	case !r.oracle.known || r.oracle.covering(file).Exists():
	case r.mayChange(file):
		r.fail("checker-not-oracle", word.Range(), "the checker %q is in mutation_paths, so a candidate could rewrite its "+
			"own judge; move it to oracle_paths", file)
	case r.isDependency(file):
	case r.captures(file):
		r.fail("checker-not-oracle", word.Range(), "a checker taken from the capture must be in oracle_paths; add %q", file).
			addTo(r.oracle, file)
	default:
		r.warn("checker-not-oracle", word.Range(), "%q is not captured, so this check cannot start; add it to oracle_paths", file).
			addTo(r.oracle, file)
	}
}

// isDependency reports whether a file lies where checks find it without its being captured.
func (r *review) isDependency(file string) bool {
	if !r.dependencies.value.Exists() {
		return pathset.HasSegment(path.Dir(file), scope.IsToolFolder)
	}
	for ; file != "."; file = path.Dir(file) {
		if r.dependencies.set.Matches(file) {
			return true
		}
	}
	return false
}

// reportUnsplit is an error if the words could also name a captured file, which would then run without being an oracle.
func (r *review) reportUnsplit(word jsondoc.Value, couldRun bool) {
	found := r.warn
	if couldRun {
		found = r.fail
	}
	f := found("command", word.Range(), "no shell reads a command, so this is taken as the name of one program; "+
		"write each argument as a string of its own")
	words := strings.Fields(word.Text())
	if strings.ContainsAny(word.Text(), "'\"`$&|;<>*\\") {
		words = []string{"sh", "-c", word.Text()}
	}
	for i := range words {
		words[i] = jsondoc.Quote(words[i])
	}
	if split := strings.Join(words, ", "); split != "" {
		f.fix("Change to "+split, diag.Edit{Range: word.Range(), NewText: split})
	}
}
