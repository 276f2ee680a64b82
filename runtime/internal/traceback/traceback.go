// Package traceback makes the tracebacks that Go's runtime prints fit for a recording.
//
// They show the words of each call's arguments, and each goroutine's pprof labels. Either can be the
// value of a sensitive field, so both stay only in a recording that shows those.
package traceback

import (
	"runtime"
	"slices"
	"strings"
)

// maxSize bounds a text in a recording.
const maxSize = 4 << 20

func cut(text string, limit int) string {
	const mark = "\n(the rest is cut)\n"
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:max(0, limit-len(mark))], "") + mark
}

// isHeader reports whether a line opens the stack of a goroutine, as "goroutine 7 [select]:" does.
func isHeader(line string) bool {
	rest, ok := strings.CutPrefix(line, "goroutine ")
	return ok && rest != "" && '0' <= rest[0] && rest[0] <= '9' && strings.Contains(rest, " [")
}

// conceal takes arguments, labels and registers out of some stacks.
func conceal(stacks string) string {
	var b strings.Builder
	for line := range strings.Lines(stacks) {
		switch arguments := strings.LastIndexByte(line, '('); {
		case isHeader(line):
			if before, _, hasLabels := strings.Cut(line, "] {"); hasLabels {
				line = before + "]:\n"
			}
		case line[0] == '\t' || line == "\n" || line == "runtime stack:\n" || strings.HasPrefix(line, "created by ") || strings.HasPrefix(line, "..."):
		case arguments > 0 && strings.HasSuffix(line, ")\n"):
			line = line[:arguments] + "(...)\n"
		default: // such as a register, or a line that the kill has cut
			continue
		}
		b.WriteString(line)
	}
	return b.String()
}

// OfCrash takes what debug.SetCrashOutput has given. Both results are empty for no text.
func OfCrash(text string, shows bool) (message, stacks string) {
	at := 0
	for line := range strings.Lines(text) {
		if isHeader(line) || line == "runtime stack:\n" { // the runtime indents each further line of a message
			break
		}
		at += len(line)
	}
	message, stacks = strings.TrimSpace(text[:at]), text[at:]
	if message == "" && stacks != "" {
		message = fatalError(stacks)
	}
	if !shows {
		stacks = conceal(stacks)
	}
	return cut(message, 64<<10), cut(strings.TrimSpace(stacks), maxSize)
}

// fatalError names the cause by the calls that gave up. The runtime writes its own words for that to standard error alone.
func fatalError(stacks string) string {
	var calls []string
	first, _, _ := strings.Cut(stacks, "\n\n")
	for line := range strings.Lines(first) {
		if arguments := strings.LastIndexByte(line, '('); arguments > 0 && line[0] != '\t' && !isHeader(line) && len(calls) < 2 {
			calls = append(calls, line[:arguments])
		}
	}
	switch calls = append(calls, "", ""); {
	case calls[0] == "internal/runtime/maps.fatal":
		return "fatal error: concurrent use of a map that is being written"
	case calls[1] == "runtime.newstack":
		return "fatal error: stack overflow"
	case calls[1] == "runtime.sysMapOS":
		return "fatal error: out of memory"
	case calls[1] == "runtime.checkdead":
		return "fatal error: deadlock"
	}
	return strings.TrimSuffix("fatal error in "+calls[1], " in ")
}

// All stops the world, and returns the stacks of all goroutines in up to limit bytes. Those with the same state and
// calls share one, so that a thousand idle ones leave room for the one that matters.
func All(shows bool, limit int) string {
	const most = 256 << 20
	text := make([]byte, min(most, 64<<10+runtime.NumGoroutine()<<11))
	n := runtime.Stack(text, true)
	for n == len(text) && n < most {
		text = make([]byte, min(most, 4*n))
		n = runtime.Stack(text, true)
	}
	stacks := string(text[:n])
	if !shows {
		stacks = conceal(stacks)
	}
	var b strings.Builder
	for _, g := range group(stacks) {
		b.WriteString("goroutine " + strings.Join(g.IDs, ", ") + " " + g.Stack + "\n\n")
	}
	return cut(strings.TrimSpace(b.String()), min(limit, maxSize))
}

// A Group is goroutines with the same state and calls.
type Group struct {
	IDs []string
	// Stack opens with the state, as in "[select]:".
	Stack string
}

// Leaked returns those of all goroutines' stacks that the runtime has marked so, without what is private.
func Leaked(stacks string) []Group {
	return slices.DeleteFunc(group(conceal(stacks)), func(g Group) bool {
		state, _, _ := strings.Cut(g.Stack, "\n")
		return !strings.Contains(state, "(leaked)")
	})
}

func group(stacks string) (groups []Group) {
	places := map[string]int{}
	for one := range strings.SplitSeq(strings.TrimSpace(stacks), "\n\n") {
		id, rest, _ := strings.Cut(strings.TrimPrefix(one, "goroutine "), " ")
		if before, after, hasParent := strings.Cut(rest, " in goroutine "); hasParent {
			rest = before + strings.TrimLeft(after, "0123456789")
		}
		i, isKnown := places[rest]
		if !isKnown {
			i, places[rest], groups = len(groups), len(groups), append(groups, Group{Stack: rest})
		}
		groups[i].IDs = append(groups[i].IDs, id)
	}
	return groups
}
