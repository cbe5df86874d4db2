package measure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/synthls/synthls/internal/base/disk"
	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/manifest"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/base/tree"
)

// File is a regular file, a link or a folder.
type File struct {
	Mode     fs.FileMode // its type and permissions
	Modified time.Time
	Content  string // of a link, its target
	// Source, if set, is the file that has the content, for as long as it has this Size and time.
	Source string
	Size   int64
}

// Files are keyed by slash paths from the workspace. The folders above each are implied.
type Files map[string]File

// Options say what commands are to see.
type Options struct {
	Root    string // the real workspace
	DataDir string // absolute; it gets the work directories, under scratch
	Files   Files
	// Dependencies are files and folders of the real workspace that commands see too, and may change in their copy.
	Dependencies []string
	// Listings, if any, save listing those dependencies again.
	Listings tree.Listings

	// UserEnvironment gives commands the user's variables and home. Otherwise they get an empty home, the toolchains'
	// variables, and those that Passthrough names.
	UserEnvironment bool
	Passthrough     []string

	NoNamespaces string     // why not to use them; empty uses them where they work
	Commands     [][]string // what will be run, so that one which starts a container gets a copy that the container can see
	// MayRunUnprotected lets commands that cannot work under any isolation run without. It is for those that the user
	// would run on the real files too.
	MayRunUnprotected bool
	// KeepIn, if set, has the real Files watched where nothing keeps a command from them. It gets the earlier text of one
	// that changes.
	KeepIn string
}

// A Workspace runs commands on private copies of a set of files. It is safe for concurrent use.
type Workspace struct {
	Options
	top, prefix string        // the folder that is copied, which is usually the repository's, and the workspace's path in it
	repository  *git.Checkout // nil outside one
	shared      *slot         // for what all work directories use
	plan        *plan

	environment                        []string
	hasGoTests, hasPython, cargoShares bool
	fingerprint, filesKey              func() string

	isolation atomic.Pointer[isolation]

	mu   sync.Mutex
	dirs []*WorkDir
}

// Open looks at the dependencies and finds a way to isolate commands. It copies nothing yet.
func Open(ctx context.Context, options Options) (*Workspace, error) {
	return open(ctx, options, "")
}

// open takes the files from a git tree, if one is named.
func open(ctx context.Context, options Options, treeish string) (_ *Workspace, err error) {
	sweep(options.DataDir)
	w := &Workspace{Options: options, top: pathset.Real(options.Root), prefix: "."}
	if w.shared, err = claimSlot(options.DataDir); err != nil {
		return nil, disk.ExplainAt(options.DataDir, err)
	}
	w.environment = toolchainEnvironment(options.Passthrough)
	if options.UserEnvironment {
		w.environment = userEnvironment()
	}
	w.findRepository(ctx)
	if err := w.prepare(ctx, treeish); err != nil {
		return nil, errors.Join(disk.ExplainAt(options.DataDir, err), w.Close())
	}
	return w, nil
}

// IsProject reports whether a repository's top is that of a project. It is not if it also holds the user's home or the
// temporary folder, as one for dotfiles does.
func IsProject(top string) bool {
	home, _ := os.UserHomeDir()
	return pathset.Inside(top, home) == "" && pathset.Inside(top, os.TempDir()) == ""
}

// findRepository widens what is copied to the whole project.
func (w *Workspace) findRepository(ctx context.Context) {
	root := w.top
	w.repository, _ = git.Open(ctx, root)
	if w.repository == nil || w.repository.Top == root {
		return // one that git will not use is of no use to a command either
	}
	if !IsProject(w.repository.Top) {
		w.environment = append(w.environment, "GIT_DISCOVERY_ACROSS_FILESYSTEM=1") // or git stops where the copy is mounted
		return
	}
	w.top, w.prefix = w.repository.Top, pathset.Inside(w.repository.Top, root)
}

func (w *Workspace) prepare(ctx context.Context, treeish string) (err error) {
	w.plan = newPlan(w.top, w.prefix)
	if treeish != "" {
		err = w.planTree(ctx, treeish)
	} else {
		err = w.planFiles(ctx)
	}
	if err = cmp.Or(err, w.planRepository(ctx, treeish)); err != nil {
		return err
	}
	for _, name := range w.plan.given {
		w.hasGoTests = w.hasGoTests || isGoTest(name)
		w.hasPython = w.hasPython || path.Ext(name) == ".py"
	}
	w.cargoShares = cargoSharesOutput(w.environment)
	w.fingerprint, w.filesKey = sync.OnceValue(w.takeFingerprint), sync.OnceValue(w.plan.digestOfGiven)
	chosen, err := w.chooseIsolation(ctx)
	w.isolation.Store(chosen)
	return err
}

// Isolation says how commands are kept from the real files now. A means is given up if a command cannot work under it.
func (w *Workspace) Isolation() Isolation { return w.isolation.Load().Isolation }

// Fingerprint identifies all that a result rests on besides the files and the command: the environment, the programs on
// PATH, the dependencies and the commit that is checked out.
func (w *Workspace) Fingerprint() string { return w.fingerprint() }

func (w *Workspace) takeFingerprint() string {
	facts := fmt.Appendf(nil, "%q %q %s\n", w.top, w.environment, w.plan.head)
	for _, folder := range filepath.SplitList(lookup(w.environment, "PATH")) {
		if info, err := os.Stat(folder); err == nil { // installing a program changes the time of its folder
			facts = fmt.Appendln(facts, info.ModTime().UnixNano())
		}
	}
	for _, d := range w.plan.dependencies {
		facts = append(append(facts, d.name...), d.facts...)
	}
	return manifest.Sum(facts)
}

// copyBudget bounds the disk that a run takes for the sake of running commands side by side.
const copyBudget = 4 << 30

// Room returns how many work directories are worth making, which is fewer than wanted if each is very large.
func (w *Workspace) Room(wanted int) int {
	size := w.isolation.Load().plan.size()
	return int(max(1, min(int64(wanted), copyBudget/max(size, 1))))
}

// Claim returns a new work directory.
func (w *Workspace) Claim() (*WorkDir, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	d := &WorkDir{workspace: w, slot: w.shared}
	if len(w.dirs) > 0 {
		var err error
		if d.slot, err = claimSlot(w.DataDir); err != nil {
			return nil, disk.ExplainAt(w.DataDir, err)
		}
	}
	w.dirs = append(w.dirs, d)
	return d, nil
}

// Close removes every work directory.
func (w *Workspace) Close() error {
	var group errgroup.Group
	for _, d := range w.dirs {
		d.copy.close()
		if d.slot != w.shared {
			group.Go(d.slot.release)
		}
	}
	group.Go(w.shared.release)
	return group.Wait()
}
