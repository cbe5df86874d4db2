package run

import (
	"fmt"
	"sync"
)

// Progress counts the checks of a run, and names the one that started last.
type Progress struct {
	Done, Total                int // Total grows when a check is measured again
	Candidate, Scenario, Check string
	StatesLeft                 int  // those with a check that has not been run once
	Again                      bool // the check has been run before
	Alone                      bool // no other runs beside it
}

func (p Progress) String() string {
	stage := fmt.Sprintf("%d states left", p.StatesLeft)
	switch {
	case p.Again && p.Alone:
		stage = "again, alone"
	case p.Again:
		stage = "again"
	case p.StatesLeft == 1:
		stage = "1 state left"
	}
	return fmt.Sprintf("%d/%d checks, %s: %q of %q in %q", p.Done, p.Total, stage, p.Check, p.Candidate, p.Scenario)
}

// meter tells of a run's progress, by one goroutine at a time.
type meter struct {
	mu       sync.Mutex
	progress Progress
	owed     map[*state]int // checks that have not been run once
	tell     func(Progress)
}

func newMeter(jobs []*job, tell func(Progress)) *meter {
	m := &meter{progress: Progress{Total: len(jobs)}, owed: map[*state]int{}, tell: tell}
	for _, j := range jobs {
		m.owed[j.state]++
	}
	return m
}

func (m *meter) start(j *job, alone bool) {
	m.update(func(p *Progress) {
		p.Candidate, p.Scenario, p.Check = j.state.Name(), j.scenario.ID, j.check.ID
		p.Again = j.runs > 0
		if p.Again {
			p.Total++
			p.Alone = alone
		}
	})
}

func (m *meter) finish(j *job) {
	m.update(func(p *Progress) {
		p.Done++
		m.owed[j.state]--
		if m.owed[j.state] <= 0 {
			delete(m.owed, j.state)
		}
	})
}

func (m *meter) update(change func(*Progress)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change(&m.progress)
	m.progress.StatesLeft = len(m.owed)
	if m.tell != nil {
		m.tell(m.progress)
	}
}
