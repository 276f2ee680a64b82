package query

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// StackField is the name of the field that holds an event's own stack trace.
const StackField = "stackTrace"

// A Stack is a node in a tree of stack traces. Equal traces have the same node, whichever
// chunks they come from. The root is no call, and has no Caller.
type Stack struct {
	jfr.Frame
	Caller *Stack

	callees map[jfr.Frame]*Stack
	rank    int // once the tree is numbered
}

func (s *Stack) callee(f jfr.Frame) *Stack {
	if s.callees[f] == nil {
		if s.callees == nil {
			s.callees = map[jfr.Frame]*Stack{}
		}
		s.callees[f] = &Stack{Frame: f, Caller: s}
	}
	return s.callees[f]
}

// number ranks the nodes by their frames, and returns the next free rank.
func (s *Stack) number(rank int) int {
	s.rank, rank = rank, rank+1
	for _, f := range slices.SortedFunc(maps.Keys(s.callees), func(a, b jfr.Frame) int {
		return cmp.Or(cmp.Compare(a.Function, b.Function), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	}) {
		rank = s.callees[f].number(rank)
	}
	return rank
}

// Stacks is a tree of stack traces that several goroutines may add to.
type Stacks struct {
	mu   sync.Mutex
	root Stack
}

// Finder returns a function that gives the node for an event, or the root if the event has
// no stack trace. That function serves one chunk, on one goroutine.
func (s *Stacks) Finder() func(*Event) *Stack {
	known := map[int]*Stack{} // by jfr.Value.ID
	return func(e *Event) *Stack {
		v := e.Value().FieldAt(e.Class.stackField)
		if v.Kind() != jfr.Struct {
			return &s.root
		}
		node := known[v.ID()]
		if node == nil {
			node = s.add(v.Frames())
			known[v.ID()] = node
		}
		return node
	}
}

func (s *Stacks) add(frames []jfr.Frame, truncated bool) *Stack {
	s.mu.Lock()
	defer s.mu.Unlock()
	node := &s.root
	if truncated {
		node = node.callee(jfr.Frame{Function: "(truncated)"})
	}
	for _, f := range slices.Backward(frames) {
		node = node.callee(f)
	}
	return node
}
