package view

import (
	"cmp"
	"fmt"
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
	case main != nil && (10*share >= whole || 2*unknown < whole):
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
	next, share := mainPart(p.Parts())
	goesOn := next != nil && 4*share >= p.Duration
	if isLast := !goesOn || isPassedOn(p); isLast && p.Stack != nil && p.State != explain.Runnable && p.State != explain.GC && p.Stack.Caller() != "" {
		text += ", called by " + short(p.Stack.Caller()) // the last in a chain is often a helper
	}
	if isPassedOn(p) || p.By == nil {
		return text + during(x, p)
	}
	if text += ", " + blame(p, !goesOn || next.During == nil || titleOf(next.During) != titleOf(cmp.Or(p.By.Event, next.During))); goesOn {
		text += ", which " + chain(x, next)
	}
	return text
}

func during(x *explain.Explanation, p *explain.Part) string {
	if p.During == nil || p.During.Type == x.Event.Type && !slices.Contains(x.Parts, p) {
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
	if x.Holder != nil {
		clauses = append(clauses, fmt.Sprintf("%s (goroutine %d) probably had one of the connections, for %s", titleOf(x.Holder), x.Holder.Goroutine, spell.Duration(x.Holder.Duration())))
	}
	if isQuery := func(s *explain.Step) bool {
		return s.First.Type == x.Event.Type && s.First.Goroutine == x.Event.Goroutine && 2*s.Duration > x.Event.Duration()
	}; x.Event.Type == "sql.Query" &&
		(slices.ContainsFunc(x.Steps, isQuery) || x.Parts[0].Stack.IsAtPool()) {
		clauses = append(clauses, "that was other work, during which this query's rows stayed open and kept their connection")
	}
	if first := x.Parts[0]; x.Pause > 0 && (first.By == nil || first.By.Role != explain.Paused) {
		clauses = append(clauses, place(x.PausedBy)+" stopped the world for "+spell.Duration(x.Pause)+" of it")
	}
	for _, id := range x.Leaked {
		clauses = append(clauses, fmt.Sprintf("goroutine %d has leaked, so nothing can ever wake it", id))
	}
	return clauses
}
