package lsp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/disk"
)

// commandGroup is a family of commands, with where it offers them.
type commandGroup struct {
	commands map[string]command
	// offers runs at every request for lenses and actions, so it must be quick.
	offers func(context.Context, *document) []offer
}

type command struct {
	// readOnly commands run nothing and write nothing in the workspace, so they work in an untrusted one.
	readOnly bool
	// run returns what the command's twin prints with --json. A result beside an error becomes the error's data.
	run func(context.Context, *call) (any, error)
}

// offer puts a command before the user as a code action, which the whole document has, and a code lens.
type offer struct {
	title     string
	command   string    // empty for a lens that only informs
	arguments arguments // the URI is filled in
	at        diag.Range
	noLens    bool
	noAction  bool
	urgent    bool // its lens comes right after the first verdict of its line
	// fixes makes the action the quick fix of a diagnostic.
	fixes *diag.Diagnostic
}

// arguments is the one object that every command takes.
type arguments struct {
	URI        uri.URI `json:"uri"`
	ProposalID string  `json:"proposal_id,omitempty"`
	Candidate  string  `json:"candidate,omitempty"`
	Profile    string  `json:"resource_profile,omitempty"`
	ID         string  `json:"id,omitempty"`
	Reason     string  `json:"reason,omitempty"`
	All        bool    `json:"all,omitempty"`
	Again      bool    `json:"again,omitempty"`
	Staged     bool    `json:"staged,omitempty"`
	Rerun      bool    `json:"rerun,omitempty"`
	NewLedger  bool    `json:"new_ledger,omitempty"`
	// Edit is the WorkspaceEdit of a quick fix.
	Edit json.RawMessage `json:"edit,omitempty"`
	Hook bool            `json:"hook,omitempty"`
	comparisonArguments
	// Quiet is for a client that polls, or presents the result itself: nothing is opened and no message shown.
	Quiet bool `json:"quiet,omitempty"`
}

func (s *server) commandGroups() []commandGroup {
	return []commandGroup{s.synthesisCommands(), s.proposalCommands(), s.bundleCommands(), s.reachCommands(), s.stepCommands(), s.signingCommands(), s.contractCommands()}
}

func (s *server) commands() map[string]command {
	all := map[string]command{applyFixCommand: {readOnly: true, run: applyFix}}
	for _, group := range s.commandGroups() {
		maps.Copy(all, group.commands)
	}
	return all
}

// extensions are the requests that synthls adds to the protocol. Each takes {"uri": …}.
func (s *server) extensions() map[string]func(context.Context, uri.URI) (any, error) {
	return map[string]func(context.Context, uri.URI) (any, error){
		"synthls/reserve":    s.reserve,
		"synthls/modelGraph": s.modelGraph,
		"synthls/tests":      s.modelTests,
	}
}

func (s *server) ExecuteCommand(ctx context.Context, params *protocol.ExecuteCommandParams) (protocol.LSPAny, error) {
	command, known := s.commands()[params.Command]
	if !known {
		return nil, invalidParams("unknown command %q", params.Command)
	}
	if !command.readOnly && !s.editor.trusted {
		return nil, fmt.Errorf("%s runs or writes something, which synthls does only in a trusted workspace", params.Command)
	}
	args, err := decodeArguments(params.Arguments)
	if err != nil {
		return nil, invalidParams(`%s takes one object, such as {"uri": …}: %v`, params.Command, err)
	}
	snapshot, path := s.snapshot(ctx), pathOf(args.URI)
	r, err := s.rootOf(snapshot, path)
	if err != nil {
		return nil, err
	}
	s.reloadConfiguration(r) // no watcher sees the user's own file

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c := &call{
		server: s, arguments: args, path: path, snapshot: snapshot, root: r,
		token: params.WorkDoneToken, cancel: cancel,
	}
	defer c.endProgress()
	run := func() (any, error) { return command.run(ctx, c) }
	if params.Command == runCommand || params.Command == compareCommand {
		run = c.shared(params.Arguments[0], run)
	}
	result, failure := run()
	encoded, err := plainJSON(result)
	if failure == nil {
		return encoded, err
	}
	refusal := jsonrpc2.NewError(codeRequestFailed, disk.Explain(failure).Error())
	if ctx.Err() != nil {
		refusal.Code = protocol.CodeRequestCancelled
	}
	if encoded.Kind() == '{' {
		refusal.Data = jsonrpc2.RawMessage(encoded)
	}
	return nil, refusal
}

// shared joins a call that is under way with the same argument and text, so that a double click runs once.
func (c *call) shared(argument protocol.LSPAny, run func() (any, error)) func() (any, error) {
	return func() (any, error) {
		result, err, _ := c.runs.Do(fmt.Sprintf("%s %p", argument, c.snapshot.Buffer(c.path)), run)
		return result, err
	}
}

func decodeArguments(list []protocol.LSPAny) (arguments, error) {
	if len(list) != 1 {
		return arguments{}, fmt.Errorf("found %d arguments", len(list))
	}
	if list[0].Kind() != '{' {
		return arguments{}, fmt.Errorf("found %.80s", list[0])
	}
	var args arguments
	decoder := json.NewDecoder(bytes.NewReader(list[0]))
	// A misspelt "proposal_id" must not come to mean "the newest proposal".
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&args); err != nil {
		return arguments{}, err
	}
	if args.URI == "" {
		return arguments{}, errors.New("the uri is missing")
	}
	return args, nil
}

// plainJSON encodes our own types as the command line does.
func plainJSON(value any) (protocol.LSPAny, error) { return json.Marshal(value) }

func (s *server) offers(ctx context.Context, doc *document) []offer {
	var offers []offer
	for _, group := range s.commandGroups() {
		offers = append(offers, group.offers(ctx, doc)...)
	}
	if s.editor.trusted {
		return offers
	}
	commands := s.commands()
	return slices.DeleteFunc(offers, func(o offer) bool { return o.command != "" && !commands[o.command].readOnly })
}

func (d *document) command(o offer) protocol.Command {
	if o.command == "" {
		return protocol.Command{Title: o.title}
	}
	o.arguments.URI = d.server.uriOf(d.Path)
	encoded, _ := plainJSON(o.arguments) // strings and booleans always encode
	return protocol.Command{Title: o.title, Command: o.command, Arguments: []protocol.LSPAny{encoded}}
}
