package contract

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// model is the protocol with nothing else: no storage, no locks, no epochs, and contents in place of digests.
type model struct {
	disk, known map[string]string
	tickets     []*modelTicket
	owed        map[string]bool // "kind target"
	active      bool
}

type modelTicket struct {
	real             *Ticket
	holder           *modelProcess // nil once that has died
	before, observed map[string]string
	overtaken        bool // one of its files was recorded as changed after its observation
	pending          bool
}

type modelProcess struct {
	owner  *Owner
	broken bool
	faults map[*modelTicket]bool // nil stands for a fault that belongs to no ticket
}

func (m *model) image(names []string) map[string]string {
	image := map[string]string{}
	for _, name := range names {
		image[name] = m.disk[name]
	}
	return image
}

func (m *model) record(kind Kind, name string) {
	m.owed[string(kind)+" "+name], m.known[name], m.active = true, m.disk[name], true
	m.overtake(name)
}

func (m *model) overtake(name string) {
	for _, t := range m.tickets {
		_, observed := t.observed[name]
		t.overtaken = t.overtaken || observed
	}
}

func (m *model) commit(t *modelTicket, after map[string]string, uncertain bool) {
	m.retire(t)
	m.active = true
	var drifted []string
	for name, content := range after {
		switch known, seen := m.known[name]; {
		case uncertain || content != t.before[name]:
			m.owed["review "+name] = true
			m.overtake(name)
		case seen && known != content:
			drifted = append(drifted, name)
			m.overtake(name)
		}
		m.known[name] = content
	}
	if len(drifted) > 1 {
		drifted = []string{"."}
	}
	for _, target := range drifted {
		m.owed["unreserved_write "+target] = true
	}
}

func (m *model) retire(t *modelTicket) {
	m.tickets = slices.DeleteFunc(m.tickets, func(open *modelTicket) bool { return open == t })
	if t.holder != nil {
		delete(t.holder.faults, t)
	}
}

func (m *model) anyPending() bool {
	return slices.ContainsFunc(m.tickets, func(t *modelTicket) bool { return t.pending })
}

// machine applies each action to the model and to real owners. Its exported methods are the actions.
type machine struct {
	model
	w         *world
	processes []*modelProcess
	retired   []*Ticket
	writes    int
}

var modelFiles = []string{"a", "b", "c"}

func (m *machine) process(t *rapid.T) *modelProcess {
	return m.processes[rapid.IntRange(0, len(m.processes)-1).Draw(t, "process")]
}

func (m *machine) held(t *rapid.T) *modelTicket {
	held := slices.DeleteFunc(slices.Clone(m.tickets), func(t *modelTicket) bool { return t.holder == nil })
	if len(held) == 0 {
		t.Skip("no ticket is held")
	}
	return held[rapid.IntRange(0, len(held)-1).Draw(t, "ticket")]
}

func expect(t *rapid.T, got, want error) bool {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
	return got == nil
}

// stored is the outcome of a step that the state machine accepts.
func (p *modelProcess) stored(about *modelTicket) error {
	if !p.broken {
		return nil
	}
	p.faults[about] = true
	return ErrPersistence
}

func (m *machine) refusal(p *modelProcess) error {
	switch {
	case len(p.faults) > 0:
		return ErrPersistence
	case m.anyPending():
		return ErrPendingTicket
	}
	return nil
}

func (m *machine) Reserve(t *rapid.T) {
	p, concurrent := m.process(t), rapid.Bool().Draw(t, "concurrent")
	names := rapid.SliceOfNDistinct(rapid.SampledFrom(modelFiles), 1, 2, rapid.ID).Draw(t, "files")
	want := m.refusal(p)
	if want == nil && !concurrent && len(m.tickets) > 0 {
		want = ErrBusy
	} else if want == nil {
		want = p.stored(nil)
	}
	ticket, err := p.owner.Reserve(t.Context(), Request{Paths: names, Budget: time.Hour, Concurrent: concurrent})
	if expect(t, err, want) {
		m.tickets = append(m.tickets, &modelTicket{real: ticket, holder: p, before: m.image(names)})
	}
}

func (m *machine) Write(t *rapid.T) {
	name := rapid.SampledFrom(modelFiles).Draw(t, "file")
	m.writes++ // No text comes back: the gate's model has the reverts.
	m.disk[name] = fmt.Sprint(m.writes)
	m.w.write(name, m.disk[name])
}

func (m *machine) Observe(t *rapid.T) {
	if ticket := m.held(t); expect(t, ticket.real.Observe(), ticket.holder.stored(ticket)) {
		ticket.observed, ticket.overtaken = m.image(sortedNames(ticket.before)), false
	}
}

// end checks an attempt to end a ticket, which the model refuses for the given reason, if any.
func (m *machine) end(t *rapid.T, ticket *modelTicket, got, refusal error) bool {
	if refusal == nil {
		refusal = ticket.holder.stored(ticket)
	}
	ticket.pending = !expect(t, got, refusal)
	if !ticket.pending {
		m.retired = append(m.retired, ticket.real)
	}
	return !ticket.pending
}

func (m *machine) Commit(t *rapid.T) {
	ticket := m.held(t)
	var refusal error
	if ticket.observed == nil {
		refusal = ErrNotIngested
	} else if ticket.overtaken {
		refusal = ErrStale
	}
	if m.end(t, ticket, ticket.real.Commit(), refusal) {
		m.commit(ticket, ticket.observed, false)
	}
}

func (m *machine) Settle(t *rapid.T) {
	if ticket := m.held(t); m.end(t, ticket, ticket.real.Settle(), nil) {
		m.commit(ticket, m.image(sortedNames(ticket.before)), false)
	}
}

func (m *machine) Retire(t *rapid.T) {
	ticket := m.held(t)
	var refusal error
	if !maps.Equal(ticket.before, m.image(sortedNames(ticket.before))) {
		refusal = ErrEffect
	}
	if m.end(t, ticket, ticket.real.Retire(), refusal) {
		m.retire(ticket)
	}
}

func (m *machine) Replay(t *rapid.T) {
	if len(m.retired) == 0 {
		t.Skip("no ticket is retired")
	}
	expect(t, m.retired[rapid.IntRange(0, len(m.retired)-1).Draw(t, "ticket")].Settle(), nil)
}

func (m *machine) Forge(t *rapid.T) { expect(t, new(*m.held(t).real).Settle(), ErrNotHolder) }

func (m *machine) Lapse(*rapid.T) {
	m.w.skew += 2 * time.Hour
	for _, ticket := range m.tickets {
		ticket.pending = true
	}
}

func (m *machine) Override(t *rapid.T) {
	p, name := m.process(t), rapid.SampledFrom(modelFiles).Draw(t, "file")
	known, seen := m.known[name]
	news := !seen || known != m.disk[name]
	var want error
	if len(p.faults) > 0 {
		want = ErrPersistence
	} else if news {
		want = p.stored(nil)
	}
	if expect(t, p.owner.RecordUnreserved([]string{name}), want) && news {
		m.record(UnreservedWrite, name)
	}
}

func (m *machine) Review(t *rapid.T) {
	p := m.process(t)
	want := m.refusal(p)
	if want == nil && !m.active {
		want = ErrNoContract
	} else if want == nil && len(m.owed) > 0 {
		want = p.stored(nil)
	}
	if expect(t, only(p.owner.ReviewAll(t.Context())), want) {
		clear(m.owed)
	}
}

func (m *machine) Fault(t *rapid.T) {
	p := m.process(t)
	p.broken = rapid.IntRange(0, 2).Draw(t, "disk") == 2
	setBroken(p.owner, p.broken)
}

func (m *machine) Restart(t *rapid.T) {
	p := m.process(t)
	expect(t, p.owner.Close(), nil)
	*p = modelProcess{owner: m.w.open(), faults: map[*modelTicket]bool{}}
	for _, ticket := range m.tickets {
		if ticket.holder == p {
			ticket.holder, ticket.pending = nil, true
		}
	}
	if !m.w.file {
		m.model = model{disk: m.disk, known: map[string]string{}, owed: map[string]bool{}}
	}
}

func (m *machine) Reconcile(t *rapid.T) { m.reconcile(t, m.process(t)) }

func (m *machine) reconcile(t *rapid.T, p *modelProcess) {
	want := ErrNoContract
	if m.active || len(m.tickets)+len(p.faults) > 0 {
		clear(p.faults)
		want = p.stored(nil)
	}
	if !expect(t, only(p.owner.Reconcile(false)), want) {
		return
	}
	for _, ticket := range slices.Clone(m.tickets) {
		switch now := m.image(sortedNames(ticket.before)); {
		case !ticket.pending:
		case ticket.observed != nil:
			m.commit(ticket, now, !maps.Equal(now, ticket.observed))
		default:
			maps.DeleteFunc(now, func(name, content string) bool { return content == ticket.before[name] })
			m.commit(ticket, now, true)
		}
	}
}

// Check runs after every action: each process must see what the model says.
func (m *machine) Check(t *rapid.T) {
	var tickets []string
	for _, ticket := range m.tickets {
		tickets = append(tickets, fmt.Sprint(ticket.real.ID(), ticket.pending))
	}
	for _, p := range m.processes {
		status := p.owner.Status()
		var open, owed []string
		for _, ticket := range status.Tickets {
			open = append(open, fmt.Sprint(ticket.ID, ticket.Pending))
		}
		list, _ := p.owner.Obligations()
		for _, o := range list.Obligations {
			if o.Status == Pending {
				owed = append(owed, string(o.Kind)+" "+o.Target)
			}
		}
		slices.Sort(owed)
		got := fmt.Sprint(status.Ready, status.Saves == SavesUnguarded, status.Active, status.PendingObligations, open, owed)
		want := fmt.Sprint(m.refusal(p) == nil, len(p.faults) > 0, m.active, len(m.owed), tickets, sortedNames(m.owed))
		if got != want {
			t.Fatalf("ready, unguarded, active, count, tickets, obligations:\n got %s\nwant %s", got, want)
		}
	}
}

// recover takes the documented way back from wherever the actions led: mend the disk, wait, reconcile.
func (m *machine) recover(t *rapid.T) {
	m.Lapse(t)
	for _, p := range m.processes {
		p.broken = false
		setBroken(p.owner, false)
		m.reconcile(t, p)
	}
	m.Check(t)
	for _, p := range m.processes {
		expect(t, m.w.tryWrite(p.owner), nil)
		expect(t, p.owner.Close(), nil)
	}
}

func TestOwnersFollowTheModel(t *testing.T) {
	if os.Getenv("SYNTHLS_SOAK") == "" && flag.Lookup("rapid.seed").Value.String() == "0" {
		newWorld(t, false).must(flag.Set("rapid.seed", "1"))
	}
	// In file mode two processes share the ledger.
	for mode, processes := range map[string]int{"memory": 1, "file": 2} {
		t.Run(mode, func(t *testing.T) {
			rapid.Check(t, func(r *rapid.T) {
				m := &machine{w: newWorld(t, mode == "file")}
				m.model = model{disk: map[string]string{}, known: map[string]string{}, owed: map[string]bool{}}
				for range processes {
					m.processes = append(m.processes, &modelProcess{owner: m.w.open(), faults: map[*modelTicket]bool{}})
				}
				actions := rapid.StateMachineActions(m)
				actions["ReserveOften"], actions["WriteOften"] = m.Reserve, m.Write
				r.Repeat(actions)
				m.recover(r)
			})
		})
	}
}
