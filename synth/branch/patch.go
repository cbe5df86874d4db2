package branch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/lazy"
)

const maxPatchBytes = 64 << 20

// applyPatch applies the diffs of a file in turn, as `git am` does. One `git apply` of a series would lose an edit to a
// file that a later diff renames.
func (m *merger) applyPatch(ctx context.Context, file string) (result, error) {
	content, err := readPatch(file)
	if err != nil {
		return result{}, err
	}
	diffs, err := m.splitSeries(ctx, content)
	if err != nil {
		return result{}, unusable("it cannot be read as mail: %s", gist(err))
	}
	if len(diffs) == 0 {
		return result{}, unusable("it holds no diff")
	}
	applied := result{tree: m.workspace}
	for _, diff := range diffs {
		if applied, err = m.applyDiff(ctx, applied, diff); err != nil {
			return result{}, err
		}
	}
	return applied, nil
}

// readPatch also takes the UTF-16 that PowerShell makes of `git diff > file`.
func readPatch(name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", fmt.Errorf("the patch cannot be read: %w", err)
	}
	defer file.Close()
	decoded := transform.NewReader(file, unicode.BOMOverride(encoding.Nop.NewDecoder()))
	content, err := io.ReadAll(io.LimitReader(decoded, maxPatchBytes+1))
	switch {
	case err != nil:
		return "", fmt.Errorf("the patch cannot be read: %w", err)
	case len(content) > maxPatchBytes:
		return "", unusable("it is larger than the limit of %d MiB for a patch", maxPatchBytes>>20)
	}
	return string(content), nil
}

var (
	mailHeaders = lazy.Regexp(`\A\s*(?:[^\r\n]+\r?\n)*?From[ :]`)
	commitLine  = lazy.Regexp(`(?m)^commit [0-9a-f]{40}`)
	diffStart   = lazy.Regexp(`(?m)^(diff --git |@@ -\d)`)
)

// splitSeries returns a diff for each mail, or each commit of a log. A cover letter has none.
func (m *merger) splitSeries(ctx context.Context, content string) (diffs []string, err error) {
	if mailHeaders().MatchString(content) {
		diffs, err = m.splitMail(ctx, strings.TrimLeft(content, " \r\n"))
	} else {
		diffs = commitLine().Split(content, -1)
	}
	return slices.DeleteFunc(diffs, func(diff string) bool { return !diffStart().MatchString(diff) }), err
}

// splitMail has git undo what mail does to a text, such as quoted-printable.
func (m *merger) splitMail(ctx context.Context, mailbox string) (diffs []string, err error) {
	s := m.in(m.top)
	folder := s.index + "-mail"
	if err := os.Mkdir(folder, 0o700); err != nil {
		return nil, err
	}
	if _, err := s.feed(ctx, mailbox, "mailsplit", "-b", "-d9", "--keep-cr", "-o"+folder); err != nil {
		return nil, err
	}
	mails, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	message, body := filepath.Join(folder, "message"), filepath.Join(folder, "body")
	for _, entry := range mails {
		mail, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		if err != nil {
			return nil, err
		}
		if _, err := s.feed(ctx, string(mail), "mailinfo", "-n", message, body); err != nil {
			return nil, err
		}
		diff, err := os.ReadFile(body)
		if err != nil {
			return nil, err
		}
		diffs = append(diffs, string(diff))
	}
	return diffs, nil
}

// applyDiff merges where the repository has the files that the diff was made from. It takes the first reading of the
// diff that applies cleanly, or else the first that conflicts.
func (m *merger) applyDiff(ctx context.Context, onto result, diff string) (result, error) {
	var conflicted result
	var refusal error
	for _, reading := range lineEndingsOf(diff) {
		options := []string{"--whitespace=nowarn", stripOption(reading)}
		if lacksContext(reading) {
			options = append(options, "--unidiff-zero")
		}
		for _, path := range onto.conflicts { // these stay as the workspace has them
			options = append(options, "--exclude="+globCharacter().ReplaceAllString(path, `\$0`))
		}
		for _, start := range m.startsOf(ctx, reading, options) {
			s := m.in(m.top)
			if _, err := s.run(ctx, "read-tree", onto.tree); err != nil {
				return result{}, err
			}
			_, refused := s.feed(ctx, reading, append([]string{"apply", "--cached", "--3way", "--directory=" + start}, options...)...)
			conflicts, err := dropUnmerged(ctx, s)
			if err != nil {
				return result{}, err
			}
			refusal = cmp.Or(refusal, refused)
			if refused != nil && (conflicts == nil || conflicted.tree != "") {
				continue
			}
			tree, err := s.object(ctx, "write-tree")
			applied := result{tree, slices.Concat(onto.conflicts, conflicts)}
			if refused == nil || err != nil {
				return applied, err
			}
			conflicted = applied
		}
	}
	if conflicted.tree != "" {
		return conflicted, nil
	}
	return result{}, unusable("it does not apply: %s", gist(refusal))
}

var (
	globCharacter = lazy.Regexp(`[\\*?[]`)
	headerInCRLF  = lazy.Regexp(`(?m)^(?:diff --git |--- .*\r\n\+\+\+ ).*\r$`)
)

// lineEndingsOf returns the ways to read a diff, the likelier first. No tool ends a header with CRLF, so where one does,
// every line gained its CR in transit. Otherwise the CRs may be a checkout's, of files that git keeps with LF.
func lineEndingsOf(diff string) []string {
	if !strings.HasSuffix(diff, "\n") { // lost in copying
		diff = strings.TrimSuffix(diff, "\r") + "\n"
	}
	readings := slices.Compact([]string{diff, strings.ReplaceAll(diff, "\r\n", "\n")})
	if headerInCRLF().MatchString(diff) {
		slices.Reverse(readings)
	}
	return readings
}

var (
	bareInsertion   = lazy.Regexp(`(?m)^@@ -[1-9]\d*,0 `)
	hunkWithContext = lazy.Regexp(`(?m)^@@ .*\n(?:[-+\\].*\n)* `)
)

// lacksContext recognises `diff -U0`. Unless git is told, it takes a hunk with nothing after it to end the file.
func lacksContext(diff string) bool {
	return bareInsertion().MatchString(diff) || !hunkWithContext().MatchString(diff)
}

var (
	gitHeader   = lazy.Regexp(`(?m)^diff --git (.*?)\r?\n(?:(?:old mode|new mode|similarity index) .*\n)*(?:(?:rename|copy) from (.*?)\r?\n)?`)
	plainHeader = lazy.Regexp(`(?m)^--- "?([^/\t\r\n]*).*\n\+\+\+ "?([^/\t\r\n]*)(/?)`)
)

// stripOption says whether the paths start with a folder such as a/ or b/, which is no part of them.
func stripOption(diff string) string {
	prefixed := true
	if header := gitHeader().FindStringSubmatch(diff); header != nil {
		names, source := header[1], header[2]
		half := names[:len(names)/2]
		prefixed = names != half+" "+half && !strings.HasPrefix(names, source+" ")
	} else if header := plainHeader().FindStringSubmatch(diff); header != nil {
		from, to, inFolder := header[1], header[2], header[3] != "" // /dev/null starts with nothing
		prefixed = from == "a" && to == "" || from == "" && to == "b" || inFolder && from != "" && to != "" && from != to
	}
	if prefixed {
		return "-p1"
	}
	return "-p0"
}

// startsOf returns the folders at which a patch's paths may start, the likelier first: the repository's top, as git writes
// them, and the root.
func (m *merger) startsOf(ctx context.Context, diff string, options []string) []string {
	if m.prefix == "" {
		return []string{""}
	}
	listed, _ := m.in(m.top).feed(ctx, diff, append([]string{"apply", "--numstat", "-z"}, options...)...) // applying it says what is wrong
	if strings.Contains(listed, "\t"+m.prefix) {
		return []string{"", m.prefix}
	}
	return []string{m.prefix, ""}
}

// dropUnmerged takes the paths that conflict out of the index, so that a tree can be made of the rest.
func dropUnmerged(ctx context.Context, s session) (paths []string, err error) {
	output, err := s.run(ctx, "ls-files", "-z", "--unmerged")
	if err != nil || output == "" {
		return nil, err
	}
	for _, record := range git.Split(output) {
		_, path, _ := strings.Cut(record, "\t")
		paths = append(paths, path)
	}
	paths = slices.Compact(paths)
	_, err = s.feed(ctx, strings.Join(paths, "\x00"), "update-index", "--force-remove", "-z", "--stdin")
	return paths, err
}

// gist returns git's last complaint, which is the one that ended it.
func gist(err error) string {
	refusal, ok := errors.AsType[*git.Error](err)
	if !ok {
		return err.Error()
	}
	_, last, _ := strings.Cut(refusal.Stderr[max(strings.LastIndex(refusal.Stderr, "error: "), 0):], ": ")
	last, _, _ = strings.Cut(cmp.Or(last, refusal.Stderr), "\n")
	return last
}
