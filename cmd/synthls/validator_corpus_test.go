package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheValidatorsFinerPointsComeOutAsStated(t *testing.T) {
	corpus, run := inProcess(t)
	table, err := os.ReadFile(filepath.Join(corpus, "validator", "expected.tsv"))
	rows := strings.Split(strings.TrimSpace(string(table)), "\n")[1:]
	if err != nil || len(rows) < 65 {
		t.Fatalf("%d rows: %v", len(rows), err)
	}
	for _, row := range rows {
		column := strings.Split(row, "\t")
		name, command, status, why := column[0], strings.Fields(column[1]), column[2], column[3]
		t.Run(name, func(t *testing.T) {
			t.Chdir(filepath.Join(corpus, "validator", name))
			out, err := run(command[1:]...)
			if (err == nil) != (status == "0") {
				t.Errorf("%s should exit with %s (%s): %v\n%s", column[1], status, why, err, out)
			}
		})
	}
}
