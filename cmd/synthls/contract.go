package main

import "github.com/spf13/cobra"

func contractCommand(*globals) *cobra.Command {
	return group("contract", "Inspect and settle the change contract")
}
