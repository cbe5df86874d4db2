package lsp

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	"go.lsp.dev/protocol"

	"github.com/synthls/synthls/internal/workspace"
)

// clientPatience bounds the wait for a client to do something that needs no person, so that a client which never
// answers cannot hold up a result.
const clientPatience = 2 * time.Second

// call is one running command, with its means of talking to the user.
type call struct {
	*server
	arguments
	path     string // of the URI: a file, or for some commands the root folder
	snapshot *workspace.Snapshot
	root     *root

	cancel context.CancelFunc
	mu     sync.Mutex
	token  protocol.ProgressToken
	begun  bool
}

// beginProgress shows that the command is running, and lets the user cancel it.
func (c *call) beginProgress(ctx context.Context, title string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.token == nil {
		if !c.editor.showsProgress {
			return
		}
		ctx, cancel := context.WithTimeout(ctx, clientPatience)
		defer cancel()
		c.token = protocol.String(rand.Text())
		if c.client.WorkDoneProgressCreate(ctx, &protocol.WorkDoneProgressCreateParams{Token: c.token}) != nil {
			return
		}
	}
	c.begun = true
	c.running.Store(c.token, c.cancel)
	c.sendProgress(&protocol.WorkDoneProgressBegin{Kind: "begin", Title: title, Cancellable: new(true), Percentage: new(uint32)})
}

// reportProgress may be called from any goroutine. A total of zero gives no percentage.
func (c *call) reportProgress(message string, done, total int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	report := &protocol.WorkDoneProgressReport{Kind: "report", Message: &message}
	if total > 0 {
		report.Percentage = new(uint32(100 * done / total))
	}
	c.sendProgress(report)
}

func (c *call) endProgress() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sendProgress(&protocol.WorkDoneProgressEnd{Kind: "end"})
	c.running.Delete(c.token)
	c.begun = false
}

func (c *call) sendProgress(value any) {
	if encoded, err := protocol.Marshal(value); c.begun && err == nil {
		c.notify(protocol.MethodProgress, &protocol.ProgressParams{Token: c.token, Value: encoded})
	}
}

func (s *server) WorkDoneProgressCancel(_ context.Context, params *protocol.WorkDoneProgressCancelParams) error {
	if cancel, ok := s.running.Load(params.Token); ok {
		cancel.(context.CancelFunc)()
	}
	return nil
}

// tell shows the user an outcome. Progress ends first, because Helix clears its status line at that end.
func (c *call) tell(kind protocol.MessageType, message string) {
	c.endProgress()
	c.remark(kind, message)
}

// remark shows the user a message while the work goes on, unless the command is quiet.
func (c *call) remark(kind protocol.MessageType, message string) {
	if !c.Quiet {
		c.server.tell(kind, message)
	}
}

// showResult opens a file, given as root.clientPath takes it, with a one-line message. If the client cannot open
// it, the message says where it is.
func (c *call) showResult(ctx context.Context, path string, kind protocol.MessageType, message string) {
	if c.Quiet {
		return
	}
	path = c.root.clientPath(path)
	if !c.open(ctx, path) {
		message += " (" + path + ")"
	}
	c.tell(kind, message)
}

func (c *call) open(ctx context.Context, path string) bool {
	if !c.editor.showsDocuments {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, clientPatience)
	defer cancel()
	result, err := c.client.ShowDocument(ctx, &protocol.ShowDocumentParams{URI: c.uriOf(path), TakeFocus: new(true)})
	return err == nil && result != nil && result.Success
}

// confirm asks the user. Anything but choosing the action is a no.
func (c *call) confirm(ctx context.Context, question, action string) bool {
	choice, err := c.client.ShowMessageRequest(ctx, &protocol.ShowMessageRequestParams{
		Type: protocol.MessageTypeWarning, Message: question,
		Actions: []protocol.MessageActionItem{{Title: action}, {Title: "Cancel"}},
	})
	return err == nil && choice != nil && choice.Title == action
}
