package explain

import (
	"encoding/binary"
	"slices"
	"strings"
	"sync"

	"golang.org/x/exp/trace"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// A Stack is a stack trace. Equal ones are the same, and nil is none.
type Stack struct {
	// Frames are innermost first.
	Frames []jfr.Frame
	// Top is the place of the first that is not the runtime's. Own is that of the first of the
	// application's, or else of a library's, or else Top.
	Top, Own int
}

// TopFrame returns the frame at Top.
func (s *Stack) TopFrame() jfr.Frame {
	if s == nil {
		return jfr.Frame{}
	}
	return s.Frames[s.Top]
}

// OwnFrame returns the frame at Own.
func (s *Stack) OwnFrame() jfr.Frame {
	if s == nil {
		return jfr.Frame{}
	}
	return s.Frames[s.Own]
}

// Caller returns the function that has called the one at Own, if that is the application's too.
func (s *Stack) Caller() string {
	if s.Own+1 == len(s.Frames) || ownerOf(s.Frames[s.Own+1]) != application || s.Frames[s.Own+1].Function == s.OwnFrame().Function {
		return ""
	}
	return s.Frames[s.Own+1].Function
}

// IsApplications reports whether the stack has a frame of the application's.
func (s *Stack) IsApplications() bool { return s != nil && ownerOf(s.OwnFrame()) == application }

// Calls reports whether any function has a name that opens with one of the prefixes.
func (s *Stack) Calls(prefixes ...string) bool { return s != nil && anyOpens(s.Frames, prefixes) }

// opensWith is Calls for the frames up to Top.
func (s *Stack) opensWith(prefixes ...string) bool {
	return s != nil && anyOpens(s.Frames[:s.Top+1], prefixes)
}

func anyOpens(frames []jfr.Frame, prefixes []string) bool {
	return slices.ContainsFunc(frames, func(f jfr.Frame) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(f.Function, prefix) })
	})
}

// An owner is whose code a frame is. The higher, the sooner the reader can change it.
type owner uint8

const (
	goRuntime owner = iota
	goInternals
	standardLibrary
	library
	application
)

// standardFolders open the paths of Go's own packages. That a path has no dot does not tell, since a module's need not.
var standardFolders = strings.Fields(`archive bufio bytes cmp compress container context crypto database debug embed encoding errors expvar flag fmt go hash html
	image index internal io iter log maps math mime net os path plugin reflect regexp runtime simd slices sort strconv strings structs sync syscall testing text time
	unicode unique unsafe uuid vendor weak`)

func ownerOf(f jfr.Frame) owner {
	const eventgen = "github.com/eventgen/eventgen/"
	folder := f.Function[:max(0, strings.IndexAny(f.Function, "./"))]
	switch {
	case folder == "main":
		return application
	case strings.HasPrefix(f.Function, "runtime.") || strings.HasPrefix(f.Function, "internal/runtime/") || folder == "":
		return goRuntime
	case folder == "internal":
		return goInternals
	case strings.HasPrefix(f.Function, eventgen+"instrument/") || strings.HasPrefix(f.Function, "github.com/felixge/httpsnoop."):
		return standardLibrary // they only pass the call on
	case slices.Contains(standardFolders, folder) && !isInModule(f.Function):
		return standardLibrary
	case strings.HasPrefix(f.Function, eventgen+"runtime/") && !strings.HasSuffix(f.File, "_test.go"), strings.Contains(f.File, "@v") || strings.Contains(f.File, "/vendor/"):
		return library
	}
	return application
}

// isInModule tells go.uber.org/zap.New from time.Sleep and go/ast.Walk.
func isInModule(function string) bool {
	plain, _, _ := strings.Cut(function, "[")
	host, _, hasPath := strings.Cut(plain, "/")
	return hasPath && strings.Contains(host, ".")
}

// stacks gives the stacks of all generations, which are parsed side by side.
type stacks struct{ known sync.Map }

func (all *stacks) of(from trace.Stack) *Stack {
	s := new(Stack)
	var key []byte
	for f := range from.Frames() {
		s.Frames = append(s.Frames, jfr.Frame{Function: f.Func, File: f.File, Line: int(f.Line)})
		key = binary.LittleEndian.AppendUint64(append(append(key, f.Func...), f.File...), f.Line)
	}
	if s.Frames == nil {
		return nil
	}
	if known, ok := all.known.Load(string(key)); ok {
		return known.(*Stack)
	}
	best := goRuntime
	for i, f := range s.Frames {
		if owner := ownerOf(f); owner > best {
			if s.Own = i; best == goRuntime {
				s.Top = i
			}
			best = owner
		}
	}
	if best == goRuntime { // where the goroutine began says most
		s.Own = slices.IndexFunc(s.Frames, func(f jfr.Frame) bool { return f.Function == "runtime.goexit" })
		if s.Own <= 0 {
			s.Own = len(s.Frames)
		}
		s.Own--
		s.Top = s.Own
	}
	known, _ := all.known.LoadOrStore(string(key), s)
	return known.(*Stack)
}
