package measure

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/internal/base/sandbox"
)

// complaints reads a command's output for signs that its isolation stood in its way.
type complaints struct {
	denial sandbox.Denial
	// unworkable is the first line which shows that the command cannot work under the means at all, and refused the first
	// that tells of a path which was kept from it.
	unworkable, refused string

	unworkableWords, refusalWords [][]byte
	tail                          []byte // the end of the last chunk, in case a line goes on
}

const longestComplaint = 1 << 10

func words(list string) [][]byte { return bytes.Split([]byte(list), []byte("|")) }

var (
	// A file cannot be renamed from one mount to another, and a mounted folder cannot be removed.
	mountErrors = words("EXDEV|ross-device link|EBUSY|resource busy|EOVERFLOW|too large for defined data type")
	// A denial lets no program gain rights or set up a sandbox, as sudo, snaps, rootless containers and Swift's build do.
	rightsErrors  = words(`"no new privileges" flag|snap-confine|newuidmap|sandbox_apply`)
	refusalErrors = words("ermission denied|peration not permitted|EACCES|EPERM")

	absolutePath = lazy.Regexp(`(?:^|[\s'"‘=(]|file://)(/[^\s'"’:,)]+)`)
)

func (i *isolation) newComplaints() *complaints {
	switch i.Means {
	case Namespaces:
		return &complaints{unworkableWords: mountErrors}
	case Canary:
		return &complaints{}
	}
	return &complaints{denial: i.cell.Denial, unworkableWords: rightsErrors, refusalWords: refusalErrors}
}

func (c *complaints) Write(chunk []byte) (int, error) {
	c.tail = append(c.tail, chunk...)
	if c.unworkable == "" {
		c.unworkable = firstLine(c.tail, c.unworkableWords, func(string) bool { return true })
	}
	if c.refused == "" {
		c.refused = firstLine(c.tail, c.refusalWords, c.namesDeniedPath)
	}
	start := max(bytes.LastIndexByte(c.tail, '\n')+1, len(c.tail)-longestComplaint)
	c.tail = append(c.tail[:0], c.tail[start:]...)
	return len(chunk), nil
}

func firstLine(output []byte, words [][]byte, counts func(line string) bool) string {
	hasWord := func(part []byte) bool {
		return slices.ContainsFunc(words, func(word []byte) bool { return bytes.Contains(part, word) })
	}
	if !hasWord(output) {
		return ""
	}
	for line := range bytes.Lines(output) {
		if hasWord(line) && counts(string(line)) {
			return strings.ToValidUTF8(string(bytes.TrimSpace(line[:min(len(line), longestComplaint)])), "")
		}
	}
	return ""
}

func (c *complaints) namesDeniedPath(line string) bool {
	for _, folder := range c.denial.Hidden { // its path may have spaces, at which the pattern stops
		if (moves{{folder, "?"}}).inText(line) != line {
			return true
		}
	}
	return slices.ContainsFunc(absolutePath().FindAllStringSubmatch(line, -1), func(match []string) bool {
		return c.denial.Refuses(filepath.Clean(match[1]))
	})
}
