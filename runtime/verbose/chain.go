package verbose

import "fmt"

func (l *Log) join(k linked) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.chain) < l.maxChain {
		l.chain = append(l.chain, k)
	} else {
		l.dropped++
	}
}

// takeChain empties the chain. The note is "" if the chain is whole.
func (l *Log) takeChain() (chain Chain, note string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.dropped > 0 {
		note = fmt.Sprintf("%d events of this cycle are missing: the chain holds %d", l.dropped, l.maxChain)
		l.output.fail(fmt.Errorf("log %q: %s", l.name, note))
	}
	chain, l.chain, l.dropped = Chain{l.chain}, nil, 0
	return chain, note
}

// endCycle takes nil for an event that is switched off.
func (l *Log) endCycle(last linked) {
	chain, note := l.takeChain()
	if last != nil {
		chain.links = append(chain.links, last)
	}
	l.writeCycle(chain, note)
}

// writeCycle holds no lock, so a Fill may commit events and switch them.
func (l *Log) writeCycle(chain Chain, note string) {
	for i, k := range chain.links {
		k.fill(Chain{chain.links[:i]})
	}
	w := l.newWriter()
	for _, k := range chain.links {
		k.write(w)
	}
	if note != "" {
		w.b = append(w.b, l.note(note)...)
	}
	l.send(w)
}

// note returns a line in which the log speaks of itself.
func (l *Log) note(text string) string {
	if l.xml {
		return "<!-- " + text + " -->\n"
	}
	return "[" + text + "]\n"
}

// send hands a cycle to the agents, and frees its writer.
func (l *Log) send(w *Writer) {
	if len(w.b) > 0 {
		if l.xml {
			w.b = append(w.b, '\n')
		}
		l.output.send(w.b)
	}
	w.free()
}
