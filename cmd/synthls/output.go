package main

import (
	"encoding/json"
	"io"

	"github.com/spf13/cobra"
)

// printJSON writes a result for programs.
func printJSON(cmd *cobra.Command, result any) error {
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}

// printer writes a command's result for people or, with --json, for programs.
type printer struct {
	cmd    *cobra.Command
	asJSON bool
}

// register gives cmd the --json flag, and returns cmd.
func (p *printer) register(cmd *cobra.Command) *cobra.Command {
	p.cmd = cmd
	cmd.Flags().BoolVar(&p.asJSON, "json", false, "print JSON")
	return cmd
}

func (p *printer) print(result any, forPeople func(io.Writer)) error {
	if p.asJSON {
		return printJSON(p.cmd, result)
	}
	forPeople(p.cmd.OutOrStdout())
	return nil
}
