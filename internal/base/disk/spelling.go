package disk

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Most disks of macOS and Windows ignore letter case, and those of macOS also take an accented letter and a letter
// followed by its accent for the same. One file then answers to many spellings, of which its folder lists one.

// Fold returns a key that is the same for all the names which some disk may take for one.
func Fold(name string) string { return strings.ToLower(strings.ToUpper(norm.NFC.String(name))) }

// Spelling returns a clean path as its folders list it. Parts that do not exist stay as they are.
func Spelling(path string) string {
	folder, name := filepath.Split(path)
	if name == "" || name == "." || name == ".." {
		return path
	}
	folder = filepath.Clean(folder)
	if mayBeListedOtherwise(folder, name) {
		name = listedName(folder, name)
	}
	return filepath.Join(Spelling(folder), name)
}

// SameName reports whether two paths are equal, or are two spellings of one file that exists. Two hard links are not.
func SameName(a, b string) bool { return a == b || Fold(a) == Fold(b) && Spelling(a) == Spelling(b) }

// Within returns a path as a slash path from a folder, however either spells that folder. Both are absolute and have
// their links resolved. It reports false for a path that lies elsewhere.
func Within(folder, path string) (string, bool) {
	relative, err := filepath.Rel(folder, path)
	if err == nil && !filepath.IsLocal(relative) && strings.HasPrefix(Fold(path), Fold(folder)) {
		for above := path; above != filepath.Dir(above); above = filepath.Dir(above) {
			if SameName(above, folder) {
				relative, err = filepath.Rel(above, path)
				break
			}
		}
	}
	if err != nil || !filepath.IsLocal(relative) {
		return "", false
	}
	return filepath.ToSlash(relative), true
}

// mayBeListedOtherwise reports whether a name also answers in another spelling. It saves reading the folder on a disk
// that takes names literally.
func mayBeListedOtherwise(folder, name string) bool {
	exists := func(name string) bool {
		_, err := os.Lstat(filepath.Join(folder, name))
		return err == nil
	}
	others := []string{strings.Map(swapCase, name), strings.Map(swapASCIICase, name), norm.NFC.String(name), norm.NFD.String(name)}
	return slices.ContainsFunc(slices.Compact(others), func(other string) bool { return other != name && exists(other) }) && exists(name)
}

func swapCase(r rune) rune {
	if unicode.IsUpper(r) {
		return unicode.ToLower(r)
	}
	return unicode.ToUpper(r)
}

// swapASCIICase leaves alone the letters, such as the Turkish ı, on whose case disks disagree.
func swapASCIICase(r rune) rune {
	if r > unicode.MaxASCII {
		return r
	}
	return swapCase(r)
}

func listedName(folder, name string) string {
	opened, err := os.Open(folder)
	if err != nil {
		return name
	}
	defer opened.Close()
	listed, _ := opened.Readdirnames(-1) // What cannot be listed keeps the spelling that it was given.
	if !slices.Contains(listed, name) {
		key := Fold(name)
		if i := slices.IndexFunc(listed, func(other string) bool { return Fold(other) == key }); i >= 0 {
			name = listed[i]
		}
	}
	return name
}

// IgnoresCase reports whether the disk of a folder takes names that differ in case for one. It goes by what the folder
// holds, and says no for an empty one.
func IgnoresCase(folder string) bool {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if other := strings.Map(swapASCIICase, entry.Name()); other != entry.Name() {
			_, err := os.Lstat(filepath.Join(folder, other))
			return err == nil && !slices.ContainsFunc(entries, func(listed os.DirEntry) bool { return listed.Name() == other })
		}
	}
	return false
}
