package eventimpl

// Generated code imports this package, and not those behind its aliases. The compiler can then
// inline their methods only if it has also inlined them here (exportBody, in
// cmd/compile/internal/noder/linker.go). Without that, a disabled event would cost a call, and
// the tag eventgen_off would drop no code. A test checks that it works.
var _ = func(t *Type, s *EventState, f *InFlightEventState, r Record, w *Encoder) {
	_, _, _ = t.Enabled(), t.Pass(s), t.Accept(s)
	_, _, _ = t.Restart(f), t.Refuse(f), t.Abandon(f)
	t.Land(f)
	t.Begin(s)
	t.End(s)
	s.Keep()
	r.Withheld().Bool(true).Float(0).Double(0).TraceID([16]byte{}).SpanID([8]byte{}).String("").OptionalString(true, "").Int(int32(0))
	w.String("")
}
