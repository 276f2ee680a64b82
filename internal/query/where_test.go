package query

import (
	"math"
	"strings"
	"testing"

	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/internal/testtools/scene"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/runtime/event"
	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/jfr"
)

func recordVariety(t testing.TB) string {
	return scene.Record(t, flight.Options{Labels: map[string]string{"build": "10", "release": "v1.10.0"}}, func() {
		shares := []float64{0.05, 0.5, math.NaN(), 0.1, 0.1, 0.1}
		for i, key := range []string{"k", "5", "2MiB", `"k"`, "a,b=c", "null"} {
			e := scene.Call(key, 0)
			e.SetSerial(int64(i))
			e.SetShare(shares[i])
			e.SetAnswer([]events.Answer{events.AnswerUnknown, events.AnswerYes, events.AnswerSure, 99, 99, 99}[i])
			e.Commit()
		}
		for _, texts := range [][]string{{"a", "b"}, {"b"}, nil} {
			var e events.EventArrays
			e.SetTexts(texts)
			e.SetPoints([]events.Point{{X: 1}, {X: int32(len(texts))}})
			e.SetTenants([]event.Ref[events.Tenant]{{}, events.InternTenant(events.Tenant{Name: strings.Join(texts, "")})})
			e.Commit()
		}
		var traced events.EventTraced
		traced.SetTraceID([16]byte{0xab, 15: 0xcd})
		traced.Commit()
	})
}

func count(t *testing.T, filter *Filter, path string) (uint64, error) {
	q := open(t, filter, path)
	n := q.Summarize("").Total.Count
	tt.Check(t, q.Err())
	return n, q.Unmatched()
}

func TestConditionsMeanWhatTheySay(t *testing.T) {
	path := recordVariety(t)
	for condition, want := range map[string]uint64{
		"texts=a": 1, "texts!=a": 2, "texts=b": 2, "points.x=2": 1, "points.x!=1": 0, "tenants.name=ab": 1, "tenants=null": 3,
		"@labels.build>9": 10, "@labels.build<9": 0, "@labels.release>v1.9.0": 10, "@labels.build=010": 0,
		"key>1MiB": 1, "key>4": 2, "key=k": 1, `key="k"`: 1, "key='k'": 1, `key='"k"'`: 1, "key<>k": 5, "key == k": 1, "key!==k": 5,
		"key=a,b=c": 1, `key="null"`: 1, "key=none": 0,
		"share<0.1": 1, "share>=10%": 4, "share=NaN": 1, "share!=0.5": 5, "serial<=0x2": 3,
		"answer=unknown": 1, "answer=(unknown)": 3, "answer=Aye": 1, "answer=Sure": 1, "answer=Yes": 1,
		"traceId=AB0000000000000000000000000000CD": 1,
	} {
		if got, err := count(t, where("", condition), path); got != want || err != nil {
			t.Errorf("%s selects %d events; want %d; %v", condition, got, want, err)
		}
	}
}

func TestAConditionThatCannotMeanWhatItSaysFails(t *testing.T) {
	path := recordVariety(t)
	for condition, cause := range map[string]string{
		"key=k,serial=3": "a --where of its own", "key=k and serial=3": "a --where of its own", "key=k*": "not globs",
		`key="k`: "quotes do not match", "key=~k": "the operators are", "serial=many": "not a number", "serial>1MiB": "not a number",
		"failed>true": "no order", "tenant=acme": "is a struct", "tenant.nmae=a": `did you mean "name"`, "traceId=abc": "32 hex digits",
		"key=k&serial=3": "a --where of its own", "key=k|5": "not lists", "key=“k”": "curly",
		"answer=Nay": "has no value", "@labels.biuld=1": `did you mean "build"`,
	} {
		_, err := count(t, where("", condition), path)
		tt.Fails(t, err, cause)
	}
}

func TestTextOfTheSameNameDoesNotExcuseABadNumber(t *testing.T) {
	filter := where("", "id>1,000") // a recording's id is text, and a setting's is a number
	filter.Events = []string{"eventgen.Recording", "ActiveSetting"}
	_, err := count(t, filter, recordVariety(t))
	tt.Fails(t, err, "not a number")
}

func TestAPercentSignSuitsPercentagesAndArraysOfThem(t *testing.T) {
	for annotation, suits := range map[string]bool{"jdk.jfr.Percentage": true, jfr.ElementSpace + "Percentage": true, "jdk.jfr.Frequency": false} {
		field := &jfr.Field{Type: &jfr.Type{Name: "float"}, Annotations: jfr.Annotations{{Type: &jfr.Type{Name: annotation}}}}
		if _, err := compareNumber("5%", field); (err == nil) != suits {
			t.Errorf("with %s, the error is %v", annotation, err)
		}
	}
}

func FuzzConditions(f *testing.F) {
	path := recordVariety(f)
	for _, seed := range []string{"points.x>=1", `key="k"`, "@labels.build<1e3", "startTime>10m", "eventThread.name!=a", "duration<-1ms"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		condition, err := ParseCondition(text)
		if err != nil {
			return
		}
		q := open(t, &Filter{Where: []*Condition{condition}}, path)
		if n := q.Summarize(condition.path.text).Total.Count; n > 10 {
			t.Errorf("%d of 10 events are selected", n)
		}
		_ = q.Unmatched() // it must only not panic
	})
}
