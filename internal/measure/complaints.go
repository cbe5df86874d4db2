package measure

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

// complaints reads a command's output for signs that its isolation stood in its way.
type complaints struct {
	words  [][]byte
	blames func(line string) bool
	tail   []byte // the end of the last chunk, in case a line goes on
	first  string // the first line that counts
}

const longestComplaint = 1 << 10

var (
	mountErrors   = bytes.Split([]byte("EXDEV|ross-device link|EBUSY|resource busy|EOVERFLOW|too large for defined data type"), []byte("|"))
	refusalErrors = bytes.Split([]byte("ermission denied|peration not permitted|EACCES|EPERM|no new privileges"), []byte("|"))
	absolutePath  = regexp.MustCompile(`(?:^|[\s'"‘=(]|file://)(/[^\s'"’:,)]+)`)
)

func (i *isolation) newComplaints() *complaints {
	if i.Means == Namespaces {
		return &complaints{words: mountErrors, blames: func(string) bool { return true }}
	}
	return &complaints{words: refusalErrors, blames: func(line string) bool {
		for _, folder := range i.cell.Hidden {
			if (moves{{folder, ""}}).inText(line) != line {
				return true
			}
		}
		for _, match := range absolutePath.FindAllStringSubmatch(line, -1) {
			if i.cell.Refuses(match[1]) {
				return true
			}
		}
		return i.Means != Canary && (strings.Contains(line, "no new privileges") || strings.Contains(line, "sandbox_apply"))
	}}
}

func (c *complaints) Write(chunk []byte) (int, error) {
	if c.first != "" {
		return len(chunk), nil
	}
	text := append(c.tail, chunk...)
	if slices.ContainsFunc(c.words, func(word []byte) bool { return bytes.Contains(text, word) }) {
		for line := range bytes.Lines(text) {
			if slices.ContainsFunc(c.words, func(word []byte) bool { return bytes.Contains(line, word) }) && c.blames(string(line)) {
				c.first = strings.ToValidUTF8(string(bytes.TrimSpace(line[:min(len(line), longestComplaint)])), "")
				break
			}
		}
	}
	start := max(bytes.LastIndexByte(text, '\n')+1, len(text)-longestComplaint)
	c.tail = append(text[:0], text[start:]...)
	return len(chunk), nil
}
