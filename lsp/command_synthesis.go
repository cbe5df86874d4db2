package lsp

import "context"

func (s *server) synthesisCommands() commandGroup {
	return commandGroup{offers: func(context.Context, *document) []offer { return nil }}
}

// runs is what the editor remembers of the runs in one root.
type runs struct{}
