package lsp

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/ide"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/workspace"
)

// typingPause is how long a document must rest before its slow analysis starts.
const typingPause = 200 * time.Millisecond

// analyses holds the one valid analysis of each open document. A change cancels those that read the changed file
// and queues their successors, so a burst of edits costs one analysis after the last.
type analyses struct {
	mu     sync.Mutex
	byPath map[string]*analysis
}

// analysis finds the diagnostics of one document: first the fast ones, then the slow. analyses.mu guards its fields.
type analysis struct {
	cancel context.CancelFunc
	// ready is closed once the fast phase has ended, with findings or cancelled.
	ready chan struct{}
	// edited is set if the document's own text changed, after which a client pulls unprompted.
	edited bool

	doc      feature.Document // zero until the analysis starts
	valid    bool
	finished bool
	findings []diag.Diagnostic
	// missed are changes to files that a running analysis had not read yet, but still may.
	missed []ide.Change
}

func (a *analysis) read(c ide.Change) bool { return c.Outdates(a.doc.Snapshot.Reads) }

func (all *analyses) reads() (reads []*workspace.Reads) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, a := range all.byPath {
		if a.doc.Snapshot != nil {
			reads = append(reads, a.doc.Snapshot.Reads)
		}
	}
	return reads
}

func (s *server) setBuffer(file *workspace.File) {
	s.analyses.mu.Lock()
	s.workspace.SetBuffer(file)
	s.restart(file.Path).edited = true
	s.analyses.mu.Unlock()
	s.reanalyse(ide.Change{Path: file.Path})
}

func (s *server) closeBuffer(path string) {
	s.analyses.mu.Lock()
	s.workspace.CloseBuffer(path)
	if a := s.analyses.byPath[path]; a != nil {
		a.cancel()
		delete(s.analyses.byPath, path)
	}
	s.analyses.mu.Unlock()
	s.reanalyse(ide.Change{Path: path})
	address := s.uriOf(path)
	s.background(func() { s.publish(path, address) })
}

// reanalyse restarts the analyses of other documents that the changes outdate.
func (s *server) reanalyse(changes ...ide.Change) {
	s.closed.note(changes...)
	s.outdatePictures(changes...)
	s.analyses.mu.Lock()
	defer s.analyses.mu.Unlock()
	for path, a := range s.analyses.byPath {
		for _, c := range changes {
			if a.doc.File == nil || c.Path == path && !c.OnDisk { // a save may change what the buffer does not show: a byte order mark
				continue
			}
			if a.read(c) {
				s.restart(path)
				break
			}
			if !a.finished {
				a.missed = append(a.missed, c)
			}
		}
	}
}

func (s *server) reanalyseAll() {
	s.closed.note()
	s.outdateAllPictures()
	s.analyses.mu.Lock()
	defer s.analyses.mu.Unlock()
	for path := range s.analyses.byPath {
		s.restart(path)
	}
}

// restart returns an analysis of path that has not started yet. The caller holds analyses.mu.
func (s *server) restart(path string) *analysis {
	previous := s.analyses.byPath[path]
	if previous != nil && previous.doc.File == nil {
		return previous
	}
	ctx, cancel := context.WithCancel(s.lifetime)
	next := &analysis{cancel: cancel, ready: make(chan struct{})}
	if s.analyses.byPath == nil {
		s.analyses.byPath = map[string]*analysis{}
	}
	s.analyses.byPath[path] = next
	var turn <-chan struct{}
	if previous != nil {
		previous.cancel()
		turn = previous.ready
	}
	s.background(func() {
		if turn != nil {
			<-turn
		}
		s.analyse(ctx, path, next)
	})
	return next
}

func (s *server) analyse(ctx context.Context, path string, a *analysis) {
	s.analyses.mu.Lock()
	snapshot := s.workspace.Snapshot()
	doc := feature.Document{File: snapshot.Buffer(path), Snapshot: snapshot}
	a.doc = doc
	edited := a.edited
	s.analyses.mu.Unlock()

	accepted := ctx.Err() == nil && s.accept(path, a, s.diagnose(ctx, doc, feature.Language.Diagnostics), false)
	close(a.ready)
	if !accepted {
		return
	}
	s.publish(path, s.uriOf(path))
	if !edited {
		s.refresh(diagnosticsView | lensesView | hintsView)
	}

	if !s.activity.pause(ctx, typingPause) {
		return
	}
	slow := s.diagnose(ctx, doc, feature.Language.SlowDiagnostics)
	if s.accept(path, a, slow, true) && len(slow) > 0 {
		s.publish(path, s.uriOf(path))
		s.refresh(diagnosticsView)
	}
}

// diagnose reports a fault in the analysis as a finding, since no findings would read as "passed".
func (s *server) diagnose(ctx context.Context, doc feature.Document, phase ide.Phase) (findings []diag.Diagnostic) {
	if err := s.contain(func() error { findings = phase(ide.LanguageFor(doc), ctx, doc); return nil }); err != nil {
		return []diag.Diagnostic{diag.New(diag.Error, "synthls/internal", diag.Range{}, "this file was not checked: %v", err)}
	}
	return findings
}

// accept adds findings to the analysis, unless it has been outdated meanwhile.
func (s *server) accept(path string, a *analysis, findings []diag.Diagnostic, last bool) bool {
	s.analyses.mu.Lock()
	defer s.analyses.mu.Unlock()
	if s.analyses.byPath[path] != a || s.lifetime.Err() != nil {
		return false
	}
	if slices.ContainsFunc(a.missed, a.read) {
		s.restart(path)
		return false
	}
	a.findings, a.valid, a.finished = slices.Concat(a.findings, findings), true, last
	diag.Sort(a.findings)
	return true
}

// latest returns the analysis of an open document as it stands, and false if the document is not open.
func (s *server) latest(path string) (analysis, bool) {
	s.analyses.mu.Lock()
	defer s.analyses.mu.Unlock()
	a, open := s.analyses.byPath[path]
	return orZero(a), open
}

// awaitFindings returns the newest text of an open document with its findings, once the fast ones are known.
func (s *server) awaitFindings(ctx context.Context, path string) (*document, []diag.Diagnostic, bool) {
	for {
		a, open := s.latest(path)
		if !open {
			return nil, nil, false
		}
		if a.valid {
			return s.newDocument(a.doc.Snapshot, a.doc.File), a.findings, true
		}
		select {
		case <-a.ready:
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			return nil, nil, false
		}
	}
}
