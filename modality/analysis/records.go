package analysis

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
)

// Log is a contract's commit log, or why it cannot be trusted. It never changes, so analyses may share it.
type Log struct {
	Err error

	entries []history.Entry
	rules   []*File // as they were posted, oldest first
	model   *File   // the last that was posted
	data    *commit.Data
}

// NewLog takes what history.ReadLog returned.
func NewLog(read *history.Log, err error) *Log {
	l := &Log{Err: err, data: &commit.Data{}}
	if err != nil {
		return l
	}
	l.entries = read.Entries
	for _, entry := range l.entries {
		l.data = l.data.After(&entry.Commit)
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
	name := l.entries[posted.Entry].Name + ": " + cmp.Or(posted.Path, "/"+unnamed)
	file := Parse(Identity{Name: name, Stem: stem}, posted.Text)
	file.Posted = &posted
	return file
}

// sameText passes over what a checkout or an editor changes by itself.
func sameText(a, b string) bool {
	plain := func(s string) string {
		return strings.TrimSpace(strings.ReplaceAll(strings.TrimPrefix(s, text.BOM), "\r\n", "\n"))
	}
	return a == b || plain(a) == plain(b)
}

// postedPath returns the path under which `modal commit` would post a rule file.
func postedPath(file *File) string {
	return path.Join("/rules", path.Dir(file.Stem), path.Base(file.Name))
}

// isFileOf reports whether a file lies where a logged rule was posted. Of one that was named alone, the folder is not known.
func (f *File) isFileOf(logged *File) bool {
	posted := path.Join("/", logged.Posted.Path)
	return f.Posted == nil && path.Base(f.Name) == path.Base(posted) && (f.Stem == "" || strings.EqualFold(postedPath(f), posted))
}

// withLogged gives each posting of a rule a file, since each binds at a place of its own. A given file stands only for the
// last posting at its path, and only if it has that text: otherwise `modal commit` would post it again.
func (a *Analysis) withLogged() {
	if a.Log == nil {
		return
	}
	given, last := a.RuleFiles, map[string]*File{}
	for _, logged := range a.Log.rules {
		last[logged.Posted.Path] = logged
	}
	for _, logged := range a.Log.rules {
		i := slices.IndexFunc(given, func(file *File) bool {
			_, taken := a.committed[file]
			return !taken && file.isFileOf(logged) && sameText(file.Tree.Text, logged.Tree.Text)
		})
		if i >= 0 && last[logged.Posted.Path] == logged {
			a.committed[given[i]] = logged.Posted.Entry
		} else {
			a.committed[logged], a.RuleFiles = logged.Posted.Entry, append(slices.Clip(a.RuleFiles), logged)
		}
	}
	if len(a.ModelFiles) == 0 && a.Log.model != nil && !a.Chosen {
		a.ModelFiles = []*File{a.Log.model}
	}
}

// State is the data in a contract's state/ folder. It never changes, so analyses may share it.
type State struct {
	posts    []commit.Action
	problems []string
}

// StateFile is one file of that folder.
type StateFile struct {
	Path string // below the folder, with slashes
	Text string
	Err  error
}

// NewState reads files as `modal commit` does: as JSON, or else as text.
func NewState(files []StateFile) *State {
	s := &State{}
	for _, file := range files {
		post := commit.Action{Method: "post", Path: path.Join("/", file.Path)}
		if commit.Decode(file.Text, &post.Value) != nil {
			post.Value = file.Text
		}
		if err := cmp.Or(file.Err, commit.CheckPost(post.Path, post.Value)); err != nil {
			s.problems = append(s.problems, fmt.Sprintf("state/%s cannot be posted: %v", file.Path, err))
		} else {
			s.posts = append(s.posts, post)
		}
	}
	return s
}

// pending returns the commit that `modal commit --all` would make with a model: what the files have and the log lacks.
// Its body is empty if there is nothing of the kind.
func (a *Analysis) pending(model *File) history.Entry {
	entry := history.Entry{Name: "the pending commit", Commit: commit.Commit{Unsigned: true}}
	log := cmp.Or(a.Log, &Log{data: &commit.Data{}})
	if a.State != nil {
		for _, post := range a.State.posts {
			if stored, present := log.data.Get(post.Path); !present || !commit.Equal(stored, post.Value) {
				entry.Body = append(entry.Body, post)
			}
		}
	}
	for _, file := range a.Files() {
		if _, committed := a.committed[file]; !committed && file.HasRules() {
			entry.Body = append(entry.Body, commit.Action{Method: "rule", Path: postedPath(file), Value: file.Tree.Text})
		}
	}
	if log.model == nil || !sameText(log.model.Tree.Text, model.Tree.Text) {
		entry.Body = append(entry.Body, commit.Action{Method: "model", Path: "/model/default.modality", Value: model.Tree.Text})
	}
	return entry
}

// stored returns data with the posts of the state/ folder on top.
func (a *Analysis) stored(base *commit.Data) *commit.Data {
	if a.State == nil {
		return base
	}
	return base.After(&commit.Commit{Body: a.State.posts})
}

// Past returns the commits that a new model of the contract must replay, the one that posts it included.
func (a *Analysis) Past() []history.Entry {
	if a.Log == nil {
		return nil
	}
	return append(slices.Clip(a.Log.entries), a.pending(Parse(Identity{}, "a new model")))
}
