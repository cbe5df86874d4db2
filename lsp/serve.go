// Package lsp is the synthls language server. It translates: protocol in, byte offsets and use cases below,
// protocol out.
package lsp

import (
	"context"
	"errors"
	"io"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/synthls/synthls/internal/app"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/schema/jsondoc"
)

// Options are the choices that outrank configuration files. The paths are absolute; all may be empty.
type Options struct {
	// Root is the workspace root of every file. Without it each file finds its own.
	Root          string
	DataDirectory string
	ConfigFile    string
	SessionID     string
	// KeepContract keeps each root's change contract in a ledger, unless the user's configuration chooses its mode.
	KeepContract bool
	// Version is reported to the client.
	Version string
	// ClientProcessID, if positive, names a process with which the server ends, as processId does in initialize.
	ClientProcessID int
	// HoldingCapture, if given, is called when a run or an apply takes a whole capture into memory, and its result after.
	HoldingCapture func() (done func())
}

// Serve speaks LSP until the client exits or goes away, or ctx ends. When it returns, every command that it started
// has stopped. The error is nil only if the client asked for shutdown first, as the protocol requires.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options Options) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	conn := jsonrpc2.NewConn(newStream(in, out, stop), jsonrpc2.WithCodec(codec{}))
	if options.HoldingCapture == nil {
		options.HoldingCapture = func() func() { return func() {} }
	}
	configured := app.Options{ConfigFile: options.ConfigFile, DataDirectory: options.DataDirectory}
	s := &server{
		options:   options,
		lifetime:  ctx,
		stop:      stop,
		activity:  activity{awaited: make(chan struct{})},
		conn:      conn,
		client:    protocol.ClientDispatcher(conn),
		workspace: &workspace.Workspace{FixedRoot: options.Root, Ceilings: configured.Ceilings, Theory: configured.Theory},
	}
	s.closed = newClosedFiles(&s.activity)
	s.stopAfter(options.ClientProcessID)
	go jsondoc.Spec.Prepare() // during the handshake, in which the server mostly waits
	conn.Go(ctx, s.handler())
	select {
	case <-ctx.Done():
	case <-conn.Done():
	}
	stop()
	s.tasks.closeAndWait()

	err := s.closeRoots()
	if s.phase.Load() != phaseShutDown {
		err = errors.Join(err, errors.New("the client left without asking for shutdown"))
	}
	return err
}
