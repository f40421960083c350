package ingest

import (
	"fmt"
	"runtime/debug"
)

// A worker parses chunks and visits their records.
type worker struct {
	read  *read
	visit func(*Record) bool
	stats Stats
	spare []byte

	parser *parser
	// replay parses a chunk's first records a second time, without counting them again.
	replay *parser
}

// run works until no file is left. It returns an error if the read was stopped.
func (w *worker) run() error {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	for f := w.read.join(); f != nil; f = w.read.join() {
		for w.step(f) && w.read.ctx.Err() == nil { //nolint:revive // the work is in the condition
		}
		w.read.leave(f)
	}
	w.retireParsers()
	return w.read.ctx.Err()
}

// step reads one chunk of f, and reports whether there was one.
func (w *worker) step(f *feed) (more bool) {
	defer func() {
		if cause := recover(); cause != nil {
			if _, fault := cause.(interface{ Addr() uintptr }); !fault || f.mapped == nil {
				panic(cause)
			}
			f.fail(errTruncated)
			w.retireParsers() // they were stopped halfway through a line
		}
	}()
	c := f.next(&w.spare)
	if c == nil {
		return false
	}
	var lines int64
	defer func() {
		// Whatever happened here, the next chunk's worker must not wait for ever.
		c.after.line.set(c.before.line.wait() + lines)
		if !c.after.time.known() {
			c.after.time.set(c.before.time.wait())
		}
		f.release(c, lines)
	}()
	lines = c.count()
	first := c.before.line.wait()
	c.after.line.set(first + lines)
	switch {
	case c.tooLong:
		w.refuseLine(Place{File: f.file.Name, Line: c.lines.Original(first)})
	case lines > 0 && !w.visitChunk(c, f.file.Name, first):
		w.read.stop()
	}
	return true
}

// visitChunk reports whether the visitor wants more.
//
// Untimed records at a chunk's start take their time from the chunk before. If that
// is still being read they are put off to the end, when it is done or nearly so.
func (w *worker) visitChunk(c *chunk, name string, first int64) bool {
	if w.parser == nil {
		w.parser = newParser(w.read.opts)
	}
	p, last, putOff := w.parser, int64(NoTime), 0
	settled := c.before.time.known()
	if settled {
		last = c.before.time.wait()
	}
	p.reset(c.text, first)
	defer w.count(c, name)
	for r := p.next(); r != nil; r = p.next() {
		if r.Time != NoTime {
			last, settled = r.Time, true
		} else if !settled {
			putOff++
			continue
		}
		if !w.visit(c.place(r, name, last)) {
			return false
		}
	}
	if !settled {
		last = c.before.time.wait()
	}
	c.after.time.set(last)
	return putOff == 0 || w.visitPutOff(c, name, first, putOff)
}

func (w *worker) visitPutOff(c *chunk, name string, first int64, n int) bool {
	if w.replay == nil {
		w.replay = newParser(w.read.opts)
	}
	last := c.before.time.wait()
	w.replay.reset(c.text, first)
	for range n {
		r := w.replay.next()
		if r == nil { // the file changed under its mapping
			break
		}
		if !w.visit(c.place(r, name, last)) {
			return false
		}
	}
	return true
}

// place completes a record with what only the reader knows.
func (c *chunk) place(r *Record, name string, last int64) *Record {
	r.File = name
	r.name(c.file.service, c.file.instance)
	if r.Inherited = r.Time == NoTime && last != NoTime; r.Inherited {
		r.Time = last
	}
	if c.lines != nil {
		r.Line = c.lines.Original(r.Line)
	}
	return r
}

// count adds what the parser saw in a chunk to the worker's totals.
func (w *worker) count(c *chunk, name string) {
	counts := &w.parser.lines.Counts
	w.stats.Blank += counts.Blank
	w.stats.Malformed += counts.Malformed
	w.stats.FastPath += counts.Fast
	for _, line := range counts.MalformedAt {
		w.stats.noteMalformed(Place{File: name, Line: c.lines.Original(line)})
	}
}

func (w *worker) refuseLine(at Place) {
	w.stats.Malformed++
	w.stats.noteMalformed(at)
	message := fmt.Sprintf("line %d is longer than the limit of %d MiB, skipped", at.Line, w.read.lineLimit>>20)
	w.stats.Problems = append(w.stats.Problems, Problem{at.File, message})
}

func (w *worker) retireParsers() {
	if w.parser != nil {
		w.stats.Roles = append(w.stats.Roles, w.parser.roles()...)
	}
	w.parser, w.replay = nil, nil
}
