package lsp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/synthls/synthls/internal/workspace"
)

// codeRequestFailed is LSP's code for a valid request that could not be carried out.
const codeRequestFailed jsonrpc2.Code = -32803

// handler is protocol.NewServer's chain but for one thing: there every message runs concurrently, which reorders
// edits.
func (s *server) handler() jsonrpc2.Handler {
	standard := protocol.ServerHandler(s, jsonrpc2.MethodNotFoundHandler)
	cancellable := protocol.CancelHandler(func(ctx context.Context, request *jsonrpc2.Request) (any, error) {
		return s.route(ctx, request, standard)
	})
	return func(ctx context.Context, request *jsonrpc2.Request) (result any, err error) {
		if !s.tasks.begin() {
			return nil, nil
		}
		defer s.tasks.end()
		if inOrder(request) {
			ctx = s.lifetime // the library reuses the context of a handler that does not go async
		}
		err = s.contain(func() (err error) {
			if err = s.admit(request.Method()); err == nil {
				result, err = cancellable(ctx, request)
			}
			return err
		})
		if err == nil || request.IsCall() {
			return result, coded(err)
		}
		// An error from a notification would close the connection.
		if !errors.Is(err, jsonrpc2.ErrMethodNotFound) {
			s.logf("%s: %v", request.Method(), err)
		}
		return nil, nil
	}
}

func (s *server) route(ctx context.Context, request *jsonrpc2.Request, standard jsonrpc2.Handler) (any, error) {
	switch method := request.Method(); {
	case method == protocol.MethodTextDocumentDidOpen, method == protocol.MethodTextDocumentDidChange:
		return nil, s.synchronize(ctx, request, standard)
	case inOrder(request):
		return standard(ctx, request)
	case method == idleMethod:
		jsonrpc2.Async(ctx)
		s.awaitIdle(ctx)
		return nil, ctx.Err()
	}

	s.activity.begin()
	defer s.activity.end()
	ctx = context.WithValue(ctx, snapshotKey{}, s.workspace.Snapshot())
	s.requests.Add(1)
	defer s.requests.Done()
	jsonrpc2.Async(ctx)
	result, err := s.answer(ctx, request, standard)
	if ctx.Err() != nil && (err != nil || request.Method() != protocol.MethodWorkspaceExecuteCommand) {
		// An analysis cut short is incomplete, but a command that finished has had its effect.
		return nil, protocol.ErrRequestCancelled
	}
	return result, err
}

// inOrder reports whether a message must be handled before the next is read.
func inOrder(request *jsonrpc2.Request) bool {
	return !request.IsCall() || slices.Contains([]string{protocol.MethodInitialize, protocol.MethodShutdown,
		protocol.MethodTextDocumentDidOpen, protocol.MethodTextDocumentDidChange}, request.Method())
}

func (s *server) answer(ctx context.Context, request *jsonrpc2.Request, standard jsonrpc2.Handler) (any, error) {
	extension, ok := s.extensions()[request.Method()]
	if !ok {
		// Without parameters, the library would call even an unknown method malformed.
		family, _, _ := strings.Cut(request.Method(), "/")
		if len(request.Params()) == 0 && family != "textDocument" && family != "workspace" {
			return jsonrpc2.MethodNotFoundHandler(ctx, request)
		}
		return standard(ctx, request)
	}
	var params protocol.TextDocumentIdentifier
	if err := protocol.Unmarshal(request.Params(), &params); err != nil || params.URI == "" {
		return nil, invalidParams(`%s takes {"uri": …}`, request.Method())
	}
	result, err := extension(ctx, params.URI)
	if err != nil {
		return nil, err
	}
	return plainJSON(result)
}

// coded gives an error the code that the protocol asks for.
func coded(err error) error {
	wire, ok := errors.AsType[*jsonrpc2.Error](err)
	switch {
	case err == nil:
		return nil
	case !ok:
		return jsonrpc2.NewError(codeRequestFailed, err.Error())
	case wire.Code == jsonrpc2.ParseError: // the message itself was read, so the fault is in its parameters
		return invalidParams("%v", err)
	}
	return err
}

func invalidParams(format string, args ...any) error {
	return jsonrpc2.NewError(jsonrpc2.InvalidParams, fmt.Sprintf(format, args...))
}

type snapshotKey struct{}

// snapshot returns the workspace as it was when the request arrived, or as it is now for anything else.
func (s *server) snapshot(ctx context.Context) *workspace.Snapshot {
	if snapshot, ok := ctx.Value(snapshotKey{}).(*workspace.Snapshot); ok {
		return snapshot
	}
	return s.workspace.Snapshot()
}
