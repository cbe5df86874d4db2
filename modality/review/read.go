package review

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/internal/base/manifest"
	"github.com/synthls/synthls/internal/base/markdown"
	"github.com/synthls/synthls/internal/base/text"
)

// Range is a half-open interval of bytes.
type Range = diag.Range

// Role says what a file was to a review.
type Role string

// The roles, as bundles spell them.
const (
	SourceFile  Role = "Source file"
	RuleFile    Role = "Rule file"
	ModelFile   Role = "Model file"
	WitnessFile Role = "Witness file"
)

// Index is what a written bundle says of other files. Its ranges are in the bundle.
type Index struct {
	Records   []Record
	Citations []Citation
	LeftOut   []string // the links of files that belonged with the rules, and were not reviewed
	// Folder is nil unless a folder's contract was reviewed. Bundles of earlier releases have none.
	Folder *Folder
	// Theory is the one that the configuration chose, or "" if the bundle does not say.
	Theory      string
	TheoryRange Range
	// Digest identifies the bundle's own text.
	Digest string

	quoted map[string]bool // by digest
}

// Quotes reports whether a text is that of one of the Records.
func (i Index) Quotes(content string) bool { return i.quoted[digest(content)] }

// Folder is the contract that a bundle is of.
type Folder struct {
	Link string
	// Partial says that the outcome rests on only some of its Modality files, and the manifest leaves out the others.
	Partial  bool
	Manifest manifest.Manifest

	ranges map[string]Range // by path; that of the folder itself is under ""
}

// RangeOf returns where the bundle records a path of the manifest, or else where it names the folder.
func (f *Folder) RangeOf(path string) Range { return cmp.Or(f.ranges[path], f.ranges[""]) }

func (f *Folder) add(link, digest string, at Range) {
	name, _ := filepath.Rel(filepath.FromSlash(f.Link), filepath.FromSlash(link)) // a mangled link matches no file
	name = filepath.ToSlash(name)
	f.Manifest, f.ranges[name] = append(f.Manifest, manifest.Entry{Path: name, Mode: manifest.Regular, Digest: digest}), at
}

// Record is a file that the bundle was made from.
type Record struct {
	Range Range
	Role  Role
	Link  string // a slash-separated path, relative to the bundle's folder

	digest string
}

// Matches reports whether content is still what was reviewed.
func (r Record) Matches(content string) bool { return digest(content) == r.digest }

// Citation is a mention of one line of a file.
type Citation struct {
	Range Range
	Link  string
	Line  int // 1-based
}

const linkPattern = "\\[`.*`\\]\\(([^()\\s]+)\\)"

var (
	recordLine  = lazy.Regexp(`^- (\w+ file): (` + linkPattern + "), SHA-256 `([0-9a-f]{64})`$")
	leftOutLine = lazy.Regexp(`^- Left out: ` + linkPattern + ` `)
	folderLine  = lazy.Regexp(`^- (` + wholeFolder + `|` + partFolder + `) (\[this folder\]\(([^()\s]+)\))$`)
	entryLine   = lazy.Regexp(`^  - (` + linkPattern + "), SHA-256 `([0-9a-f]{64})`$")
	theoryLine  = lazy.Regexp("^- Configured theory: `(\\w+)`$")
	// A line such as "From [file](link):" says which file the line numbers after it are in.
	originLine   = lazy.Regexp(`^(?:From|Against) (?:.*` + linkPattern + `|.*):$`)
	citationLine = lazy.Regexp(`^ *(?:-|\d+\.) (?:[A-Z][a-z]+ (?:on )?)?([Ll]ine (\d{1,9}))\b`)
)

// Read indexes a bundle. It passes over quoted text, which may imitate any line.
func Read(bundle string) Index {
	index := Index{Digest: manifest.Sum(bundle), quoted: map[string]bool{}}
	var fence, origin string
	lines := text.NewLines(bundle)
	for number := range lines.Count() {
		at := lines.Range(number)
		line := at.In(bundle)
		within := func(found []int, group int) Range {
			return Range{Start: at.Start + found[2*group], End: at.Start + found[2*group+1]}
		}
		if fence != "" {
			if strings.HasPrefix(line, fence) {
				fence = ""
			}
		} else if strings.HasPrefix(strings.TrimPrefix(line, " "), "```") {
			fence = strings.TrimSuffix(line, strings.TrimLeft(line, " `"))
		} else if found := recordLine().FindStringSubmatchIndex(line); found != nil {
			index.Records = append(index.Records, Record{
				Range: within(found, 2), Role: Role(within(found, 1).In(bundle)),
				Link: markdown.LinkPath(within(found, 3).In(bundle)), digest: within(found, 4).In(bundle),
			})
			index.quoted[within(found, 4).In(bundle)] = true
		} else if found := folderLine().FindStringSubmatchIndex(line); found != nil {
			index.Folder = &Folder{
				Link: markdown.LinkPath(within(found, 3).In(bundle)), Partial: within(found, 1).In(bundle) == partFolder,
				ranges: map[string]Range{"": within(found, 2)},
			}
		} else if found := entryLine().FindStringSubmatchIndex(line); found != nil && index.Folder != nil {
			index.Folder.add(markdown.LinkPath(within(found, 2).In(bundle)), within(found, 3).In(bundle), within(found, 1))
		} else if found := theoryLine().FindStringSubmatchIndex(line); found != nil {
			index.Theory, index.TheoryRange = within(found, 1).In(bundle), within(found, 1)
		} else if found := leftOutLine().FindStringSubmatch(line); found != nil {
			index.LeftOut = append(index.LeftOut, markdown.LinkPath(found[1]))
		} else if found := originLine().FindStringSubmatch(line); found != nil {
			origin = markdown.LinkPath(found[1])
		} else if found := citationLine().FindStringSubmatchIndex(line); found != nil && origin != "" {
			cited, _ := strconv.Atoi(within(found, 2).In(bundle)) // the pattern allows nine digits
			index.Citations = append(index.Citations, Citation{Range: within(found, 1), Link: origin, Line: cited})
		}
	}
	if index.Folder != nil {
		index.Folder.Manifest = manifest.New(index.Folder.Manifest...)
	}
	return index
}
