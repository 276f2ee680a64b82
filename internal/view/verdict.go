package view

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/eventgen/eventgen/internal/explain"
	"github.com/eventgen/eventgen/runtime/jfr/spell"
)

// verdict is the one sentence that opens an explanation: the largest part, followed to its cause.
func verdict(x *explain.Explanation) string {
	whole := x.Event.Duration()
	opening := titleOf(x.Event) + " took " + spell.Duration(whole)
	if x.Event.IsInFlight {
		opening = titleOf(x.Event) + " was still in flight after " + spell.Duration(whole)
	}
	clauses := circumstances(x)
	main, share := mainPart(x.Parts)
	if first := x.Parts[0]; first != main && first.State == explain.Runnable && main.State == explain.Running {
		clauses = slices.Insert(clauses, 0, "for "+percent(first.Duration, whole)+" it waited for a processor, while others ran the same")
	}
	switch unknown := unknownIn(x.Parts); {
	case 10*share >= whole || 2*unknown < whole:
		if 10*unknown >= whole {
			clauses = append(clauses, "the trace lacks "+percent(unknown, whole)+" of it")
		}
		opening += ", and for " + percent(share, whole) + " of that it " + chain(x, main)
	case len(x.Steps) > 0 && 10*mainStep(x).Duration >= whole:
		opening += ", " + percent(mainStep(x).Duration, whole) + " of it in " + stepTitle(mainStep(x))
		fallthrough
	default:
		clauses = append(clauses, "no trace covers it")
	}
	return strings.Join(append([]string{opening}, clauses...), "; ") + "."
}

// mainPart returns the longest that is known, or nil. The parts that the collector has caused count as one.
func mainPart(parts []*explain.Part) (main *explain.Part, share time.Duration) {
	var collecting *explain.Part
	var collected time.Duration
	for _, p := range parts {
		if p.State == explain.GC || p.By != nil && p.By.Role == explain.Allocated {
			collecting, collected = cmp.Or(collecting, p), collected+p.Duration
		} else if p.State != explain.Unknown && main == nil {
			main, share = p, p.Duration
		}
	}
	if collected > share {
		return collecting, collected
	}
	// A goroutine that only queues behind others in the function that it runs itself is slow for that function.
	if main != nil && main.State == explain.Runnable && main.By != nil {
		if i := slices.IndexFunc(parts, func(p *explain.Part) bool {
			return p.State == explain.Running && 4*p.Duration >= share && p.Stack.OwnFrame().Function == main.By.Stack.OwnFrame().Function
		}); i >= 0 {
			return parts[i], parts[i].Duration
		}
	}
	return main, share
}

func unknownIn(parts []*explain.Part) (total time.Duration) {
	for _, p := range parts {
		if p.State == explain.Unknown {
			total += p.Duration
		}
	}
	return total
}

// mainStep returns the innermost step that takes up most of the event, or else the longest.
func mainStep(x *explain.Explanation) *explain.Step {
	rank := func(s *explain.Step) time.Duration {
		if whole := x.Event.Duration(); 2*s.Duration > whole {
			return 2*whole - s.Duration
		}
		return s.Duration
	}
	return slices.MaxFunc(x.Steps, func(a, b *explain.Step) int { return cmp.Compare(rank(a), rank(b)) })
}

func percent(part, whole time.Duration) string {
	return fmt.Sprintf("%.0f%%", 100*float64(part)/float64(max(1, whole)))
}

// chain says what a goroutine did in a part, and then what the one did that it waited for.
func chain(x *explain.Explanation, p *explain.Part) string {
	text := activity(p)
	if isOwn := slices.Contains(x.Parts, p); isOwn && p.Stack != nil && p.State != explain.Runnable && p.State != explain.GC && p.Stack.Caller() != "" {
		text += ", called by " + short(p.Stack.Caller())
	}
	next, share := mainPart(p.Parts())
	goesOn := next != nil && 4*share >= p.Duration
	if isPassedOn(p) || p.By == nil {
		return text + during(x, p)
	}
	if text += ", " + blame(p, !goesOn || next.During == nil || titleOf(next.During) != titleOf(cmp.Or(p.By.Event, next.During))); goesOn {
		text += ", which " + chain(x, next)
	}
	return text
}

func during(x *explain.Explanation, p *explain.Part) string {
	if p.During == nil {
		return ""
	}
	title := titleOf(p.During)
	if i := slices.IndexFunc(x.Steps, func(s *explain.Step) bool { return titleOf(s.First) == title }); i >= 0 && slices.Contains(x.Parts, p) {
		title = stepTitle(x.Steps[i])
	}
	return ", during " + title
}

// isPassedOn reports whether a library's own goroutine has only waited for the network on behalf of a part.
func isPassedOn(p *explain.Part) bool {
	next, _ := mainPart(p.Parts())
	return next != nil && next.State == explain.Network && !next.Stack.IsApplications() && !p.By.Stack.IsApplications()
}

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
		text = "waited for the network"
	case explain.Sleep:
		text = "slept"
	case explain.Syscall:
		text = "was in a system call"
		if s != nil && s.Top != s.Own {
			text += " (" + short(s.Frames[s.Own-1].Function) + ")"
		}
	default:
		text = "waited for " + awaited(p)
	}
	if p.Stack == nil {
		return text
	}
	return text + " in " + place(p.Stack)
}

func awaited(p *explain.Part) string {
	top := p.Stack.TopFrame().Function
	switch {
	case top == "database/sql.(*DB).conn":
		return pooledConnection
	case top == "net/http.(*Transport).getConn":
		return "an HTTP connection"
	case strings.HasPrefix(top, "net/http") && strings.Contains(strings.ToLower(top), "roundtrip"):
		return "an HTTP response"
	case p.Stack.IsAtMutex():
		return "a lock"
	case p.Stack.Calls("sync.(*WaitGroup).Wait"):
		return "other goroutines"
	case p.State == explain.Lock:
		return "a condition"
	}
	return "a channel"
}

const pooledConnection = "a connection from the database's pool"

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
	if p.Stack.IsAtMutex() || awaited(p) == pooledConnection {
		return "held by " + who
	}
	return "served by " + who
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

func circumstances(x *explain.Explanation) (clauses []string) {
	if x.CPULimit > 0 {
		clauses = append(clauses, fmt.Sprintf("its cgroup's CPU limit of %.3g cores throttled the process in %d of %d periods", x.CPULimit, x.ThrottledPeriods, x.Periods))
	}
	if x.MemoryLimit > 0 {
		clauses = append(clauses, fmt.Sprintf("the memory limit (GOMEMLIMIT) of %s kept the collector busy, with %s live", spell.Size(int64(x.MemoryLimit)), spell.Size(int64(x.LiveHeap))))
	}
	if x.Limiter {
		clauses = append(clauses, "the collector took so much CPU that its limiter stepped in")
	}
	if x.FullPool > 0 {
		clauses = append(clauses, fmt.Sprintf("all %d connections of a database's pool were in use", x.FullPool))
	}
	for _, id := range x.Leaked {
		clauses = append(clauses, fmt.Sprintf("goroutine %d has leaked, so nothing can ever wake it", id))
	}
	return clauses
}
