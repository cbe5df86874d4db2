//go:build unix

package contract

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func (w *world) sh(script string) {
	w.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = w.root
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_AUTHOR_NAME=t", "GIT_COMMITTER_NAME=t", "EMAIL=t@example.invalid")
	if output, err := cmd.CombinedOutput(); err != nil {
		w.t.Fatalf("%s: %v\n%s", script, err, output)
	}
}

// day is a user's work, with what an onlooker knows of it: the texts that the user read, and those that were tested.
type day struct {
	*world
	owner     *Owner
	random    *rand.Rand
	reviewed  map[string]string
	validated map[string]string
	read      []Diff // and not yet acted on
}

var dayFiles = []string{"a", "b", "sub/c", "sub/d"}

func (d *day) disk() map[string]string {
	texts := map[string]string{}
	for _, name := range dayFiles {
		content, _ := os.ReadFile(filepath.Join(d.root, name)) // No file is ever empty, so that stands for none.
		texts[name] = string(content)
	}
	return texts
}

func pick[T any](d *day, from ...T) T { return from[d.random.IntN(len(from))] }

// text returns one of few, so that files often go back to what they were.
func (d *day) text() string { return pick(d, "one\n", "two\n", "three\n", "bad\n") }

func (d *day) put(name, text string) {
	d.write(name, text)
	if text == "" {
		d.must(os.Remove(filepath.Join(d.root, name)))
	}
}

func (d *day) readDiff(id string) Diff {
	diff, err := d.owner.Diff(d.t.Context(), id, "")
	d.must(err)
	for _, file := range diff.Files {
		// The user sees the whole way from what they last approved to what is there.
		if file.Note == "" && (file.Before != d.reviewed[file.Path] || file.After != d.disk()[file.Path]) {
			d.t.Fatalf("%+v is shown, but %q was reviewed", file, d.reviewed[file.Path])
		}
	}
	return diff
}

// approve settles what a diff showed, unless that has changed since.
func (d *day) approve(diff Diff) {
	if only(d.owner.Review(d.t.Context(), diff.IDs...)) != nil {
		return
	}
	for _, file := range diff.Files {
		if file.Before != file.After || file.Deleted {
			d.reviewed[file.Path] = file.After
		}
	}
}

func (d *day) runValidations() {
	report, err := d.owner.Rerun(d.t.Context(), RerunOptions{Again: true})
	if err == nil && report.Passed && len(report.Validations) > 0 {
		d.validated = d.disk()
	}
}

// owed checks the first half of the promise: nothing is owed only if all was reviewed and validated as it now stands.
func (d *day) owed() Owed {
	owed, err := d.owner.Owed(d.t.Context())
	d.must(err)
	disk := d.disk()
	if len(owed.Writes)+len(owed.Obligations)+len(owed.Plans) == 0 && (!maps.Equal(disk, d.reviewed) || !maps.Equal(disk, d.validated)) {
		d.t.Fatalf("nothing is owed for %q\nreviewed %q\nvalidated %q", disk, d.reviewed, d.validated)
	}
	return owed
}

// settleAll checks the other half: doing what is listed leaves nothing.
func (d *day) settleAll() {
	for name, text := range d.disk() {
		if text == "bad\n" {
			d.write(name, "mended\n")
		}
	}
	if !d.owner.Status().Ready {
		d.equal(d.owed().Writes[0].Pending, true)
		d.reconcile(d.owner)
	}
	for _, o := range d.owed().Obligations {
		if o.Kind == Validation {
			d.runValidations()
		} else {
			d.approve(d.readDiff(o.ID))
		}
	}
	d.owed()
	d.gate(d.owner)
}

func (d *day) act() string {
	name, ready := pick(d, dayFiles...), d.owner.Status().Ready
	action := pick(d, "save", "save", "outside", "outside", "burst", "watched", "delete", "revert", "command",
		"read", "read", "approve", "approve", "rerun", "restart", "kill", "reconcile", "gate", "gate", "settle")
	switch {
	case action == "save" && ready:
		d.save(d.owner, name, d.text())
	case action == "outside":
		d.write(name, d.text())
	case action == "burst":
		d.write(name, d.text())
		d.write(pick(d, dayFiles...), d.text())
	case action == "watched":
		d.write(name, d.text())
		d.must(only(d.owner.RecordWatched([]string{name})))
	case action == "delete":
		d.put(name, "")
	case action == "revert":
		d.put(name, d.reviewed[name])
	case action == "command" && ready:
		ticket, err := d.owner.Reserve(d.t.Context(), Request{Source: "command", Workspace: true})
		d.must(err)
		d.write(name, d.text())
		if pick(d, true, false) {
			d.must(ticket.Settle())
		}
		ticket.Abandon()
	case action == "read" && ready:
		d.read = append(d.read, d.readDiff(""))
	case action == "approve" && len(d.read) > 0:
		d.approve(d.read[0])
		d.read = d.read[1:]
	case action == "rerun":
		d.runValidations()
	case action == "kill" && ready:
		d.reserve(d.owner, name)
		d.write(name, d.text())
		fallthrough
	case action == "restart":
		d.must(d.owner.Close())
		d.owner = d.open()
		d.must(d.owner.Begin(d.t.Context()))
	case action == "reconcile":
		d.reconcile(d.owner)
	case action == "gate":
		d.owed()
	case action == "settle":
		d.settleAll()
	}
	return fmt.Sprint(action, " ", name, " ", d.disk())
}

func TestWhatIsOwedFollowsTheModel(t *testing.T) {
	days := uint64(8)
	if os.Getenv("SYNTHLS_SOAK") != "" {
		days = 150
	}
	for seed := range days {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			d := &day{world: newWorld(t, true), random: rand.New(rand.NewPCG(seed, 0))}
			d.scope, d.surfaces = AllFiles, []Surface{shellSurface("all", "**", "! grep -qs bad a b sub/c sub/d")}
			d.sh("echo one > a; echo one > b")
			d.owner, d.reviewed, d.validated = d.open(), d.disk(), d.disk()
			d.must(d.owner.Init(t.Context()))
			for range 60 {
				t.Log(d.act())
			}
			d.settleAll()
		})
	}
}
