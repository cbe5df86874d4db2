package config

import (
	"cmp"
	"errors"
	"slices"

	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/run"
)

// resources overrides the ceilings of a profile. Zero inherits; it never means unlimited.
type resources struct {
	MaxSourceBytes      int `toml:"max_source_bytes"`
	MaxCandidates       int `toml:"max_candidates"`
	MaxCheckRuns        int `toml:"max_check_runs"`
	CheckTimeoutSeconds int `toml:"check_timeout_seconds"`
	RunTimeoutSeconds   int `toml:"run_timeout_seconds"`
	MaxParallelChecks   int `toml:"max_parallel_checks"`
}

// resourceKeys are in the order of values.
var resourceKeys = []string{"max_source_bytes", "max_candidates", "max_check_runs", "check_timeout_seconds",
	"run_timeout_seconds", "max_parallel_checks"}

func (r *resources) values() []*int {
	return []*int{&r.MaxSourceBytes, &r.MaxCandidates, &r.MaxCheckRuns, &r.CheckTimeoutSeconds,
		&r.RunTimeoutSeconds, &r.MaxParallelChecks}
}

// Envelope returns the synthesis ceilings in force. profile is the one chosen for this invocation, if any.
func (c Config) Envelope(profile string) (report.Envelope, error) {
	profile = cmp.Or(profile, c.pinned.profile(), c.workspace.profile(), c.user.profile())
	allowed, err := run.NewEnvelope(profile, run.Ceilings(c.user.Options.Resources))
	if err != nil {
		return report.Envelope{}, err
	}
	ceilings := resources(allowed.Ceilings)
	lowered, pinned := c.workspace.Options.Resources.values(), c.pinned.Options.Resources.values()
	for index, ceiling := range ceilings.values() {
		// What lowers a ceiling of one profile may exceed that of another.
		*ceiling = cmp.Or(*pinned[index], min(cmp.Or(*lowered[index], *ceiling), *ceiling))
	}
	return run.NewEnvelope(profile, run.Ceilings(ceilings))
}

// checkCeilings refuses a workspace file that asks for more than the trusted files allow.
func (c Config) checkCeilings() error {
	trusted := Config{user: c.user, pinned: c.pinned}
	allowed, err := trusted.Envelope("")
	if err != nil {
		return err
	}
	var problems []error
	if slices.Index(profiles, c.workspace.profile()) > slices.Index(profiles, allowed.Profile) {
		problems = append(problems, c.workspace.errorAt("options.resource_profiles.profile",
			"may not be raised above %q by a workspace; set it in the user's configuration", allowed.Profile))
	}
	ceilings := resources(allowed.Ceilings)
	for index, asked := range c.workspace.Options.Resources.values() {
		// The parallel ceiling follows the machine, and a shared file must work on the smallest; Envelope caps it.
		if ceiling := *ceilings.values()[index]; *asked > ceiling && resourceKeys[index] != "max_parallel_checks" {
			problems = append(problems, c.workspace.errorAt("options.synthesis_resources."+resourceKeys[index],
				"may not be raised above %d by a workspace; set it in the user's configuration", ceiling))
		}
	}
	return errors.Join(problems...)
}

// profiles are in rising order.
var profiles = []string{"economy", "balanced", "deep"}

func (f file) profile() string { return f.Options.ResourceProfiles.Profile }

func (f file) checkResources() error {
	problems := []error{f.checkChoice("options.resource_profiles.profile", f.profile(), profiles...)}
	for index, value := range f.Options.Resources.values() {
		if *value < 0 {
			problems = append(problems, f.errorAt("options.synthesis_resources."+resourceKeys[index],
				"is %d; write a positive number, or 0 to inherit the profile's", *value))
		}
	}
	return errors.Join(problems...)
}

// NamedCeilings returns the ceilings that a file sets by name, and zero for those that follow the profile.
func (c Config) NamedCeilings() run.Ceilings {
	named := c.user.Options.Resources
	lowered, pinned := c.workspace.Options.Resources.values(), c.pinned.Options.Resources.values()
	for index, ceiling := range named.values() {
		*ceiling = cmp.Or(*pinned[index], *lowered[index], *ceiling)
	}
	return run.Ceilings(named)
}
