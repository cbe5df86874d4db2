package shell

import (
	"runtime"
	"strings"
)

// Line returns the argument vector that does what a typed command line says. Only a line that needs a shell gets one.
func Line(line string) []string {
	words := strings.Fields(line)
	switch {
	case len(words) == 0:
		return nil
	case runtime.GOOS == "windows":
		return []string{"cmd", "/c", line}
	case strings.ContainsAny(line, "\n'\"`$&|;<>*?[]{}()\\~#!") || strings.Contains(words[0], "="):
		return []string{"sh", "-c", line}
	}
	return words
}
