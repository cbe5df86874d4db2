package lsp

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/synthls/synthls/internal/base/lazy"
)

const maxMessageBytes = 128 << 20

// contentLength is not anchored at the start, so that it finds the next header behind a body that was skipped. JSON
// cannot imitate it, having no raw line break inside a string.
var contentLength = lazy.Regexp(`(?i)content-length:[ \t]*(\d+)[ \t]*\r?\n$`)

// stream writes with the library's framing but reads for itself: the library's reader allocates whatever a header
// asks for, and closes the connection at the first malformed message.
type stream struct {
	jsonrpc2.Stream
	in    *bufio.Reader
	onEnd func()
}

func newStream(in io.Reader, out io.Writer, onEnd func()) *stream {
	writeOnly := struct {
		io.ReadCloser
		io.Writer
	}{io.NopCloser(in), out}
	return &stream{Stream: jsonrpc2.NewStream(writeOnly), in: bufio.NewReader(in), onEnd: onEnd}
}

// Read returns the next well-formed message, and answers each malformed one on the way.
func (s *stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for {
		message, size, err := s.next()
		if refusal, ok := errors.AsType[*jsonrpc2.Error](err); ok {
			if _, err = s.Write(ctx, jsonrpc2.NewResponse(jsonrpc2.ID{}, nil, refusal)); err == nil {
				continue
			}
		}
		if err != nil {
			s.onEnd()
		}
		return message, int64(size), err
	}
}

func (s *stream) next() (jsonrpc2.Message, int, error) {
	size, err := s.readHeader()
	if err != nil {
		return nil, 0, err
	}
	body := make([]byte, size)
	if _, err := io.ReadFull(s.in, body); err != nil {
		return nil, 0, err
	}
	message, err := jsonrpc2.DecodeMessage(body)
	if err != nil {
		code := jsonrpc2.ParseError
		if jsontext.Value(body).IsValid() {
			code = jsonrpc2.InvalidRequest
		}
		return nil, 0, jsonrpc2.Errorf(code, "not a JSON-RPC message: %v", err)
	}
	return message, size, nil
}

func (s *stream) readHeader() (int, error) {
	declared := ""
	for {
		line, err := s.readLineEnd()
		if err != nil {
			return 0, err
		}
		if match := contentLength().FindSubmatch(line); match != nil {
			declared = string(match[1])
		} else if len(bytes.TrimRight(line, "\r\n")) == 0 {
			break
		}
	}
	if declared == "" {
		return 0, jsonrpc2.NewError(jsonrpc2.ParseError, "a message has no valid Content-Length header")
	}
	size, err := strconv.Atoi(declared)
	if err != nil || size > maxMessageBytes {
		return 0, jsonrpc2.Errorf(jsonrpc2.InvalidRequest, "a message of %s bytes is past the limit of %d MiB",
			declared, maxMessageBytes>>20)
	}
	return size, nil
}

// readLineEnd reads a line of any length and returns as much of its end as a header needs.
func (s *stream) readLineEnd() ([]byte, error) {
	const kept = 128
	var end []byte
	for {
		chunk, err := s.in.ReadSlice('\n')
		end = append(end, chunk[max(len(chunk)-kept, 0):]...)
		end = end[max(len(end)-kept, 0):]
		if !errors.Is(err, bufio.ErrBufferFull) {
			return end, err
		}
	}
}

// codec encodes payloads with the protocol package, which knows its union types.
type codec struct{}

func (codec) Marshal(value any) ([]byte, error)      { return protocol.Marshal(value) }
func (codec) Unmarshal(data []byte, value any) error { return protocol.Unmarshal(data, value) }
