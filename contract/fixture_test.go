package contract

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// world is a workspace, a data directory and a clock, on which owners come and go as processes do.
type world struct {
	t          testing.TB
	root, data string
	file       bool
	surfaces   []Surface
	scope      Scope // RecordedFiles stands for no comparison with the disk
	skew       time.Duration
}

func newWorld(t testing.TB, file bool) *world {
	return &world{t: t, root: t.TempDir(), data: t.TempDir(), file: file}
}

func bothOwners(t *testing.T, test func(*testing.T, *world, *Owner)) {
	for mode, file := range map[string]bool{"memory": false, "file": true} {
		t.Run(mode, func(t *testing.T) {
			w := newWorld(t, file)
			test(t, w, w.open())
		})
	}
}

func (w *world) open() *Owner {
	options := Options{Root: w.root, Surfaces: func() []Surface { return w.surfaces }}
	if w.scope != RecordedFiles {
		options.Scope = func() Scope { return w.scope }
	}
	o := NewMemoryOwner(options)
	if w.file {
		options.Records, options.Trusted = filepath.Join(w.data, "records"), true
		o = NewFileOwner(w.data, options)
	}
	o.now = func() time.Time { return time.Now().Add(w.skew) }
	o.patience = 0
	o.storage = &failing{storage: o.storage}
	w.t.Cleanup(func() { o.Close() })
	if repository, _ := o.Repository(w.t.Context()); repository != nil {
		w.must(repository.Start())
	}
	return o
}

var errInjected = errors.New("the test broke the disk")

// failing is storage that, while broken, fails to store a step that it has already run.
type failing struct {
	storage
	broken bool
}

func (f *failing) write(s *state, step func() *change) (failure error) {
	err := f.storage.write(s, func() *change {
		next := step()
		if next != nil && f.broken {
			failure = errInjected
			return nil
		}
		return next
	})
	return errors.Join(err, failure)
}

func setBroken(o *Owner, broken bool) { o.storage.(*failing).broken = broken }

func (w *world) write(name, content string) {
	w.t.Helper()
	path := filepath.Join(w.root, name)
	w.must(os.MkdirAll(filepath.Dir(path), 0o755))
	w.must(os.WriteFile(path, []byte(content), 0o644))
}

func (w *world) reserve(o *Owner, paths ...string) *Ticket {
	w.t.Helper()
	ticket, err := o.Reserve(w.t.Context(), Request{Source: "edit", Paths: paths, Budget: time.Hour, Concurrent: true})
	w.must(err)
	return ticket
}

func (w *world) save(o *Owner, name, content string) {
	w.t.Helper()
	ticket := w.reserve(o, name)
	w.write(name, content)
	w.must(ticket.Settle())
}

// leavePending leaves a pending ticket for a changed file.
func (w *world) leavePending(o *Owner, name string) *Ticket {
	w.t.Helper()
	ticket := w.reserve(o, name)
	w.write(name, "stranded by "+ticket.ID())
	ticket.Abandon()
	return ticket
}

func (w *world) tryWrite(o *Owner) error {
	ticket, err := o.Reserve(w.t.Context(), Request{Source: "edit", Paths: []string{"unused"}})
	if err != nil {
		return err
	}
	return ticket.Retire()
}

func (w *world) reconcile(o *Owner) Reconciliation {
	w.t.Helper()
	done, err := o.Reconcile(false)
	w.must(err)
	return done
}

// wantObligations compares the whole list, each entry as "kind target status".
func (w *world) wantObligations(o *Owner, want ...string) []Obligation {
	w.t.Helper()
	list, err := o.Obligations()
	if !errors.Is(err, ErrNoContract) {
		w.must(err)
	}
	var got []string
	for _, o := range list.Obligations {
		got = append(got, fmt.Sprintf("%s %s %s", o.Kind, o.Target, o.Status))
	}
	if !slices.Equal(got, want) {
		w.t.Fatalf("obligations are %q, want %q", got, want)
	}
	return list.Obligations
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) equal(got, want any) {
	w.t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreUnexported(SurfacePlan{})); diff != "" {
		w.t.Fatalf("(-want +got)\n%s", diff)
	}
}

// says checks an error or a text for each of the phrases.
func (w *world) says(message any, phrases ...string) {
	w.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(fmt.Sprint(message), phrase) {
			w.t.Fatalf("%q does not say %q", message, phrase)
		}
	}
}

func (w *world) is(err, want error) {
	w.t.Helper()
	if !errors.Is(err, want) {
		w.t.Fatalf("got %v, want %v", err, want)
	}
}

// only drops the answer beside an error.
func only[T any](_ T, err error) error { return err }

const pendingRefusal = "change contract mutation admission: effect observation requires reconciliation"
