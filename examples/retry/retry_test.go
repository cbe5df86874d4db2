package retry

import (
	"encoding/json"
	"errors"
	"os"
	"testing"
	"time"
)

const callMS = 10

// service is down for a while, on a simulated clock. Each scenario of the spec supplies its own.
type service struct {
	DownMS     int64 `json:"down_ms"`
	PatienceMS int64 `json:"patience_ms"`
	MaxCalls   int   `json:"max_calls"`

	nowMS int64
	calls int
}

func simulate(t *testing.T) (*service, error) {
	content, err := os.ReadFile("testdata/service.json")
	if err != nil {
		t.Fatal(err)
	}
	s := &service{}
	if err := json.Unmarshal(content, s); err != nil {
		t.Fatal(err)
	}
	return s, Do(s.call, func(pause time.Duration) { s.nowMS += pause.Milliseconds() })
}

func (s *service) call() error {
	down := s.nowMS < s.DownMS
	s.calls, s.nowMS = s.calls+1, s.nowMS+callMS
	if down {
		return errors.New("service unavailable")
	}
	return nil
}

func TestRecovers(t *testing.T) {
	if s, err := simulate(t); err != nil {
		t.Errorf("gave up at attempt %d of a %d ms outage: %v", s.calls, s.DownMS, err)
	}
}

func TestSparesTheService(t *testing.T) {
	if s, _ := simulate(t); s.calls > s.MaxCalls {
		t.Errorf("made %d calls to a service that can take %d", s.calls, s.MaxCalls)
	}
}

func TestAnswersInTime(t *testing.T) {
	if s, _ := simulate(t); s.nowMS > s.PatienceMS {
		t.Errorf("answered after %d ms; the caller waits %d", s.nowMS, s.PatienceMS)
	}
}
