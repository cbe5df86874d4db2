package lsp

import "context"

func (s *server) proposalCommands() commandGroup {
	return commandGroup{offers: func(context.Context, *document) []offer { return nil }}
}
