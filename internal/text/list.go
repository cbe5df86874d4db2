package text

import (
	"fmt"
	"strings"
)

// ListSome names the first few of what may be thousands, and counts the rest.
func ListSome(names []string) string {
	const shown = 10
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
