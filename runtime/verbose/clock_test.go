package verbose_test

import (
	"testing"
	"testing/synctest"
	"time"

	tt "github.com/eventgen/eventgen/internal/testtools"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/runtime/verbose"
)

func TestALogLeavesFakeTimeAlone(t *testing.T) {
	const year = 365 * 24 * time.Hour
	for range 20 {
		cycles(t, func(*verbose.Log) {}, events.VerboseMaybe())
		synctest.Test(t, func(t *testing.T) {
			var got events.EventWork
			defer events.HookWork(func(e events.EventWork) { got = e })()
			cycles(t, func(*verbose.Log) {
				var e events.EventWork
				e.Begin()
				time.Sleep(year)
				e.Commit()
			}, events.VerboseMaybe())
			tt.Equal(t, "year and duration", []int64{int64(got.StartTime().UTC().Year()), int64(got.Duration())}, []int64{2000, int64(year)})
		})
	}
}
