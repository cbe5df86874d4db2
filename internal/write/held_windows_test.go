package write

import (
	"os"
	"testing"
	"time"
)

func TestAFileThatAnotherProgramHoldsIsNamed(t *testing.T) {
	f := newFixture(t, false)
	held, err := os.Open(f.path("sub/b.txt"))
	f.ok(err)
	defer held.Close()
	_, err = f.Write(t.Context(), request())
	f.refused(err, "sub/b.txt", "another program holds the file open")
	f.equal("files", f.files(), oldFiles)

	f.at("replaced a.txt", func() { time.AfterFunc(patience/10, func() { held.Close() }) })
	_, err = f.Write(t.Context(), request())
	f.ok(err)
	f.equal("files, once it has let go", f.files(), newFiles)
}
