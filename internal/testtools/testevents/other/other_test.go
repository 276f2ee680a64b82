package other_test

import (
	"bytes"
	"path/filepath"
	"testing"

	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/internal/testtools/testevents/other"
	"github.com/eventgen/eventgen/runtime/eventimpl"
	"github.com/eventgen/eventgen/runtime/flight"
)

func TestCatalogsShareARecordingWhateverTheirNames(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.jfr")
	rec := tt.Must(flight.Start(flight.Options{Path: path}))
	var first testevents.EventTexts
	first.SetText("first")
	first.SetColor(testevents.ColorRed)
	first.Commit()
	var second other.EventTexts
	second.SetText("second")
	second.SetAdded(7)
	second.SetColor(other.ColorBlue)
	second.Commit()
	tt.Check(t, rec.Flush())

	late := &eventimpl.Type{Schema: eventimpl.Schema{
		Name: "late.Comer", Settings: []eventimpl.Setting{{Name: "enabled", Default: "true"}}, Fields: []eventimpl.Field{{Name: "n", Type: "int"}}, Layout: "i",
	}}
	eventimpl.Register(&eventimpl.Catalog{Events: []*eventimpl.Type{late}})
	late.Commit(new(eventimpl.EventState), 0, nil, func(r eventimpl.Record) { r.Int(int32(5)) })
	tt.Check(t, rec.Stop())

	tt.EachJDK(t, func(t *testing.T, jdk tt.JDK) {
		var got []string
		for _, e := range jdk.Events(t, path, "--events", "Texts,Comer") {
			got = append(got, e.Value("text")+e.Value("color")+e.Value("added")+e.Value("n"))
		}
		tt.Equal(t, "events", got, []string{`"first""Red"nullnull`, `"second""Blue"7null`, "nullnullnull5"})
	})
}

func TestFieldsAndEnumValuesMatchByName(t *testing.T) {
	rec := tt.Must(flight.Start(flight.Options{}))
	var old testevents.EventTexts
	old.SetText("old")
	old.SetSymbol("since removed")
	old.SetColor(testevents.ColorRed)
	old.Commit()
	old.SetColor(testevents.ColorSeaGreen)
	old.Commit()
	tt.Check(t, rec.Stop())
	var file bytes.Buffer
	tt.Check(t, rec.Dump(&file))

	var colors []other.Color
	for e, err := range flight.Read[other.EventTexts](&file) {
		if tt.Check(t, err); e.GetText() != "old" || e.GetAdded() != 0 {
			t.Errorf("got %+v", e)
		}
		colors = append(colors, e.GetColor())
	}
	tt.Equal(t, "colors", colors, []other.Color{other.ColorRed, 0})
}
