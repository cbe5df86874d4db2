package run

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/base/sandbox"
	"github.com/synthls/synthls/synth/capture"
)

// mounted puts the copy in the workspace's place, where no path leads to the real files.
type mounted struct {
	root   string
	source *capture.Capture
	shown  sandbox.View // all but the bench's part
}

// newMounted lets a check see the rest of the repository as it would by hand, and change none of it.
func newMounted(root string, source *capture.Capture, repository *git.Checkout) mounted {
	m := mounted{root: root, source: source}
	layered := slices.Clone(source.Dependencies)
	if repository != nil {
		parts := []string{filepath.Join(repository.Top, ".git"), repository.Own, repository.Common}
		// A repository of a whole home also holds the build caches, which must last.
		if home, _ := os.UserHomeDir(); pathset.Inside(repository.Top, home) == "" && pathset.Inside(repository.Top, os.TempDir()) == "" {
			parts = append(parts, repository.Top)
		}
		for _, part := range parts {
			if inside, err := filepath.Rel(pathset.Real(root), part); err != nil || !filepath.IsLocal(inside) {
				m.shown.Shielded = append(m.shown.Shielded, part)
			} else if inside != "." {
				layered = append(layered, inside)
			}
		}
	}
	m.shown.Layered, m.shown.Shielded = pathset.Outermost(layered), pathset.Outermost(m.shown.Shielded)
	return m
}

func (m mounted) view(b *bench) sandbox.View {
	view := m.shown
	view.Copy, view.Layers = b.work(), b.layers()
	return view
}

func (m mounted) links(*bench) map[string]string { return m.source.Links }

func (mounted) surround(*bench) error { return nil }

func (m mounted) place(b *bench) (string, sandbox.Cell) {
	return m.root, sandbox.Cell{Lease: b.lease(), View: new(m.view(b))}
}

func (mounted) harm() error { return nil }
