package contract

import (
	"slices"
	"testing"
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
		if got := (Surface{Paths: []string{glob}}).among(names); !slices.Equal(got, want) {
			t.Errorf("%q covers %q, want %q", glob, got, want)
		}
	}
}
