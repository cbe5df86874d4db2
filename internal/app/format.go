package app

import (
	"context"
	"fmt"
	"os"

	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/internal/ide"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/internal/write"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/modality/syntax"
)

// Formatting is one file as it is saved and as it is laid out.
type Formatting struct {
	Path          string // as the user typed it, or under the folder they typed
	Before, After string
}

// FormatFiles lays out the files, and the .modality files under the folders, among paths. It writes nothing. A file
// that cannot be formatted is among the problems, and does not stop the others.
func FormatFiles(ctx context.Context, paths []string) (files []Formatting, problems []error) {
	seen := map[string]bool{}
	visit := func(path string) error {
		if resolved := pathset.Real(FromCurrentFolder(path)); !seen[resolved] {
			seen[resolved] = true
			if file, err := formatFile(path); err != nil {
				problems = append(problems, err)
			} else {
				files = append(files, file)
			}
		}
		return context.Cause(ctx)
	}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err == nil && !info.IsDir() {
			err = visit(path)
		} else if err == nil {
			err = ide.Walk(path, func(path string) error {
				if !project.IsModality(path) {
					return nil
				}
				return visit(path)
			})
		}
		if err != nil {
			problems = append(problems, err)
		}
	}
	return files, problems
}

func formatFile(path string) (Formatting, error) {
	before, err := workspace.ReadFile(path)
	if err != nil {
		return Formatting{}, err
	}
	after, findings := syntax.Format(before)
	if len(findings) > 0 {
		line, column := text.NewLines(before).Position(findings[0].Range.Start)
		return Formatting{}, fmt.Errorf("%s:%d:%d: error: %s [%s]", path, line, column, findings[0].Message, findings[0].Code)
	}
	return Formatting{Path: path, Before: before, After: after}, nil
}

// WriteFormatted saves all the files or none. It refuses if one has changed since it was read.
func (a *App) WriteFormatted(ctx context.Context, files []Formatting) (write.Result, error) {
	request := write.Request{Source: "formatting", AllowOutside: true}
	for _, file := range files {
		request.Files = append(request.Files, write.File{Path: FromCurrentFolder(file.Path), Content: file.After, Was: &file.Before})
	}
	return a.Writer().Write(ctx, request)
}
