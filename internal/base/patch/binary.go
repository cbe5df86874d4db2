package patch

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
)

// isBinary goes by git's test, a NUL byte.
func (c Change) isBinary() bool {
	return c.Before != c.After && (strings.Contains(c.Before, "\x00") || strings.Contains(c.After, "\x00"))
}

// binaryHeader names both contents by their hashes, to which `git apply` holds the file before and after.
func binaryHeader(change Change) string {
	return fmt.Sprintf("index %x..%x\nGIT binary patch\nliteral %d\n", blobName(change.Old()), blobName(change.New()), len(change.After))
}

func blobName(image Image) (name [sha1.Size]byte) {
	if !image.Exists {
		return name
	}
	return sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(image.Content), image.Content))
}

const (
	base85Digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"
	lineLengths  = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz" // a line starts with the letter for its number of bytes
)

// binaryBody returns content compressed, in git's own base 85, and the empty line that ends it.
func binaryBody(content string) string {
	var compressed bytes.Buffer
	writer := zlib.NewWriter(&compressed)
	_, _ = writer.Write([]byte(content)) // a buffer takes everything
	_ = writer.Close()

	var body strings.Builder
	for line := range slices.Chunk(compressed.Bytes(), len(lineLengths)) {
		body.WriteByte(lineLengths[len(line)-1])
		for group := range slices.Chunk(line, 4) {
			var padded [4]byte
			copy(padded[:], group)
			value := binary.BigEndian.Uint32(padded[:])
			for unit := uint32(85 * 85 * 85 * 85); unit > 0; unit /= 85 {
				body.WriteByte(base85Digits[value/unit%85])
			}
		}
		body.WriteByte('\n')
	}
	return body.String() + "\n"
}

// skipBinary passes over a binary patch that leads to the change's content.
func (u *unread) skipBinary(change Change) bool {
	if !change.isBinary() || !u.skip(binaryHeader(change)) {
		return false
	}
	body, rest, ended := strings.Cut(string(*u), "\n\n")
	*u = unread(rest)
	return ended && strings.Trim(body, base85Digits+"\n") == ""
}
