package main

import "github.com/spf13/cobra"

func admissionCommand(*globals) *cobra.Command {
	return group("protected-admission", "Admit signed contracts and decide their outcome")
}
