package history_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/syntax"
)

func readCorpus(t *testing.T, name string) (string, error) {
	corpus := os.Getenv("SYNTHLS_CORPUS")
	if corpus == "" {
		t.Skip("SYNTHLS_CORPUS is not set")
	}
	content, err := os.ReadFile(filepath.Join(corpus, name))
	return string(content), err
}

func corpusLines(t *testing.T, name string, want int) []string {
	content, err := readCorpus(t, name)
	lines := strings.Split(strings.TrimSpace(content), "\n")
	if err != nil || len(lines) < want {
		t.Fatalf("%s has %d lines: %v", name, len(lines), err)
	}
	return lines
}

func TestUpstreamLogsComeOutAsStated(t *testing.T) {
	for _, line := range corpusLines(t, "logs.jsonl", 200) {
		var log struct {
			ID, By  string
			Refused *int
			Commits []struct {
				Body    []commit.Action
				Signers []string
			}
		}
		if err := commit.Decode(line, &log); err != nil {
			t.Fatal(err)
		}
		state := history.Empty()
		for i, written := range log.Commits {
			entry := history.Entry{Commit: commit.Commit{Body: written.Body}, Name: fmt.Sprint("commit ", i)}
			for _, signer := range written.Signers {
				entry.Signers = append(entry.Signers, commit.KeyOf(signer))
			}
			next, refusal := history.Step(t.Context(), state, entry)
			if (refusal != nil) != (log.Refused != nil && *log.Refused == i) || refusal != nil && stages[refusal.Kind] != log.By {
				t.Errorf("%s: commit %d: got %v; the refusal, if any, is by %q", log.ID, i, refusal, log.By)
			}
			if refusal != nil {
				break
			}
			state = next
		}
	}
}

var stages = map[history.Kind]string{
	history.NoEdge: "walk", history.NoReplay: "walk", history.RuleFails: "rule", history.BadRule: "rule",
	history.BadModel: "model", history.BadAction: "model",
}

func TestUpstreamLabelsComeOutAsStated(t *testing.T) {
	for _, line := range corpusLines(t, "labels.tsv", 67)[1:] {
		row := strings.Split(line, "\t")
		file, findings := syntax.Parse("model M { a -> a [" + row[1] + "] }")
		if live := check.NewGraph(file.Models[0], check.Network).Live(0); findings != nil || live != (row[2] == "yes") {
			t.Errorf("%s: live is %t; %v", line, live, findings)
		}
	}
}

func TestARealLogVerifies(t *testing.T) {
	log, err := history.ReadLog(t.Context(), func(name string) (string, error) { return readCorpus(t, "contracts/release/.contract/"+name) })
	if err != nil || len(log.Entries) != 2 || len(log.Entries[1].Signers) != 1 {
		t.Fatalf("%+v, %v", log, err)
	}
	run := history.Play(t.Context(), history.Empty(), log.Entries...)
	if refusal := run.Refusal(); refusal != nil {
		t.Fatal(refusal)
	}
	if key, _ := run.End().Data.Key("/maintainers/1.id"); key != log.Entries[1].Signers[0] {
		t.Error("the maintainer's key is not that of the signer")
	}
}
