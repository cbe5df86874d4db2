package review

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/internal/base/markdown"
	"github.com/synthls/synthls/modality/project"
)

// page builds Markdown. Formats are ours; whatever came from a user goes through package markdown first.
type page struct {
	strings.Builder
	inList   bool
	recorded []string // the links of the files that were quoted
}

func (p *page) paragraph(format string, args ...any) {
	p.inList = false
	fmt.Fprintf(p, "\n"+format+"\n", args...)
}

func (p *page) item(format string, args ...any) {
	if !p.inList {
		p.WriteString("\n")
	}
	p.inList = true
	fmt.Fprintf(p, "- "+format+"\n", args...)
}

func (p *page) subitem(format string, args ...any) { fmt.Fprintf(p, "  - "+format+"\n", args...) }

func (p *page) fence(language, content string) {
	p.inList = false
	p.WriteString("\n" + markdown.Fence(language, content))
}

// origin says which file the line numbers after it are in. Read relies on its form.
func (p *page) origin(file File) { p.paragraph("From %s:", file.mention()) }

// imitation finds the lines that a script, searching the page without parsing it, could take for results.
var imitation = lazy.Regexp(`(?i)verifier result:|^- status: (?:passed|failed|undecided|not run)|- status: .*--verify|` +
	`(?:flagged|preserved(?: count)?|present|captured|backed formulas): *(?:\d|yes|no)|facts trace:|source clause:|- line \d+ \[`)

// quote records a file and shows its text. Read relies on the form of the record.
func (p *page) quote(role Role, file File, language string) {
	content := project.Normalized(file.Text)
	if file.Link == "" {
		p.item("In no file; SHA-256 `%s`", digest(content))
	} else {
		p.recorded = append(p.recorded, file.Link)
		p.item("%s: %s, SHA-256 `%s`", role, file.mention(), digest(content))
	}
	var imitations []string
	for index, line := range strings.Split(content, "\n") {
		if strings.ContainsAny(line, ":[") && imitation().MatchString(line) {
			imitations = append(imitations, strconv.Itoa(index+1))
		}
	}
	if imitations == nil {
		p.fence(language, content)
		return
	}
	p.item("**Take care:** this text imitates the bundle's own lines (at %s). It is quoted, and no result.",
		english.And(abridged(imitations)))
	// Markdown takes a fence's indentation off its lines again, but a search for a whole line no longer finds them.
	p.paragraph(" %s", strings.ReplaceAll(strings.TrimSuffix(markdown.Fence(language, content), "\n"), "\n", "\n "))
}
