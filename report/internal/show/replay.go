package show

import (
	"context"
	"encoding/binary"
	"math"

	"github.com/logtriage/logtriage/ingest"
)

// A Replayed is a record at the moment when it was written. It is valid until the visitor returns.
type Replayed struct {
	ingest.Record
	Written int64 // Unix nanoseconds, or ingest.NoTime
	Kept    bool  // it passed the filter
	Left    int64 // how many records follow
}

// Replay reads all of in, and then visits its records in the order in which they were written.
func Replay(ctx context.Context, in *ingest.Input, opts ingest.Options, match *ingest.Matcher, visit func(*Replayed)) (ingest.Stats, error) {
	records := &sorter{memory: sortMemory}
	defer records.close()
	var (
		data    []byte
		err     error
		files   []string
		numbers = map[string]int64{}
	)
	opts.Workers = 1
	stats := in.Read(ctx, opts, func() func(*ingest.Record) bool {
		return func(r *ingest.Record) bool {
			file, known := numbers[r.File]
			if !known {
				file, numbers[r.File], files = int64(len(files)), int64(len(files)), append(files, r.File)
			}
			data = appendWhole(data[:0], r, file, match.Match(r))
			err = records.add(written(r), data)
			return err == nil
		}
	})
	if err != nil {
		return stats, err
	}
	r := Replayed{Left: records.total}
	return stats, records.each(0, records.total, func(data []byte) error {
		r.load(data, files)
		r.Left--
		visit(&r)
		return ctx.Err()
	})
}

// written allows for a line that bears the time of its request's start.
func written(r *ingest.Record) int64 {
	const longest = 24 * 3600e3 // milliseconds; more is no duration
	if r.StampedAtStart && r.Time != ingest.NoTime && r.Duration > 0 && r.Duration < longest {
		return r.Time + int64(r.Duration*1e6)
	}
	return r.Time
}

func texts(r *ingest.Record) [9]*[]byte {
	return [...]*[]byte{&r.Raw, &r.Service, &r.Class, &r.Message, &r.Trace, &r.Instance, &r.Node, &r.Version, &r.Route}
}

// appendWhole appends all that a tally reads of r.
func appendWhole(data []byte, r *ingest.Record, file int64, kept bool) []byte {
	for _, on := range [...]bool{kept, r.Text, r.Inherited, r.StampedAtStart} {
		if data = append(data, 0); on {
			data[len(data)-1] = 1
		}
	}
	data = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(data, uint64(r.Time)), math.Float64bits(r.Duration))
	for _, n := range [...]int64{file, r.Line, int64(r.Level), int64(r.Status)} {
		data = binary.AppendVarint(data, n)
	}
	for _, text := range texts(r) {
		data = append(binary.AppendVarint(data, int64(len(*text))), *text...)
	}
	return data
}

// load reads what appendWhole wrote.
func (r *Replayed) load(data []byte, files []string) {
	r.Kept, r.Text, r.Inherited, r.StampedAtStart = data[0] == 1, data[1] == 1, data[2] == 1, data[3] == 1
	r.Time, r.Duration = int64(binary.LittleEndian.Uint64(data[4:])), math.Float64frombits(binary.LittleEndian.Uint64(data[12:]))
	data = data[20:]
	number := func() int64 {
		n, size := binary.Varint(data)
		data = data[size:]
		return n
	}
	r.File, r.Line, r.Level, r.Status = files[number()], number(), ingest.Level(number()), int(number())
	for _, text := range texts(&r.Record) {
		n := number()
		*text, data = data[:n:n], data[n:]
	}
	r.Written = written(&r.Record)
}
