package run

import (
	"cmp"
	"fmt"
	"runtime"

	"github.com/synthls/synthls/internal/base/manifest"
	"github.com/synthls/synthls/synth/capture"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/spec"
)

// Ceilings are the most that one request may ask for.
type Ceilings = report.Ceilings

// NewEnvelope returns the ceilings of economy, balanced or deep; an empty profile is balanced. An override of zero
// inherits from the profile.
func NewEnvelope(profile string, overrides Ceilings) (report.Envelope, error) {
	envelope := report.Envelope{Profile: cmp.Or(profile, "balanced")}
	cores := runtime.GOMAXPROCS(0)
	switch envelope.Profile {
	case "economy":
		envelope.Ceilings = Ceilings{MaxSourceBytes: 2 << 20, MaxCandidates: 8, MaxCheckRuns: 128,
			CheckTimeoutSeconds: 30, RunTimeoutSeconds: 300, MaxParallelChecks: 1}
	case "balanced":
		envelope.Ceilings = Ceilings{MaxSourceBytes: 8 << 20, MaxCandidates: 16, MaxCheckRuns: 1024,
			CheckTimeoutSeconds: 60, RunTimeoutSeconds: 1200, MaxParallelChecks: cores}
	case "deep":
		envelope.Ceilings = Ceilings{MaxSourceBytes: 16 << 20, MaxCandidates: 32, MaxCheckRuns: 8192,
			CheckTimeoutSeconds: 120, RunTimeoutSeconds: 3600, MaxParallelChecks: cores}
	default:
		return report.Envelope{}, fmt.Errorf("unknown resource profile %q; choose economy, balanced or deep", profile)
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
			return report.Envelope{}, fmt.Errorf("options.synthesis_resources.%s is %d; write 1 to %d, or 0 to inherit the profile's",
				ceiling.key, ceiling.override, ceiling.most)
		}
		*ceiling.value = cmp.Or(ceiling.override, *ceiling.value)
		identity = fmt.Appendf(identity, "%s=%d\n", ceiling.key, *ceiling.value)
	}
	envelope.AblationDigest = manifest.Sum(identity)
	return envelope, nil
}

// admit refuses a declared bound above its ceiling, and returns the bounds in force: the request's own where it has them.
func admit(e report.Envelope, request *spec.Spec) (spec.Limits, error) {
	asked := request.Limits
	err := cmp.Or(
		within(e, "limits.max_source_bytes", asked.MaxSourceBytes, "max_source_bytes", e.MaxSourceBytes),
		within(e, "limits.max_candidates", asked.MaxCandidates, "max_candidates", e.MaxCandidates),
		within(e, "limits.check_timeout_seconds", asked.CheckTimeoutSeconds, "check_timeout_seconds", e.CheckTimeoutSeconds),
		within(e, "limits.run_timeout_seconds", asked.RunTimeoutSeconds, "run_timeout_seconds", e.RunTimeoutSeconds),
		within(e, "the number of candidates", len(request.Candidates), "max_candidates", e.MaxCandidates),
	)
	for _, check := range request.Checks {
		subject := fmt.Sprintf("timeout_seconds of check %q", check.ID)
		err = cmp.Or(err, within(e, subject, check.TimeoutSeconds, "check_timeout_seconds", e.CheckTimeoutSeconds))
	}
	return spec.Limits{
		MaxSourceBytes:      cmp.Or(asked.MaxSourceBytes, e.MaxSourceBytes),
		MaxFileBytes:        cmp.Or(asked.MaxFileBytes, spec.MaxFileBytes),
		MaxCandidates:       cmp.Or(asked.MaxCandidates, e.MaxCandidates),
		CheckTimeoutSeconds: cmp.Or(asked.CheckTimeoutSeconds, e.CheckTimeoutSeconds),
		RunTimeoutSeconds:   cmp.Or(asked.RunTimeoutSeconds, e.RunTimeoutSeconds),
	}, err
}

func within(e report.Envelope, subject string, asked int, key string, ceiling int) error {
	if asked <= ceiling {
		return nil
	}
	return capture.Oversized("%s is %d, above the %s ceiling of %d in the %s profile; ask for less, choose another "+
		"--resource-profile, or set options.synthesis_resources.%s", subject, asked, key, ceiling, e.Profile, key)
}
