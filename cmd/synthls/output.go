package main

import (
	"encoding/json"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/synthls/synthls/internal/base/text"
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

// All that the commands print goes through these, since much of it comes from files and checkers.
var stdout, stderr = screen{os.Stdout}, screen{os.Stderr}

// screen spells out the characters that a terminal would act on. It does so in a pipe too, which may end in one.
type screen struct{ file *os.File }

func (s screen) Write(p []byte) (int, error) {
	if _, err := s.file.WriteString(text.Visible(string(p))); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (s screen) isTerminal() bool { return term.IsTerminal(int(s.file.Fd())) }

// printVerbatim prints the text of a file or a diff, which must keep every byte when it is redirected.
func printVerbatim(w io.Writer, content string) {
	if s, ok := w.(screen); ok && !s.isTerminal() {
		w = s.file
	}
	_, _ = io.WriteString(w, content) // as with fmt.Fprint, a closed pipe ends the process
}
