package lsp

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"go.lsp.dev/uri"

	"github.com/synthls/synthls/internal/ide"
	"github.com/synthls/synthls/internal/ide/modality"
	"github.com/synthls/synthls/internal/workspace"
)

// contractChangedMethod tells a client which of the pictures that it has asked for are out of date.
const contractChangedMethod = "synthls/contractChanged"

// pictureDelay gathers the changes of one save or checkout into one notification.
const pictureDelay = 50 * time.Millisecond

// pictures are the answers to synthls/modelGraph that are still true. The client is told once when one no longer is.
type pictures struct {
	mu       sync.Mutex
	current  map[uri.URI]*picture
	outdated map[uri.URI]bool // nil unless a notification is due
}

type picture struct {
	reads    *workspace.Reads
	finished bool
	missed   []ide.Change // while it was being worked out
}

// modelGraph answers synthls/modelGraph, from which an editor draws the models of a file.
func (s *server) modelGraph(ctx context.Context, address uri.URI) (any, error) {
	type locatedGraph struct {
		modality.Graph
		URI uri.URI `json:"uri"`
	}
	type locatedProblem struct {
		modality.Problem
		URI uri.URI `json:"uri,omitempty"`
	}
	var answer struct {
		modality.Picture
		Models   []locatedGraph   `json:"models"`
		Problems []locatedProblem `json:"problems,omitempty"`
		Pending  string           `json:"pending,omitempty"`
	}
	snapshot, finish := s.beginPicture(address)
	defer finish()
	doc := s.documentAt(context.WithValue(ctx, snapshotKey{}, snapshot), address).Document
	answer.Picture, answer.Pending = modality.PictureOf(ctx, doc), modality.PendingSummary(ctx, doc)
	answer.Models = []locatedGraph{}
	for _, graph := range answer.Picture.Models {
		answer.Models = append(answer.Models, locatedGraph{graph, s.uriOf(graph.Path)})
	}
	for _, problem := range answer.Picture.Problems {
		located := locatedProblem{Problem: problem}
		if problem.Path != "" {
			located.URI = s.uriOf(problem.Path)
		}
		answer.Problems = append(answer.Problems, located)
	}
	return answer, ctx.Err()
}

// beginPicture takes the snapshot itself, so that no change falls between that and the watch for changes.
func (s *server) beginPicture(address uri.URI) (snapshot *workspace.Snapshot, finish func()) {
	s.pictures.mu.Lock()
	defer s.pictures.mu.Unlock()
	snapshot = s.workspace.Snapshot()
	p := &picture{reads: snapshot.Reads}
	if s.pictures.current == nil {
		s.pictures.current = map[uri.URI]*picture{}
	}
	s.pictures.current[address] = p
	return snapshot, func() {
		s.pictures.mu.Lock()
		defer s.pictures.mu.Unlock()
		p.finished = true
		if s.pictures.current[address] == p && slices.ContainsFunc(p.missed, p.read) {
			s.outdatePicture(address)
		}
	}
}

func (p *picture) read(c ide.Change) bool { return c.Outdates(p.reads) }

// outdatePictures tells the client of those that rest on a changed file.
func (s *server) outdatePictures(changes ...ide.Change) {
	s.pictures.mu.Lock()
	defer s.pictures.mu.Unlock()
	for address, p := range s.pictures.current {
		if !p.finished {
			p.missed = append(p.missed, changes...)
		} else if slices.ContainsFunc(changes, p.read) {
			s.outdatePicture(address)
		}
	}
}

func (s *server) outdateAllPictures() {
	s.pictures.mu.Lock()
	defer s.pictures.mu.Unlock()
	for address := range s.pictures.current {
		s.outdatePicture(address)
	}
}

// outdatePicture is called with pictures.mu held.
func (s *server) outdatePicture(address uri.URI) {
	delete(s.pictures.current, address)
	if s.pictures.outdated == nil {
		s.pictures.outdated = map[uri.URI]bool{}
		s.background(s.announcePictures)
	}
	s.pictures.outdated[address] = true
}

func (s *server) announcePictures() {
	select {
	case <-time.After(pictureDelay):
	case <-s.lifetime.Done():
		return
	}
	s.pictures.mu.Lock()
	addresses := slices.Sorted(maps.Keys(s.pictures.outdated))
	s.pictures.outdated = nil
	s.pictures.mu.Unlock()
	if encoded, err := plainJSON(map[string][]uri.URI{"uris": addresses}); err == nil {
		s.notify(contractChangedMethod, encoded)
	}
}

func (p *pictures) reads() (all []*workspace.Reads) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, picture := range p.current {
		all = append(all, picture.reads)
	}
	return all
}
