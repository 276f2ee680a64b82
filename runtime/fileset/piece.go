package fileset

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"
	"strconv"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// A piece is what the set knows of a chunk that is not in memory. Within a pass, only
// the goroutine that loads the piece touches it.
type piece struct {
	// For a chunk with no manifest, loading fills in the Origin as far as it can.
	jfr.Outline
	source *source
	before *piece // in the same file
	// jvm holds the pieces of the same JVM, if one wrote the chunk.
	jvm []*piece

	// These are known once the chunk has been loaded, and its events have been read.
	loaded, whole bool
	recording     jfr.Recording
	retainedType  string // the name for Retained
	discloses     bool   // it declares sensitive fields that have their values
	notes         notes
	givesEvents   bool   // other than notes
	events        uint64 // that it owns, also those for which a rival answers

	// If the piece has copies that are preferred to it, only the events in owned are its own.
	hasCopies bool
	owned     []span // positions in the chunk
	// staleTotals says that a later dump of the same ring gives the totals of its notes.
	staleTotals bool
	contest     *contest
	shares      map[jfr.Place]uint64
	earliest    int64 // the start of the first event that it owns
}

// nameJVMs sorts the pieces of JVMs into processes. Such a chunk does not name its own.
func nameJVMs(pieces []*piece) {
	var jvms [][]*piece
	for _, p := range pieces {
		if !p.IsJVMs() {
			continue
		}
		i := slices.IndexFunc(jvms, func(known []*piece) bool { return p.SameJVM(&known[len(known)-1].Outline) })
		if i < 0 {
			i, jvms = len(jvms), append(jvms, nil)
		}
		jvms[i] = append(jvms[i], p)
	}
	for i, jvm := range jvms {
		for _, p := range jvm {
			p.jvm, p.Process = jvm, "JVM "+strconv.Itoa(i+1)
		}
	}
}

// A Chunk is a chunk of the set, in memory.
type Chunk struct {
	*jfr.Chunk
	// File names the chunk's file for people.
	File string
	// Process is the same for the chunks of one process, and differs between processes.
	Process string

	set   *Set
	piece *piece
}

// load returns nil for a chunk that cannot be read, and has then said why.
func (s *Set) load(p *piece, buffer *[]byte) *Chunk {
	defer s.bytesRead.Add(int64(p.Size))
	c, err := p.read(buffer, nil)
	if errors.Is(err, jfr.ErrNoMetadata) {
		if lender := p.findLender(buffer); lender != nil {
			c, err = p.read(buffer, lender)
		} else {
			err = fmt.Errorf("%w, and no other chunk of that JVM is at hand: name its whole folder, if there is one", err)
		}
	}
	switch {
	case errors.Is(err, fs.ErrNotExist) && p.source.listed:
		s.skip(p.source.name, "it was deleted before it could be read")
		return nil
	case err != nil:
		s.fail(p.source.name, err)
		return nil
	}
	s.rename(c)
	if !p.loaded {
		p.learn(c)
	}
	if !p.HasOwnShares() {
		c.Manifest.Shares = p.shares
	}
	if p.contest != nil {
		c.Manifest.Verdict = p.contest.verdict
	}
	return &Chunk{c, p.source.name, p.Process, s, p}
}

func (p *piece) read(buffer *[]byte, lender *jfr.Lender) (*jfr.Chunk, error) {
	r, release, err := p.source.open()
	if err != nil {
		return nil, err
	}
	defer release()
	return p.Load(r, buffer, lender)
}

// findLender tries the nearest chunks of the same JVM. Later ones come first, since they
// have the types that were added meanwhile.
func (p *piece) findLender(buffer *[]byte) *jfr.Lender {
	const reach = 8
	at := slices.Index(p.jvm, p)
	earlier := slices.Clone(p.jvm[max(0, at-reach):max(0, at)])
	slices.Reverse(earlier)
	for _, other := range slices.Concat(p.jvm[at+1:min(at+1+reach, len(p.jvm))], earlier) {
		if c, err := other.read(buffer, nil); err == nil {
			return c.Lend()
		}
	}
	return nil
}

func (p *piece) learn(c *jfr.Chunk) {
	p.loaded, p.recording = true, c.Recording
	if t := c.Type(p.Retained); t != nil && p.Retained != 0 {
		p.retainedType = t.Name
	}
	for _, t := range c.Types {
		for i := range t.Fields {
			f := &t.Fields[i]
			p.discloses = p.discloses || f.Annotations.Has(jfr.SensitiveAnnotation) && !f.IsWithheld() && !f.IsHashed()
		}
	}
	if p.RecordingID == "" {
		p.RecordingID = c.Recording.ID
	}
	if p.Process != "" {
		return
	}
	// eventgen draws the ids of types at random in each process.
	p.Process = p.source.name
	if i := slices.IndexFunc(c.Types, func(t *jfr.Type) bool { return t.Name == "long" }); i >= 0 && p.RecordingID != "" {
		p.Process = fmt.Sprint(c.Recording.Labels["pid"], "-", c.Types[i].ID)
	}
}

func (p *piece) isRing() bool { return p.Dump > 0 || p.recording.Kind == jfr.InMemory }

// Events returns the events that count in this chunk and in no other, in the order of
// the file. Damage goes to the set's Err.
func (c *Chunk) Events() iter.Seq[jfr.Event] {
	return func(yield func(jfr.Event) bool) {
		for events := range c.Slices() {
			for _, e := range events {
				if !yield(e) {
					return
				}
			}
		}
	}
}

// Slices is [Chunk.Events] in the quicker way of [jfr.Chunk.Slices].
func (c *Chunk) Slices() iter.Seq[[]jfr.Event] {
	return func(yield func([]jfr.Event) bool) {
		p := c.piece
		s := sieve{piece: p, roles: rolesOf(c.Chunk), judges: p.contest.judgesFor(c), ahead: p.owned}
		p.notes, p.givesEvents, p.events = notes{}, false, 0
		for events, err := range c.Chunk.Slices() {
			if err != nil {
				c.Fail(err)
				break
			}
			if !yield(s.sift(events)) {
				return
			}
		}
		p.whole = c.IsWhole()
	}
}

// A sieve lets through the events that count in one piece, and takes down its notes.
type sieve struct {
	*piece
	roles  []role
	judges []judge
	ahead  []span // those that the piece owns, from the last event on
}

func (s *sieve) sift(events []jfr.Event) []jfr.Event {
	if !s.hasCopies && s.judges == nil && s.allOrdinary(events) {
		s.givesEvents, s.events = s.givesEvents || len(events) > 0, s.events+uint64(len(events))
		return events
	}
	return slices.DeleteFunc(events, func(e jfr.Event) bool { return !s.counts(e) })
}

func (s *sieve) allOrdinary(events []jfr.Event) bool {
	for i := range events {
		if s.roles[events[i].Type.Index] != ordinary {
			return false
		}
	}
	return true
}

// owns reports whether no preferred copy has the event. Events must come in the order of the file.
func (s *sieve) owns(e jfr.Event) bool {
	for len(s.ahead) > 0 && s.ahead[0].to <= int(e.Place()) {
		s.ahead = s.ahead[1:]
	}
	return !s.hasCopies || len(s.ahead) > 0 && s.ahead[0].from <= int(e.Place())
}

func (s *sieve) counts(e jfr.Event) bool {
	switch role := s.roles[e.Type.Index]; {
	case !s.owns(e):
		return false
	case role == ordinary:
		s.events++
		if s.judges != nil && !s.judges[e.Type.Index].admits(e) {
			return false
		}
		s.givesEvents = true
	case s.staleTotals && role.isTotal():
		return false
	default:
		s.notes.add(role, e)
	}
	return true
}

// Fail adds a problem with the chunk to the set's Err. Any goroutine may call it.
func (c *Chunk) Fail(err error) { c.set.fail(c.File, err) }

// IsLast reports whether the recording, or a dump of it, ended with the chunk.
func (c *Chunk) IsLast() bool { return c.piece.IsLast() }
