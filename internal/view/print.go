package view

import "io"

// PrintText writes the events as text for people, in order of time.
func PrintText(w io.Writer, in *Input) error {
	return printEach(w, in, newTextPrinter(in).appendEvent)
}

// PrintJSON writes the events as JSON Lines, in order of time.
func PrintJSON(w io.Writer, in *Input) error {
	return printEach(w, in, newJSONPrinter(in).appendEvent)
}

func printEach(w io.Writer, in *Input, appendEvent func([]byte, *event) []byte) error {
	const batch = 128 << 10
	var b []byte
	for e := range in.inTimeOrder() {
		if b = appendEvent(b, e); len(b) >= batch {
			if _, err := w.Write(b); err != nil {
				return err
			}
			b = b[:0]
		}
	}
	_, err := w.Write(b)
	return err
}
