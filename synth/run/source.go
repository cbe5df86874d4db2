package run

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/synth/capture"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/spec/specrules"
)

func (t *trial) readSource(ctx context.Context) (err error) {
	t.source, err = capture.Read(ctx, capture.Options{Root: t.Root, DataDir: t.DataDir, Request: t.request, Limits: t.limits,
		IgnoredFolders: t.report.Origin == report.OriginCompare})
	if err != nil {
		return err
	}
	t.report.SourcePaths, t.report.OraclePaths, t.report.TestPaths = t.source.Source, t.source.Oracle, t.source.Tests
	t.report.Source, t.report.SourceDigest = t.source.Captured, capture.Digest(t.source.Captured)
	t.report.Links, t.report.NotMeasured = t.source.Links, t.source.Dependencies
	t.retention.Dependencies = t.source.Installed(t.request)
	t.warnOfCapture(os.DirFS(t.Root))
	return t.source.CheckHardLinks(t.mayChange)
}

func (t *trial) warnOfCapture(workspace fs.FS) {
	leftOut := slices.Concat(t.request.ExcludePaths, t.source.Dependencies)
	if omitted := pathset.Omitted(workspace, t.source.All(), leftOut...); len(omitted) > 0 {
		t.warn("no check sees these files, which are left out beside captured Go code: %s", english.Some(omitted))
	}
	mutable := slices.DeleteFunc(t.source.All(), func(path string) bool { return !t.mayChange(path) })
	judges := specrules.NewJudges(mutable, t.request.TestPaths)
	for _, check := range t.request.Checks {
		if _, warning := judges.Mutable(check.Command); warning != "" && !check.PerTest {
			t.warn("check %q %s", check.ID, warning)
		}
	}
	for _, path := range t.Unsaved {
		if t.source.Has(path) {
			t.warn("%s has unsaved changes; the run measures the file on disk", path)
		}
	}
}

func (t *trial) mayChange(path string) bool {
	return t.rules.Mutation.Covers(path) && !t.rules.Oracle.Covers(path)
}

func (t *trial) warn(format string, args ...any) {
	warning := fmt.Sprintf(format, args...)
	t.report.Warnings = append(t.report.Warnings, warning)
	if t.Warn != nil {
		t.Warn(warning)
	}
}
