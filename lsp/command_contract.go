package lsp

import "context"

func (s *server) contractCommands() commandGroup {
	return commandGroup{offers: func(context.Context, *document) []offer { return nil }}
}
