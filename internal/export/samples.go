package export

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/eventgen/eventgen/internal/explain"
	"github.com/eventgen/eventgen/internal/query"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// JFR writes the CPU samples as jdk.ExecutionSample, which JFR's flame-graph tools read, and then the events as [Repair] does.
func JFR(w io.Writer, q *query.Query) error {
	trace, writers := explain.Open(q), map[string]*sampleWriter{}
	var failed error
	err := eachSamples(q, trace, func(s explain.Stretch, samples []explain.Sample) {
		if writers[s.Process] == nil && failed == nil {
			writers[s.Process], failed = newSampleWriter(trace.Types(s))
		}
		if failed == nil {
			failed = writers[s.Process].write(w, s, samples)
		}
	})
	if err = cmp.Or(failed, err); err != nil {
		return err
	}
	_, err = copyEvents(w, q, false)
	return err
}

// A sampleWriter makes the chunks of one process. It takes the built-in types from a recording, under ids of its own. A value
// has the same key in all its chunks, since the JDK carries values over from one to the next.
type sampleWriter struct {
	types    map[string]*jfr.Type
	ids      map[*jfr.Type]uint64
	metadata []byte
	keys     map[pooledValue]uint64
	// pools hold the values that are inChunk.
	pools   map[string]*jfr.Pool
	inChunk map[pooledValue]bool
}

type pooledValue struct{ typeName, encoded string }

const (
	executionSample = "jdk.ExecutionSample"
	threadState     = "jdk.types.ThreadState"
	// sampleID is that of none of a recording's own events.
	sampleID = jfr.TraceSeries + 1
)

func newSampleWriter(declared []*jfr.Type) (*sampleWriter, error) {
	c := &sampleWriter{types: map[string]*jfr.Type{}, ids: map[*jfr.Type]uint64{}, keys: map[pooledValue]uint64{}}
	firstID := 1<<29 + rand.Uint64N(1<<29)
	for i, t := range declared {
		if c.types[t.Name], c.ids[t] = t, firstID+uint64(i); t.IsEvent() {
			c.ids[t] = t.ID
		}
	}
	if c.types[jfr.TraceType] == nil || c.types[executionSample] != nil || c.types[jfr.ThreadType] == nil || c.types[jfr.StackTraceType] == nil || c.types[threadState] == nil {
		return nil, errors.New("the recording's own types leave no room for " + executionSample)
	}
	event := &jfr.Type{Name: executionSample, Super: jfr.SuperEvent, Fields: []jfr.Field{
		c.types[jfr.TraceType].Fields[0], {Name: "sampledThread", Type: c.types[jfr.ThreadType], Pooled: true},
		{Name: query.StackField, Type: c.types[jfr.StackTraceType], Pooled: true}, {Name: "state", Type: c.types[threadState], Pooled: true},
	}}
	c.ids[event] = sampleID
	c.metadata = jfr.EncodeMetadata(append(slices.Clone(declared), event), func(t *jfr.Type) uint64 { return c.ids[t] })
	return c, nil
}

func (c *sampleWriter) write(w io.Writer, s explain.Stretch, samples []explain.Sample) error {
	c.pools, c.inChunk = map[string]*jfr.Pool{}, map[pooledValue]bool{}
	var events []byte
	stacks := map[*explain.Stack][]byte{}
	for _, sample := range samples {
		if stacks[sample.Stack] == nil {
			stacks[sample.Stack] = c.stack(sample.Stack)
		}
		thread := c.pooled(jfr.ThreadType, fields{"javaName": text("goroutine " + strconv.FormatInt(sample.Goroutine, 10)), "javaThreadId": number(sample.Goroutine)})
		body := slices.Concat(number(sampleID), number(sample.Time), thread, stacks[sample.Stack], c.pooled(threadState, fields{"name": text("STATE_DEFAULT")}))
		events = append(append(events, byte(1+len(body))), body...)
	}
	contents := jfr.Contents{Start: s.Start, End: s.End, Metadata: c.metadata, Events: [][]byte{events}}
	for _, name := range slices.Sorted(maps.Keys(c.pools)) {
		contents.Pools = append(contents.Pools, c.pools[name])
	}
	return jfr.WriteChunk(w, contents)
}

// fields are encoded values by name.
type fields map[string][]byte

// number is right for all below 1<<63, where JFR's varints are the usual ones.
func number[N int | int64 | uint64](n N) []byte { return binary.AppendUvarint(nil, uint64(n)) }

func text(s string) []byte {
	const utf8 = 3
	return slices.Concat([]byte{utf8}, number(len(s)), []byte(s))
}

// encode gives each field that is not named a zero, which reads as 0, false or null.
func (c *sampleWriter) encode(typeName string, values fields) (b []byte) {
	for _, f := range c.types[typeName].Fields {
		if b = append(b, values[f.Name]...); values[f.Name] == nil {
			b = append(b, 0)
		}
	}
	return b
}

// pooled returns the key of a value.
func (c *sampleWriter) pooled(typeName string, values fields) []byte {
	encoded := c.encode(typeName, values)
	id := pooledValue{typeName, string(encoded)}
	if !c.inChunk[id] {
		if c.pools[typeName] == nil {
			c.pools[typeName] = &jfr.Pool{TypeID: c.ids[c.types[typeName]]}
		}
		c.keys[id], c.inChunk[id] = cmp.Or(c.keys[id], uint64(len(c.keys)+1)), true
		c.pools[typeName].Add(c.keys[id], encoded)
	}
	return number(c.keys[id])
}

// stack has the form of an event's own.
func (c *sampleWriter) stack(s *explain.Stack) []byte {
	symbol := func(s string) []byte { return c.pooled("jdk.types.Symbol", fields{"string": text(s)}) }
	frames, frameType := number(len(s.Frames)), c.pooled("jdk.types.FrameType", fields{"description": text("Go")})
	for _, f := range s.Frames {
		parent, path, name := jfr.SplitFunction(f.Function)
		class := fields{"name": symbol(path), "sourceFile": symbol(f.File)}
		if parent != "" {
			class["package"] = c.pooled("jdk.types.Package", fields{"name": symbol(parent), "exported": {1}})
		}
		method := c.pooled("jdk.types.Method", fields{"type": c.pooled("java.lang.Class", class), "name": symbol(name), "descriptor": symbol("()V")})
		frames = append(frames, c.encode("jdk.types.StackFrame", fields{"method": method, "lineNumber": number(f.Line), "type": frameType})...)
	}
	return c.pooled(jfr.StackTraceType, fields{"frames": frames})
}
