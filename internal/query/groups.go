package query

import (
	"cmp"
	"maps"
	"slices"
)

// Grouping is exact until the values outgrow these bounds. From then on, a table forgets
// its rarer half whenever it is full, and notes how often any forgotten value can have
// come: the floor. A value that is more frequent than that is certain to be in the table
// at the end. A second pass counts the values of the tables exactly, and gathers all
// others in one row for each type.
const (
	maxGroups     = 100_000
	maxGroupBytes = 64 << 20

	furtherValues = "(all further values)"
)

// groups is one goroutine's table of rows. A key is a class's number, and then a value in
// full: see [grouper].
type groups struct {
	path  *Path
	rows  map[string]*group
	bytes int // of the keys
	floor uint64
	// In the second pass, only says which values get rows. The others are in further.
	only    *frequent
	further []*Row // by Class.Number
}

type group struct {
	Row
	// missed bounds the events that came before the group was last forgotten.
	missed uint64
}

// frequent holds the keys that the first pass kept. No other stands for more than floor events.
type frequent struct {
	keys  map[string]bool
	floor uint64
}

func newGroups(path *Path, only *frequent) *groups {
	if path == nil {
		return nil
	}
	return &groups{path: path, rows: map[string]*group{}, only: only}
}

func (g *groups) isFull() bool {
	return g.only == nil && (len(g.rows) >= maxGroups || g.bytes > maxGroupBytes)
}

func (g *groups) forgetRarerHalf() {
	most := func(row *group) uint64 { return row.Weight + row.missed }
	counts := make([]uint64, 0, len(g.rows))
	for _, row := range g.rows {
		counts = append(counts, most(row))
	}
	slices.Sort(counts)
	g.floor = max(g.floor, counts[len(counts)/2])
	maps.DeleteFunc(g.rows, func(key string, row *group) bool {
		if most(row) <= g.floor {
			g.bytes -= len(key)
		}
		return most(row) <= g.floor
	})
}

// frequentOf returns nil if no table has forgotten anything.
func frequentOf(tables []*groups) *frequent {
	f := &frequent{keys: map[string]bool{}}
	for _, g := range tables {
		if g != nil {
			f.floor += g.floor
		}
	}
	if f.floor == 0 {
		return nil
	}
	for _, g := range tables {
		for key := range g.rows {
			f.keys[key] = true
		}
	}
	return f
}

func mergeGroups(tables []*groups, only *frequent) (rows []*Row) {
	if tables[0] == nil {
		return nil
	}
	byKey, further := map[string]*Row{}, map[string]*Row{}
	addFurther := func(row *Row, eachAtMost uint64) {
		if further[row.Type] == nil {
			further[row.Type] = &Row{Type: row.Type, Value: new(furtherValues)}
		}
		further[row.Type].merge(&row.Tally)
		further[row.Type].EachAtMost = max(further[row.Type].EachAtMost, eachAtMost)
	}
	for _, g := range tables {
		for key, row := range g.rows {
			if known := byKey[key]; known != nil {
				known.merge(&row.Tally)
			} else {
				byKey[key], rows = &row.Row, append(rows, &row.Row)
			}
		}
		for _, row := range g.further {
			if row != nil {
				addFurther(row, only.floor)
			}
		}
	}
	if len(rows) > maxGroups {
		slices.SortFunc(rows, mostFirst)
		for _, row := range rows[maxGroups:] {
			addFurther(row, row.Weight)
		}
		rows = rows[:maxGroups]
	}
	rows = slices.AppendSeq(rows, maps.Values(further))
	tellApart(rows)
	return rows
}

// tellApart gives the longer form to values that differ and look alike.
func tellApart(rows []*Row) {
	alike := map[[2]string]int{}
	for _, row := range rows {
		alike[[2]string{row.Type, *row.Value}]++
	}
	for _, row := range rows {
		if alike[[2]string{row.Type, *row.Value}] > 1 {
			row.Value = new(cmp.Or(row.detail, *row.Value))
		}
	}
}
