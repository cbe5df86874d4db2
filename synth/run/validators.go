package run

import (
	"context"
	"errors"
	"fmt"
	"go/format"
	"go/parser"
	"go/token"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/synthls/synthls/internal/base/manifest"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/synth/capture"
	"github.com/synthls/synthls/synth/internal/userschema"
	"github.com/synthls/synthls/synth/spec"
)

// File is a captured file's root-relative path and text.
type File struct{ Path, Text string }

// Files is a candidate's version of the workspace: the captured files with its changes. Paths are root-relative.
type Files struct {
	Written, Deleted []string
	Read             func(path string) (string, error)
}

// ModelChecker checks the models of one file against rule files, within the contract that the candidate's files make.
// It returns a finding for each thing that fails, or an error if it cannot tell.
type ModelChecker func(ctx context.Context, model File, rules []File, files Files) (findings []string, err error)

// examiner returns what is wrong with a file, or an error if it cannot tell.
type examiner func(context.Context, *state, File) (findings []string, err error)

func undecided(cause error) examiner {
	return func(context.Context, *state, File) ([]string, error) { return nil, cause }
}

// examinerFor takes schemas and rules from the capture, where no candidate can weaken them.
func (t *trial) examinerFor(declared spec.Validator) examiner {
	switch declared.Kind {
	case spec.GoParse:
		return examineGoSyntax
	case spec.GoFormat:
		return examineGoFormat
	case spec.JSON:
		return examineJSON
	case spec.JSONSchema:
		return schemaExaminer(t.source, declared.SchemaPath)
	case spec.Modality:
		return t.modelExaminer(declared.RulePaths)
	}
	return undecided(fmt.Errorf("no validator is called %q", declared.Kind))
}

func examineGoSyntax(_ context.Context, _ *state, file File) ([]string, error) {
	if _, err := parser.ParseFile(token.NewFileSet(), file.Path, file.Text, parser.SkipObjectResolution); err != nil {
		return []string{err.Error()}, nil
	}
	return nil, nil
}

func examineGoFormat(ctx context.Context, s *state, file File) ([]string, error) {
	// format.Source also takes fragments, which are not Go files.
	if findings, _ := examineGoSyntax(ctx, s, file); findings != nil {
		return findings, nil
	}
	content := strings.ReplaceAll(strings.TrimPrefix(file.Text, text.BOM), "\r\n", "\n")
	formatted, err := format.Source([]byte(content))
	if err != nil || string(formatted) == content {
		return nil, err
	}
	same := 0
	for same < min(len(content), len(formatted)) && content[same] == formatted[same] {
		same++
	}
	return []string{findingAt(File{file.Path, content}, same, "gofmt would change this line")}, nil
}

// examineJSON also finds repeated keys, on whose meaning readers of JSON disagree.
func examineJSON(_ context.Context, _ *state, file File) ([]string, error) {
	file.Text = strings.TrimPrefix(file.Text, text.BOM)
	decoder := jsontext.NewDecoder(strings.NewReader(file.Text))
	err := decoder.SkipValue()
	end := int(decoder.InputOffset())
	var syntax *jsontext.SyntacticError
	switch {
	case errors.As(err, &syntax):
		return []string{findingAt(file, int(syntax.ByteOffset), "invalid JSON: "+syntax.Err.Error())}, nil
	case err != nil:
		return []string{findingAt(file, end, "invalid JSON: the file has no value")}, nil
	}
	if rest := strings.TrimLeft(file.Text[end:], " \t\r\n"); rest != "" {
		return []string{findingAt(file, len(file.Text)-len(rest), "invalid JSON: text follows the value")}, nil
	}
	return nil, nil
}

func findingAt(file File, offset int, message string) string {
	line, column := text.NewLines(file.Text).Position(offset)
	return fmt.Sprintf("%s:%d:%d: %s", file.Path, line, column, message)
}

func (t *trial) modelExaminer(rulePaths []string) examiner {
	if t.CheckModel == nil {
		return undecided(errors.New("no model checker was supplied"))
	}
	var rules []File
	for _, path := range rulePaths {
		rule, err := capturedFile(t.source, path)
		if err != nil {
			return undecided(err)
		}
		rules = append(rules, rule)
	}
	return func(ctx context.Context, s *state, model File) ([]string, error) {
		files, err := s.files(ctx)
		if err != nil {
			return nil, err
		}
		if t.ModelInputs != nil {
			t.dependOn(t.ModelInputs(model.Path, files))
		}
		return t.CheckModel(ctx, model, rules, files)
	}
}

// dependOn notes some inputs before they are first read, so that a proposal goes stale with them.
func (t *trial) dependOn(inputs []string) {
	known := t.retention.Dependencies
	inputs = slices.DeleteFunc(inputs, func(input string) bool {
		_, noted := known.Lookup(input)
		return noted
	})
	t.retention.Dependencies = manifest.New(slices.Concat(known, capture.Summarize(t.Root, inputs))...)
}

func (s *state) files(ctx context.Context) (files Files, err error) {
	files.Read = func(path string) (string, error) {
		image, err := s.image(ctx, path)
		return image.Content, err
	}
	paths := s.Paths()
	for _, file := range s.source.Captured {
		paths = append(paths, file.Path)
	}
	for _, path := range paths {
		if s.changed(path) {
			image, err := s.image(ctx, path)
			if err != nil {
				return files, err
			}
			if !image.Exists {
				files.Deleted = append(files.Deleted, path)
				continue
			}
		}
		files.Written = append(files.Written, path)
	}
	return files, nil
}

func schemaExaminer(source *capture.Capture, schemaPath string) examiner {
	schema, err := userschema.Compile(source.Texts(), schemaPath)
	if err != nil {
		return undecided(fmt.Errorf("the schema %s cannot be used: %w", schemaPath, err))
	}
	return func(ctx context.Context, s *state, file File) ([]string, error) {
		if findings, _ := examineJSON(ctx, s, file); findings != nil {
			return findings, nil
		}
		violations, err := schema.Violations(ctx, file.Text)
		for index := range violations {
			violations[index] = file.Path + violations[index]
		}
		return violations, err
	}
}

func capturedFile(source *capture.Capture, path string) (File, error) {
	if !source.Has(path) {
		return File{}, fmt.Errorf("%s is not a captured file", path)
	}
	return File{Path: path, Text: source.Image(path).Content}, nil
}
