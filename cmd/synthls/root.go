package main

import (
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

func rootCommand(g *globals) *cobra.Command {
	root := group("synthls", "Check and run change-synthesis specs and Modality contracts",
		initCommand(g), serveCommand(g), checkCommand(g), fmtCommand(g), modelCommand(g), frugal(synthesizeCommand(g)),
		frugal(workstreamCommand(g)), contractCommand(g), stagedCommand(g), frugal(admissionCommand(g)), versionCommand())
	root.Example = "  synthls check .\n  synthls synthesize run retry.synth.json"
	root.Version = version()
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.SilenceErrors, root.SilenceUsage = true, true
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error { return g.start(cmd) }
	g.register(root)
	return root
}

// group returns a command that only holds others. Its examples are the first example of each.
func group(name, summary string, commands ...*cobra.Command) *cobra.Command {
	var examples []string
	for _, command := range commands {
		first, _, _ := strings.Cut(command.Example, "\n")
		examples = append(examples, first)
	}
	parent := &cobra.Command{
		Use:                        name,
		Short:                      summary,
		Example:                    strings.Join(examples, "\n"),
		Args:                       cobra.ArbitraryArgs,
		SuggestionsMinimumDistance: 2,
		// Without this cobra prints help and exits 0, so a misspelt command would pass in a script.
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usagef("%s\n%s needs a command", cmd.UsageString(), cmd.CommandPath())
			}
			if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
				return usagef("unknown command %q; did you mean %q?", args[0], near[0])
			}
			return usagef("unknown command %q", args[0])
		},
	}
	parent.AddCommand(commands...)
	return parent
}

// release is set by the release build.
var release string

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return info.Main.Version
	}
	return release
}

func versionCommand() *cobra.Command {
	var out printer
	return out.register(&cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  synthls version",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			platform := runtime.GOOS + "/" + runtime.GOARCH
			return out.print(map[string]string{"version": version(), "go": runtime.Version(), "platform": platform},
				func(w io.Writer) { fmt.Fprintln(w, "synthls", version(), runtime.Version(), platform) })
		},
	})
}
