package main

import "github.com/spf13/cobra"

func workstreamCommand(*globals) *cobra.Command {
	return group("workstream", "Review and apply proposals")
}
