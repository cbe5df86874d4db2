package runner

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

func listen(t testing.TB) *Listener {
	t.Helper()
	listener, err := Listen(Options{Scratch: t.TempDir(), WrittenXML: func() []string { return nil }})
	if err != nil {
		t.Fatal(err)
	}
	return listener
}

func goOutput(tests int) []byte {
	var output bytes.Buffer
	for i := range tests {
		fmt.Fprintf(&output, "\x16=== RUN   Test%d\nsome output\n\x16--- PASS: Test%[1]d (0.00s)\n\x16=== NAME  \n", i*7919%tests)
	}
	return append(output.Bytes(), "\x16PASS\n\x16ok  \tcalc\t0.1s\n"...)
}

func TestOutputMayArriveInAnyPieces(t *testing.T) {
	output := goOutput(50)
	whole, pieces := listen(t), listen(t)
	_, _ = whole.Write(output)
	random := rand.New(rand.NewPCG(1, 2))
	for len(output) > 0 {
		size := min(random.IntN(9), len(output))
		_, _ = pieces.Write(output[:size])
		output = output[size:]
	}
	if want, got := whole.Report(), pieces.Report(); len(want.Tests) != 50 || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v with 50 tests", got, want)
	}
}

func TestEndlessOutputEnds(t *testing.T) {
	listener, chunk := listen(t), make([]byte, 1<<20)
	listener.printed = maxOutput - 8<<20
	for range 8 {
		if _, err := listener.Write(chunk); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := listener.Write(chunk); err == nil || len(listener.line) > maxLine {
		t.Errorf("got %v, with a line of %d bytes", err, len(listener.line))
	}
	if got := listener.Report().Unusable; got != "the command printed more than 1 GiB" {
		t.Errorf("got %q", got)
	}
}

func TestEndlessResultsAreNotKept(t *testing.T) {
	for _, format := range []string{
		"\x16=== RUN   Test%d\n", "=== RUN   Test%d\n", `{"Action":"run","Package":"p%d","Test":"T"}` + "\n",
		"running 1 test\ntest t%d ... \n", "1..1\nok 1 - t%d\n", "FAIL: t%d (m.C)\nRan 1 test in 0s\nOK\n",
		"Test project /\n1/1 Test #1: t%d ...   Passed 0.0 sec\n",
	} {
		listener := listen(t)
		listener.results.records = maxRecords - 10
		for i := range 1000 {
			fmt.Fprintf(listener, format, i)
		}
		report := listener.Report()
		if kept := len(report.Tests) + len(report.Broken); kept == 0 || kept > 10 || !strings.Contains(report.Unusable, "more than 1000000 results") {
			t.Errorf("%q: kept %d, and said %q", format, kept, report.Unusable)
		}
	}
}

func TestKeptOutputIsBounded(t *testing.T) {
	listener, noise := listen(t), strings.Repeat(strings.Repeat("x", 999)+"\n", 10)
	for i := range 2000 {
		fmt.Fprintf(listener, "\x16=== RUN   Test%d\n%s\x16--- FAIL: Test%[1]d (0.00s)\n", i, noise)
	}
	report, kept := listener.Report(), 0
	for _, test := range report.Tests {
		kept += len(test.Output)
	}
	if len(report.Tests) != 2000 || kept == 0 || kept > maxOutputKept {
		t.Errorf("kept %d bytes for %d tests", kept, len(report.Tests))
	}
}

func TestNamesakesStayApart(t *testing.T) {
	listener := listen(t)
	fmt.Fprint(listener, "1..2\nnot ok 1 - equal\nok 2 - equal\n")
	want := []Test{{ID: ID{Runner: "tap", Name: "equal"}, Outcome: Failed}, {ID: ID{Runner: "tap", Name: "equal", Repeat: 1}, Outcome: Passed}}
	if got := listener.Report().Tests; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestMalformedReportsAreNamed(t *testing.T) {
	for name, content := range map[string]string{
		"jest-1.json": `{"testResults": [`, "mocha-1.json": `{"kind": "won"}`, "unittest-1.jsonl": "\x00\xff", "pytest-1.xml": "<testsuite><a",
	} {
		listener := listen(t)
		if err := os.WriteFile(listener.scratch(name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := listener.Report().Unusable; !strings.Contains(got, name+" cannot be read") {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func FuzzOutput(f *testing.F) {
	f.Add(goOutput(2))
	f.Add([]byte("1..1\nnot ok 1 - \xff\x00" + strings.Repeat("é", 3*maxName) + "\n# \xfe\n"))
	f.Add([]byte("running 1 test\ntest a ... \nfailures:\n---- a stdout ----\nx\nfailures:\n    a\nFAIL\t\n=== \n--- \n"))
	f.Fuzz(func(t *testing.T, output []byte) {
		listener := listen(t)
		_, _ = listener.Write(output)
		for _, test := range listener.Report().Tests {
			if !utf8.ValidString(test.Suite+test.Name+test.Output) || utf8.RuneCountInString(test.Name) > maxName+1 {
				t.Errorf("got %+v", test)
			}
		}
	})
}

// BenchmarkReadingGrowth reports what 100,000 tests cost to read, as a multiple of 10,000.
func BenchmarkReadingGrowth(b *testing.B) {
	read := func(output []byte) time.Duration {
		listener := listen(b)
		started := time.Now()
		_, _ = listener.Write(output)
		if len(listener.Report().Tests) == 0 {
			b.Fatal("no test was read")
		}
		return time.Since(started)
	}
	few, many := goOutput(10_000), goOutput(100_000)
	var small, large time.Duration
	for b.Loop() {
		small += read(few)
		large += read(many)
	}
	b.ReportMetric(float64(large)/float64(small), "growth")
	b.ReportMetric(large.Seconds()*1000/float64(b.N), "ms/100k")
}
