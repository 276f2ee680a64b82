package docs

import "slices"

// A tag is a word or two that the docs put on a declaration.
type tag struct {
	Word, Meaning string
}

var (
	durationTag     = tag{"duration", "Has a start and an end, which Begin and End measure."}
	instantTag      = tag{"instant", "Has a time and no duration."}
	periodicTag     = tag{"periodic", "Committed by a callback when its period comes round."}
	threadTag       = tag{"goroutine", "Records the goroutine that commits it."}
	stackTraceTag   = tag{"stack trace", "Records the stack of its commit."}
	retainedTag     = tag{"retained", "A flood of other events does not push it out of a recording."}
	inFlightTag     = tag{"in flight", "Listed in dumps and after a crash while it runs, under its name and InFlight. If it is closed without a commit, it is recorded under its name and Abandoned."}
	inlineTag       = tag{"inline", "The struct's fields are written in place, each time."}
	referenceTag    = tag{"reference", "Refers to a value that is stored once per chunk."}
	optionalTag     = tag{"optional", "Absent until it is set."}
	sensitiveTag    = tag{"sensitive", "Left out of every output, unless a recording asks for its hash or its value."}
	withheldTag     = tag{"withheld", "This recording lacks the value, so the declared type is not known."}
	hashedTag       = tag{"hashed", "This recording has a hash of the value, by which events can be grouped."}
	fromTag         = tag{"transition from", "The thread that the event hands work from."}
	toTag           = tag{"transition to", "The thread that the event hands work to."}
	experimentalTag = tag{"experimental", "May change or go away."}
)

// allTags has the order in which tags are shown.
var allTags = []tag{
	durationTag, instantTag, periodicTag, threadTag, stackTraceTag, retainedTag, inFlightTag,
	inlineTag, referenceTag, optionalTag, sensitiveTag, withheldTag, hashedTag, fromTag, toTag, experimentalTag,
}

func chosen(has map[tag]bool) []tag {
	return slices.DeleteFunc(slices.Clone(allTags), func(t tag) bool { return !has[t] })
}

// Tags returns those that any declaration may have.
func (a about) Tags() []tag { return chosen(map[tag]bool{experimentalTag: a.Experimental}) }

// Tags says what kind of event it is.
func (e *event) Tags() []tag {
	return chosen(map[tag]bool{
		durationTag: e.Kind == durationTag.Word, instantTag: e.Kind == instantTag.Word, periodicTag: e.Kind == periodicTag.Word,
		threadTag: e.Thread, stackTraceTag: e.StackTrace, retainedTag: e.Retained, inFlightTag: e.InFlight, experimentalTag: e.Experimental,
	})
}

// Tags says what the field's type does not.
func (f field) Tags() []tag {
	return chosen(map[tag]bool{
		inlineTag: f.Inline, referenceTag: f.Reference, optionalTag: f.Optional, sensitiveTag: f.Sensitive, withheldTag: f.Concealed == "withheld", hashedTag: f.Concealed == "hashed",
		fromTag: f.Transition == "from", toTag: f.Transition == "to", experimentalTag: f.Experimental,
	})
}

// Legend returns the tags of the schema's events and fields.
func (s *schema) Legend() []tag {
	used := map[tag]bool{}
	note := func(tags []tag, fields []field) {
		for _, f := range fields {
			tags = append(tags, f.Tags()...)
		}
		for _, t := range tags {
			used[t] = true
		}
	}
	for _, e := range s.Events {
		note(e.Tags(), e.Fields)
	}
	for _, t := range s.Types {
		note(t.Tags(), t.Fields)
	}
	return chosen(used)
}
