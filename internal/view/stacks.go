package view

import "github.com/eventgen/eventgen/runtime/jfr"

const stackField = "stackTrace"

// A stack is a node in the tree of all stack traces, whose root is no call.
type stack struct {
	jfr.Frame
	caller  *stack
	callees map[jfr.Frame]*stack
}

func (s *stack) callee(f jfr.Frame) *stack {
	if s.callees[f] == nil {
		if s.callees == nil {
			s.callees = map[jfr.Frame]*stack{}
		}
		s.callees[f] = &stack{Frame: f, caller: s}
	}
	return s.callees[f]
}

// of returns the node for an event's stack trace, which is the root if it has none.
func (s *stack) of(e *event) *stack {
	v := e.Field(stackField)
	if v.Kind() != jfr.Struct {
		return s
	}
	c := e.class.chunk
	if node := c.stacks[v.ID()]; node != nil {
		return node
	}
	node := s
	frames, truncated := v.Frames()
	if truncated {
		node = node.callee(jfr.Frame{Function: "(truncated)"})
	}
	for i := range frames {
		node = node.callee(frames[len(frames)-1-i])
	}
	if c.stacks == nil {
		c.stacks = map[int]*stack{}
	}
	c.stacks[v.ID()] = node
	return node
}
