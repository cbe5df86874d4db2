package main

import "github.com/spf13/cobra"

func stagedCommand(*globals) *cobra.Command {
	return group("staged", "Review writes that are held as diffs")
}
