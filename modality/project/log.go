package project

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/manifest"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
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
		if !hasHead && !hasCommits(source, folder) {
			return nil
		}
		var files, commits []manifest.Entry
		// If typing could interrupt this, a long log would never be read to its end.
		log := NewLog(history.ReadLog(context.Background(), func(name string) (string, error) {
			text, err := source.Read(filepath.Join(folder, filepath.FromSlash(name)))
			entry := plainEntry(LogFolder+"/"+name, text)
			if err == nil && path.Dir(name) == "." {
				files = append(files, entry)
			} else if err == nil {
				commits = append(commits, entry)
			}
			return text.Content, err
		}))
		all := manifest.Entry{Path: LogFolder + "/commits", Mode: manifest.Regular, Digest: manifest.New(commits...).Digest()}
		log.read = slices.Concat(files, []manifest.Entry{all})
		return log
	})
}

func hasCommits(source Source, folder string) bool {
	files, _ := source.List(filepath.Join(folder, "commits"))
	return len(files) > 0
}

// data may be called on a nil log.
func (l *Log) data() *commit.Data {
	if l == nil {
		return &commit.Data{}
	}
	return l.Data
}
