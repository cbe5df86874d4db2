package main

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/internal/ide"
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

type sarifObject = map[string]any

// printSARIF writes the findings as one run of a SARIF 2.1.0 log.
func printSARIF(cmd *cobra.Command, findings []ide.Finding) error {
	levels := map[string]string{"error": "error", "warning": "warning"}
	var codes []string
	rules, results, roots := []sarifObject{}, []sarifObject{}, sarifRoots{}
	for _, f := range findings {
		if !slices.Contains(codes, f.Code) {
			codes = append(codes, f.Code)
			rules = append(rules, sarifRule(f.Code))
		}
		results = append(results, sarifObject{
			"ruleId": f.Code, "ruleIndex": slices.Index(codes, f.Code), "level": cmp.Or(levels[f.Severity], "note"),
			"message": sarifObject{"text": sarifText(f.Message)},
			"locations": []sarifObject{{"physicalLocation": sarifObject{
				"artifactLocation": roots.locate(f.Path), "region": sarifObject{"startLine": f.Line, "startColumn": f.Column},
			}}},
		})
	}
	bases := sarifObject{}
	for top, id := range roots {
		bases[id] = sarifObject{"uri": strings.TrimSuffix(fileURI(top), "/") + "/"}
	}
	return printJSON(cmd, sarifObject{"$schema": sarifSchema, "version": "2.1.0", "runs": []sarifObject{{
		"tool":               sarifObject{"driver": sarifObject{"name": "synthls", "version": version(), "rules": rules}},
		"originalUriBaseIds": bases,
		"columnKind":         "unicodeCodePoints",
		"results":            results,
	}}})
}

// sarifRoots gives each checkout that has findings the name by which the log refers to it.
type sarifRoots map[string]string

func (roots sarifRoots) locate(file string) sarifObject {
	top, name := nameInCheckout(file)
	if top == "" {
		return sarifObject{"uri": fileURI(name)}
	}
	if len(roots) == 0 {
		roots[top] = "%SRCROOT%"
	} else if roots[top] == "" {
		roots[top] = fmt.Sprintf("%%SRCROOT%d%%", len(roots)+1)
	}
	return sarifObject{"uri": (&url.URL{Path: name}).String(), "uriBaseId": roots[top]}
}

// subjects says, by the first part of a code, what a finding is about and which page of the manual explains it.
var subjects = map[string]struct{ about, page string }{
	"modality": {"a Modality contract", "lints.md and docs/modality.md"},
	"source":   {"the text that a contract's rules were written from", "review-bundles.md"},
	"review":   {"a review bundle", "review-bundles.md"},
	"spec":     {"a change-synthesis spec", "specs.md"},
}

// sarifRule has the three texts without which GitHub shows no alert.
func sarifRule(code string) sarifObject {
	family, name, _ := strings.Cut(code, "/")
	subject := subjects[family]
	title := english.Capitalize(strings.ReplaceAll(name, "-", " "))
	return sarifObject{
		"id":               code,
		"shortDescription": sarifObject{"text": title},
		"fullDescription":  sarifObject{"text": title + ", in " + cmp.Or(subject.about, "a file that synthls checks") + "."},
		"help": sarifObject{"text": "The result's message names the cause. In an editor, synthls also offers a fix where there is one. " +
			"See docs/" + cmp.Or(subject.page, "cli.md") + " in the manual of synthls."},
	}
}

func fileURI(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

var (
	doubleBraces = strings.NewReplacer("{", "{{", "}", "}}")
	sarifLink    = lazy.Regexp(`\[([^\[\]]*)\](\([^\s()]*\))`)
)

// sarifText keeps a message from being read as placeholders, such as {0}, or as a link, such as [+A](true).
func sarifText(message string) string {
	return sarifLink().ReplaceAllString(doubleBraces.Replace(message), `\[$1\]$2`)
}
