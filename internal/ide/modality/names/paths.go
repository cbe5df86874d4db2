package names

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/lazy"
)

// Move gives a path, and all that lies below it, another name.
type Move struct{ From, To string }

// Apply returns a path's new name, and whether it has one.
func (m Move) Apply(name string) (string, bool) {
	if !isWithin(name, m.From) {
		return name, false
	}
	return m.To + name[len(m.From):], true
}

func (m Move) ofMention(mention Mention) (string, bool) {
	name, moves := m.Apply(mention.Text)
	return name, moves && mention.Kind == Path
}

func isWithin(name, folder string) bool { return name == folder || strings.HasPrefix(name, folder+"/") }

var (
	wholePath = lazy.Regexp(`^(?:/[\w.$!-]+)+$`)
	// The validator gives these folders a meaning.
	reservedFolders = []string{"/model", "/rules", "/oracles", "/reposts"}
)

// newMove takes the rename of a path with a variable for that of the folder above the variable.
func newMove(from, to string) (Move, error) {
	if !wholePath().MatchString(to) {
		return Move{}, fmt.Errorf("%q is no path: one starts with / and has letters, digits and _ . / $ ! -", to)
	}
	folder, rest := aboveVariable(from)
	newFolder, newRest := aboveVariable(to)
	switch {
	case rest != newRest || folder == "" || newFolder == "":
		return Move{}, errors.New("a path variable stands for many paths, so only the folder above one can be renamed")
	case strings.HasSuffix(folder, "/"):
		return Move{}, fmt.Errorf("nothing lies under %s, as it ends in a slash; remove that first", from)
	case path.Ext(folder) != path.Ext(newFolder):
		return Move{}, fmt.Errorf("a path's ending is the type of its value, and %s would change that of %s", to, from)
	case isWithin(folder, newFolder) || isWithin(newFolder, folder):
		return Move{}, fmt.Errorf("of %s and %s, one lies under the other", folder, newFolder)
	}
	for _, reserved := range reservedFolders {
		if isWithin(folder, reserved) != isWithin(newFolder, reserved) {
			return Move{}, fmt.Errorf("the folder %s has a meaning of its own in Modality", reserved)
		}
	}
	return Move{folder, newFolder}, nil
}

// aboveVariable parts a path before its first variable, or its first placeholder if it is a source fact's.
func aboveVariable(name string) (folder, rest string) {
	at := strings.IndexAny(name, "${")
	if at < 0 {
		return name, ""
	}
	at = strings.LastIndexByte(name[:at], '/')
	return name[:max(at, 0)], name[max(at, 0):]
}

// clash returns how the move would change what another path of the contract covers, or nil.
func (m Move) clash(mention Mention) error {
	other := mention.Text
	folder, rest := aboveVariable(other)
	switch {
	case mention.Kind != Path || isWithin(folder, m.From):
		return nil
	case isWithin(folder, m.To):
		return fmt.Errorf("already has the path %s, and the two would become one", other)
	case strings.Contains(rest, "$") && slices.ContainsFunc([]string{m.From, m.To}, func(end string) bool { return isWithin(end, folder) }):
		return fmt.Errorf("has %s, whose variable ties the names under %s to others", other, folder+"/")
	case rest != "":
		return nil
	case isWithin(m.From, other) && !isWithin(m.To, other):
		return fmt.Errorf("speaks of %s, which would no longer cover it; to move the whole folder, rename that", other)
	case isWithin(m.To, other) && !isWithin(m.From, other):
		return fmt.Errorf("speaks of %s, which would then cover it", other)
	}
	return nil
}
