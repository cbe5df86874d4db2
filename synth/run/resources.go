package run

import (
	"cmp"
	"fmt"
	"runtime"

	"github.com/synthls/synthls/synth/internal/digest"
	"github.com/synthls/synthls/synth/spec"
)

// Ceilings are the most that one request may ask for. They permit nothing by themselves.
type Ceilings struct {
	MaxSourceBytes      int `json:"max_source_bytes"`
	MaxCandidates       int `json:"max_candidates"`
	MaxCheckRuns        int `json:"max_check_runs"` // states × scenarios × checks
	CheckTimeoutSeconds int `json:"check_timeout_seconds"`
	RunTimeoutSeconds   int `json:"run_timeout_seconds"`
	MaxParallelChecks   int `json:"max_parallel_checks"`
}

// Envelope is a profile's ceilings with the overrides made.
type Envelope struct {
	Profile string `json:"profile"`
	Ceilings
	AblationDigest string `json:"ablation_digest"` // of the ceilings alone: equal digests mean comparable runs
}

// NewEnvelope returns the ceilings of economy, balanced or deep; an empty profile is balanced. An override of zero
// inherits from the profile.
func NewEnvelope(profile string, overrides Ceilings) (Envelope, error) {
	envelope := Envelope{Profile: cmp.Or(profile, "balanced")}
	cores := runtime.GOMAXPROCS(0)
	switch envelope.Profile {
	case "economy":
		envelope.Ceilings = Ceilings{2 << 20, 8, 128, 30, 300, 1}
	case "balanced":
		envelope.Ceilings = Ceilings{8 << 20, 16, 1024, 60, 1200, cores}
	case "deep":
		envelope.Ceilings = Ceilings{16 << 20, 32, 8192, 120, 3600, cores}
	default:
		return Envelope{}, fmt.Errorf("unknown resource profile %q; choose economy, balanced or deep", profile)
	}
	var identity []byte
	for _, ceiling := range []struct {
		key            string
		value          *int
		override, most int
	}{
		{"max_source_bytes", &envelope.MaxSourceBytes, overrides.MaxSourceBytes, spec.MaxSourceBytes},
		{"max_candidates", &envelope.MaxCandidates, overrides.MaxCandidates, spec.MaxCandidates},
		{"max_check_runs", &envelope.MaxCheckRuns, overrides.MaxCheckRuns, 1 << 16},
		{"check_timeout_seconds", &envelope.CheckTimeoutSeconds, overrides.CheckTimeoutSeconds, spec.MaxCheckTimeoutSeconds},
		{"run_timeout_seconds", &envelope.RunTimeoutSeconds, overrides.RunTimeoutSeconds, spec.MaxRunTimeoutSeconds},
		{"max_parallel_checks", &envelope.MaxParallelChecks, overrides.MaxParallelChecks, 1 << 10},
	} {
		if ceiling.override < 0 || ceiling.override > ceiling.most {
			return Envelope{}, fmt.Errorf("options.synthesis_resources.%s is %d; write 1 to %d, or 0 to inherit the profile's",
				ceiling.key, ceiling.override, ceiling.most)
		}
		*ceiling.value = cmp.Or(ceiling.override, *ceiling.value)
		identity = fmt.Appendf(identity, "%s=%d\n", ceiling.key, *ceiling.value)
	}
	envelope.AblationDigest = digest.Of(identity)
	return envelope, nil
}

// admit refuses a declared bound above its ceiling, and returns the bounds in force: the request's own where it has them.
func (e Envelope) admit(request *spec.Spec) (spec.Limits, error) {
	asked := request.Limits
	err := cmp.Or(
		e.within("limits.max_source_bytes", asked.MaxSourceBytes, "max_source_bytes", e.MaxSourceBytes),
		e.within("limits.max_candidates", asked.MaxCandidates, "max_candidates", e.MaxCandidates),
		e.within("limits.check_timeout_seconds", asked.CheckTimeoutSeconds, "check_timeout_seconds", e.CheckTimeoutSeconds),
		e.within("limits.run_timeout_seconds", asked.RunTimeoutSeconds, "run_timeout_seconds", e.RunTimeoutSeconds),
		e.within("the number of candidates", len(request.Candidates), "max_candidates", e.MaxCandidates),
	)
	for _, check := range request.Checks {
		subject := fmt.Sprintf("timeout_seconds of check %q", check.ID)
		err = cmp.Or(err, e.within(subject, check.TimeoutSeconds, "check_timeout_seconds", e.CheckTimeoutSeconds))
	}
	return spec.Limits{
		MaxSourceBytes:      cmp.Or(asked.MaxSourceBytes, e.MaxSourceBytes),
		MaxFileBytes:        cmp.Or(asked.MaxFileBytes, spec.MaxFileBytes),
		MaxCandidates:       cmp.Or(asked.MaxCandidates, e.MaxCandidates),
		CheckTimeoutSeconds: cmp.Or(asked.CheckTimeoutSeconds, e.CheckTimeoutSeconds),
		RunTimeoutSeconds:   cmp.Or(asked.RunTimeoutSeconds, e.RunTimeoutSeconds),
	}, err
}

func (e Envelope) within(subject string, asked int, key string, ceiling int) error {
	if asked <= ceiling {
		return nil
	}
	return oversized("%s is %d, above the %s ceiling of %d in the %s profile; ask for less, choose another "+
		"--resource-profile, or set options.synthesis_resources.%s", subject, asked, key, ceiling, e.Profile, key)
}

// oversizedError refuses a request before a run directory exists.
type oversizedError struct{ error }

func oversized(format string, args ...any) error { return oversizedError{fmt.Errorf(format, args...)} }
