package retry

// MaxRetries is how often a failed call is tried again.
func MaxRetries() int {
	return 0
}
