package view

import (
	"fmt"
	"path"
	"strings"

	"github.com/eventgen/eventgen/internal/explain"
	"github.com/eventgen/eventgen/runtime/jfr/spell"
)

// This file has the words for the parts of an explanation.

// activity says what a goroutine did in a part, and where.
func activity(p *explain.Part) string {
	var text string
	switch s := p.Stack; p.State {
	case explain.Unknown:
		return "did something that the trace does not show"
	case explain.Runnable:
		return "waited for a processor"
	case explain.GC:
		return "was held up by the garbage collector"
	case explain.Running:
		text = "ran"
	case explain.Network:
		if text = "waited for the network"; s.Calls("os.(*File).") {
			text = "waited for a pipe or a terminal" + callOf(s)
		}
	case explain.Sleep:
		text = "slept"
	case explain.Syscall:
		text = "was in a system call" + callOf(s)
	default:
		text = "waited for " + awaited(p)
	}
	if p.Stack == nil {
		return text
	}
	return text + " in " + place(p.Stack)
}

// callOf names the function of a library that the application has called, unless the words for the wait say as much.
func callOf(s *explain.Stack) string {
	if s == nil || s.Own <= s.Top {
		return ""
	}
	called := s.Frames[s.Own-1].Function
	if strings.HasPrefix(called, "sync.(*Mutex)") || strings.HasPrefix(called, "sync.(*WaitGroup)") {
		return ""
	}
	return " (" + short(called) + ")"
}

func awaited(p *explain.Part) string {
	top := p.Stack.TopFrame().Function
	switch {
	case p.Stack.IsAtPool():
		return "a connection from the database's pool"
	case top == "net/http.(*Transport).getConn":
		return "an HTTP connection"
	case strings.HasPrefix(top, "net/http") && strings.Contains(strings.ToLower(top), "roundtrip"):
		return "an HTTP response"
	case p.Stack.IsAtMutex():
		return "a lock" + callOf(p.Stack)
	case p.Stack.Calls("sync.(*WaitGroup).Wait"):
		return "other goroutines" + callOf(p.Stack)
	case p.State == explain.Lock:
		return "a condition" + callOf(p.Stack)
	}
	return "a channel" + callOf(p.Stack)
}

// blame names the cause of a part.
func blame(p *explain.Part, withEvent bool) string {
	by := p.By
	who := fmt.Sprintf("goroutine %d", by.Goroutine)
	if by.Others > 0 {
		who += " and " + spell.Count(uint64(by.Others)) + " more"
	}
	if by.Event != nil && withEvent {
		who += ", in " + titleOf(by.Event)
	}
	if by.Function() != "" {
		who = short(by.Function()) + " (" + who + ")"
	}
	switch by.Role {
	case explain.Timer:
		return "until a timer fired"
	case explain.Cancelled:
		return "until its context was cancelled or timed out"
	case explain.Suspected:
		return "probably held by " + who
	case explain.Unreleased:
		return unreleased(by.Suspects)
	case explain.Outlasted:
		return "until it gave up, probably on " + who
	case explain.Competed:
		return "probably behind " + who + ", which waited there too"
	case explain.Ran:
		return fmt.Sprintf("while %s ran%s", who, at(by.Stack))
	case explain.Paused:
		return fmt.Sprintf("while %s had stopped the world%s", who, at(by.Stack))
	case explain.Allocated:
		if p.State != explain.GC {
			return fmt.Sprintf("which the garbage collector took, as %s allocated %s%s", who, spell.Size(int64(by.Bytes)), at(by.Stack))
		}
		return fmt.Sprintf("as %s allocated %s%s", who, spell.Size(int64(by.Bytes)), at(by.Stack))
	}
	if p.Stack.IsAtMutex() || p.Stack.IsAtPool() {
		return "held by " + who
	}
	return "served by " + who
}

func unreleased(suspects []*explain.Stack) string {
	var places []string
	var deadlock string
	for _, s := range suspects {
		if s.IsAtMutex() {
			deadlock = ", and since " + place(s) + " waited for a lock too, it may be a deadlock"
		} else {
			places = append(places, place(s))
		}
	}
	if places == nil {
		return "still held, by a goroutine that the trace does not name" + deadlock
	}
	return "still held, perhaps by " + strings.Join(places, " or ") + deadlock
}

func at(s *explain.Stack) string {
	if s == nil {
		return ""
	}
	return " at " + lineOf(s.OwnFrame())
}

// short leaves out the folders above a function's package.
func short(function string) string {
	plain, _, _ := strings.Cut(function, "[")
	return function[strings.LastIndexByte(plain, '/')+1:]
}

func lineOf(f explain.Frame) string { return fmt.Sprintf("%s:%d", path.Base(f.File), f.Line) }

func place(s *explain.Stack) string {
	return short(s.OwnFrame().Function) + " (" + lineOf(s.OwnFrame()) + ")"
}

func titleOf(e *explain.Event) string {
	const maxTitle = 80
	if len(e.Texts) == 0 {
		return e.Type
	}
	return e.Type + ` "` + Shorten(strings.Join(strings.Fields(strings.Join(e.Texts, " ")), " "), maxTitle) + `"`
}

func stepTitle(s *explain.Step) string {
	if s.Count == 1 {
		return titleOf(s.First)
	}
	return spell.Count(uint64(s.Count)) + " × " + titleOf(s.First)
}
