package gitfiles

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/internal/base/tree"
)

// Disk converts between the working files and what git stores. Each call starts a few processes, however many files it
// is given.
type Disk struct {
	tree.Tree
	// Filters lets the repository's clean and smudge filters run, such as LFS.
	Filters bool
}

// unreadable is the blob of a file that git could not add.
var unreadable = Blob{Plain, "unreadable"}

// List returns the files that `git add --all` would leave in an index, sorted.
func (d Disk) List(ctx context.Context, index string) (files []Entry, err error) {
	var listed []git.File
	var listErr error
	var listing sync.WaitGroup
	listing.Go(func() { listed, listErr = d.Files(ctx) })
	tracked, edited, err := d.indexed(ctx, index)
	listing.Wait()
	if err = errors.Join(err, listErr); err != nil {
		return nil, err
	}
	var doubtful []Entry
	for _, e := range tracked {
		if e.Mode != Submodule && (e.unwatched || edited[e.Name]) {
			doubtful = append(doubtful, e)
		} else {
			files = append(files, e)
		}
	}
	for _, file := range listed {
		if _, found := Find(tracked, file.Name); !found && !tree.IsScratch(file.Name) && d.HasFile(file.Name) {
			doubtful = append(doubtful, Entry{Name: file.Name})
		}
	}
	blobs, err := d.Blobs(ctx, doubtful)
	for i, blob := range blobs {
		if blob != (Blob{}) {
			files = append(files, Entry{Name: doubtful[i].Name, Blob: blob})
		}
	}
	sortByName(files)
	return files, err
}

// indexed returns an index's files, and those of them that git has reason to think were written since.
func (d Disk) indexed(ctx context.Context, index string) (entries []Entry, edited map[string]bool, err error) {
	if entries, err = (Set{Dir: d.Root, Index: index}).List(ctx); err != nil {
		return nil, nil, err
	}
	command := git.Command{Dir: d.Root, Filters: d.Filters, Args: []string{"diff-files", "-z", "--name-only", "--relative", "--ignore-submodules"}}
	if index != "" {
		command.Env = []string{"GIT_INDEX_FILE=" + index}
	}
	output, err := command.Output(ctx)
	edited = map[string]bool{}
	for name := range records(output) {
		edited[name] = true
	}
	return entries, edited, err
}

// Blobs returns what git would store for each named file. Where the file holds the text of the entry's own blob, it
// returns that blob, since a filter that salts its output never gives the same one twice.
func (d Disk) Blobs(ctx context.Context, entries []Entry) ([]Blob, error) {
	blobs, settings := make([]Blob, len(entries)), newSettings(ctx, d.Root)
	var unlike []int
	for i, e := range entries {
		blobs[i] = d.unconverted(e, settings)
		if blobs[i].IsRegular() && blobs[i] != unreadable && blobs[i].ID != e.ID {
			unlike = append(unlike, i)
		}
	}
	conversions, err := d.conversions(ctx, entries, unlike, settings)
	if err != nil {
		return nil, err
	}
	var converted, filtered []int
	for _, i := range unlike {
		if conversions[i].filtered {
			filtered = append(filtered, i)
		} else if conversions[i].lineEnds || conversions[i].other {
			converted = append(converted, i)
		}
	}
	// git's index spares running a filter on what has not been written, and answers where none may run.
	if len(filtered) > 0 {
		indexed, edited, err := d.indexed(ctx, "")
		if err != nil {
			return nil, err
		}
		for _, i := range filtered {
			if e, found := Find(indexed, entries[i].Name); found && !e.unwatched && !edited[e.Name] {
				blobs[i].ID = e.ID
			} else {
				converted = append(converted, i)
			}
		}
	}
	if err := d.hash(ctx, entries, converted, blobs); err != nil {
		return nil, err
	}
	filtered = slices.DeleteFunc(filtered, func(i int) bool { return !d.Filters || !entries[i].IsRegular() || blobs[i].ID == entries[i].ID })
	_ = d.checkOut(ctx, entries, filtered, func(i int, path string) { // What cannot be checked out stays unlike.
		if hashFile(path, false) == hashFile(d.Path(entries[i].Name), false) {
			blobs[i].ID = entries[i].ID
		}
	})
	return blobs, nil
}

// hash has git work out the IDs of some of the entries' files.
func (d Disk) hash(ctx context.Context, entries []Entry, indexes []int, blobs []Blob) error {
	for _, part := range d.byRepository(entries, indexes) {
		var names strings.Builder
		for _, name := range part.names {
			names.WriteString(`"` + quote.Replace(name) + "\"\n")
		}
		output, err := git.Command{Dir: part.top, Filters: d.Filters, Args: []string{"hash-object", "--stdin-paths"}, Stdin: names.String()}.Output(ctx)
		if err != nil {
			return err
		}
		for j, id := range strings.Fields(output) {
			blobs[part.indexes[j]].ID = id
		}
	}
	return nil
}

var quote = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)

// unconverted returns the blob of a file's very bytes.
func (d Disk) unconverted(like Entry, settings settings) Blob {
	path := d.Path(like.Name)
	info, err := os.Lstat(path)
	switch {
	case err == nil && info.IsDir() && like.Mode == Submodule:
		return like.Blob
	case err != nil && !errors.Is(err, fs.ErrPermission), err == nil && info.IsDir(), d.beyondLink(like.Name):
		return Blob{}
	case err == nil && info.Mode()&fs.ModeSymlink != 0:
		target, _ := os.Readlink(path)
		return Blob{Link, objectID(strings.NewReader(target), int64(len(target)), settings.isSHA256(like.ID))}
	case err != nil || !info.Mode().IsRegular():
		return unreadable
	}
	found := Blob{string(patch.ModeOf(info.Mode())), hashFile(path, settings.isSHA256(like.ID))}
	switch {
	case found.ID == "":
		return unreadable
	case like.Mode == Link && settings.get("core.symlinks") == "false":
		found.Mode = Link
	case like.IsRegular() && like.Mode != found.Mode && settings.get("core.filemode") == "false":
		found.Mode = like.Mode
	case like.Mode == "" && found.Mode == Executable && settings.get("core.filemode") == "false":
		found.Mode = Plain
	}
	return found
}

// beyondLink reports whether a folder on the way to a file is a symbolic link, past which git finds nothing.
func (d Disk) beyondLink(name string) bool {
	for folder := filepath.Dir(name); folder != "."; folder = filepath.Dir(folder) {
		if _, err := os.Readlink(d.Path(folder)); err == nil {
			return true
		}
	}
	return false
}

// hashFile returns a file's object ID, or "" if the file cannot be read.
func hashFile(path string, long bool) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return ""
	}
	return objectID(file, info.Size(), long)
}

func objectID(content io.Reader, size int64, long bool) string {
	hash := sha1.New()
	if long {
		hash = sha256.New()
	}
	fmt.Fprintf(hash, "blob %d\x00", size)
	// Hiding a file's WriteTo makes the copy use this buffer, which for most sources is far below the default.
	if _, err := io.CopyBuffer(hash, struct{ io.Reader }{content}, make([]byte, min(size+1, 64<<10))); err != nil {
		return ""
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// settings reads a repository's configuration when it is first asked.
type settings func() map[string]string

func newSettings(ctx context.Context, dir string) settings {
	return sync.OnceValue(func() map[string]string {
		output, _ := git.Run(ctx, dir, "config", "-z", "--type=bool-or-str", "--get-regexp", `^core\.(symlinks|filemode|autocrlf)$|^extensions\.objectformat$`)
		values := map[string]string{}
		for record := range records(output) {
			key, value, _ := strings.Cut(record, "\n")
			values[key] = value
		}
		return values
	})
}

func (s settings) get(key string) string { return s()[key] }

// isSHA256 reports whether object IDs are of that kind, going by a known one if there is one.
func (s settings) isSHA256(knownID string) bool {
	return len(knownID) == 2*sha256.Size || knownID == "" && s.get("extensions.objectformat") == "sha256"
}

// A conversion is what git does to a file on its way in and out.
type conversion struct{ filtered, lineEnds, other bool }

func (d Disk) conversions(ctx context.Context, entries []Entry, indexes []int, own settings) (map[int]conversion, error) {
	conversions := map[int]conversion{}
	for _, part := range d.byRepository(entries, indexes) {
		attributes := []string{"filter", "text", "eol", "crlf", "ident", "working-tree-encoding"}
		command := git.Command{Dir: part.top, Args: append([]string{"check-attr", "-z", "--stdin"}, attributes...), Stdin: strings.Join(part.names, "\x00")}
		output, err := command.Output(ctx)
		if err != nil {
			return nil, err
		}
		settings, answers := own, git.Split(output)
		if top, _ := git.Top(d.Root); top != part.top {
			settings = newSettings(ctx, part.top)
		}
		for _, i := range part.indexes { // Each answer is a name, an attribute and its value.
			filter, text, eol := answers[2], answers[5], answers[8]
			byDefault := func() bool { return slices.Contains([]string{"true", "input"}, settings.get("core.autocrlf")) }
			conversions[i] = conversion{
				filtered: filter != "unspecified" && filter != "unset",
				lineEnds: text != "unset" && (text != "unspecified" || eol != "unspecified" || byDefault()),
				other:    answers[11] != "unspecified" || answers[14] != "unspecified" || answers[17] != "unspecified",
			}
			answers = answers[3*len(attributes):]
		}
	}
	return conversions, nil
}

// A part is those of some entries that one repository holds.
type part struct {
	top     string
	indexes []int
	names   []string // from the top
}

func (d Disk) byRepository(entries []Entry, indexes []int) (parts []part) {
	homes := newHomes(d.Root)
	for _, i := range indexes {
		top, name := homes.locate(entries[i].Name)
		at := slices.IndexFunc(parts, func(p part) bool { return p.top == top })
		if at < 0 {
			at, parts = len(parts), append(parts, part{top: top})
		}
		parts[at].indexes, parts[at].names = append(parts[at].indexes, i), append(parts[at].names, name)
	}
	return parts
}

// Ignored returns the files that git ignores, other than those in a folder that it ignores whole.
func (d Disk) Ignored(ctx context.Context) ([]string, error) {
	output, err := git.Run(ctx, d.Root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	return slices.DeleteFunc(git.Split(output), func(name string) bool { return strings.HasSuffix(name, "/") }), err
}

// Nested returns those of the entries that lie in a submodule, or in another repository within this one.
func (d Disk) Nested(entries []Entry) []Entry {
	homes := newHomes(d.Root)
	return slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return !homes.isNested(e.Name) })
}

// Sparse returns the files that the index has but that a sparse checkout leaves off the disk.
func (d Disk) Sparse(ctx context.Context) (map[string]Blob, error) {
	output, err := Set{Dir: d.Root}.run(ctx, "ls-files", "-z", "-t", "--stage")
	blobs := map[string]Blob{}
	for record := range records(output) {
		if info, name, _ := strings.Cut(record, "\t"); info[0] == 'S' {
			blobs[name] = Blob{info[2:8], info[9 : len(info)-2]}
		}
	}
	return blobs, err
}
