//go:build !darwin

package measure

import "os"

// clone leaves it to the copying itself, which on Linux shares blocks where the disk can.
func clone(*os.File, string) bool { return false }
