// Package shell writes argument vectors as command lines.
package shell

import (
	"os"
	"regexp"
	"runtime"
	"strings"

	"github.com/synthls/synthls/internal/base/lazy"
)

// Join returns a command line for a person to paste into this system's shell.
func Join(args []string) string {
	if runtime.GOOS != "windows" {
		return POSIX(args)
	}
	return forWindows(args, os.Getenv("PROMPT") != "") // Of the shells, only cmd.exe sets it.
}

// Brief names a command within a sentence: on one line, in backquotes, and cut short if it is long.
func Brief(args []string) string {
	const limit = 80
	line := []rune(strings.Join(strings.Fields(Join(args)), " "))
	if len(line) > limit {
		line = append(line[:limit], '…')
	}
	return "`" + string(line) + "`"
}

var (
	plainInPOSIX   = lazy.Regexp(`^[\pL\pN_@%+=:,./-]+$`)
	plainOnWindows = lazy.Regexp(`^[\pL\pN_+=:./-]+$`)
	// Some shell of Windows reads each of these even between double quotes.
	activeOnWindows = lazy.Regexp("[$`\"“”„!\r\n]|%.*%|\\\\$")
	beforeQuote     = lazy.Regexp(`(\\*)("|$)`)
	beforePercent   = lazy.Regexp(`(\\*)%`)
	singleQuote     = lazy.Regexp(`['‘’‚‛]`)
)

// POSIX returns a command line for sh. It is for scripts such as git's hooks, which sh runs on every system.
func POSIX(args []string) string {
	return join(args, plainInPOSIX(), func(arg string) string { return "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'" })
}

// Cmd returns a command line for cmd.exe.
func Cmd(args []string) string { return join(args, plainOnWindows(), quoteForCmd) }

// forWindows uses double quotes, which cmd.exe, PowerShell and Git Bash all read alike. Only a word that they would
// not is quoted for one of them.
func forWindows(args []string, inCmd bool) string {
	return join(args, plainOnWindows(), func(arg string) string {
		if inCmd || !activeOnWindows().MatchString(arg) {
			return quoteForCmd(arg)
		}
		return "'" + singleQuote().ReplaceAllString(arg, "$0$0") + "'"
	})
}

func quoteForCmd(arg string) string {
	// A program halves the backslashes before a quote. Only outside quotes can a % be kept from naming a variable.
	quoted := beforeQuote().ReplaceAllString(arg, "$1$1$2$2")
	if strings.Count(arg, "%") > 1 {
		quoted = beforePercent().ReplaceAllString(quoted, `$1$1"^%"`)
	}
	return `"` + quoted + `"`
}

func join(args []string, plain *regexp.Regexp, quote func(string) string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = arg
		if !plain.MatchString(arg) {
			words[i] = quote(arg)
		}
	}
	return strings.Join(words, " ")
}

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
