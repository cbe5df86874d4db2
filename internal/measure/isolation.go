package measure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/base/sandbox"
)

// Means is what keeps commands from the real files.
type Means string

// The means, strongest first.
const (
	// Namespaces show a command its copy at the workspace's own path.
	Namespaces Means = "namespaces"
	// Landlock, on Linux, and Sandbox, on macOS, refuse it the real files. Its copy lies elsewhere.
	Landlock Means = "landlock"
	Sandbox  Means = "sandbox"
	// Canary is no protection. The caller has to corrupt files in the copy, to see whether a command reads that.
	Canary Means = "canary"
)

// Isolation says which means is used, and why no stronger one is.
type Isolation struct {
	Means  Means
	Reason string
}

// An isolation is a means with all that work directories need for it. It never changes.
type isolation struct {
	Isolation
	cell      sandbox.Cell // without the parts that are a work directory's own
	plan      *plan
	overrides map[string]*item // of the plan
	decoys    decoys
	watch     *realFiles // if nothing keeps a command from them
}

func (w *Workspace) chooseIsolation(ctx context.Context) (*isolation, error) {
	if why := w.ruleOutNamespaces(); why != "" {
		return w.withoutNamespaces(ctx, why)
	}
	chosen, err := w.withNamespaces(ctx, w.plan)
	if err != nil && len(w.plan.large) > 0 { // not every disk can hold an overlay's writes
		chosen, err = w.withNamespaces(ctx, w.plan.withoutOverlays())
	}
	if err != nil {
		return w.withoutNamespaces(ctx, err.Error())
	}
	return chosen, nil
}

func (w *Workspace) ruleOutNamespaces() string {
	if w.NoNamespaces != "" {
		return w.NoNamespaces
	}
	if pathset.Inside(w.top, w.shared.private()) != "" {
		return "the workspace holds the folder for temporary files"
	}
	for _, command := range w.Commands {
		if client := namesDaemonClient().FindStringSubmatch(strings.Join(command, " ")); client != nil {
			return fmt.Sprintf("a check runs %s, whose server would see the real workspace at the copy's path", client[1])
		}
	}
	return ""
}

// gitFolders returns the real repository's own folders that lie outside the copied one, as a linked worktree's do.
func (w *Workspace) gitFolders() []string {
	if w.repository == nil {
		return nil
	}
	return slices.DeleteFunc(pathset.Outermost([]string{w.repository.Own, w.repository.Common}), func(folder string) bool {
		return pathset.Inside(w.top, folder) != ""
	})
}

func (w *Workspace) withNamespaces(ctx context.Context, p *plan) (*isolation, error) {
	i := &isolation{Isolation: Isolation{Means: Namespaces}, overrides: map[string]*item{}, plan: p}
	for _, folder := range w.gitFolders() {
		if pathset.Inside(folder, w.top) == "" { // a bare repository may hold its worktrees
			i.cell.Mounts = append(i.cell.Mounts, sandbox.Mount{From: folder, To: folder, ReadOnly: true})
		}
	}
	if it := w.plan.items[w.plan.alternates()]; it != nil { // the copy may come to lie over the real objects
		objects := filepath.Join(w.shared.private(), "objects")
		i.overrides[w.plan.alternates()] = &item{File: File{Mode: it.Mode, Modified: it.Modified, Content: objects + "\n"}, belongsTo: it.belongsTo}
		i.cell.Mounts = append(i.cell.Mounts, sandbox.Mount{From: filepath.Join(w.repository.Common, "objects"), To: objects, ReadOnly: true})
		if err := os.MkdirAll(objects, 0o700); err != nil {
			return nil, err
		}
	}
	trial := filepath.Join(w.shared.store(w.top), "probe")
	err := os.MkdirAll(filepath.Join(trial, w.plan.top), 0o700)
	for _, d := range p.large {
		err = cmp.Or(err, os.MkdirAll(filepath.Join(trial, d.name), 0o700))
	}
	if err == nil {
		i.cell.Namespaces, err = sandbox.ProbeNamespaces(ctx, i.cellFor(trial, trial+"-layers"))
		i.decoys = decoys{installedClients(), containerSockets()}
	}
	return i, err
}

// cellFor returns the cell for a copy that lies in holder.
func (i *isolation) cellFor(holder, layers string) sandbox.Cell {
	cell := i.cell
	if i.Means != Namespaces {
		return cell
	}
	cell.Mounts = slices.Clone(cell.Mounts)
	for index, d := range i.plan.large {
		cell.Mounts = append(cell.Mounts, sandbox.Mount{From: d.source, To: filepath.Join(holder, d.name), Layer: filepath.Join(layers, strconv.Itoa(index))})
	}
	cell.Mounts = append(cell.Mounts, sandbox.Mount{From: filepath.Join(holder, i.plan.top), To: i.plan.real})
	return cell
}

func (w *Workspace) withoutNamespaces(ctx context.Context, why string) (*isolation, error) {
	p := w.plan.withoutOverlays()
	i := &isolation{Isolation: Isolation{Means: Landlock, Reason: why}, plan: p, overrides: p.forPlainCopy()}
	if runtime.GOOS == "darwin" {
		i.Means = Sandbox
	}
	if err := w.installPythonRedirect(); err != nil {
		return nil, err
	}
	// Landlock would not let these be created in the home folder, where a new machine has neither yet.
	for _, cache := range []string{"GOCACHE", "GOMODCACHE"} {
		if folder := lookup(goEnvironment(), cache); w.hasGoTests && filepath.IsAbs(folder) && pathset.Inside(w.top, folder) == "" {
			_ = os.MkdirAll(folder, 0o755) // go will say what it lacks
		}
	}
	i.cell.Denial, i.cell.KeepPackages = w.denial(), w.hasPython
	if err := w.probeDenial(ctx, i.cell.Denial); err != nil {
		return w.withoutDenial(i, err.Error()), nil
	}
	return i, nil
}

func (w *Workspace) withoutDenial(denying *isolation, why string) *isolation {
	reason := denying.Reason + "; and nothing keeps a check from the real files: " + why
	return &isolation{Isolation: Isolation{Canary, reason}, plan: denying.plan, overrides: denying.overrides, watch: w.watchRealFiles()}
}

// giveUp moves every work directory on to the next means, because a command cannot work under this one. What a command
// prints takes the last protection from the real files only if the options allow it.
func (w *Workspace) giveUp(ctx context.Context, failed *isolation, complaint string) (err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	var next *isolation
	switch {
	case w.isolation.Load() != failed: // another worker came first
		return nil
	case failed.Means == Namespaces:
		next, err = w.withoutNamespaces(ctx, fmt.Sprintf("a mount may have made a check fail: %q", complaint))
	default:
		next = w.withoutDenial(failed, fmt.Sprintf("a check could not start under %s: %q", failed.Means, complaint))
	}
	if err != nil {
		return err
	}
	if next.Means == Canary && !w.MayRunUnprotected {
		return errNeedsProtection
	}
	w.isolation.Store(next)
	return nil
}

var errNeedsProtection = errors.New("nothing else here can keep a check from the real files")

func (w *Workspace) denial() sandbox.Denial {
	denial := sandbox.Denial{Hidden: []string{w.top}, ReadOnly: w.gitFolders()}
	if w.repository != nil {
		denial.ReadOnly = slices.DeleteFunc(denial.ReadOnly, func(folder string) bool { return pathset.Inside(folder, w.top) != "" })
		denial.ReadOnly = append(denial.ReadOnly, filepath.Join(w.repository.Common, "objects"))
	}
	for _, d := range w.plan.dependencies {
		if pathset.Inside(w.top, d.source) == "" {
			denial.ReadOnly = append(denial.ReadOnly, d.source)
		}
	}
	// Installing the project into an environment that lies elsewhere would leave that pointing at a copy.
	environments := []string{lookup(w.environment, "VIRTUAL_ENV"), lookup(w.environment, "CONDA_PREFIX")}
	for _, programs := range filepath.SplitList(lookup(w.environment, "PATH")) {
		if _, err := os.Stat(filepath.Join(programs, "../pyvenv.cfg")); err == nil {
			environments = append(environments, filepath.Dir(programs))
		}
	}
	for _, folder := range environments {
		if filepath.IsAbs(folder) && pathset.Inside(w.top, folder)+pathset.Inside(folder, w.top) == "" {
			denial.ReadOnly = append(denial.ReadOnly, pathset.Real(folder))
		}
	}
	denial.Writable = []string{pathset.Real(w.shared.private())}
	return denial
}

func (w *Workspace) probeDenial(ctx context.Context, denial sandbox.Denial) error {
	for _, name := range w.plan.given {
		file := w.plan.realPath(name)
		if info, err := os.Lstat(file); err == nil && info.Mode().IsRegular() {
			return sandbox.ProbeDenial(ctx, denial, file, w.shared.private())
		}
	}
	return errors.New("the workspace has no file with which to try it")
}

func (p *plan) realPath(name string) string {
	return filepath.Join(p.real, strings.TrimPrefix(name, p.top))
}
