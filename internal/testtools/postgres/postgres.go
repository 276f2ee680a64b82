//go:build unix

// Package postgres starts a PostgreSQL server for a test. It is a module of its own, to keep pgx out of users' go.mod.
package postgres

import (
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	tt "github.com/eventgen/eventgen/internal/testtools"
)

// Start returns the source of a server that listens only on a socket in a folder of its own.
func Start(t *testing.T) (source string) {
	programs, _ := filepath.Glob("/usr/lib/postgresql/*/bin") // where Debian has them
	if len(programs) == 0 {
		tt.Missing(t, "PostgreSQL")
	}
	dir := tt.Must(os.MkdirTemp("/tmp", "postgres")) // which any user can reach, by a path that is short enough for a socket
	t.Cleanup(func() { tt.Check(t, os.RemoveAll(dir)) })
	var attributes syscall.SysProcAttr
	if os.Geteuid() == 0 { // whom the server refuses
		owner := tt.Must(user.Lookup("postgres"))
		attributes.Credential = &syscall.Credential{Uid: uint32(tt.Must(strconv.Atoi(owner.Uid))), Gid: uint32(tt.Must(strconv.Atoi(owner.Gid)))}
		tt.Check(t, os.Chown(dir, int(attributes.Credential.Uid), -1))
	}
	run := func(program string, args ...string) {
		cmd := exec.Command(filepath.Join(programs[0], program), append([]string{"-D", "data"}, args...)...)
		cmd.Dir, cmd.SysProcAttr = dir, &attributes
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", program, err, out)
		}
	}
	run("initdb", "--no-sync", "--username=test", "--auth=trust")
	run("pg_ctl", "--log=log", "--options=-c listen_addresses= -c fsync=off -k "+dir, "start")
	t.Cleanup(func() { run("pg_ctl", "--mode=immediate", "stop") })
	return "user=test dbname=postgres host=" + dir
}
