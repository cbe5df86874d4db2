package workspace

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/synthls/synthls/internal/base/text"
)

// Snapshot is a view that later edits do not change. It notes what was asked of it.
type Snapshot struct {
	view
	*Reads

	mu       sync.Mutex
	files    map[string]reading
	listings map[string]listing
	shared   sync.Map // by key: what Share has returned
}

// view is what snapshots of the same moment share.
type view struct {
	fixedRoot string
	ceilings  CeilingsFunc
	theory    func(root string) string
	folders   []string
	buffers   map[string]*File
	disk      *diskCache
	memory    *memory
	exact     bool
}

// Fresh returns a snapshot of the same buffers that has read nothing yet.
func (v view) Fresh() *Snapshot {
	return &Snapshot{view: v, Reads: newReads(), files: map[string]reading{}, listings: map[string]listing{}}
}

// Exact is Fresh for work whose result is kept, such as a review bundle. It misses no change on disk, however many files
// it has to look at.
func (v view) Exact() *Snapshot {
	v.exact = true
	return v.Fresh()
}

type reading struct {
	file *File
	err  error
}

// File returns the buffer of path, or else its text on disk.
func (s *Snapshot) File(path string) (*File, error) {
	if buffer := s.buffers[path]; buffer != nil {
		s.noteProbe(path)
		return buffer, nil
	}
	return s.saved(path)
}

func (s *Snapshot) saved(path string) (*File, error) {
	s.noteProbe(path)
	s.mu.Lock()
	defer s.mu.Unlock()
	read, known := s.files[path]
	if !known {
		file, seen, err := s.disk.read(path)
		read = reading{file, err}
		s.files[path] = read
		s.noteSeen(seen)
	}
	return read.file, read.err
}

// HasBOM reports whether the file at path is saved with a byte order mark, which neither its buffer nor its File shows.
func (s *Snapshot) HasBOM(path string) bool {
	if !filepath.IsAbs(path) {
		return false
	}
	file, err := s.saved(path)
	return err == nil && file.marked
}

// Exists reports whether path is open or a file on disk.
func (s *Snapshot) Exists(path string) bool {
	s.noteProbe(path)
	if s.buffers[path] != nil {
		return true
	}
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

type listing struct{ files, folders []string }

// List returns the sorted paths of what a folder holds, unsaved files and their folders included. Nobody may change them.
func (s *Snapshot) List(folder string) (files, folders []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known, ok := s.listings[folder]; ok {
		return known.files, known.folders
	}
	seen, entries, _ := observe(folder, listEntries) // a missing folder holds nothing
	onDisk := map[string]bool{}
	for entry := range strings.FieldsFuncSeq(entries, func(r rune) bool { return r == 0 }) {
		path := filepath.Join(folder, entry)
		onDisk[path] = true
		if strings.HasSuffix(entry, "/") {
			folders = append(folders, path)
		} else {
			files = append(files, path)
		}
	}
	for path := range s.buffers {
		for child := path; child != filepath.Dir(child); child = filepath.Dir(child) {
			switch {
			case filepath.Dir(child) != folder || onDisk[child]:
			case child == path:
				files = append(files, child)
			default:
				folders = append(folders, child)
			}
		}
	}
	slices.Sort(files)
	slices.Sort(folders)
	folders = slices.Compact(folders)
	s.listings[folder] = listing{files, folders}
	s.locked(func() {
		s.listed[folder], s.seen, s.unresolved = onDisk, append(s.seen, seen), append(s.unresolved, folder)
	})
	return files, folders
}

// listEntries returns the names in a folder as one text. Each ends in a zero byte, with a slash before that for a folder.
func listEntries(folder string) (string, error) {
	entries, err := os.ReadDir(folder)
	var names strings.Builder
	for _, entry := range entries {
		names.WriteString(entry.Name())
		if entry.IsDir() || entry.Type() == fs.ModeSymlink && isFolder(filepath.Join(folder, entry.Name())) {
			names.WriteByte('/')
		}
		names.WriteByte(0)
	}
	return names.String(), err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// OpenRoot gives confined access to the saved files under root. The caller closes it.
func (s *Snapshot) OpenRoot(root string) (*os.Root, error) {
	s.locked(func() { s.trees = append(s.trees, root) })
	return os.OpenRoot(root)
}

// Buffer returns the open buffer of path, or nil.
func (s *Snapshot) Buffer(path string) *File { return s.buffers[path] }

// Buffers returns the open buffers, sorted by path.
func (s *Snapshot) Buffers() []*File {
	return slices.SortedFunc(maps.Values(s.buffers), func(a, b *File) int { return strings.Compare(a.Path, b.Path) })
}

// Unsaved reports whether path is open with text that the disk does not have.
func (s *Snapshot) Unsaved(path string) bool {
	buffer := s.buffers[path]
	if buffer == nil {
		return false
	}
	saved, _, err := s.disk.read(path)
	return err != nil || comparableText(saved.Text) != comparableText(buffer.Text)
}

// comparableText drops what editors change on loading a file, with no edit by the user.
func comparableText(content string) string {
	return strings.TrimSuffix(strings.ReplaceAll(strings.TrimPrefix(content, text.BOM), "\r\n", "\n"), "\n")
}

// CeilingsFunc returns the name of a root's resource profile, and its ceilings by their configuration keys.
type CeilingsFunc func(root string) (profile string, most map[string]int)

// Ceilings returns those of a root, or none if the workspace was not told how to read them.
func (s *Snapshot) Ceilings(root string) (profile string, most map[string]int) {
	if s.ceilings == nil {
		return "", nil
	}
	s.noteConfiguration(root)
	return s.ceilings(root)
}

// Theory returns the name of the Modality theory that a root's configuration chooses, or "".
func (s *Snapshot) Theory(root string) string {
	if s.theory == nil {
		return ""
	}
	type theoryKey string
	name, known := s.shared.Load(theoryKey(root))
	if !known {
		s.noteConfiguration(root)
		name, _ = s.shared.LoadOrStore(theoryKey(root), s.theory(root))
	}
	return name.(string)
}

// noteConfiguration makes the snapshot depend on a file that others read for it.
func (s *Snapshot) noteConfiguration(root string) { _, _ = s.saved(filepath.Join(root, ConfigName)) }
