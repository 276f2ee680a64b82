package traceback

import (
	"strings"
	"testing"

	tt "github.com/eventgen/eventgen/internal/testtools"
)

const stacks = `goroutine 19 gp=0xc0 m=0 [running] {user: "a]:\nb"}:
main.(*T).p(0x4d2, {0x1?, 0x2?})
	/src/main.go:6 +0x25
main.Map[...](...)
	/src/main.go:9
created by main.main in goroutine 1
	/src/main.go:15 +0x1ea

rax    0x4d2
`

func TestACrashKeepsItsCallsAndNoValues(t *testing.T) {
	message, concealed := OfCrash("panic: boom\n\tgoroutine 1 [in the message]\n\n"+stacks, false)
	tt.Equal(t, "the message", message, "panic: boom\n\tgoroutine 1 [in the message]")
	tt.Equal(t, "the stacks", concealed, "goroutine 19 gp=0xc0 m=0 [running]:\nmain.(*T).p(...)\n\t/src/main.go:6 +0x25\nmain.Map[...](...)\n\t/src/main.go:9\n"+
		"created by main.main in goroutine 1\n\t/src/main.go:15 +0x1ea")
	_, shown := OfCrash(stacks, true)
	tt.Equal(t, "the stacks under Show", shown, strings.TrimSpace(stacks))
	message, _ = OfCrash("\ngoroutine 1 [running]:\ninternal/sync.fatal({0x1, 0x2})\n\t/a.go:1\ninternal/sync.(*Mutex).unlockSlow(0x1)\n\t/b.go:2\n", false)
	tt.Equal(t, "a fatal error", message, "fatal error in internal/sync.(*Mutex).unlockSlow")
	for cut := range len(stacks) {
		if _, concealed := OfCrash(stacks[:cut], false); strings.Contains(concealed, "4d2") || strings.Contains(concealed, "user") {
			t.Errorf("a text that is cut gives %q", concealed)
		}
	}
}

func FuzzCrashText(f *testing.F) {
	f.Add("panic: boom\n\n" + stacks)
	f.Fuzz(func(t *testing.T, text string) {
		_, concealed := OfCrash(text, false)
		for line := range strings.Lines(concealed) {
			if isHeader(line) && strings.Contains(line, "] {") {
				t.Errorf("%q has labels", line)
			}
		}
	})
}
