package specrules

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/schema/jsondoc"
)

// protectedEnv are the variables that a run sets itself.
var protectedEnv = []string{"PATH", "HOME", "TMPDIR"}

func (r *review) checkPrograms() (ids map[string]jsondoc.Value) {
	for program := range r.request.Get("programs").Items() {
		for operation := range program.Get("operations").Items() {
			r.checkMutable(operation.Get("path"))
		}
	}
	return r.checkIDs("programs", "program")
}

func (r *review) checkCandidates(programs map[string]jsondoc.Value) {
	if id := r.checkIDs("candidates", "candidate")[Unchanged]; id.Exists() {
		r.fail("reserved-id", id.Range(), "%q is reserved for the state in which nothing changes; choose another id", Unchanged)
	}
	key, candidates := r.request.Member("candidates")
	if count := candidates.Len(); count > MaxCandidates {
		r.fail("limit", key.Range(), "%d candidates are more than the limit of %d; remove some", count, MaxCandidates)
	} else if limit, most := r.limit("max_candidates"); most > 0 && count > most {
		r.fail("limit", limit.Range(), "there are %d candidates, but max_candidates is %d; raise it or remove some", count, most).
			fix("Raise max_candidates to "+strconv.Itoa(count), diag.Edit{Range: limit.Range(), NewText: strconv.Itoa(count)})
	}
	if r.request.Get("programs").Kind() != jsondoc.Array {
		return
	}
	r.checkOperationCounts(candidates, programs)
	for candidate := range candidates.Items() {
		for id := range candidate.Get("programs").Items() {
			if id.Text() != "" && !programs[id.Text()].Exists() {
				r.fail("unknown-program", id.Range(), `unknown program %q: no item of "programs" has this id`, id.Text()).
					suggest(id, sortedKeys(programs))
			}
		}
	}
}

func (r *review) checkOperationCounts(candidates jsondoc.Value, ids map[string]jsondoc.Value) {
	if candidates.Len() > MaxCandidates {
		return
	}
	operations := map[jsondoc.Value]jsondoc.Value{}
	for program := range r.request.Get("programs").Items() {
		operations[program.Get("id")] = program.Get("operations")
	}
	for candidate := range candidates.Items() {
		uses, counts, busiest := map[string]int{}, map[string]int{}, ""
		for id := range candidate.Get("programs").Items() {
			uses[id.Text()]++
		}
		for id, times := range uses {
			for operation := range operations[ids[id]].Items() {
				file := path.Clean(operation.Get("path").Text())
				counts[file] += times
				if counts[file] > MaxOperationsPerFile {
					busiest = max(busiest, file)
				}
			}
		}
		if busiest != "" {
			r.fail("limit", candidate.Get("id").Range(), "this candidate makes %d operations on %q, and the limit for one file "+
				"is %d; use replace_file", counts[busiest], busiest, MaxOperationsPerFile)
		}
	}
}

// limit returns one of the request's limits, which is zero if it is absent or not a number.
func (r *review) limit(name string) (jsondoc.Value, int) {
	value := r.request.Get("limits").Get(name)
	return value, value.Int()
}

func (r *review) checkInputs(inputs jsondoc.Value) {
	for input := range inputs.Items() {
		for file := range input.Get("paths").Items() {
			r.checkMutable(file)
		}
	}
}

func (r *review) checkScenarios() {
	r.checkIDs("scenarios", "scenario")
	first := true
	for scenario := range r.request.Get("scenarios").Items() {
		r.checkEnv(scenario.Get("env"))
		key, inputs := scenario.Member("inputs")
		if replaced := r.checkScenarioInputs(inputs); first && replaced > 0 {
			start := scenario.Range().Start
			baseline := diag.Edit{Range: diag.Range{Start: start, End: start}, NewText: `{"id": "as-captured"}, `}
			r.fail("first-scenario", key.Range(), "the first scenario is the baseline and cannot have counterfactual inputs; "+
				"move them to a later scenario").
				fix("Put a baseline scenario first", baseline).remove(scenario, key)
		}
		first = false
	}
}

func (r *review) checkScenarioInputs(inputs jsondoc.Value) (count int) {
	replaced := map[string]jsondoc.Value{}
	for key := range inputs.Members() {
		count++
		if key.Raw() == `""` {
			r.fail("path", key.Range(), "an input needs the path of the file that it replaces")
		}
		file, ok := r.checkCaptured(key, r.source)
		switch earlier := replaced[file]; {
		case !ok:
		case r.mutation.written[file].Exists(): // where only a folder lets it change, a run refuses the change
			r.fail("mutable-input", key.Range(), "%q is in mutation_paths; a scenario may replace only non-mutation files", file).
				remove(inputs, key)
		case earlier.Exists() && earlier.Text() != key.Text():
			r.fail("path", key.Range(), "this scenario replaces %q twice; keep only one", file).see(earlier, "first replaced here")
		}
		replaced[file] = key
	}
	return count
}

func (r *review) checkEnv(env jsondoc.Value) {
	for key, value := range env.Members() {
		switch name := key.Text(); {
		case slices.Contains(protectedEnv, name):
			r.fail("protected-env", key.Range(), "a scenario cannot replace %s, which the run sets itself; remove it", name).
				remove(env, key)
		case key.Raw() == `""` || strings.ContainsAny(name, "=\x00"):
			r.fail("env", key.Range(), `the name of an environment variable cannot be empty, nor hold "=" or NUL`)
		}
		r.checkNoNUL("env", value)
	}
}

func (r *review) checkNoNUL(code string, value jsondoc.Value) {
	if strings.IndexByte(value.Text(), 0) >= 0 {
		r.fail(code, value.Range(), `a process cannot be given \u0000; remove it`)
	}
}

func (r *review) checkConstraints() {
	for _, name := range []string{"must_contain", "must_not_contain"} {
		for rule := range r.request.Get("constraints").Get(name).Items() {
			r.checkCaptured(rule.Get("path"), r.source)
		}
	}
}

func (r *review) checkValidators() {
	r.checkIDs("validators", "validator")
	for validator := range r.request.Get("validators").Items() {
		var entries []string
		for value := range validator.Get("paths").Items() {
			if entry, ok := r.path(value); ok {
				r.checkGlob(value, entry)
				entries = append(entries, entry)
			}
		}
		r.checkAlike(validator.Get("paths"), pathset.NewSet(entries))
		for _, value := range append(slices.Collect(validator.Get("rule_paths").Items()), validator.Get("schema_path")) {
			if file, ok := r.checkCaptured(value, r.oracle); ok && r.mutation.written[file].Exists() {
				r.fail("mutable-oracle", value.Range(), "%q is in mutation_paths, so a candidate could rewrite what it is "+
					"judged by; keep that in a file of its own", file)
			}
		}
	}
}

func (r *review) checkHardCondition() {
	if r.request.Get("constraints").Exists() {
		return // the schema demands its versioned source
	}
	for validator := range r.request.Get("validators").Items() {
		if validator.Get("blocking").IsTrue() || validator.Get("required_coverage").IsTrue() {
			return
		}
	}
	key, checks := r.request.Member("checks")
	for check := range checks.Items() {
		if check.Get("required").IsTrue() || check.Get("per_test").IsTrue() {
			return
		}
	}
	at := key.Range()
	if !key.Exists() {
		at = diag.Range{Start: r.request.Range().Start, End: r.request.Range().Start + 1}
	}
	f := r.fail("no-hard-condition", at, `one independent hard condition is needed: a check with "required": true, `+
		`"constraints" with a versioned source, or a validator with "blocking" or "required_coverage"`)
	for check := range checks.Items() {
		title := "Make the check " + check.Get("id").Raw() + " required"
		if required := check.Get("required"); required.Exists() {
			f.fix(title, diag.Edit{Range: required.Range(), NewText: "true"})
		} else if check.Kind() == jsondoc.Object {
			f.fix(title, check.Append(`"required": true`))
		}
		if len(f.Fixes) == 3 {
			break
		}
	}
}
