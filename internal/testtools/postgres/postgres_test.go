//go:build unix

package postgres_test

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/eventgen/eventgen/instrument/sqlevents"
	"github.com/eventgen/eventgen/internal/explain"
	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/internal/testtools/ask"
	"github.com/eventgen/eventgen/internal/testtools/postgres"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/internal/view"
	"github.com/eventgen/eventgen/runtime/flight"
)

// use returns all that the program sees.
func use(ctx context.Context, db *sql.DB) (seen []string) {
	see := func(values ...any) { seen = append(seen, fmt.Sprint(values...)) }
	db.SetMaxOpenConns(1)
	see(db.PingContext(ctx))
	tt.Must(db.ExecContext(ctx, `CREATE TEMP TABLE "Users" (name varchar(20) UNIQUE, score numeric(5, 2), tags int[])`))
	tx := tt.Must(db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelSerializable}))
	see(tt.Must(tx.ExecContext(ctx, `INSERT INTO "Users" VALUES ('secret', 1.5, NULL), ($1, 2, $2)`, "secret too", []int32{1, 2})).RowsAffected())
	see(tx.Commit())
	rows := tt.Must(tt.Must(db.PrepareContext(ctx, `SELECT name, score FROM "Users" WHERE score > $1`)).QueryContext(ctx, 0))
	for _, column := range tt.Must(rows.ColumnTypes()) {
		see(*column)
	}
	for rows.Next() {
		var name, score string
		see(rows.Scan(&name, &score), name, score)
	}
	_, err := db.ExecContext(ctx, "SELECT 'secret'::int")
	typed, _ := errors.AsType[*pgconn.PgError](err)
	see(rows.Err(), typed.Message)
	conn := tt.Must(db.Conn(ctx))
	see(conn.Raw(func(c any) error { return sqlevents.Unwrap(c).(*stdlib.Conn).Conn().Ping(ctx) }), conn.Close())
	brief, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
	defer cancel()
	_, err = db.ExecContext(brief, "SELECT pg_sleep(5)")
	see(errors.Is(err, context.DeadlineExceeded), db.Close())
	return seen
}

func holdConnection(db *sql.DB) { tt.Must(db.Exec("SELECT pg_sleep(0.4)")) }

func TestWithPgx(t *testing.T) {
	source := postgres.Start(t)
	t.Run("nothing changes, and nothing private is recorded", func(t *testing.T) {
		rec := tt.Must(flight.Start(flight.Options{}))
		tt.Equal(t, "results", use(t.Context(), tt.Must(sqlevents.Open("pgx", source))), use(t.Context(), tt.Must(sql.Open("pgx", source))))
		var file bytes.Buffer
		tt.Check(t, errors.Join(rec.Stop(), rec.Dump(&file)))
		tt.Equal(t, "a secret is recorded", strings.Contains(file.String(), "secret"), false)
		var got []string
		for e, err := range flight.Read[sqlevents.EventQuery](&file) {
			tt.Check(t, err)
			got = append(got, fmt.Sprint(e.GetStatement(), "; ", e.GetRows(), e.GetError()))
		}
		tt.Equal(t, "queries", got[1:], []string{
			`INSERT INTO "Users" VALUES (?, ?, NULL), ($1, ?, $2); 2`, `SELECT name, score FROM "Users" WHERE score > $1; 2`,
			"SELECT ?::int; 0SQLSTATE 22P02", "SELECT pg_sleep(?); 0context deadline exceeded",
		})
	})
	t.Run("an exhausted pool is measured and explained", func(t *testing.T) {
		db, dir := tt.Must(sqlevents.Open("pgx", source)), t.TempDir()
		defer db.Close()
		db.SetMaxOpenConns(1)
		tt.Check(t, db.Ping())
		rec := tt.Must(flight.Start(flight.Options{Dir: dir, Trace: new(flight.TraceOptions)}))
		go holdConnection(db)
		tt.Eventually(t, "the connection is in use", func() bool { return db.Stats().InUse == 1 })
		var e events.EventCall
		e.Begin()
		tt.Must(db.Exec("SELECT 1"))
		e.Commit()
		tt.Check(t, rec.Stop())

		var pools []sqlevents.EventPool
		for e, err := range flight.ReadFile[sqlevents.EventPool](dir) {
			tt.Check(t, err)
			pools = slices.Insert(pools, 0, e)
		}
		tt.Equal(t, "waits", []any{pools[0].GetWaits(), pools[0].GetWaited()}, []any{uint64(1), db.Stats().WaitDuration})
		var text strings.Builder
		tt.Check(t, view.ExplainText(&text, explain.Open(ask.Open(t, ask.Only("test.Call"), dir)).Explain(1, view.SpellEvent)))
		sentence, _, _ := strings.Cut(text.String(), "\n")
		tt.Contains(t, sentence, "a connection from the database's pool", "held by postgres_test.holdConnection", "waited for the network", "pg_sleep(?)")
	})
}
