package proposal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/synth/capture"
	"github.com/synthls/synthls/synth/internal/digest"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/spec"
)

// ErrMoved is wrapped by the error for a workspace that is no longer the one that was measured.
var ErrMoved = errors.New("the workspace no longer matches the measured preimage")

// CheckPreimage compares every captured file, changed or not, with the workspace at root, and looks for files that
// the capture would now take in. The checks passed on that whole state, so they say nothing about another.
func (r Retained) CheckPreimage(root string) error {
	workspace, err := os.OpenRoot(root)
	if err != nil {
		return err
	}
	defer workspace.Close()
	var moved []string
	for _, file := range r.Report.Source {
		if how := drift(workspace, file); how != "" {
			moved = append(moved, fmt.Sprintf("%s (%s)", file.Path, how))
		}
	}
	for link, measured := range r.Report.Links {
		if target, _ := workspace.Readlink(link); target != measured {
			moved = append(moved, link+" (link changed)")
		}
	}
	if len(moved) == 0 {
		if moved, err = r.arrivals(workspace); err != nil {
			return err
		}
	}
	if slices.Sort(moved); len(moved) > 0 {
		return fmt.Errorf("%w: %s; run the spec again on the present files", ErrMoved, english.Some(moved))
	}
	return nil
}

// drift says how a file differs from its capture, or nothing.
func drift(workspace *os.Root, file capture.File) string {
	info, err := workspace.Stat(file.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "deleted"
	case err != nil:
		return err.Error()
	case !info.Mode().IsRegular() || info.Size() != int64(file.Size):
		return "changed"
	case patch.ModeOf(info.Mode()) != patch.ModeOf(file.Mode):
		return "mode changed"
	}
	switch content, err := workspace.ReadFile(file.Path); {
	case err != nil:
		return err.Error()
	case digest.Of(content) != file.Digest:
		return "changed"
	}
	return ""
}

// arrivals returns the files and links that a capture would take in now, and that were not there to be measured.
func (r Retained) arrivals(workspace *os.Root) (arrived []string, err error) {
	request, err := r.request()
	if err != nil {
		return nil, err
	}
	root := workspace.Name()
	ignores := git.NewIgnores(context.Background(), root, pathset.Inside(root, r.dataDir))
	now, err := request.Capture(workspace.FS(), ignores.Has)
	if cause, ok := errors.AsType[*pathset.Error](err); ok && cause.Code == pathset.CodeMissing {
		err = nil // every measured file is there, so it has only come to be ignored
	}
	if err = errors.Join(err, ignores.Err()); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrMoved, err)
	}
	measured := map[string]bool{}
	for _, file := range r.Report.Source {
		measured[file.Path] = true
	}
	for _, path := range now.Listed() {
		if !measured[path] {
			arrived, measured[path] = append(arrived, path+" (new)"), true
		}
	}
	for link := range now.Links {
		if r.Report.Links != nil && r.Report.Links[link] == "" && !measured[link] {
			arrived = append(arrived, link+" (new)")
		}
	}
	return arrived, nil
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
