package eventslog_test

import (
	"bytes"
	"errors"
	"log/slog"
	"regexp"
	"testing"
	"time"

	tt "github.com/eventgen/eventgen/internal/testtools"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/runtime/event"
	"github.com/eventgen/eventgen/runtime/eventslog"
)

func TestEventsOfEveryShapeBecomeRecords(t *testing.T) {
	var out bytes.Buffer
	handler := slog.NewTextHandler(&out, nil)
	defer eventslog.Forward(handler, slog.LevelWarn, events.HookFormats)()
	defer eventslog.Forward(handler, slog.LevelInfo, events.HookMaybe)()
	defer eventslog.Forward(handler, slog.LevelInfo, events.HookArrays)()
	defer eventslog.Forward(handler, slog.LevelInfo, events.HookTraced)()
	defer eventslog.Forward(handler, slog.LevelDebug, events.HookNumbers)()
	acme := events.InternTenant(events.Tenant{Name: "acme", Tier: 2})

	var f events.EventFormats
	start := time.Date(2027, 1, 2, 3, 4, 5, 0, time.Local)
	f.SetStartTime(start)
	f.SetEndTime(start.Add(time.Second))
	f.SetColor(events.ColorSeaGreen)
	f.SetNode(events.InternNode(events.Node{Owner: acme, Tags: []string{"a"}}))
	f.SetErr(errors.New("failed"))
	f.Commit()
	var m events.EventMaybe
	m.SetI32(0)
	m.SetWait(time.Millisecond)
	m.Commit()
	var a events.EventArrays
	a.SetColors([]events.Color{events.ColorRed})
	a.SetTenants([]event.Ref[events.Tenant]{{}, acme})
	a.Commit()
	var traced events.EventTraced
	traced.SetSpanID([8]byte{0xab})
	traced.Commit()
	new(events.EventNumbers).Commit()

	tt.Contains(t, out.String(), "time=2027-01-02T03:04:05.000")
	tt.Equal(t, "log", regexp.MustCompile(`time=\S+ |goroutine=[1-9]\d* `).ReplaceAllString(out.String(), ""),
		`level=WARN msg=test.Formats duration=1s n=0 ratio=0 text="" ok=false color="Sea green" node.owner.name=acme node.owner.tier=2 node.tags=[a] node.next=<nil> err=failed raw=""
level=INFO msg=test.Maybe i32=0 wait=1ms
level=INFO msg=test.Arrays bytes="" longs=[] doubles=[] texts=[] colors.0=Red tenants.0=<nil> tenants.1.name=acme tenants.1.tier=2
level=INFO msg=test.Traced traceId=<nil> spanId=ab00000000000000
`)
}

func TestSensitiveFieldsAreWithheld(t *testing.T) {
	var out bytes.Buffer
	defer eventslog.Forward(slog.NewTextHandler(&out, nil), slog.LevelInfo, events.HookLogin)()
	var e events.EventLogin
	e.SetSite("shop")
	e.SetUser(events.InternUser(events.User{Tier: 3, Email: "alice"}))
	e.Commit()
	tt.Contains(t, out.String(), "site=shop email=@withheld", "balance=@withheld", "home=@withheld user.tier=3 user.email=@withheld")
}
