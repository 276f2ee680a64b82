package verbose

import "io"

// An Agent takes the output of one log, and is never called twice at once.
type Agent interface {
	open(frame) error
	write(cycle []byte) error
	close() error
}

// A frame is what encloses the cycles of an XML log.
type frame struct{ header, footer string }

// ToWriter returns an agent that writes to w, and does not close it.
func ToWriter(w io.Writer) Agent { return &writerAgent{w: w} }

type writerAgent struct {
	w      io.Writer
	footer string
}

func (a *writerAgent) open(f frame) error {
	a.footer = f.footer
	return a.write([]byte(f.header))
}

func (a *writerAgent) write(cycle []byte) error {
	if len(cycle) == 0 {
		return nil
	}
	n, err := a.w.Write(cycle)
	if err == nil && n < len(cycle) {
		return io.ErrShortWrite
	}
	return err
}

func (a *writerAgent) close() error { return a.write([]byte(a.footer)) }

// ToFunc returns an agent that calls f with each cycle, and with no header or footer.
func ToFunc(f func(cycle string)) Agent { return funcAgent(f) }

type funcAgent func(string)

func (funcAgent) open(frame) error { return nil }
func (funcAgent) close() error     { return nil }

func (f funcAgent) write(cycle []byte) error {
	f(string(cycle))
	return nil
}
