package fileset

import "io"

// Rewrite is [Set.Scan] for a caller who writes something for each chunk. What visit writes
// reaches w in order of the chunks' starts: its first write waits for the visits before it to end.
func (s *Set) Rewrite(w io.Writer, visit func(c *Chunk, w io.Writer)) {
	s.share()
	pieces, turns := s.needed(), map[*piece]*turn{}
	before := make(chan struct{})
	close(before)
	for _, p := range pieces {
		turns[p] = &turn{w, before, make(chan struct{})}
		before = turns[p].done
	}
	s.eachPiece(pieces, Workers(), func(worker int, p *piece) {
		t := turns[p]
		if c := s.load(p, &s.buffers[worker]); c != nil {
			visit(c, t)
		}
		<-t.before
		close(t.done)
	})
}

type turn struct {
	w            io.Writer
	before, done chan struct{}
}

func (t *turn) Write(b []byte) (int, error) {
	<-t.before
	return t.w.Write(b)
}
