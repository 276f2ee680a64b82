package sqlevents

import (
	"math/rand/v2"
	"strings"
	"testing"

	tt "github.com/eventgen/eventgen/internal/testtools"
)

func statementOf(d dialect, text string) string { return (&memo{dialect: d}).statementOf(text) }

func TestLiteralsAreLeftOut(t *testing.T) {
	for _, c := range []struct{ text, postgres, other string }{
		{"SELECT a1, t2.b FROM t2 WHERE a = $1 AND b = :b2 AND c = ?3 AND d = @p1", "=", "="},
		{"a = 'it''s' AND b IN (1, -2.5e-3, 0x1F, .5) LIMIT 10", "a = ? AND b IN (?, -?, ?, .?) LIMIT ?", ""},
		{`SELECT "a b" FROM "users" WHERE "u"."name" = "alice"`, "=", `SELECT ? FROM "users" WHERE "u"."name" = ?`},
		{`SELECT TRIM(x FROM "alice")`, "=", `SELECT TRIM(x FROM ?)`},
		{"a = $$it's$$ AND b = $tag$ $$ $tag$::text", "a = ? AND b = ?::text", ""},
		{"/* user=alice */ SELECT a -- it's alice\nFROM b", "SELECT a  FROM b", ""},
		{"a #> b # alice", "=", "a"},
		{`a = 'x\' AND b = ' alice '`, "a = ?…", ""},
		{`a = 'c:\\' AND b = E'x'`, "a = ? AND b = E?", ""},
		{"a = q'[it's alice]'", "a = q?…", ""},
		{"/* a /* b */ alice */ c", "?…", ""},
		{"a = 'alice", "a = ?…", ""},
		{"SELECT [it's] FROM t WHERE a = 'alice' AND b = 'bob'", "SELECT [it?…", "SELECT ?…"},
		{"a // don't\n AND b = 'alice'", "a // don?…", "a ?…"},
		{"a = '''it's alice'''", "a = ?…", ""},
		{"a // alice", "=", "a ?…"},
		{"[a`b] = 'alice'", "[a?…", "?…"},
		{`a IS DISTINCT FROM "alice"`, "=", "a IS DISTINCT FROM ?"},
		{"{'pin':4711}, a[:4711], 1.e4711", "{?:?}, a[:?], ?", ""},
		{"a = $98765.43 AND b = $4711", "a = $98765.? AND b = $4711", "a = ? AND b = ?"},
		{`PREPARE s FROM "SELECT 'alice'"`, "=", "PREPARE s FROM ?"},
		{"a = -- who it is from\n\"alice\"", `a =  "alice"`, "a =  ?"},
		{`TRIM(BOTH ')' FROM "alice")`, `TRIM(BOTH ? FROM "alice")`, "TRIM(BOTH ? FROM ?)"},
		{"a -- b\r, 'c\nalice' -- it's", "a ?…", ""},
		{"a -- it's\r\nb", "a  b", ""},
		{"a /*! '*/ alice' */ -- it's", "a ?…", ""},
		{"a[1:2] = größe1", "a[?:?] = größe1", ""},
	} {
		postgres := strings.Replace(c.postgres, "=", c.text, map[bool]int{true: 1}[c.postgres == "="])
		other := map[string]string{"": postgres, "=": c.text}[c.other]
		if other == "" {
			other = c.other
		}
		tt.Equal(t, c.text, []string{statementOf(dialect{isPostgres: true}, c.text), statementOf(dialect{}, c.text)}, []string{postgres, other})
	}
	tt.Equal(t, "a comment alone", statementOf(dialect{}, "/* alice */"), "")
	tt.Equal(t, "money", statementOf(dialectOf("github.com/microsoft/go-mssqldb"), "a = $42"), "a = ?")
	long := statementOf(dialect{}, "INSERT INTO t VALUES "+strings.Repeat("('ä', 1), ", 1<<20))
	tt.Equal(t, "length", len(long), maxStatement+len("…"))
}

func TestAMemoGivesWhatASearchGives(t *testing.T) {
	literals := []string{"1", "2.5e-3", "''", "'it''s'", `'a\'`, "'open", "$$a$$", "/* a */", "-- a\n", "$1", "b", `"b"`, ""}
	random := rand.New(rand.NewPCG(1, 2))
	for _, d := range []dialect{{isPostgres: true}, {}} {
		m := memo{dialect: d}
		for range 20_000 {
			pick := func() string { return literals[random.IntN(1+random.IntN(len(literals)))] }
			text := "SELECT a FROM t WHERE b = " + pick() + " AND c IN (" + pick() + ", " + pick() + ")" + pick()
			if got, want := m.statementOf(text), statementOf(d, text); got != want {
				t.Fatalf("%q gives %q, and with no memo %q", text, got, want)
			}
		}
	}
}

// FuzzLiterals puts a value in a statement, quoted as each kind of database wants it.
func FuzzLiterals(f *testing.F) {
	for _, seed := range []string{"", "'", `\`, `\'`, "--", "*/", "$$", `"`, "`"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		value := text + " SECRET " + text
		for _, quoted := range []string{strings.ReplaceAll(value, "'", "''"), strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(value)} {
			for _, d := range []dialect{{isPostgres: true}, {}} {
				statementOf(d, text)
				if got := statementOf(d, "a = '"+quoted+"' AND b = ' SECRET '"); strings.Contains(got, "SECRET") {
					t.Errorf("%q gives %q", quoted, got)
				}
			}
		}
	})
}
