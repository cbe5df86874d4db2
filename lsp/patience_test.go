package lsp

import "time"

// A starved machine must not decide whether shutdown waits for a command.
func init() { shutdownPatience = time.Minute }
