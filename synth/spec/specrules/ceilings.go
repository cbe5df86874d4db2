package specrules

import (
	"fmt"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/schema/jsondoc"
)

// Ceilings are those of a resource profile, by their keys in options.synthesis_resources. One that is absent is no bound.
type Ceilings struct {
	Profile string
	Most    map[string]int
}

// checkCeilings marks what a run would refuse under the configured profile. It only warns, since a run can be given
// another profile.
func (r *review) checkCeilings(ceilings Ceilings, capturedBytes int) {
	within := func(at diag.Range, subject string, asked int, key string) {
		if most := ceilings.Most[key]; most > 0 && asked > most {
			r.warn("ceiling", at, "%s is %d, above the %s ceiling of %d in the %s profile, so a run would be refused; "+
				"ask for less, or choose another resource profile", subject, asked, key, most, ceilings.Profile)
		}
	}
	for key, value := range r.request.Get("limits").Members() {
		within(value.Range(), "limits."+key.Text(), value.Int(), key.Text())
	}
	tooLong := r.timeoutsAbove(ceilings.Most["check_timeout_seconds"])
	subject := "timeout_seconds"
	if len(tooLong) > maxTimeoutsMarked {
		subject = fmt.Sprintf("timeout_seconds is too long in %d checks; here it", len(tooLong))
		tooLong = tooLong[:1]
	}
	for _, timeout := range tooLong {
		within(timeout.Range(), subject, timeout.Int(), "check_timeout_seconds")
	}
	sources, _ := r.request.Member("source_paths")
	within(sources.Range(), "the size of the captured files", capturedBytes, "max_source_bytes")

	key, candidates := r.request.Member("candidates")
	within(key.Range(), "the number of candidates", candidates.Len(), "max_candidates")
	key, checks := r.request.Member("checks")
	within(key.Range(), "the number of check runs (states × scenarios × checks)",
		distinctStates(candidates)*r.request.Get("scenarios").Len()*checks.Len(), "max_check_runs")
}

// maxTimeoutsMarked keeps one cause from burying a document's other findings.
const maxTimeoutsMarked = 10

func (r *review) timeoutsAbove(seconds int) (timeouts []jsondoc.Value) {
	for check := range r.request.Get("checks").Items() {
		if timeout := check.Get("timeout_seconds"); timeout.Int() > seconds {
			timeouts = append(timeouts, timeout)
		}
	}
	return timeouts
}

// distinctStates takes candidates to differ unless they are written alike. An evaluation has at least one.
func distinctStates(candidates jsondoc.Value) int {
	written := map[string]bool{}
	for candidate := range candidates.Items() {
		written[candidate.Get("programs").Raw()] = true
	}
	return 1 + max(len(written), 1)
}
