package runner

// A row is all that is known of one way to get results. A runner with a channel of its own has a second row for what
// it prints, which serves where a script has replaced the variable through which the channel is asked for.
type row struct {
	runner string
	// ask prepares the command's environment.
	ask func(*Listener) error
	// printed returns a reader of the command's output.
	printed func(*source) lineReader
	// written reads the files that the runner has left.
	written func(*source, *Listener)
	// yieldsTo names the runners whose results this row would only repeat. They stand earlier in the table.
	yieldsTo []string
}

var rows = []row{
	{runner: "go test", ask: askGo, printed: newGoReader},
	{runner: "go test -v", printed: newVerboseGoReader},
	{runner: "pytest", ask: askPytest, written: readPytestReports},
	{runner: "pytest", printed: newPytestReader, yieldsTo: []string{"pytest"}},
	{runner: "unittest", ask: askPython, written: readEvents},
	{runner: "unittest", printed: newUnittestReader, yieldsTo: []string{"unittest"}},
	{runner: "jest", ask: askNode, written: readJestReports},
	{runner: "vitest", written: readJestReports},
	{runner: "mocha", written: readEvents},
	{runner: "node", written: readEvents},
	{runner: "cargo test", printed: newLibtestReader},
	{runner: "ctest", ask: askCTest, printed: newCTestReader},
	{runner: "maven", printed: newMavenReader, written: readJUnitReports},
	{runner: "gradle", printed: newGradleReader, written: readJUnitReports},
	{runner: "junit", written: readJUnitReports,
		yieldsTo: []string{"go test", "go test -v", "pytest", "unittest", "jest", "vitest", "mocha", "node", "ctest"}},
	{runner: "prove", ask: askProve, written: readProveFiles, yieldsTo: []string{"junit"}},
	{runner: "tap", printed: newTAPReader, yieldsTo: []string{"pytest", "vitest", "mocha", "node", "prove"}},
}

// A lineReader follows what one runner prints.
type lineReader interface {
	// read takes a line without its ending, and reports whether the runner is in the middle of its tests. While it
	// is, no other reader sees a line, so a test that prints another runner's format adds no results.
	read(line string) (busy bool)
	// end is called after the last line.
	end()
}
