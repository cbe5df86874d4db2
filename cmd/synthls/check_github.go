package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/synthls/synthls/internal/ide"
)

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
