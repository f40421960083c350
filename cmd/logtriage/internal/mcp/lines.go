package mcp

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// messageLines stands between the standard streams and the SDK, which would end
// the session at a line that is no message, and drop the calls in progress when
// its input ends. It also takes batches apart, as the SDK never answers one that
// holds a notification. Closing it leaves the streams open.
type messageLines struct {
	in     *bufio.Scanner
	unread bytes.Buffer // of the last message

	mu       sync.Mutex
	out      io.Writer
	pending  map[jsonrpc.ID]*batch // the calls in progress, each with its batch or nil
	answered sync.Cond
}

// A batch is an array of messages, whose answers go back as one array. Version
// 2025-03-26 of the protocol requires servers to take them.
type batch struct {
	open    int // answers still to come
	answers [][]byte
}

func newMessageLines(in io.Reader, out io.Writer) *messageLines {
	m := &messageLines{in: bufio.NewScanner(in), out: out, pending: map[jsonrpc.ID]*batch{}}
	m.in.Buffer(nil, sdk.DefaultMaxLineLength)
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
		_, err := m.Write(refusal(jsonrpc.CodeParseError, "the line is not JSON"))
		return err
	}
	var items []json.RawMessage
	if json.Unmarshal(line, &items) != nil || len(items) == 0 {
		return m.pass(line, nil)
	}
	// The batch stays open until all of it has been passed on, however soon the answers come.
	b := &batch{open: 1}
	for _, item := range items {
		if err := m.pass(item, b); err != nil {
			return err
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.answer(nil, b)
}

// pass hands one message to the SDK. It is part of b, unless that is nil.
func (m *messageLines) pass(line []byte, b *batch) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	message, err := jsonrpc.DecodeMessage(line)
	request, _ := message.(*jsonrpc.Request)
	// A subscription is never answered: it lasts as long as the session.
	isCall := err == nil && request != nil && request.IsCall() && request.Method != "subscriptions/listen"
	if b != nil && (isCall || err != nil) {
		b.open++
	}
	if err != nil {
		return m.answer(refusal(jsonrpc.CodeInvalidRequest, "this is not a JSON-RPC 2.0 message"), b)
	}
	if isCall {
		if _, taken := m.pending[request.ID]; taken {
			return m.answer(refusal(jsonrpc.CodeInvalidRequest, "a call with this id is in progress"), b)
		}
		m.pending[request.ID] = b
	}
	m.unread.Write(line)
	return m.unread.WriteByte('\n')
}

func refusal(code int, why string) []byte {
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`+"\n", code, why)
}

// answer writes a line, or adds it to b and writes that once it is whole. The lock must be held.
func (m *messageLines) answer(line []byte, b *batch) error {
	if b != nil {
		if line != nil {
			b.answers = append(b.answers, bytes.Clone(bytes.TrimSpace(line)))
		}
		if b.open--; b.open > 0 || len(b.answers) == 0 {
			return nil
		}
		line = fmt.Appendf(nil, "[%s]\n", bytes.Join(b.answers, []byte(",")))
	}
	_, err := m.out.Write(line)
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
	var b *batch
	if response, ok := message.(*jsonrpc.Response); ok {
		b = m.pending[response.ID]
		delete(m.pending, response.ID)
		m.answered.Broadcast()
	}
	return len(line), m.answer(line, b)
}

func (*messageLines) Close() error { return nil }
