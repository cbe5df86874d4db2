package config

// resources overrides the ceilings of a profile. Zero inherits; it never means unlimited.
type resources struct {
	MaxSourceBytes      int `toml:"max_source_bytes"`
	MaxCandidates       int `toml:"max_candidates"`
	MaxCheckRuns        int `toml:"max_check_runs"`
	CheckTimeoutSeconds int `toml:"check_timeout_seconds"`
	RunTimeoutSeconds   int `toml:"run_timeout_seconds"`
	MaxParallelChecks   int `toml:"max_parallel_checks"`
}
