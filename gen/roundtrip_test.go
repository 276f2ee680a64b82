package gen_test

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"go/format"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/eventgen/eventgen/gen"
	"github.com/eventgen/eventgen/gen/catalog"
	"github.com/eventgen/eventgen/gen/golang"
	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/internal/testtools/roundtrip"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// exercise generates a catalog's package, vets it, and has a program commit every
// event and read it back. The examples of the docs are compiled along with that.
// It returns the recording and the verbose log.
func exercise(t *testing.T, path string, seed uint64, times int) (recording, log string) {
	t.Helper()
	dir := tt.NewModule(t)
	output, err := gen.Generate(gen.Config{Catalog: path, Out: filepath.Join(dir, "events"), Docs: []string{filepath.Join(dir, "EVENTS.md"), filepath.Join(dir, "events.json")}})
	tt.Check(t, err)
	tt.Check(t, output.Write())

	c := tt.Must(catalog.Load(path))
	var events, interns, templates string
	for _, e := range c.Events {
		events += "roundtrip.Of(events.Hook" + strings.TrimPrefix(golang.EventName(e), "Event") + "),\n"
		if e.Verbose != nil {
			templates += "events.Verbose" + strings.TrimPrefix(golang.EventName(e), "Event") + "(),\n"
		}
	}
	for _, dataType := range c.Types {
		if !dataType.IsEnum() {
			interns += "events.Intern" + golang.TypeName(dataType) + ",\n"
		}
	}
	tt.Equal(t, "examples in the docs", writeExamples(t, dir), len(c.Events))
	tt.Write(t, dir, "main.go", fmt.Sprintf(`package main
import ("log"; "os"; "%[1]s/internal/testtools/roundtrip"; "%[1]s/runtime/verbose"; "%[1]s/scratch/events")
func main() {
	p := roundtrip.Package{Catalog: %q, Events: []roundtrip.Event{%s}, Interns: []any{%s}, Templates: []verbose.Source{%s}}
	if err := p.Run("out.jfr", os.Stdout, %d, %d); err != nil { log.Fatal(err) }
}
`, tt.Module, path, events, interns, templates, seed, times))

	if unformatted := tt.Run(t, dir, "gofmt", "-l", "events"); unformatted != "" {
		t.Errorf("gofmt would change %s", unformatted)
	}
	tt.Run(t, dir, "go", "vet", "./events")
	flags := "-gcflags=" + tt.Module + "/scratch/...=-dwarf=false"
	if len(c.Events) > 50 { // optimizing the code of a JDK's catalog takes most of the test's time
		flags += " -N -l"
	}
	recording, log = filepath.Join(dir, "out.jfr"), tt.Run(t, dir, "go", "run", flags, ".")
	if withheld := filepath.Join(dir, "withheld.jfr"); slices.ContainsFunc(c.Events, roundtrip.HoldsSensitive) {
		checkSizes(t, withheld, tt.Read(t, dir, "events.json"))
	} else {
		checkSizes(t, recording, tt.Read(t, dir, "events.json"))
	}
	return recording, log
}

// writeExamples makes a file in dir of each example in its EVENTS.md, and returns their number.
func writeExamples(t *testing.T, dir string) int {
	blocks := regexp.MustCompile("(?ms)^```go\n(.*?)^```").FindAllStringSubmatch(tt.Read(t, dir, "EVENTS.md"), -1)
	for i, block := range blocks {
		source := "package main\n\n" + block[1]
		if formatted := string(tt.Must(format.Source([]byte(source)))); formatted != source {
			t.Error("gofmt would change an example:", tt.Difference(source, formatted))
		}
		tt.Write(t, dir, fmt.Sprintf("example%d.go", i), source)
	}
	return len(blocks)
}

func TestExamplesCompileWhateverThePackageIsCalled(t *testing.T) {
	tt.PlainOnly(t)
	module := tt.NewModule(t)
	path := tt.Write(t, module, "metadata.xml", `<Metadata><Event name="A" context="true"><Field name="err" type="error"/>
		<Field name="wait" type="Tickspan"/><Field name="by" type="Thread"/></Event><Counter name="busy" units="ticks"/></Metadata>`)
	for name, out := range map[string]string{"event": "event", "time": "time", "e": "e", "shop": "go-shop/v2", "main": "."} {
		dir := filepath.Join(module, name)
		tt.Check(t, tt.Must(gen.Generate(gen.Config{Catalog: path, Out: filepath.Join(dir, out), Package: name, Docs: []string{filepath.Join(dir, "EVENTS.md")}})).Write())
		tt.Equal(t, "examples", writeExamples(t, dir), 2)
	}
	tt.Run(t, module, "go", "vet", "./...")
}

// checkSizes holds the sizes that the docs give to those of recorded events.
func checkSizes(t *testing.T, recording, docs string) {
	type event struct {
		Name string
		Size struct {
			Min, Max     int
			PlusContents bool
		}
	}
	var schema struct{ Events []event }
	tt.Check(t, json.Unmarshal([]byte(docs), &schema))
	for e, err := range jfr.Events(strings.NewReader(tt.Read(t, recording))) {
		tt.Check(t, err)
		if i := slices.IndexFunc(schema.Events, func(d event) bool { return d.Name == e.Type.Name }); i >= 0 {
			if size := schema.Events[i].Size; e.Size() < size.Min || e.Size() > size.Max && !size.PlusContents {
				t.Errorf("a %s takes %d bytes, and the docs say %+v", e.Type.Name, e.Size(), size)
			}
		}
	}
}

var everyCatalog = flag.Bool("every-catalog", false, "also compile and run the JDK's catalogs between the oldest and the newest")

func TestRebuiltFromTheJDKsCatalogsEachEventReadsBack(t *testing.T) {
	tt.Rebuilds(t)
	for _, path := range tt.Shared(t, "EVENTGEN_CATALOGS", "*.xml") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			if name := filepath.Base(path); name != "jdk8.xml" && name != "jdk25.xml" && !*everyCatalog {
				_, err := gen.Generate(gen.Config{Catalog: path, Out: t.TempDir(), Package: "events"})
				tt.Check(t, err)
				return
			}
			recording, _ := exercise(t, path, 1, 1)
			tt.EachJDK(t, func(t *testing.T, jdk tt.JDK) {
				if events := jdk.Agrees(t, recording); events < len(tt.Must(catalog.Load(path)).Events) {
					t.Errorf("the JDK read only %d events", events)
				}
				if filepath.Base(path) == "jdk25.xml" && jdk.Version == 25 {
					compareMetadata(t, jdk, recording)
				}
			})
		})
	}
}

// declarations returns the types that "jfr metadata" shows, by their names. The
// words of the implicit fields and of the built-in types are eventgen's own.
func declarations(t *testing.T, jdk tt.JDK, recording string) map[string]string {
	implicit := regexp.MustCompile(`(?m)(^  @(Label|Description)\(.*\n)+((  @.*\n)*  \S+ (startTime|duration|eventThread|stackTrace);)`)
	found := map[string]string{}
	for _, text := range strings.SplitAfter(jdk.Run(t, "jfr", "metadata", recording), "\n}\n") {
		if name := regexp.MustCompile(`@Name\("(.*)"\)`).FindStringSubmatch(text); name != nil {
			found[name[1]] = strings.TrimSpace(implicit.ReplaceAllString(text, "$3"))
		}
	}
	return found
}

func compareMetadata(t *testing.T, jdk tt.JDK, recording string) {
	c := tt.Must(catalog.Load(tt.Shared(t, "EVENTGEN_CATALOGS", "jdk25.xml")[0]))
	ours, theirs := declarations(t, jdk, recording), declarations(t, jdk, jdk.Record(t))
	var names []string
	for _, e := range c.Events {
		names = append(names, e.FullName)
	}
	for _, dataType := range c.Types {
		names = append(names, dataType.FullName)
	}
	compared := 0
	for _, name := range names {
		// Some are internal, and the JDK defines two anew in Java.
		if theirs[name] == "" || name == "jdk.MethodTrace" || name == "jdk.MethodTiming" {
			continue
		}
		if compared++; ours[name] != theirs[name] {
			t.Error(name, tt.Difference(ours[name], theirs[name]))
		}
	}
	words := regexp.MustCompile(`(?m)^ *@(Label|Description)\(.*\n|\s*\S+ sourceFile;\n`)
	for _, builtin := range catalog.Builtins().Types {
		layout := func(text string) []string { return strings.Fields(words.ReplaceAllString(text, " ")) }
		if name := builtin.FullName; !slices.Equal(layout(ours[name]), layout(theirs[name])) {
			t.Error(name, tt.Difference(ours[name], theirs[name]))
		}
	}
	if compared < len(names)*9/10 {
		t.Errorf("only %d of %d declarations were compared", compared, len(names))
	}
}

func TestRebuiltRandomCatalogsAndValuesComeBackEqualAndKeepTheirSecrets(t *testing.T) {
	tt.Rebuilds(t)
	for seed := range uint64(3) {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			dir := t.TempDir()
			recording, log := exercise(t, tt.Write(t, dir, "metadata.xml", randomCatalog(rand.New(rand.NewPCG(seed, 1)))), seed, 8)
			tt.Equal(t, "markers in the verbose log", roundtrip.Markers([]byte(log)), nil)
			concealed := filepath.Join(filepath.Dir(recording), []string{"hashed.jfr", "withheld.jfr"}[seed%2])
			tt.EachJDK(t, func(t *testing.T, jdk tt.JDK) {
				jdk.Agrees(t, recording)
				jdk.Agrees(t, concealed)
			})
			t.Run("xmllint", func(t *testing.T) { tt.Run(t, dir, tt.Need(t, "xmllint"), "--noout", tt.Write(t, dir, "log.xml", log)) })
		})
	}
}

// randomCatalog favours names that mean something to Go or to the generated code.
func randomCatalog(r *rand.Rand) string {
	pick := func(options string) string {
		words := strings.Fields(options)
		return words[r.IntN(len(words))]
	}
	chance := func(n int, text string) string {
		if r.IntN(n) == 0 {
			return text
		}
		return ""
	}
	const structs = 8
	typeNames := strings.Fields("Type Value time Writer string_ Ref Größe verbose")
	fields := func(inlineBelow int, ofEvent bool) (xml string, scalars []string) {
		names := strings.Fields("type func core commit begin close has e w v r len nil time event load write clone item zero gcId url_path größe Upper x1 string from")
		r.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		for _, name := range names[:1+r.IntN(7)] {
			kind, extra := pick("boolean byte ubyte short ushort int uint long ulong char float double string error traceid spanid Ticks Tickspan Symbol Mood Mood Class Thread"), ""
			switch i := r.IntN(3 * structs); {
			case i < inlineBelow && i%2 == 0:
				kind, extra = typeNames[i], ` struct="true"`
			case i < structs:
				kind = typeNames[i]
			case kind == "long":
				extra = chance(2, ` contentType="`+pick("epochmillis nanos micros bytes address")+`"`)
			case strings.Contains("ubyte ushort uint ulong", kind):
				extra = chance(2, ` contentType="`+pick("millis seconds bytes hertz")+`"`)
			}
			if array := chance(5, ` array="true"`); array != "" && kind != "Class" && kind != "Thread" {
				extra += array
			} else if !slices.Contains(append(typeNames, "Class", "Thread"), kind) {
				scalars = append(scalars, name)
			}
			if ofEvent && !strings.Contains(extra, `="true"`) && kind != "boolean" && kind != "char" {
				extra += chance(3, ` optional="true"`)
			}
			xml += fmt.Sprintf(`<Field name="%s" type="%s"%s%s/>`+"\n", name, kind, extra, chance(5, ` sensitive="true"`))
		}
		return xml, scalars
	}
	text := `<Metadata namespace="random"><Type name="Mood"><Value name="Calm" value="-3"/><Value name="1st" label="&lt;first&gt;"/><Value name="Far" value="2000000000"/></Type>` + "\n"
	for i, name := range typeNames {
		xml, _ := fields(i, false)
		text += `<Type name="` + name + `">` + xml + "</Type>\n"
	}
	for i := range 25 {
		xml, scalars := fields(structs, true)
		attributes := cmp.Or(chance(2, ` startTime="false"`), chance(2, ` inFlight="true"`)) + chance(2, ` thread="true"`) + chance(3, ` stackTrace="true"`) + chance(5, ` context="true"`)
		if len(scalars) > 0 {
			attributes += chance(3, fmt.Sprintf(` probe="p%d" probeArgs="%s"`, i, strings.Join(scalars[:min(6, len(scalars))], ",")))
			values := "{" + strings.Join(scalars, "} {") + "}"
			xml += []string{"", `<Verbose line="` + values + `"/>`, `<Verbose><a b="` + values + `">` + values + `</a></Verbose>`}[r.IntN(3)]
		}
		text += fmt.Sprintf(`<Event name="E%d"%s>%s</Event>`+"\n", i, attributes, xml)
	}
	return text + `<Counter name="hits"/><Counter name="a.b.time" units="ticks" variability="constant"/></Metadata>`
}

func TestInlineStructsNestAsDeepAsTheLimitSays(t *testing.T) {
	const leaf = `<Field name="n" type="int"/>`
	_, err := generate(t, tt.Nested(33, leaf))
	tt.Fails(t, err, "32 levels of inline structs")
	tt.PlainOnly(t)
	recording, _ := exercise(t, tt.Write(t, t.TempDir(), "deep.xml", tt.Nested(32, leaf)), 1, 3)
	tt.EachJDK(t, func(t *testing.T, jdk tt.JDK) { jdk.Agrees(t, recording) })
}
