//go:build !linux

package sandbox

// Refuses reports whether the denial keeps a command from changing or creating a path.
func (d Denial) Refuses(path string) bool { return d.protects(path) }
