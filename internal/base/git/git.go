// Package git asks git about a folder. A repository's configuration can name programs, and whoever wrote the
// workspace may have written that too, so git is run with its hooks, file monitor, filters, pager and network off.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/synthls/synthls/internal/base/disk"
)

// Command is one run of git.
type Command struct {
	Dir   string
	Args  []string // the subcommand first
	Stdin string
	Env   []string // further variables, such as GIT_INDEX_FILE
	// Config overrides settings, each as name=value.
	Config []string
	// Filters lets the repository's clean and smudge filters run. It is only for what the user has asked for.
	Filters bool
}

// An Error is git's refusal.
type Error struct {
	Subcommand string
	Status     int
	Stderr     string
}

func (e *Error) Error() string {
	return fmt.Sprintf("git %s exited with status %d: %s", e.Subcommand, e.Status, e.Stderr)
}

// Exited reports whether err says that git exited with a status. Several subcommands answer "no" with 1.
func Exited(err error, status int) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Status == status
}

// Run runs git in dir, and returns its output.
func Run(ctx context.Context, dir string, args ...string) (string, error) {
	return Command{Dir: dir, Args: args}.Output(ctx)
}

// Output runs the command, and returns every byte of its standard output, also beside an *Error.
func (c Command) Output(ctx context.Context) (string, error) {
	environment, err := c.environment(ctx)
	if err != nil {
		return "", err
	}
	var stdout, stderr bytes.Buffer
	options := slices.Clone(safeOptions)
	for _, setting := range c.Config {
		options = append(options, "-c", setting)
	}
	cmd := exec.CommandContext(ctx, "git", append(options, c.Args...)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = c.Dir, environment, &stdout, &stderr, time.Second
	if c.Stdin != "" {
		cmd.Stdin = strings.NewReader(c.Stdin)
	}
	switch err := cmd.Run(); {
	case err == nil:
		return stdout.String(), nil
	case ctx.Err() != nil:
		return "", fmt.Errorf("git %s: %w", c.Args[0], context.Cause(ctx))
	case cmd.ProcessState == nil:
		return "", fmt.Errorf("git %s: %w", c.Args[0], err)
	}
	// A failure to write, in the repository or in a scratch folder, must not pass for git's answer.
	mayWrite := !c.isInert() || c.Args[0] == "config"
	for _, folder := range []string{c.Dir, os.TempDir()} {
		if mayWrite && stderr.Len() > 0 && disk.IsFull(folder) {
			return "", fmt.Errorf("%w at %s: git %s: %s", disk.ErrFull, folder, c.Args[0], strings.TrimSpace(stderr.String()))
		}
	}
	return stdout.String(), &Error{c.Args[0], cmd.ProcessState.ExitCode(), strings.TrimSpace(stderr.String())}
}

var safeOptions = []string{"--no-pager", "-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull}

// A partial clone would fetch a missing object, through a program that its configuration names.
var safeEnvironment = []string{"GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL="}

// inherited are the variables by which a hook's git would lead ours to another repository, or change what a path means.
var inherited = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_OBJECT_DIRECTORY",
	"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
}

// inert are the subcommands that, as we use them, pass no file through a filter and fire no hook.
var inert = []string{
	"cat-file", "check-attr", "check-ignore", "commit-tree", "config", "diff-tree", "for-each-ref", "ls-files", "ls-tree",
	"mailinfo", "mailsplit", "merge-base", "rev-list", "rev-parse",
}

func (c Command) isInert() bool {
	return slices.Contains(inert, c.Args[0]) || c.Args[0] == "diff-index" && c.Args[1] == "--cached"
}

func (c Command) environment(ctx context.Context) ([]string, error) {
	environment := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(inherited, name)
	})
	environment = slices.Concat(environment, safeEnvironment, c.Env)
	if c.isInert() {
		return environment, nil
	}
	// git has no switch for all filters, nor for the hooks that its configuration declares, so each setting is emptied by name.
	settings := `^hook\..*\.event$`
	if !c.Filters {
		settings += `|^filter\.`
	}
	lookup := Command{Dir: c.Dir, Env: c.Env, Args: []string{"config", "-z", "--name-only", "--get-regexp", settings}}
	output, err := lookup.Output(ctx)
	if err != nil && !Exited(err, 1) {
		return nil, err
	}
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for _, key := range Split(output) {
		environment = append(environment, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=", count))
		count++
	}
	return append(environment, fmt.Sprint("GIT_CONFIG_COUNT=", count)), nil
}

// Split returns the records of output that was asked for with -z.
func Split(output string) []string {
	if output == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(output, "\x00"), "\x00")
}
