package write

import (
	"encoding/binary"
	"os"
	"slices"
	"testing"
	"time"
	"unicode/utf16"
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

func TestAWriteKeepsAlternateDataStreams(t *testing.T) {
	f := newFixture(t, false)
	stream := f.path("a.txt") + ":Zone.Identifier"
	if os.WriteFile(stream, []byte("ZoneId=3"), 0o644) != nil || len(f.files()) > len(oldFiles) { // Wine makes it a file.
		t.Skip("this disk has no alternate data streams")
	}
	_, err := f.Write(t.Context(), request())
	f.ok(err)
	f.equal("files", f.files(), newFiles)
	kept, err := os.ReadFile(stream)
	f.ok(err)
	f.equal("the stream", string(kept), "ZoneId=3")
}

func TestAListingOfStreamsIsRead(t *testing.T) {
	listing := make([]byte, 128)
	for i, name := range []string{"::$DATA", ":é:$DATA"} {
		entry, units := listing[i*64:], utf16.Encode([]rune(name))
		entry[0], entry[4] = byte(64*(1-i)), byte(2*len(units))
		if _, err := binary.Encode(entry[24:], binary.LittleEndian, units); err != nil {
			t.Fatal(err)
		}
	}
	if names := decodeStreamNames(listing); !slices.Equal(names, []string{":é:$DATA"}) {
		t.Errorf("got %q", names)
	}
}
