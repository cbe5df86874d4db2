package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/internal/write"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/modality/review"
)

// finish writes the witness and the bundle together, so that neither is ever left without the other.
func (j *reviewJob) finish(ctx context.Context, r *review.Review, witnessPath string) (*ModelReport, error) {
	report := newModelReport(r)
	request := write.Request{Source: "witness model", AllowOutside: !j.paired}
	if r.Witness == "" {
		witnessPath = ""
	}
	if witnessPath != "" {
		if err := j.addOutput(&request, witnessPath, r.Witness); err != nil {
			return report, err
		}
	}
	if j.Bundle != "" {
		bundle, err := r.Bundle(ctx)
		if err != nil {
			return nil, err
		}
		request.Source = "review bundle"
		if err := j.addOutput(&request, j.Bundle, bundle); err != nil {
			return report, err
		}
	}
	if request.Files == nil {
		return report, nil
	}
	result, err := j.app.Writer().Write(ctx, request)
	if err != nil {
		return report, err
	}
	result.Warnings = append(result.Warnings, j.rescued...)
	report.Write = &result
	if witnessPath != "" {
		report.WitnessPath = j.describe(witnessPath).Name
	}
	if j.Bundle != "" {
		report.BundlePath = j.describe(j.Bundle).Name
	}
	return report, nil
}

// addOutput adds a file to the write. One that the user named is replaced, as an earlier "passed" must not outlive a
// failing run, but what a person wrote in it is copied first.
func (j *reviewJob) addOutput(request *write.Request, path, content string) error {
	if err := j.refuseOutput(path); err != nil {
		return err
	}
	if !j.paired {
		expendable, err := j.claim(path, isExpendable)
		if err == nil && !expendable {
			err = j.rescue(path)
		}
		if err != nil {
			return err
		}
	}
	was, claimed := j.claimed[path]
	request.Files = append(request.Files, write.File{Path: FromCurrentFolder(path), Content: content, Was: was, New: claimed && was == nil})
	return nil
}

// refuseOutput keeps an output out of any commit log, and off what the review reads.
func (j *reviewJob) refuseOutput(path string) error {
	named := FromCurrentFolder(path)
	target := pathset.Real(named)
	inLog := project.InLog(named) || project.InLog(target)
	covers := func(input string) bool { return workspace.Contains(pathset.Real(input), target) }
	for _, contract := range j.in.loaded {
		inLog = inLog || covers(filepath.Join(contract.Layout.Folder, project.LogFolder))
		if slices.ContainsFunc(project.StatePaths(j.in.source, contract.Layout), covers) {
			return fmt.Errorf("%s is in state/, which is an input of this review and would be posted; put the output elsewhere", path)
		}
	}
	switch {
	case inLog:
		return fmt.Errorf("%s is in a commit log, which only `modal` writes; give the output a file of its own", path)
	case j.isInput(named):
		return fmt.Errorf("%s is an input of this review, and would be lost; give the output a file of its own", path)
	}
	return nil
}

func (j *reviewJob) rescue(path string) error {
	copied, err := writeCopy(filepath.Join(j.app.Config().DataDirectory, "replaced"), filepath.Base(path), *j.claimed[path])
	if err != nil {
		return fmt.Errorf("nothing was written, as no copy of %s could be kept: %w", path, err)
	}
	j.rescued = append(j.rescued, fmt.Sprintf("Someone had written or edited %s; their text is kept in %s", path, copied))
	return nil
}

func writeCopy(folder, name, content string) (path string, err error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(folder, time.Now().Format("2006-01-02-")+"*-"+strings.ReplaceAll(name, "*", "_"))
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(content)
	return file.Name(), errors.Join(err, file.Sync(), file.Close())
}

func isExpendable(content string) bool {
	return strings.TrimSpace(strings.TrimPrefix(content, text.BOM)) == "" ||
		review.IsUntouchedWitness(content) || review.IsUntouchedBundle(content)
}

// claim notes what an output holds now, so that the write is refused if that changes meanwhile. It reports whether
// the file is absent or untouched, both on disk and in the editor.
func (j *reviewJob) claim(path string, isUntouched func(string) bool) (bool, error) {
	if j.claimed == nil {
		j.claimed = map[string]*string{}
	}
	untouched := true
	if buffer := j.Snapshot.Buffer(path); buffer != nil && j.Snapshot.Unsaved(path) {
		untouched = isUntouched(buffer.Text)
	}
	saved, err := workspace.ReadFile(FromCurrentFolder(path))
	if errors.Is(err, fs.ErrNotExist) {
		j.claimed[path] = nil
		return untouched, nil
	}
	j.claimed[path] = &saved
	return untouched && isUntouched(saved), err
}
