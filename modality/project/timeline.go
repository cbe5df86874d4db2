package project

import (
	"path"
	"slices"

	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
)

const modelPath = "/model/default.modality"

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
	if file.IsInRules() {
		return file.PostedAs
	}
	return "/rules/" + path.Base(file.Name)
}

// SameText compares two files as `modal commit` does, which is byte for byte.
func SameText(a, b *File) bool { return a.Saved() == b.Saved() }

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
		if _, committed := t.committed[file]; !committed && (file.HasRules() || file.IsInRules()) {
			entry.Body = append(entry.Body, commit.Action{Method: "rule", Path: rulePath(file), Value: file.Saved()})
		}
	}
	if !t.IsLoggedModel(model) {
		entry.Body = append(entry.Body, commit.Action{Method: "model", Path: modelPath, Value: model.Saved()})
	}
	return entry
}

// IsLoggedModel reports whether a file has the text of the model that the log posted last.
func (t Timeline) IsLoggedModel(file *File) bool {
	return t.Log != nil && t.Log.model != nil && SameText(t.Log.model, file)
}
