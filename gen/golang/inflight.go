package golang

import "github.com/dave/jennifer/jen"

// This file emits what only an event that is inFlight has. Its Begin hands the fields to the runtime, as its Commit does.

func inFlightState() *jen.Statement { return jen.Op("&").Id("e").Dot(inFlightStateField) }

func (x eventEmitter) inFlightCall(method string) *jen.Statement {
	return x.eventType().Dot(method).Call(inFlightState())
}

func (x eventEmitter) inFlightGates() {
	x.method("Begin", "starts the event's interval afresh, and lists the event as in flight, with the fields that are set so far.").Params().
		Block(jen.If(x.inFlightCall("Restart")).Block(jen.Id("e").Dot("begin").Call()))
	x.method("Close", "is to be deferred after Begin. It records the event as abandoned, unless that has been committed or refused.").Params().
		Block(jen.If(x.inFlightCall("Abandon")).Block(jen.Id("e").Dot("commit").Call()), x.inFlightCall("Land"))
}

func (x eventEmitter) beginBody() []jen.Code {
	if stores, isFlat := x.flatten(nil, x.event.Fields, x.field); isFlat {
		return x.handOver(stores, "Open", inFlightState())
	}
	return []jen.Code{x.eventType().Dot("Open").Call(inFlightState(), jen.Lit(0), jen.Nil(), jen.Nil())}
}
