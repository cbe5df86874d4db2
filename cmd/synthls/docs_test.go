package main

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestEveryCommandHasAnExampleThatParses(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(command *cobra.Command) {
		if command.Example == "" {
			t.Errorf("%s has no example", command.CommandPath())
		}
		for line := range strings.Lines(strings.ReplaceAll(command.Example, "\\\n", "")) {
			invocation, found := strings.CutPrefix(line, "  synthls ")
			if !found {
				continue
			}
			invocation = regexp.MustCompile(` [|>#] `).Split(invocation, 2)[0]
			words := regexp.MustCompile(`"[^"]*"|'[^']*'|\S+`).FindAllString(invocation, -1)
			target, rest, err := rootCommand(&globals{}).Find(words)
			if err == nil {
				err = target.ParseFlags(rest)
			}
			if err == nil {
				err = errors.Join(target.ValidateArgs(target.Flags().Args()), target.ValidateRequiredFlags())
			}
			if err != nil || target.HasSubCommands() {
				t.Errorf("%s: the example %q is no whole command: %v", command.CommandPath(), line, err)
			}
		}
		for _, child := range command.Commands() {
			visit(child)
		}
	}
	visit(rootCommand(&globals{}))
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	code := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	for _, page := range append(pages, "../../README.md") {
		content, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range link.FindAllStringSubmatch(code.ReplaceAllString(string(content), ""), -1) {
			target, anchor := page, match[2]
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			if _, err := os.Stat(target); err != nil || anchor != "" && !hasHeading(target, anchor) {
				t.Errorf("%s: %s leads nowhere", page, match[0])
			}
		}
	}
}

func hasHeading(page, anchor string) bool {
	content, _ := os.ReadFile(page)
	slugs := regexp.MustCompile(`[^\w#\n-]`).ReplaceAllString(strings.ReplaceAll(strings.ToLower(string(content)), " ", "-"), "")
	return strings.Contains(slugs, "#-"+anchor+"\n")
}
