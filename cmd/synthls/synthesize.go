package main

import "github.com/spf13/cobra"

func synthesizeCommand(*globals) *cobra.Command {
	return group("synthesize", "Measure declared candidates and retain the best as a proposal")
}
