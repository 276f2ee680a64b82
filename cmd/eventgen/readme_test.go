package main

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"

	tt "github.com/eventgen/eventgen/internal/testtools"
)

// blocks returns the code in a page of Markdown that is marked with a language.
func blocks(page, language string) (list []string) {
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```").FindAllStringSubmatch(page, -1) {
		list = append(list, match[1])
	}
	return list
}

func shell(t *testing.T, dir, script string) string {
	t.Helper()
	return tt.Run(t, dir, tt.Need(t, "sh"), "-ec", script)
}

func TestRebuiltInAnotherModuleTheREADMEWorks(t *testing.T) {
	tt.Rebuilds(t)
	version := module.Version{Path: tt.Module, Version: "v0.1.0"}
	var archive bytes.Buffer
	tt.Check(t, zip.CreateFromDir(&archive, version, tt.Root()))
	proxy, repository := t.TempDir(), filepath.Join(t.TempDir(), "repository")
	for name, contents := range map[string]string{
		"list": "v0.1.0\n", "v0.1.0.info": `{"Version":"v0.1.0"}`, "v0.1.0.mod": tt.Read(t, tt.Root(), "go.mod"), "v0.1.0.zip": archive.String(),
	} {
		tt.Write(t, proxy, tt.Module+"/@v/"+name, contents)
	}
	tt.Check(t, zip.Unzip(repository, version, filepath.Join(proxy, tt.Module, "@v", "v0.1.0.zip")))

	// The other modules come from this machine's cache, so nothing is fetched.
	for _, folder := range append(leaves, ".") {
		tt.Run(t, filepath.Join(tt.Root(), folder), "go", "mod", "download")
	}
	tt.Run(t, tt.Root(), "go", "mod", "tidy", "-diff") // which also needs those of the libraries' tests
	others := "file://" + filepath.ToSlash(strings.TrimSpace(tt.Run(t, "", "go", "env", "GOMODCACHE"))) + "/cache/download"
	t.Setenv("GOSUMDB", "off")
	t.Setenv("EVENTGEN_BUFFER_DIR", "off")
	t.Setenv("GOFLAGS", "-modcacherw '-gcflags=all=-N -l -dwarf=false' -gcflags=std=") // compiles twice as fast
	t.Setenv("GONOPROXY", "none")
	t.Setenv("GOMODCACHE", tt.SteadyDir(t))
	t.Setenv("GODEBUG", "goindex=0") // or Go would remember, by its path, what an earlier run's v0.1.0 imported

	t.Run("proxy", func(t *testing.T) {
		t.Setenv("GOPROXY", "file://"+filepath.ToSlash(proxy)+","+others)
		dir, lines := followREADME(t), blocks(tt.Read(t, tt.Root(), "README.md"), "go")[1]
		tt.Write(t, dir, "main.go", strings.NewReplacer("@", tt.Module, "README", lines).Replace(service))
		tt.Contains(t, shell(t, dir, "go mod tidy && go run . && go tool eventgen explain recordings"), `http.Request "GET /slow" took`, "it slept in main.slow")
	})
	t.Run("git", func(t *testing.T) {
		tt.Need(t, "git")
		t.Setenv("GIT_CONFIG_GLOBAL", tt.Write(t, t.TempDir(), "config", "[user]\nname = test\nemail = test@example.com\n"+
			"[url \"file://"+filepath.ToSlash(repository)+"\"]\ninsteadOf = https://"+tt.Module+"\n"))
		for _, leaf := range leaves {
			tt.Check(t, os.CopyFS(filepath.Join(repository, leaf), os.DirFS(filepath.Join(tt.Root(), leaf))))
		}
		shell(t, repository, "git init -q && git add -f . && git commit -qm test && git tag v0.1.0")
		t.Setenv("GOPROXY", others)
		t.Setenv("GONOPROXY", tt.Module)
		followREADME(t)

		dir, commit := t.TempDir(), strings.TrimSpace(shell(t, repository, "git tag -d v0.1.0 >&2 && git rev-parse HEAD"))
		tt.Check(t, os.RemoveAll(filepath.Join(os.Getenv("GOMODCACHE"), "cache/vcs")))
		shell(t, dir, "go mod init example.com/app && go get "+tt.Module+"@"+commit)
		for _, leaf := range leaves {
			tt.Contains(t, shell(t, dir, "go get "+tt.Module+"/"+leaf+"@"+commit+" && go list -deps "+tt.Module+"/"+leaf), tt.Module+"/runtime/event\n")
		}
	})
}

// service asks itself for one slow page, and exits without Stop once the trace is on disk.
const service = `package main
import ("log"; "net"; "net/http"; "os"; "path/filepath"; "time"; "@/instrument/httpevents"; "@/runtime/flight"; "@/runtime/goruntime")
func slow(http.ResponseWriter, *http.Request) { time.Sleep(200 * time.Millisecond) }
func main() {
	free, _ := net.Listen("tcp", "127.0.0.1:0")
	free.Close()
	address, mux := free.Addr().String(), http.NewServeMux()
	mux.HandleFunc("GET /slow", slow)
	go func() {
		for files := []string{}; len(files) < 3; files, _ = filepath.Glob("recordings/*-trace-*.jfr") {
			http.Get("http://" + address + "/slow")
		}
		os.Exit(0)
	}()
	README
}`

// leaves are the modules of their own that users get.
var leaves = []string{"instrument/otelevents", "instrument/grpcevents"}

// followREADME returns the folder of the module that it has made.
func followREADME(t *testing.T) string {
	// Each run fetches eventgen anew, and keeps the other modules, which are slow to unpack.
	for _, folder := range []string{tt.Module + "@v0.1.0", "cache/download/" + tt.Module} {
		tt.Check(t, os.RemoveAll(filepath.Join(os.Getenv("GOMODCACHE"), folder)))
	}
	readme, dir := tt.Read(t, tt.Root(), "README.md"), t.TempDir()
	steps := blocks(readme, "sh")
	shell(t, dir, "go mod init example.com/app\n"+steps[0])
	tt.Write(t, dir, "events/metadata.xml", strings.Replace(tt.Read(t, dir, "events/metadata.xml"), "</Metadata>", blocks(readme, "xml")[0]+"</Metadata>", 1))
	tt.Write(t, dir, "main.go", blocks(readme, "go")[0])

	// The output is the README's, but for its folder, its numbers and what it leaves out.
	pattern := regexp.MustCompile(`\d+`).ReplaceAllLiteralString(regexp.QuoteMeta(blocks(readme, "text")[0]), `\d+`)
	pattern = strings.NewReplacer(`    \.\.\.`+"\n", "(    .*\n)+", `\d+\.\d+ms`, `[\d.]+m?s`, "/src/app", ".*").Replace(pattern)
	if out := shell(t, dir, steps[1]); !regexp.MustCompile("^" + pattern + "\n$").MatchString(out) {
		t.Errorf("print shows\n%s", out)
	}
	tt.Contains(t, shell(t, dir, steps[2]), "app.Query  orders")
	tt.Contains(t, tt.Read(t, dir, "events/EVENTS.md"), "var e events.EventQuery")
	tt.Must(os.Stat(filepath.Join(dir, "report.html")))

	linked := shell(t, dir, "go build -o program . && go version -m program")
	tt.Contains(t, linked, tt.Module+"\tv0.1.0")
	if found := regexp.MustCompile("jennifer|etree|pflag|pprof").FindString(linked); found != "" {
		t.Errorf("the program links %s", found)
	}
	return dir
}
