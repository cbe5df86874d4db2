package project

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/manifest"
	"github.com/synthls/synthls/modality/commit"
)

// stagedReposts is the file in which `modal repost` notes the paths that the next commit is to repost.
const stagedReposts = LogFolder + "/pending-reposts.json"

// State is the data in a contract's folder, as it compares with the log. It never changes, so contracts may share it.
type State struct {
	// Files are those under state/ and reposts/.
	Files []*File
	// Writes are the posts and reposts of the pending commit, and Data is what is stored after those.
	Writes []commit.Action
	Data   *commit.Data
	// Problems say why `modal commit --all` would refuse them.
	Problems []string

	strays []Stray
	read   []manifest.Entry // apart from Files
}

// state returns nil if the contract has no data of its own.
func (l loader) state() *State {
	folders := l.stateFolders()
	return keep(l.source, fmt.Sprintf("state %q %q", l.Folder, folders), func(source Source) *State {
		l, s := loader{source, l.Layout}, &State{}
		staged := s.readStaged(l)
		if len(folders)+len(staged)+len(s.Problems) == 0 {
			return nil
		}
		for _, folder := range folders {
			s.addFolder(l, folder)
		}
		s.compare(l.log().data(), staged)
		return s
	})
}

// StatePaths returns the folders that hold a contract's data, and each file in them, since that may be a link.
func StatePaths(source Source, layout *Layout) (paths []string) {
	for _, folder := range layout.stateFolders() {
		paths = append(append(paths, folder), walkAll(source, folder).files...)
	}
	return paths
}

func (s *State) addFolder(l loader, folder string) {
	found := walkAll(l.source, folder)
	isStray := func(file string) bool { return filepath.Ext(file) == filepath.Base(file) } // such as .gitkeep
	for _, path := range only(found.files, isStray) {
		s.strays = append(s.strays, Stray{Name: l.Name(path)})
	}
	for _, path := range found.scratch {
		s.strays = append(s.strays, Stray{Name: l.Name(path), Scratch: true})
	}
	s.Files = append(s.Files, l.all(slices.DeleteFunc(found.files, isStray), Plain)...)
}

// readStaged returns the paths that are to be reposted.
func (s *State) readStaged(l loader) map[string]bool {
	text, err := l.source.Read(filepath.Join(l.Folder, filepath.FromSlash(stagedReposts)))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	s.read = append(s.read, plainEntry(stagedReposts, text))
	var origins map[string]struct {
		Contract *string `json:"source_contract"`
		Path     *string `json:"source_path"`
		Commit   *string `json:"source_commit"`
	}
	if err == nil {
		err = json.Unmarshal([]byte(text.Saved()), &origins)
	}
	if err != nil {
		s.refuse("%s is damaged: %v", stagedReposts, err)
	}
	staged := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(origins)) {
		if origin := origins[name]; origin.Contract == nil || origin.Path == nil || origin.Commit == nil {
			s.refuse("%s does not say which contract, path and commit %s comes from", stagedReposts, name)
		}
		staged[name] = true
	}
	return staged
}

func (s *State) refuse(format string, args ...any) {
	s.Problems = append(s.Problems, fmt.Sprintf(format, args...))
}

// compare works out the writes as `modal commit --all` does: the posts first, and then the reposts.
func (s *State) compare(committed *commit.Data, staged map[string]bool) {
	var reposts []commit.Action
	for _, file := range s.Files {
		isStaged := staged[file.PostedAs]
		delete(staged, file.PostedAs)
		if stored, present := committed.Get(file.PostedAs); present && file.Unread == nil && commit.Equal(stored, commit.ReadValue(file.Saved())) {
			continue
		}
		write := commit.Action{Method: "post", Path: file.PostedAs, Value: commit.ReadValue(file.Content)}
		top, _, _ := strings.Cut(file.Name, "/")
		switch {
		case file.Unread != nil:
			s.refuse("%s cannot be posted: %v", file.Name, file.Unread)
		case isStaged:
			write.Method = "repost"
			reposts = append(reposts, write)
		case roleOf(top) == repostsRole:
			s.refuse("%s has changed, and nothing says where its value comes from; run `modal repost` again", file.Name)
		default:
			s.post(file, write)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(staged)) {
		s.refuse("%s is to be reposted, and its file is missing", name)
	}
	s.Writes = append(s.Writes, reposts...)
	s.Data = committed.After(&commit.Commit{Body: s.Writes})
}

// post keeps a value of the right type even if it would be refused, such as a made-up key, since a sketch can use it.
func (s *State) post(file *File, write commit.Action) {
	if err := commit.CheckStateFile(write.Path, write.Value); err != nil {
		s.refuse("%s cannot be posted: %v", file.Name, err)
	} else if file.Marked {
		s.refuse("%s begins with a byte order mark, which would be posted as a part of its value; save it without one", file.Name)
	}
	if commit.CheckPost(write.Path, write.Value) == nil {
		s.Writes = append(s.Writes, write)
	}
}
