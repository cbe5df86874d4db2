package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"

	"github.com/adrg/xdg"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/synthls/synthls/contract/contracttext"
	"github.com/synthls/synthls/contract/gate"
	"github.com/synthls/synthls/contract/hook"
	"github.com/synthls/synthls/contract/surface"
	"github.com/synthls/synthls/internal/app"
	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/shell"
)

// gateCommand is the state of `contract gate`.
type gateCommand struct {
	*globals
	out     printer
	request app.GateRequest
	run     bool
	running surface.RunOptions
	missing string // the workspace's folder, if the present branch lacks it
}

func contractGateCommand(g *globals) *cobra.Command {
	c := &gateCommand{globals: g}
	command := &cobra.Command{
		Use:   "gate",
		Short: "Exit 0 only if nothing is owed; for git's hooks",
		Long: "List what stands in the way of a commit, each with the command that settles it, and exit 1 if anything does.\n" +
			"By itself it judges the whole disk. With --staged it judges the commit that git would make, and with --push\n" +
			"the commits that git names on standard input. It runs nothing without --run.",
		Example: "  synthls contract gate\n  synthls contract gate --staged --run",
		Args:    cobra.NoArgs,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			c.request.From = usersFolder()
			if info, err := os.Stat(g.cwd); g.cwd != "" && (commitIndex() != "" || c.request.Push) && (err != nil || !info.IsDir()) {
				c.missing, g.cwd = app.FromCurrentFolder(g.cwd), ""
			}
			return g.start(cmd)
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch {
			case c.run && !c.request.Staged && !c.request.Push:
				return usagef("--run needs --staged or --push; `synthls contract rerun` validates the disk")
			case c.running.Timeout <= 0:
				return usagef("--timeout must be positive")
			}
			return c.judge(cmd)
		},
	}
	flags := command.Flags()
	flags.BoolVar(&c.request.Staged, "staged", false, "judge the staged files, as a pre-commit hook should")
	flags.BoolVar(&c.request.Push, "push", false, "judge the commits being pushed, as a pre-push hook should")
	flags.BoolVar(&c.run, "run", false, "run the approved commands of each validation that has no result")
	flags.DurationVar(&c.running.Timeout, "timeout", surface.DefaultTimeout, "stop a command after `TIME`")
	command.MarkFlagsMutuallyExclusive("staged", "push")
	return c.out.register(command)
}

func (c *gateCommand) judge(cmd *cobra.Command) error {
	debug.SetGCPercent(1000) // It holds a list of all files for a moment, and the user waits for it.
	// A graphical client shows only the first line, so anywhere but on a terminal the answer comes before the progress.
	notes := cmd.ErrOrStderr()
	if !stderr.isTerminal() {
		var later bytes.Buffer
		defer func() { _, _ = later.WriteTo(cmd.ErrOrStderr()) }()
		notes = &later
	}
	if c.run {
		c.request.Run = &c.running
		c.running.Progress = func(command []string) { fmt.Fprintln(notes, "synthls: running", shell.Brief(command)) }
		if top, found := git.Top(app.FromCurrentFolder(".")); found && hook.Restore(cmd.Context(), top) {
			xdg.Reload()
		}
	}
	what, w := "commit", cmd.OutOrStdout()
	if c.request.Push { // git shows the output of other hooks as errors, but not that of this one.
		what, w = "push", cmd.ErrOrStderr()
	}
	result, err := c.ask(cmd, notes)
	if err != nil && (c.request.Staged || c.request.Push) {
		fmt.Fprintf(cmd.ErrOrStderr(), "synthls cannot judge the %s: %v\n", what, err)
		return errFindings
	}
	if err == nil {
		err = c.out.print(result, func(io.Writer) { contracttext.Gate(w, result, what) })
	}
	if err == nil && !result.Passed {
		return errFindings
	}
	return err
}

func (c *gateCommand) ask(cmd *cobra.Command, notes io.Writer) (result gate.Result, err error) {
	if c.request.Push {
		if err := c.readTips(cmd); err != nil {
			return result, err
		}
	}
	if c.missing != "" {
		fmt.Fprintf(notes, "note: synthls finds no folder %s, so it looks only at what git has there\n", c.missing)
		return app.AskGateWithoutRoot(cmd.Context(), c.missing, c.options.Index, c.request)
	}
	err = c.withApp("", func(a *app.App) (err error) {
		result, err = a.AskGate(cmd.Context(), c.request)
		return err
	})
	return result, err
}

// readTips reads what git is pushing. The pre-commit framework keeps git's input to itself, and names one tip instead.
func (c *gateCommand) readTips(cmd *cobra.Command) error {
	if local := cmp.Or(os.Getenv("PRE_COMMIT_TO_REF"), os.Getenv("PRE_COMMIT_LOCAL_BRANCH")); local != "" {
		c.request.Tips, c.request.FirstOnly = []gate.Tip{{Local: local, Remote: os.Getenv("PRE_COMMIT_FROM_REF")}}, true
		return nil
	}
	if term.IsTerminal(int(os.Stdin.Fd())) {
		c.request.Tips = []gate.Tip{{Local: "HEAD"}}
		return nil
	}
	lines, err := io.ReadAll(cmd.InOrStdin())
	if err == nil {
		c.request.Tips, err = gate.ParseTips(string(lines))
	}
	return err
}

// commitIndex returns the index that git has named to a commit's hooks, or "". git gives its path from the top.
func commitIndex() string {
	index := os.Getenv("GIT_INDEX_FILE")
	if top, found := git.Top(app.FromCurrentFolder(".")); index != "" && found && !filepath.IsAbs(index) {
		return filepath.Join(top, index)
	}
	return index
}

// usersFolder returns where the user typed the command. git starts a hook at the top, and says where it came from.
func usersFolder() string {
	current := app.FromCurrentFolder(".")
	prefix, fromGit := os.LookupEnv("GIT_PREFIX")
	if top, ok := git.Top(current); ok && fromGit {
		return filepath.Join(top, prefix)
	}
	return current
}
