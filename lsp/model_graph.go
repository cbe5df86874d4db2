package lsp

import (
	"context"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"
)

func (s *server) modelGraph(context.Context, uri.URI) (any, error) {
	return nil, jsonrpc2.ErrMethodNotFound
}
