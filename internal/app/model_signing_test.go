package app_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/signing"
)

// BenchmarkSigning sets the diff and the powers of a contract beside what `model check` does. Each starts from the files.
// The base of the diff lacks the model's last edge.
func BenchmarkSigning(b *testing.B) {
	for _, folder := range append(corpusFolders(b, "sound/*"), "../../examples/notebook") {
		name, base := filepath.Base(folder), b.TempDir()
		if err := os.CopyFS(base, os.DirFS(folder)); err != nil {
			b.Fatal(err)
		}
		file, _, _ := analyseFolder(b, base).Governing()
		lastLine := strings.LastIndexByte(file.Content[:strings.LastIndex(file.Content, "-->")], '\n')
		if err := os.WriteFile(file.Path, []byte(file.Content[:lastLine]+"\n}\n"), 0o644); err != nil {
			b.Fatal(err)
		}
		b.Run(name+"/check", func(b *testing.B) {
			for b.Loop() {
				a := analyseFolder(b, folder)
				a.About(b.Context(), analysis.Lints)
				if a.Report(b.Context()).Outcome != analysis.Passed {
					b.Fatal("the contract does not pass")
				}
			}
		})
		b.Run(name+"/diff", func(b *testing.B) {
			for b.Loop() {
				diff, err := signing.Against(b.Context(), analyseFolder(b, base), analyseFolder(b, folder))
				if err != nil || len(diff.NewlyAllowed) == 0 {
					b.Fatal(diff, err)
				}
				b.ReportMetric(float64(len(diff.Unknown)), "unknown")
			}
		})
		b.Run(name+"/powers", func(b *testing.B) {
			for b.Loop() {
				if _, err := analyseFolder(b, folder).Powers(b.Context()); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
