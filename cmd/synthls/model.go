package main

import "github.com/spf13/cobra"

func modelCommand(*globals) *cobra.Command {
	return group("model", "Check, synthesize and draw Modality models")
}
