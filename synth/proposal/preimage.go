package proposal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/synthls/synthls/synth/internal/digest"
	"github.com/synthls/synthls/synth/run"
)

// ErrMoved is wrapped by the error for a workspace that is no longer the one that was measured.
var ErrMoved = errors.New("the workspace no longer matches the measured preimage")

// CheckPreimage compares every captured file, changed or not, with the workspace at root. The checks passed on that
// whole state, so they say nothing about another.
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
	if len(moved) > 0 {
		return fmt.Errorf("%w: %s; run the spec again on the present files", ErrMoved, strings.Join(moved, ", "))
	}
	return nil
}

// drift says how a file differs from its capture, or nothing.
func drift(workspace *os.Root, file run.CapturedFile) string {
	info, err := workspace.Stat(file.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "deleted"
	case err != nil:
		return err.Error()
	case !info.Mode().IsRegular() || info.Size() != int64(file.Size):
		return "changed"
	}
	switch content, err := workspace.ReadFile(file.Path); {
	case err != nil:
		return err.Error()
	case digest.Of(content) != file.Digest:
		return "changed"
	}
	return ""
}
