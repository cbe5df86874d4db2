//go:build !linux && !darwin && !windows

package moves

func identity(string) string { return "" }
