package proposal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/manifest"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/base/tree"
	"github.com/synthls/synthls/synth/capture"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/spec"
)

// ErrMoved is wrapped by the error for a workspace that is no longer the one that was measured.
var ErrMoved = errors.New("the workspace no longer matches the measured preimage")

// A Preimage is the files that a run measured. Its checks passed on that whole state, and say nothing about another.
type Preimage struct {
	Files manifest.Manifest `json:"files"`          // as a program reads them, through any links
	Links manifest.Manifest `json:"links,omitzero"` // nil if the run did not record them
}

// PreimageOf returns the preimage that a report lists.
func PreimageOf(measured *report.Report) Preimage {
	var files []manifest.Entry
	for _, file := range measured.Source {
		files = append(files, manifest.Entry{Path: file.Path, Mode: manifest.ModeOf(file.Mode), Digest: file.Digest})
	}
	return Preimage{manifest.New(files...), linkManifest(measured.Links)}
}

func linkManifest(targets map[string]string) manifest.Manifest {
	if targets == nil {
		return nil
	}
	links := []manifest.Entry{}
	for path, target := range targets {
		links = append(links, manifest.Link(path, target))
	}
	return manifest.New(links...)
}

// A Workspace is where a preimage is looked for.
type Workspace struct {
	Root, DataDir string
	Request       *spec.Spec // says which new files count
	// SpecPath is the request's own file. It does not count where only a pattern took it in, since a run is often made
	// from text that is saved afterwards.
	SpecPath string
	// TrustBefore, if set, saves reading the files that were last written before it.
	TrustBefore time.Time
}

func (w Workspace) passesOver(path string) bool {
	return path == w.SpecPath && !slices.Contains(w.Request.SourcePaths, path) && !slices.Contains(w.Request.OraclePaths, path)
}

// Diff returns how a workspace differs from the preimage: in its files and links or, if those are all as they were, in
// what a capture would now take in besides. An error says why some of that could not be read.
func (p Preimage) Diff(ctx context.Context, w Workspace) ([]manifest.Difference, error) {
	disk := tree.Tree{Root: w.Root}
	written := slices.DeleteFunc(slices.Clone(p.Files), func(file manifest.Entry) bool {
		return w.passesOver(file.Path) || !w.TrustBefore.IsZero() && disk.RestedSince(file.Path, w.TrustBefore)
	})
	now, err := disk.Manifest(ctx, written.Paths())
	targets := map[string]string{}
	for _, link := range p.Links {
		targets[link.Path], _ = os.Readlink(disk.Path(link.Path)) // What is no longer a link has no target.
	}
	if differences := append(written.Diff(now), p.Links.Diff(linkManifest(targets))...); len(differences) > 0 || err != nil {
		return differences, err
	}
	return p.newFiles(ctx, w)
}

func (p Preimage) newFiles(ctx context.Context, w Workspace) (created []manifest.Difference, err error) {
	root, err := os.OpenRoot(w.Root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	ignores := git.NewIgnores(ctx, w.Root, pathset.Inside(w.Root, w.DataDir))
	now, err := w.Request.Capture(root.FS(), ignores.Has)
	if cause, ok := errors.AsType[*pathset.Error](err); ok && cause.Code == pathset.CodeMissing {
		err = nil // every measured file is there, so it has only come to be ignored
	}
	paths := now.Listed()
	if p.Links != nil {
		paths = append(paths, linkManifest(now.Links).Paths()...)
	}
	slices.Sort(paths)
	measured := manifest.New(slices.Concat(p.Files, p.Links)...)
	for _, path := range slices.Compact(paths) {
		if _, named := measured.Lookup(path); !named && !w.passesOver(path) {
			created = append(created, manifest.Difference{Path: path, Change: manifest.Created})
		}
	}
	return created, errors.Join(err, ignores.Err())
}

// CheckPreimage refuses a workspace at root whose files or dependencies are not as they were measured.
func (r Retained) CheckPreimage(root string) error {
	request, err := r.request()
	if err != nil {
		return err
	}
	now := Workspace{Root: root, DataDir: r.dataDir, Request: request, SpecPath: r.SpecPath}
	if slices.Contains(r.Paths, r.SpecPath) {
		now.SpecPath = ""
	}
	moved, err := PreimageOf(r.Report).Diff(context.Background(), now)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrMoved, err)
	}
	if len(moved) == 0 {
		moved = r.dependencies.Diff(capture.Summarize(root, r.dependencies.Paths()))
	}
	if len(moved) > 0 {
		return fmt.Errorf("%w: %s; run the spec again on the present files", ErrMoved, english.Some(manifest.Describe(moved)))
	}
	return nil
}

// request does not hold the retained text to today's rules for a spec, which may be stricter than those it met.
func (r Retained) request() (*spec.Spec, error) {
	if r.Origin == report.OriginCompose {
		var composition spec.Composition
		return &composition.Evaluation, json.Unmarshal([]byte(r.Spec), &composition)
	}
	var request spec.Spec
	return &request, json.Unmarshal([]byte(r.Spec), &request)
}
