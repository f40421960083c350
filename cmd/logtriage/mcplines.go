package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// messageLines stands between the standard streams and the SDK, which would end
// the session at a line that is no message, and drop the calls in progress when
// its input ends. Closing it leaves the streams open.
type messageLines struct {
	in     *bufio.Scanner
	unread bytes.Buffer // of the last message

	mu       sync.Mutex
	out      io.Writer
	pending  map[jsonrpc.ID]bool
	answered sync.Cond
}

func newMessageLines(in io.Reader, out io.Writer) *messageLines {
	m := &messageLines{in: bufio.NewScanner(in), out: out, pending: map[jsonrpc.ID]bool{}}
	m.in.Buffer(nil, mcp.DefaultMaxLineLength)
	m.answered.L = &m.mu
	return m
}

func (m *messageLines) Read(p []byte) (int, error) {
	for m.unread.Len() == 0 {
		if !m.in.Scan() {
			m.awaitAnswers()
			return 0, cmp.Or(m.in.Err(), io.EOF)
		}
		if err := m.admit(bytes.TrimSpace(m.in.Bytes())); err != nil {
			return 0, err
		}
	}
	return m.unread.Read(p)
}

func (m *messageLines) admit(line []byte) error {
	if len(line) == 0 {
		return nil
	}
	if !json.Valid(line) {
		return m.refuse(jsonrpc.CodeParseError, "the line is not JSON")
	}
	message, err := jsonrpc.DecodeMessage(line)
	if err != nil {
		return m.refuse(jsonrpc.CodeInvalidRequest, "the line is not one JSON-RPC 2.0 message")
	}
	// A subscription is never answered: it lasts as long as the session.
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && request.Method != "subscriptions/listen" {
		m.mu.Lock()
		m.pending[request.ID] = true
		m.mu.Unlock()
	}
	m.unread.Write(line)
	return m.unread.WriteByte('\n')
}

func (m *messageLines) refuse(code int, why string) error {
	_, err := fmt.Fprintf(m, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`+"\n", code, why)
	return err
}

func (m *messageLines) awaitAnswers() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for len(m.pending) > 0 {
		m.answered.Wait()
	}
}

// Write takes one whole message.
func (m *messageLines) Write(line []byte) (int, error) {
	message, _ := jsonrpc.DecodeMessage(line) // it is the SDK's own, or a refusal
	m.mu.Lock()
	defer m.mu.Unlock()
	if response, ok := message.(*jsonrpc.Response); ok {
		delete(m.pending, response.ID)
		m.answered.Broadcast()
	}
	return m.out.Write(line)
}

func (*messageLines) Close() error { return nil }
