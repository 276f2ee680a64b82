package blackbox

import (
	"runtime/debug"
	"slices"
	"sync"
)

// output lists the boxes that have asked for the text of a crash. A process has one place for that, which the last has.
var output struct {
	sync.Mutex
	boxes []*Box
}

// TakeOutput has Go's runtime write the text of a crash to the file, until that is removed.
func (b *Box) TakeOutput() error {
	output.Lock()
	defer output.Unlock()
	if b.isVoid.Load() {
		return nil
	}
	output.boxes = append(output.boxes, b)
	return b.setCrashOutput()
}

func (b *Box) setCrashOutput() error {
	file, err := b.file.Output()
	if err != nil {
		return err
	}
	defer file.Close()
	return debug.SetCrashOutput(file, debug.CrashOptions{})
}

func releaseOutput(b *Box) {
	output.Lock()
	defer output.Unlock()
	i := slices.Index(output.boxes, b)
	if i < 0 {
		return
	}
	output.boxes = slices.Delete(output.boxes, i, i+1)
	if i == len(output.boxes) && (i == 0 || output.boxes[i-1].setCrashOutput() != nil) {
		_ = debug.SetCrashOutput(nil, debug.CrashOptions{}) // it fails only for a file
	}
}
