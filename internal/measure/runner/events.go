package runner

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// event is a line that one of the hooks writes, for a runner that has no format for machines to ask for.
type event struct {
	Kind                string // an Outcome, or one of the words below
	Suite, Name, Output string
}

func readEvents(s *source, l *Listener) {
	s.readFiles(s.inScratch(l), func(events io.Reader) error {
		s.recognised = true
		var running *record
		for decoder := json.NewDecoder(events); ; {
			var e event
			if err := decoder.Decode(&e); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			switch e.Kind {
			case "began":
				running = s.begin(e.Suite, e.Name)
			case string(Passed), string(Failed), string(Skipped):
				if running == nil || running.name != s.clean(e.Name) {
					running = s.begin(e.Suite, e.Name)
				}
				running.output.add(e.Output)
				running.end(Outcome(e.Kind))
				running = nil
			case "counted":
				s.count(e.Suite, 1, 0)
			case "unbuilt":
				s.unbuilt(e.Suite, e.Output)
			case "unfinished":
				s.unfinished(e.Suite, e.Output)
			default:
				return fmt.Errorf("%q is no result", e.Kind)
			}
		}
	})
}
