package view

import (
	"fmt"
	"hash/fnv"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/eventgen/eventgen/internal/query"
	"github.com/eventgen/eventgen/runtime/jfr/spell"
)

// A flame is a function in a flame graph, with those it called.
type flame struct {
	Name, Title string
	Width       float64 // percent of its caller's
	Hue         uint32
	Callees     []*flame

	weight float64
	byName map[string]*flame
}

// A cost is what the events of one stack trace add up to, each by its weight.
type cost struct{ count, nanos float64 }

// maxFlames bounds the boxes of one graph. The narrowest are left out.
const maxFlames = 600

// newFlame returns nil if there are no stacks. The graph goes by duration, or if the
// events took no time, by count.
func newFlame(costs map[*query.Stack]cost) (root *flame, timed bool) {
	for _, c := range costs {
		timed = timed || c.nanos > 0
	}
	root = &flame{Name: "all", Width: 100}
	var all []*flame
	for node, c := range costs {
		weight := c.count
		if timed {
			weight = c.nanos
		}
		var path []string
		for ; node.Caller != nil; node = node.Caller {
			path = append(path, node.Function)
		}
		f := root
		f.weight += weight
		for _, name := range slices.Backward(path) {
			if f.byName[name] == nil {
				if f.byName == nil {
					f.byName = map[string]*flame{}
				}
				f.byName[name] = &flame{Name: name}
				all = append(all, f.byName[name])
			}
			f = f.byName[name]
			f.weight += weight
		}
	}
	if root.weight == 0 {
		return nil, false
	}
	sizes := make([]float64, len(all))
	for i, f := range all {
		sizes[i] = f.weight
	}
	slices.Sort(sizes)
	room := maxFlames
	root.lay(root.weight, max(sizes[max(0, len(sizes)-maxFlames)], root.weight/2000), timed, &room)
	return root, timed
}

func (f *flame) lay(total, least float64, timed bool, room *int) {
	amount := spell.Count(uint64(f.weight))
	if timed {
		amount = spell.Duration(time.Duration(min(f.weight, 1<<62)))
	}
	f.Title = fmt.Sprintf("%s: %s, %.1f%%", f.Name, amount, 100*f.weight/total)
	f.Name = f.Name[strings.LastIndexByte(strings.SplitN(f.Name, "[", 2)[0], '/')+1:]
	// Functions of one package share a colour.
	hash := fnv.New32a()
	hash.Write([]byte(strings.SplitN(f.Name, ".", 2)[0]))
	f.Hue = hash.Sum32() % 55
	for _, name := range slices.Sorted(maps.Keys(f.byName)) {
		if callee := f.byName[name]; callee.weight >= least && *room > 0 {
			*room--
			callee.Width = math.Floor(1e4*callee.weight/f.weight) / 100
			callee.lay(total, least, timed, room)
			f.Callees = append(f.Callees, callee)
		}
	}
}
