package jfr_test

import (
	"os"
	"path/filepath"
	"testing"

	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/runtime/jfr"
)

func TestReadsWhatRealJVMsRecord(t *testing.T) {
	tt.PlainOnly(t)
	tt.EachJDK(t, func(t *testing.T, jdk tt.JDK) {
		path := jdk.Record(t)
		if events := jdk.Agrees(t, path); events < 1000 {
			t.Errorf("the JVM recorded only %d events", events)
		}

		repaired := tt.Must(os.Create(filepath.Join(t.TempDir(), "repaired.jfr")))
		defer repaired.Close()
		file := tt.Must(os.Open(path))
		defer file.Close()
		for c, err := range jfr.Chunks(file) {
			tt.Check(t, err)
			tt.Check(t, c.Repair(repaired, func(e jfr.Event) bool { return e.Type.Name == "demo.Mixed" }))
		}
		if events := jdk.Agrees(t, repaired.Name()); events != 60 {
			t.Errorf("the excerpt has %d events; want 60", events)
		}
	})
}
