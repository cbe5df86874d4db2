package main

import "github.com/spf13/cobra"

func serveCommand(*globals) *cobra.Command {
	return group("serve", "Run the language server")
}
