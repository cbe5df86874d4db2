package contract

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/synthls/synthls/contract/ledger"
	"github.com/synthls/synthls/contract/scan"
	"github.com/synthls/synthls/internal/base/database"
	"github.com/synthls/synthls/internal/base/tree"
)

// storage keeps one session and the locks of its holders. The owner calls it from one goroutine at a time. The exported
// methods are documented on [ledger.Ledger].
type storage interface {
	// read brings s up to date.
	read(s *state) error
	// head returns the latest one, and need not bring s up to date.
	head(s *state) (head, error)
	// write brings s up to date, calls step, and durably stores the change that it returns, if any. No other
	// process writes in between.
	write(s *state, step func() *change) error
	// closed returns the obligations that are no longer pending, by number.
	closed() (map[int]obligation, error)
	reopen(replace bool) (setAside string, err error)

	Text(name string) (ledger.Text, error)
	Lock(slot int) (bool, error)
	Unlock(slot int)
	Locked(slot int) bool
	Close() error
}

// memory is the storage of an owner whose state is the only copy.
type memory struct {
	slots       map[int]bool
	obligations map[int]obligation
	texts       map[string]ledger.Text
	textOrder   []string // oldest first
	textBytes   int
}

func newMemory() *memory {
	return &memory{slots: map[int]bool{}, obligations: map[int]obligation{}, texts: map[string]ledger.Text{}}
}

func (m *memory) write(_ *state, step func() *change) error {
	next := step()
	if next == nil {
		return nil
	}
	for number, o := range next.obligations {
		if o.Status != Pending {
			m.obligations[number] = o
		}
	}
	for name, text := range next.texts {
		old, had := m.texts[name]
		if !text.Adds(old) {
			continue
		}
		if had {
			m.dropText(slices.Index(m.textOrder, name))
		}
		m.texts[name], m.textOrder, m.textBytes = text, append(m.textOrder, name), m.textBytes+text.Size()
	}
	for m.textBytes > ledger.MaxKeptBytes {
		m.dropText(0)
	}
	return nil
}

func (m *memory) dropText(i int) {
	m.textBytes -= m.texts[m.textOrder[i]].Size()
	delete(m.texts, m.textOrder[i])
	m.textOrder = slices.Delete(m.textOrder, i, i+1)
}

func (m *memory) Lock(slot int) (bool, error) {
	free := !m.slots[slot]
	m.slots[slot] = true
	return free, nil
}

func (*memory) read(*state) error                       { return nil }
func (*memory) head(s *state) (head, error)             { return s.head, nil }
func (m *memory) closed() (map[int]obligation, error)   { return maps.Clone(m.obligations), nil }
func (*memory) reopen(bool) (string, error)             { return "", nil }
func (m *memory) Text(name string) (ledger.Text, error) { return m.texts[name], nil }
func (m *memory) Unlock(slot int)                       { delete(m.slots, slot) }
func (m *memory) Locked(slot int) bool                  { return m.slots[slot] }

func (m *memory) Close() error {
	clear(m.slots)
	return nil
}

// fileStorage keeps a session in a ledger, as JSON.
type fileStorage struct {
	*ledger.Ledger
	logBytes int // of the session's steps
}

// storedStep is a change as JSON. Its head comes first, so that it can be read alone.
type storedStep struct {
	Head        head               `json:"head"`
	Whole       bool               `json:"whole,omitzero"` // it stands for all the session's steps so far
	Obligations map[int]obligation `json:"obligations,omitempty"`
	Files       map[string]file    `json:"files,omitempty"`
	UsedIDs     map[string]bool    `json:"used_ids,omitempty"`
}

// follower is a state as the ledger sees it.
type follower struct {
	storage *fileStorage
	state   *state
}

func (f follower) Restart() { *f.state, f.storage.logBytes = newState(), 0 }

func (f follower) Replay(encoded []byte) error {
	var step storedStep
	switch err := json.Unmarshal(encoded, &step, storedJSON); {
	case err != nil:
		return err
	case step.Whole:
		baseline, revision := f.state.baseline, f.state.baselineRevision
		f.Restart()
		f.state.baseline, f.state.baselineRevision = baseline, revision
	case step.Head.Revision != f.state.Revision+1:
		return fmt.Errorf("revision %d follows %d", step.Head.Revision, f.state.Revision)
	}
	f.storage.logBytes += len(encoded)
	f.state.apply(change{head: step.Head, obligations: step.Obligations, files: step.Files, usedIDs: step.UsedIDs})
	return nil
}

func (f follower) CaughtUp() error {
	s := f.state
	if s.Baseline == s.baselineRevision {
		return nil
	}
	encoded, err := f.storage.Baseline()
	if err != nil {
		return err
	}
	if s.baseline, err = scan.DecodeBaseline(encoded); err != nil {
		return fmt.Errorf("%w: %w", database.ErrDamaged, err)
	}
	s.baselineRevision = s.Baseline
	return nil
}

func (f *fileStorage) read(s *state) error { return f.Read(follower{f, s}) }

func (f *fileStorage) head(s *state) (h head, err error) {
	encoded, err := f.Last()
	if encoded == nil {
		return head{}, err
	}
	rest, found := bytes.CutPrefix(encoded, []byte(`{"head":`))
	if found && json.UnmarshalDecode(jsontext.NewDecoder(bytes.NewBuffer(rest)), &h, storedJSON) == nil {
		return h, nil
	}
	err = f.read(s) // which says what is wrong
	return s.head, err
}

// The log is folded into one step when it is over twice what its records need. Reading it then costs no more than they
// do, however long the session has been, and folding adds a constant to the average step.
const (
	smallLogBytes = 32 << 10
	recordBytes   = 300 // about what a file or an obligation takes
)

func (f *fileStorage) write(s *state, step func() *change) error {
	var logBytes int
	err := f.Write(follower{f, s}, func() (stored *ledger.Step, err error) {
		if next := step(); next != nil {
			stored, logBytes, err = f.encode(s, next)
		}
		return stored, err
	})
	if err == nil && logBytes > 0 {
		f.logBytes = logBytes
	}
	return err
}

// encode also returns the size that the log will have.
func (f *fileStorage) encode(s *state, c *change) (step *ledger.Step, logBytes int, err error) {
	step = &ledger.Step{Texts: c.texts, Closed: map[int][]byte{}}
	if c.baseline != nil {
		step.Baseline = c.baseline.Encode()
	}
	for number, o := range c.obligations {
		if o.Status != Pending {
			if step.Closed[number], err = json.Marshal(o, storedJSON); err != nil {
				return nil, 0, err
			}
		}
	}
	if step.Encoded, err = json.Marshal(storedStep{c.head, false, c.obligations, c.files, c.usedIDs}, storedJSON); err != nil {
		return nil, 0, err
	}
	records := max(len(s.files), len(c.files)) + max(len(s.obligations), len(c.obligations)) - len(step.Closed) + len(s.usedIDs)
	logBytes = f.logBytes + len(step.Encoded)
	if !c.allFiles && logBytes <= smallLogBytes+2*recordBytes*records {
		return step, logBytes, nil
	}
	sum := newState()
	sum.apply(s.change)
	sum.apply(*c)
	step.Whole = true
	step.Encoded, err = json.Marshal(storedStep{sum.head, true, sum.obligations, sum.files, sum.usedIDs}, storedJSON)
	return step, len(step.Encoded), err
}

func (f *fileStorage) closed() (map[int]obligation, error) {
	all := map[int]obligation{}
	return all, f.Closed(func(encoded []byte) error {
		var o obligation
		err := json.Unmarshal(encoded, &o, storedJSON)
		all[o.Number] = o
		return err
	})
}

func (f *fileStorage) reopen(replace bool) (string, error) {
	return f.Reopen(follower{f, new(newState())}, replace)
}

// A file's name need not be UTF-8, as a JSON string must. Such a string is stored in hex, after a byte that no name has.
const hexPrefix = "\x00"

var storedJSON = json.JoinOptions(
	json.WithMarshalers(json.JoinMarshalers(json.MarshalToFunc(encodeString[string]), json.MarshalToFunc(encodeString[tree.Digest]))),
	json.WithUnmarshalers(json.JoinUnmarshalers(json.UnmarshalFromFunc(decodeString[string]), json.UnmarshalFromFunc(decodeString[tree.Digest]))),
)

func encodeString[S ~string](encoder *jsontext.Encoder, value S) error {
	text := string(value)
	if !utf8.ValidString(text) || strings.HasPrefix(text, hexPrefix) {
		text = hexPrefix + hex.EncodeToString([]byte(text))
	}
	return encoder.WriteToken(jsontext.String(text))
}

func decodeString[S ~string](decoder *jsontext.Decoder, value *S) error {
	token, err := decoder.ReadToken()
	if err != nil {
		return err
	}
	text := token.String()
	if digits, escaped := strings.CutPrefix(text, hexPrefix); escaped {
		bytes, err := hex.DecodeString(digits)
		*value = S(bytes)
		return err
	}
	*value = S(text)
	return nil
}
