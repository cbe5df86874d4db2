package lsp

import "context"

func (s *server) bundleCommands() commandGroup {
	return commandGroup{offers: func(context.Context, *document) []offer { return nil }}
}
