package config

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/shell"
	"github.com/synthls/synthls/synth/run"
)

// NamedCeilings returns the ceilings that a file sets by name, and zero for those that follow the profile.
func (c Config) NamedCeilings() run.Ceilings {
	named := c.user.Options.Resources
	lowered, pinned := c.workspace.Options.Resources.values(), c.pinned.Options.Resources.values()
	for index, ceiling := range named.values() {
		*ceiling = cmp.Or(*pinned[index], *lowered[index], *ceiling)
	}
	return run.Ceilings(named)
}

// TestCommand returns as one command line those commands of the surfaces that run tests, or nothing.
func TestCommand(surfaces []Surface) string {
	var lines []string
	for _, surface := range surfaces {
		for _, command := range surface.Commands {
			if slices.ContainsFunc(command, runsTests) && !slices.Contains(lines, shell.Join(command)) {
				lines = append(lines, shell.Join(command))
			}
		}
	}
	return strings.Join(lines, " && ")
}

func runsTests(word string) bool {
	return slices.Contains([]string{"test", "check", "pytest", "unittest", "ctest", "jest", "vitest", "mocha", "--test"}, path.Base(word))
}
