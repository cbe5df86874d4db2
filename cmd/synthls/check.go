package main

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/synthls/synthls/internal/app"
	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/ide"
)

var checkFormats = []string{"text", "json", "sarif", "github"}

func printFindingsAs(format string, cmd *cobra.Command, findings []ide.Finding) error {
	switch format {
	case "json":
		return printJSON(cmd, map[string]any{"diagnostics": findings})
	case "sarif":
		return printSARIF(cmd, findings)
	case "github":
		printAnnotations(cmd, findings)
	default:
		for _, finding := range findings {
			fmt.Fprintln(cmd.OutOrStdout(), finding)
		}
	}
	return nil
}

func checkCommand(g *globals) *cobra.Command {
	var strict, asJSON bool
	var format string
	cmd := &cobra.Command{
		Use:     "check PATH...",
		Short:   "Print the diagnostics that an editor would show",
		Long:    "Print the diagnostics that an editor would show. Folders are walked. An error makes the exit status 1.",
		Example: "  synthls check .\n  synthls check --json rules/escrow.modality retry.synth.json\n  synthls check --format sarif . > synthls.sarif",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if asJSON {
				format = "json"
			}
			if !slices.Contains(checkFormats, format) {
				return usagef("--format is %q; write text, json, sarif or github", format)
			}
			findings, err := ide.Check(cmd.Context(), g.snapshot(), paths)
			if err != nil {
				return err
			}
			err = printFindingsAs(format, cmd, findings)
			if err == nil && slices.ContainsFunc(findings, func(f ide.Finding) bool { return f.IsError() || strict && f.IsWarning() }) {
				return errFindings
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&strict, "strict", false, "exit 1 on warnings too")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().StringVar(&format, "format", "text", "print as `FORMAT`: text, json, sarif (2.1.0) or github (workflow annotations)")
	cmd.MarkFlagsMutuallyExclusive("json", "format")
	return cmd
}

// nameInCheckout returns a file's slash path from the folder that CI services name it from: the top of its repository,
// or else the current folder. For a file outside both, top is empty and the name absolute.
func nameInCheckout(file string) (top, name string) {
	file = app.FromCurrentFolder(file)
	top, inRepository := git.Top(filepath.Dir(file))
	if !inRepository {
		top = app.FromCurrentFolder(".")
	}
	if folder := pathset.Inside(top, filepath.Dir(file)); folder != "" {
		return top, path.Join(folder, filepath.Base(file))
	}
	return "", filepath.ToSlash(file)
}

// GitHub reads a workflow command up to the end of its line, and a property up to a comma or colon.
var (
	escapeMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// printAnnotations writes the workflow commands that GitHub Actions shows beside a pull request's lines.
func printAnnotations(cmd *cobra.Command, findings []ide.Finding) {
	levels := map[string]string{"error": "error", "warning": "warning"}
	for _, f := range findings {
		_, name := nameInCheckout(f.Path)
		fmt.Fprintf(cmd.OutOrStdout(), "::%s file=%s,line=%d,col=%d,title=%s::%s\n", cmp.Or(levels[f.Severity], "notice"),
			escapeProperty.Replace(name), f.Line, f.Column, escapeProperty.Replace(f.Code), escapeMessage.Replace(f.Message))
	}
}
