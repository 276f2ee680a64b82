package eventslog_test

import (
	"log/slog"
	"os"

	"github.com/eventgen/eventgen/generated"
	"github.com/eventgen/eventgen/runtime/eventslog"
)

func ExampleForward() {
	withoutTime := func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey {
			return slog.Attr{}
		}
		return a
	}
	handler := slog.NewTextHandler(os.Stdout, &slog.HandlerOptions{ReplaceAttr: withoutTime})
	defer eventslog.Forward(handler, slog.LevelInfo, generated.HookMetaspaceGCThreshold)()

	var e generated.EventMetaspaceGCThreshold
	e.SetNewValue(4096)
	e.SetUpdater(generated.GCThresholdUpdaterAllocation)
	e.Commit()
	// Output: level=INFO msg=vm.MetaspaceGCThreshold oldValue=0 newValue=4096 updater="Raised for an allocation"
}
