package run

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/base/sandbox"
	"github.com/synthls/synthls/synth/report"
)

// A setting is the surroundings in which checks run. There is one for each kind of isolation.
type setting interface {
	// links returns the symbolic links of a copy on the bench.
	links(*bench) map[string]string
	// surround adds the rest of the repository to a copy that has been laid.
	surround(*bench) error
	// place returns where a check starts, and how it is confined.
	place(*bench) (dir string, cell sandbox.Cell)
	// harm returns an error if a check has changed the real workspace.
	harm() error
}

// chooseSetting isolates the checks if that is allowed and works here.
func (t *trial) chooseSetting(ctx context.Context, b *bench) (setting, error) {
	if err := b.reset(); err != nil {
		return nil, err
	}
	repository, _ := git.Open(ctx, pathset.Real(t.Root)) // one that git will not use is of no use to a check either
	why := t.ruleOutNamespaces(b)
	if why == nil {
		inside := newMounted(t.Root, t.source, repository)
		if inside.shown.Namespaces, why = sandbox.Probe(ctx, t.Root, inside.view(b)); why == nil {
			t.report.Isolation = report.Namespaces
			return inside, nil
		}
	}
	t.report.Isolation, t.report.IsolationReason = report.NoNamespaces, why.Error()
	t.warnOfEnclosingWorkspace(repository)
	return newElsewhere(ctx, t.Root, t.source, repository, filepath.Join(filepath.Dir(t.report.ReportPath), "kept"))
}

func (t *trial) ruleOutNamespaces(b *bench) error {
	if t.Unisolated {
		return errors.New(`options.synthesis_isolation is "off"`)
	}
	if pathset.Inside(t.Root, b.temp()) != "" {
		return errors.New("the workspace holds the folder for temporary files")
	}
	for _, check := range t.request.Checks {
		if client := namesDaemonClient.FindStringSubmatch(strings.Join(check.Command, " ")); client != nil {
			return fmt.Errorf("check %q runs %s, whose server would see the real workspace at the copy's path", check.ID, client[1])
		}
	}
	return nil
}

func (t *trial) warnOfEnclosingWorkspace(repository *git.Checkout) {
	if pathset.Inside(t.Root, t.DataDir) == "" {
		return
	}
	for _, name := range []string{".git", "go.work"} {
		if _, err := os.Stat(filepath.Join(t.Root, name)); err == nil && (name != ".git" || repository == nil) {
			t.warn("the data directory is inside the workspace, so a checker that searches parent folders finds the real %s "+
				"and may not judge the copy; put --data-dir elsewhere", name)
		}
	}
}
