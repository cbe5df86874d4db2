package main

import "github.com/spf13/cobra"

func fmtCommand(*globals) *cobra.Command {
	return group("fmt", "Format .modality files")
}
