package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/manifest"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
)

const (
	modelPath = "/model/default.modality"
)

// Log is a contract's commit log, or why it cannot be trusted. It never changes, so contracts may share it.
type Log struct {
	Err     error
	Entries []history.Entry
	// Data is what the commits have stored.
	Data *commit.Data

	rules []*File // as they were posted, oldest first
	model *File   // the last that was posted
	read  []manifest.Entry
}

// NewLog takes what history.ReadLog returned.
func NewLog(read *history.Log, err error) *Log {
	l := &Log{Err: err, Data: &commit.Data{}}
	if err != nil {
		return l
	}
	l.Entries = read.Entries
	for _, entry := range l.Entries {
		l.Data = l.Data.After(&entry.Commit)
	}
	for _, posted := range read.Posted("rule") {
		l.rules = append(l.rules, l.file(posted, "rule", ""))
	}
	if models := read.Posted("model"); models != nil {
		l.model = l.file(models[len(models)-1], "model", "default")
	}
	return l
}

func (l *Log) file(posted history.Posted, unnamed, stem string) *File {
	name := l.Entries[posted.Entry].Name + ": " + cmp.Or(posted.Path, "/"+unnamed)
	file := Parse(Identity{Name: name, Stem: stem}, posted.Text)
	file.Logged = &posted
	return file
}

// log returns nil if no commit has been made. A log that has lost its head is a damaged one.
func (l loader) log() *Log {
	folder := filepath.Join(l.Folder, LogFolder)
	return keep(l.source, "log "+folder, func(source Source) *Log {
		head, err := source.Read(filepath.Join(folder, "HEAD"))
		hasHead := strings.TrimSpace(head.Content) != "" || err != nil && !errors.Is(err, fs.ErrNotExist)
		if !hasHead && len(source.List(filepath.Join(folder, "commits")).Files) == 0 {
			return nil
		}
		var files, commits []manifest.Entry
		// If typing could interrupt this, a long log would never be read to its end.
		log := NewLog(history.ReadLog(context.Background(), func(name string) (string, error) {
			text, err := source.Read(filepath.Join(folder, filepath.FromSlash(name)))
			if entry := plainEntry(LogFolder+"/"+name, text); err == nil && path.Dir(name) == "." {
				files = append(files, entry)
			} else if err == nil {
				commits = append(commits, entry)
			}
			return text.Content, err
		}))
		log.read = append(files, manifest.Entry{Path: LogFolder + "/commits", Mode: manifest.Regular, Digest: manifest.New(commits...).Digest()})
		return log
	})
}

// State is the data in a contract's folder, as it compares with the log. It never changes, so contracts may share it.
type State struct {
	// Files are those under state/.
	Files []*File
	// Writes are the actions that the pending commit has for them, and Data is what is stored after those.
	Writes []commit.Action
	Data   *commit.Data
	// Problems say why `modal commit --all` would refuse them.
	Problems []string

	strays []Stray
}

func (l loader) state() *State {
	stateFolder := l.folders[stateRole]
	if stateFolder == "" {
		return nil
	}
	return keep(l.source, "state "+stateFolder, func(source Source) *State {
		l := loader{source, l.Layout}
		s, found := &State{}, walkAll(source, stateFolder)
		isStray := func(file string) bool { return filepath.Ext(file) == filepath.Base(file) }
		for _, path := range only(found.Files, isStray) {
			s.strays = append(s.strays, Stray{Name: l.Name(path)})
		}
		for _, path := range found.Scratch {
			s.strays = append(s.strays, Stray{Name: l.Name(path), Scratch: true})
		}
		s.Files = l.all(slices.DeleteFunc(found.Files, isStray), Plain)
		s.compare(l.log().data())
		return s
	})
}

// StatePaths returns the folders that hold a contract's data, and each file in them, since that may be a link.
func StatePaths(source Source, layout *Layout) (paths []string) {
	for _, folder := range layout.stateFolders() {
		paths = append(append(paths, folder), walkAll(source, folder).Files...)
	}
	return paths
}

// data may be called on a nil log.
func (l *Log) data() *commit.Data {
	if l == nil {
		return &commit.Data{}
	}
	return l.Data
}

// compare reads files as `modal commit` does: as JSON, or else as text.
func (s *State) compare(committed *commit.Data) {
	for _, file := range s.Files {
		post := commit.Action{Method: "post", Path: file.PostedAs}
		if commit.Decode(file.Content, &post.Value) != nil {
			post.Value = file.Content
		}
		if err := cmp.Or(file.Unread, commit.CheckPost(post.Path, post.Value)); err != nil {
			s.Problems = append(s.Problems, fmt.Sprintf("%s cannot be posted: %v", file.Name, err))
		} else if stored, present := committed.Get(post.Path); !present || !commit.Equal(stored, post.Value) {
			s.Writes = append(s.Writes, post)
		}
	}
	s.Data = committed.After(&commit.Commit{Body: s.Writes})
}

// Timeline is a contract laid over its log. It has a file for each rule that the log has posted, since each binds at a
// place of its own, and the log's model if the contract has no other.
type Timeline struct {
	*Contract
	committed map[*File]int
}

// Timeline compares the contract's files with its log. A file stands only for the last posting at its path, and only if
// it has that text: otherwise `modal commit` would post it again.
func (c *Contract) Timeline() Timeline {
	if c.Log == nil {
		return Timeline{Contract: c}
	}
	t := Timeline{Contract: c.copy(), committed: map[*File]int{}}
	t.RuleFiles = slices.Clone(c.RuleFiles)
	fileOf, last := c.FileFinder(), map[string]*File{}
	for _, logged := range c.Log.rules {
		last[logged.Logged.Path] = logged
	}
	for _, logged := range c.Log.rules {
		file := fileOf(logged)
		if file == nil || last[logged.Logged.Path] != logged || !SameText(file, logged) {
			file = logged
			t.RuleFiles = append(t.RuleFiles, logged)
		}
		t.committed[file] = logged.Logged.Entry
	}
	if len(c.ModelFiles) == 0 && c.Log.model != nil && !c.Chosen {
		t.ModelFiles = []*File{c.Log.model}
	}
	return t
}

// FileFinder returns a function that gives the rule file which lies where a logged rule was posted, or nil.
func (c *Contract) FileFinder() func(logged *File) *File {
	byPath := map[string]*File{}
	for _, file := range c.RuleFiles {
		if file.Logged == nil {
			byPath[rulePath(file)] = file
		}
	}
	return func(logged *File) *File { return byPath[path.Join("/", logged.Logged.Path)] }
}

// rulePath returns the path under which a file's rules are posted, or would be if it lay in rules/.
func rulePath(file *File) string {
	if strings.HasPrefix(file.PostedAs, "/rules/") {
		return file.PostedAs
	}
	return "/rules/" + path.Base(file.Name)
}

// SameText passes over what a checkout or an editor changes by itself.
func SameText(a, b *File) bool {
	plain := func(s string) string {
		return strings.TrimSpace(strings.ReplaceAll(strings.TrimPrefix(s, text.BOM), "\r\n", "\n"))
	}
	return a.Content == b.Content || plain(a.Content) == plain(b.Content)
}

// Committed returns the index of the commit that added a file's rules, if one has.
func (t Timeline) Committed(file *File) (entry int, committed bool) {
	entry, committed = t.committed[file]
	return entry, committed
}

// Data returns what is stored once the pending commit is made.
func (t Timeline) Data() *commit.Data {
	if t.State != nil {
		return t.State.Data
	}
	return t.Log.data()
}

// Pending returns the commit that `modal commit --all` would make with a model: what the files have and the log lacks.
// Its body is empty if there is nothing of the kind.
func (t Timeline) Pending(model *File) history.Entry {
	entry := history.Entry{Name: "the pending commit", Commit: commit.Commit{Unsigned: true}}
	if t.State != nil {
		entry.Body = slices.Clone(t.State.Writes)
	}
	for _, file := range t.Files() {
		if _, committed := t.committed[file]; !committed && file.HasRules() {
			entry.Body = append(entry.Body, commit.Action{Method: "rule", Path: rulePath(file), Value: file.Content})
		}
	}
	if !t.IsLoggedModel(model) {
		entry.Body = append(entry.Body, commit.Action{Method: "model", Path: modelPath, Value: model.Content})
	}
	return entry
}

// IsLoggedModel reports whether a file has the text of the model that the log posted last.
func (t Timeline) IsLoggedModel(file *File) bool {
	return t.Log != nil && t.Log.model != nil && SameText(t.Log.model, file)
}
