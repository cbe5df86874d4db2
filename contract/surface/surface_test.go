package surface

import (
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

func TestASurfacesPathsAsPeopleTypeThem(t *testing.T) {
	names := []string{"main.go", "src/a.go", "src/deep/b.txt", "srcs/c.go"}
	for glob, want := range map[string][]string{
		"src":        names[1:3],
		"src/":       names[1:3],
		"./src":      names[1:3],
		"./src//**":  names[1:3],
		"./src/*.go": names[1:2],
		"./main.go":  names[:1],
		".":          names,
		"./":         names,
	} {
		if got := (Surface{Paths: []string{glob}}).Among(names); !slices.Equal(got, want) {
			t.Errorf("%q covers %q, want %q", glob, got, want)
		}
	}
}

func TestTheQuickMatchersAgreeWithTheGeneralOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	join := func(elements ...string) string {
		chosen := make([]string, 1+random.IntN(3))
		for i := range chosen {
			chosen[i] = elements[random.IntN(len(elements))]
		}
		return strings.Join(chosen, "/")
	}
	for range 50_000 {
		glob, name := join("**", "**", "*", "*.go", "*.{c,go}", "a", "a.go", "b?", "{a,b.c}"), join("a", "a.go", "b.c", "ba", ".go")
		want := doublestar.MatchUnvalidated(glob, name)
		for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
			want = want || doublestar.MatchUnvalidated(glob, folder)
		}
		// The library lets "x/**" match x itself only for some x. No file is also a folder, so either answer will do.
		if got := Matcher(Surface{Paths: []string{glob}})(name); got != want && !strings.HasSuffix(glob, "/**") {
			t.Fatalf("%q on %q: got %t", glob, name, got)
		}
	}
}
