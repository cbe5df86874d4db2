package measure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/synthls/synthls/internal/base/disk"
	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/base/sandbox"
	"github.com/synthls/synthls/internal/measure/runner"
)

// A WorkDir is a private copy of the files, for one goroutine. It is made once, and then brought from each state of the
// files to the next by their difference.
type WorkDir struct {
	workspace *Workspace
	slot      *slot

	isolation *isolation // the one that the copy was made for
	moves     moves
	copy      *fileCopy

	changes map[string]patch.Image
	ran     []Command       // since the files were laid
	excused map[string]bool // the files that those commands have already changed
}

// Lay makes the copy hold the workspace's files with some changes, and undoes all that earlier commands wrote. An image
// that does not exist deletes its file.
func (d *WorkDir) Lay(ctx context.Context, changes map[string]patch.Image) error {
	if err := d.renew(); err != nil {
		return err
	}
	d.changes, d.ran, d.excused = changes, nil, map[string]bool{}
	err := errors.Join(removeAll(d.slot.temp()), removeAll(d.slot.home()), removeAll(d.layers()), d.copy.bringTo(ctx, changes))
	if err != nil {
		d.isolation = nil // the next state starts from nothing
	}
	return disk.ExplainAt(d.copy.holder, err)
}

// renew starts a new copy if there is none that can be used.
func (d *WorkDir) renew() error {
	w := d.workspace
	if d.slot.inUse() { // a process has got away, and may yet write here
		fresh, err := claimSlot(w.DataDir)
		if err != nil {
			return disk.ExplainAt(w.DataDir, err)
		}
		if d.slot != w.shared {
			_ = d.slot.release() // what is written later is for a sweep
		}
		d.slot, d.isolation = fresh, nil
	}
	if current := w.isolation.Load(); d.isolation != current {
		d.copy.close()
		store := d.slot.store(w.top)
		if err := current.plan.checkRoom(store); err != nil {
			return err
		}
		holder := filepath.Join(store, "work")
		d.isolation, d.moves = current, nil
		if current.Means != Namespaces {
			d.moves = w.movesTo(holder)
		}
		d.copy = newFileCopy(holder, current.plan, current.overrides, d.moves)
	}
	return nil
}

func (d *WorkDir) layers() string { return d.copy.holder + "-layers" }

// Dir returns the workspace's folder in the copy that was last laid, as this process reads it.
func (d *WorkDir) Dir() string { return filepath.Join(d.copy.holder, d.workspace.plan.root) }

// Run runs a command in the copy, as Lay and any commands since have left it.
func (d *WorkDir) Run(ctx context.Context, command Command) Result {
	complaints := d.isolation.newComplaints()
	result := d.attempt(ctx, command, complaints)
	d.ran = append(d.ran, command)
	switch {
	case d.workspace.MayRunUnprotected && d.isolation.decoys.complaint(d.slot) != "":
		return d.retryByOtherMeans(ctx, result, "it needs a container or a build server")
	case !result.HasFailures() && result.Cause != StartFailure:
	case disk.IsFull(d.copy.holder) || disk.IsFull(d.slot.private()):
		result.doubt(StartFailure, disk.ErrFull.Error()+", so the check may have failed for that")
	case complaints.unworkable != "":
		return d.retryByOtherMeans(ctx, result, complaints.unworkable)
	case result.refused != "" && d.isolation.Means == Namespaces:
		return d.retryByOtherMeans(ctx, result, "it moved or removed "+result.refused)
	case result.refused != "":
		result.doubt(Isolated, refusal(result.refused))
	case complaints.refused != "":
		result.doubt(Isolated, refusal(fmt.Sprintf("what it needed (%q)", complaints.refused)))
	}
	return result
}

func refusal(what string) string {
	return "the check was refused " + what + "; without namespaces it cannot use the real workspace, change a Python environment " +
		"outside it, or create anything directly in a folder above it, so have it use paths from its own folder or under TMPDIR"
}

func remedyUnder(means Means) string {
	if means == Namespaces {
		return `have it rename files only within one folder, or set synthesis_isolation = "off" to run it unprotected`
	}
	return "have it do without sudo, containers and sandboxes of its own, as with `swift test --disable-sandbox`, " +
		"and start a snap's program by its path under /snap/NAME/current"
}

// retryByOtherMeans repeats all that has run since the files were laid. If there is no other means, it doubts the result.
func (d *WorkDir) retryByOtherMeans(ctx context.Context, result Result, complaint string) Result {
	commands := d.ran
	err := d.workspace.giveUp(ctx, d.isolation, complaint)
	if errors.Is(err, errNeedsProtection) {
		result.doubt(Isolated, fmt.Sprintf("the check cannot work under %s (%q), and %v; %s", d.isolation.Means, complaint, err, remedyUnder(d.isolation.Means)))
		return result
	}
	if err = cmp.Or(err, d.Lay(ctx, d.changes)); err != nil {
		return notStarted(err)
	}
	for _, command := range commands {
		result = d.Run(ctx, command)
	}
	return result
}

func (d *WorkDir) attempt(ctx context.Context, command Command, output io.Writer) Result {
	ctx, done := context.WithCancel(ctx) // it ends the decoys
	defer done()
	at, err := d.siteFor(ctx, command)
	if err != nil {
		return notStarted(disk.ExplainAt(d.slot.private(), err))
	}
	at.listener, command.Args = output, slices.Clone(command.Args)
	for index, argument := range command.Args {
		command.Args[index] = d.moves.inText(argument)
	}
	d.copy.touched = true
	result := at.run(ctx, command)

	if err := d.isolation.watch.check(); err != nil {
		result.doubt(WorkspaceChanged, err.Error())
	} else if complaint := d.isolation.decoys.complaint(d.slot); complaint != "" {
		result.doubt(Isolated, complaint)
	}
	if result.Outcome == Unknown {
		return result
	}
	altered := slices.DeleteFunc(d.copy.altered(), func(name string) bool { return d.excused[name] })
	for _, name := range altered {
		d.excused[name] = true
	}
	if len(altered) > 0 && !command.MayChangeFiles {
		result.doubt(InputsChanged, "the checker changed captured inputs: "+english.Some(altered)+"; if that is build output, list it in exclude_paths")
	}
	return result
}

func (d *WorkDir) siteFor(ctx context.Context, command Command) (at site, err error) {
	copied := d.Dir()
	at = site{dir: copied, scratch: d.slot.reports(), cell: new(d.isolation.cellFor(d.copy.holder, d.layers()))}
	at.cell.Lease, at.cell.Audit = d.slot.lease(), command.Audit
	if d.isolation.Means == Namespaces {
		at.dir = d.workspace.Root
	}
	if at.cell.Hidden != nil {
		at.cell.Writable = append(slices.Clone(at.cell.Writable), pathset.Real(d.slot.private()), d.copy.holder)
	}
	if command.PerTest {
		err = errors.Join(removeAll(at.scratch), os.Mkdir(at.scratch, 0o700))
		at.writtenXML = runner.WatchXML(func() runner.XMLFiles { return d.listXML(at.cell.Mounts) })
	}
	if err = cmp.Or(err, d.isolation.decoys.lay(ctx, d.slot, at.cell)); err == nil {
		at.environment, err = d.environmentFor(command, at.dir)
	}
	return at, err
}

// listXML returns the XML files that commands have written since the files were laid. The copy knows where those can be,
// so it is not searched.
func (d *WorkDir) listXML(mounts []sandbox.Mount) runner.XMLFiles {
	var written []string
	for _, mount := range mounts {
		if mount.Layer != "" {
			written = append(written, filepath.Join(mount.Layer, sandbox.Upper))
		}
	}
	d.copy.look()
	root := d.workspace.plan.root
	for _, name := range d.copy.outermostStale() {
		if name == "." || pathset.Under(name, root) {
			written = append(written, d.Dir())
		} else if pathset.Under(root, name) && !pathset.HasSegment(name[len(root):], runner.HoldsNoReports) {
			written = append(written, d.copy.at(name))
		}
	}
	files := runner.ListXML(written...)
	maps.DeleteFunc(files, d.copy.wasLaid)
	return files
}
