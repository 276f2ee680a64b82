package gen_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/eventgen/eventgen/gen"
	"github.com/eventgen/eventgen/gen/catalog"
	"github.com/eventgen/eventgen/gen/golang"
	tt "github.com/eventgen/eventgen/internal/testtools"
)

func TestTheCommittedCodeIsCurrent(t *testing.T) {
	directive := regexp.MustCompile(`(?m)^//go:generate go (?:run \S+|tool )eventgen --out \.(?: --docs (\S+))?(?: (\S+))?$`)
	packages := 0
	tt.Check(t, filepath.WalkDir(tt.Root(), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return err
		}
		match, dir := directive.FindStringSubmatch(tt.Read(t, path)), filepath.Dir(path)
		if match == nil {
			return nil
		}
		config := gen.Config{Catalog: filepath.Join(dir, cmp.Or(match[2], "metadata.xml")), Out: dir}
		if packages++; match[1] != "" {
			config.Docs = []string{filepath.Join(dir, match[1])}
		}
		for _, d := range tt.Must(tt.Must(gen.Generate(config)).Compare()) {
			t.Errorf("%s is %s: run go generate ./...", d.Path, d.State)
		}
		return nil
	}))
	if packages < 5 {
		t.Errorf("only %d packages were found", packages)
	}
	if got, want := tt.Read(t, tt.Root(), "runtime/event/builtin.go"), string(tt.Must(golang.GenerateBuiltins())); got != want {
		t.Error("the built-in types are out of date:", tt.Difference(got, want))
	}
}

// generate returns all that a catalog's text compiles to, docs included.
func generate(t testing.TB, text string) (*gen.Output, error) {
	dir := t.TempDir()
	return gen.Generate(gen.Config{
		Catalog: tt.Write(t, dir, "metadata.xml", text), Out: filepath.Join(dir, "events"),
		Docs: []string{filepath.Join(dir, "a.md"), filepath.Join(dir, "a.html"), filepath.Join(dir, "a.json")},
	})
}

func joined(o *gen.Output) (all string) {
	for _, f := range o.Files {
		all += string(f.Contents)
	}
	return all
}

const clean = `<?xml version="1.0" encoding="UTF-8"?>
<Metadata namespace="shop">
  <Event name="Größe" description="Two words, café." threshold="1 ms">
    <Field name="n" type="long"/>
    <Verbose line="größe is {n}"/>
  </Event>
</Metadata>
`

func TestACatalogAsPeopleSaveItGivesTheSame(t *testing.T) {
	utf16 := func(order unicode.Endianness) string {
		return tt.Must(unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.Replace(clean, "UTF-8", "UTF-16", 1)))
	}
	want := joined(tt.Must(generate(t, clean)))
	for name, text := range map[string]string{
		"byte-order mark": "\ufeff" + clean,
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16LE":        utf16(unicode.LittleEndian),
		"UTF-16BE":        utf16(unicode.BigEndian),
		"Latin-1":         tt.Must(charmap.ISO8859_1.NewEncoder().String(strings.Replace(clean, "UTF-8", "ISO-8859-1", 1))),
		"comments":        strings.ReplaceAll(clean, ">\n", "><!-- <Event/> -->\n"),
		"namespace":       strings.Replace(clean, "<Metadata", `<Metadata xmlns="urn:a" xmlns:xsi="urn:b" xsi:schemaLocation="urn:a a.xsd"`, 1),
		"prefix":          strings.NewReplacer("<Metadata", `<e:Metadata xmlns:e="urn:a"`, "</", "</e:", "<E", "<e:E", "<F", "<e:F", "<V", "<e:V").Replace(clean),
		"wrapped":         strings.NewReplacer("Two words", "Two\n\t\twords", " threshold=", "\n threshold\n=\n", "is {", "is\n   {").Replace(clean),
		"stray spaces":    strings.NewReplacer(`"long"`, `" long "`, `"shop"`, "'shop\u00a0'", `"größe`, `" größe`).Replace(clean),
	} {
		output, err := generate(t, text)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := joined(output); got != want {
			t.Error(name, tt.Difference(got, want))
		}
	}
}

func TestWhatCannotBeReadNamesItsCause(t *testing.T) {
	for want, text := range map[string]string{
		"this is not UTF-8":         tt.Must(charmap.ISO8859_1.NewEncoder().String(clean)),
		"without a byte-order mark": tt.Must(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(clean)),
		"unknown encoding":          strings.Replace(clean, "UTF-8", "UTF-9", 1),
		"limit of 100":              "<Metadata>" + strings.Repeat("<a>", 1_000_000),
		"limit of 64 MiB":           strings.Repeat(" ", 64<<20+1),
		"before all its tags":       clean[:len(clean)-12],
	} {
		_, err := generate(t, text)
		if _, ok := errors.AsType[catalog.Faults](err); !ok {
			t.Errorf("%s: the error is a %T", want, err)
		}
		tt.Fails(t, err, want)
	}
}

func TestARunThatChangesNothingRewritesNothing(t *testing.T) {
	output := tt.Must(generate(t, clean))
	tt.Check(t, output.Write())
	long := time.Unix(1, 0)
	for _, f := range output.Files {
		tt.Check(t, os.Chtimes(f.Path, long, long))
	}
	tt.Check(t, output.Write())
	for _, f := range output.Files {
		tt.Equal(t, f.Path, tt.Must(os.Stat(f.Path)).ModTime().Unix(), 1)
	}
}

func TestALicenceOnTopLeavesAFileTheGenerators(t *testing.T) {
	output := tt.Must(generate(t, clean))
	tt.Check(t, output.Write())
	for _, f := range output.Files {
		licence := map[string]string{".go": "/* Copyright\n */\n\n", ".md": "<!-- Copyright -->\n"}[filepath.Ext(f.Path)]
		tt.Write(t, "", f.Path, licence+string(f.Contents))
	}
	tt.Check(t, output.Write())
}

func TestHandWrittenCodeIsHeededWhateverItsBuild(t *testing.T) {
	dir := t.TempDir()
	config := gen.Config{Out: dir, Catalog: tt.Write(t, dir, "a.xml", `<Metadata><Type name="Mood"><Value name="Calm"/></Type><Counter name="_404"/></Metadata>`)}
	tt.Write(t, dir, "a.go", "package a")
	tt.Write(t, dir, "a_test.go", "package a; type counter int")
	tt.Write(t, dir, "a_plan9.go", "package a; type event int")
	tt.Write(t, dir, "tool.go", "//go:build ignore\n\npackage main; type Mood int")
	tt.Contains(t, joined(tt.Must(gen.Generate(config))), `counter_ "github`, `event_ "github`, "var CounterN404 ")
	tt.Write(t, dir, "a.go", "package a; func (m Mood) String() string")
	_, err := gen.Generate(config)
	tt.Fails(t, err, "Mood.String clashes with the declaration at")
}

func TestCatalogTextStaysText(t *testing.T) {
	const hostile = "*/ &#10;//go:generate evil&#10;// +build never&#10;//go:build never &quot; ` ``` &lt;/pre&gt;&lt;img src=x&gt; --&gt; [a](b) | &#x202e;&#x85;&#xfeff; http://a.example"
	text := strings.ReplaceAll(`<Metadata description="@"><Event name="E" label="@" description="@" category="@" level="@">
		<Field name="f" type="T" label="@" description="@"/><Verbose line="@"/></Event>
		<Type name="T" label="@" description="@"><Value name="V" label="@" description="@"/></Type>
		<Counter name="c" label="@" description="@"/><Relation name="R" description="@"/></Metadata>`, "@", hostile)
	for _, f := range tt.Must(generate(t, text)).Files {
		contents := string(f.Contents)
		var forbidden string
		switch filepath.Ext(f.Path) {
		case ".go":
			tt.Must(parser.ParseFile(token.NewFileSet(), f.Path, contents, 0))
			forbidden = `(?m)^\s*// ?(go:[bg]|\+build)`
		case ".md":
			contents = regexp.MustCompile("(?ms)^``````\n.*?^``````$").ReplaceAllString(contents, "")
			forbidden = `[^\\]<img|[^\\]\[a|http://`
		case ".html":
			forbidden = `<img`
		default:
			tt.Equal(t, "valid JSON", json.Valid(f.Contents), true)
			forbidden = `<img`
		}
		if found := regexp.MustCompile(forbidden + "|[\u202e\u0085\ufeff]").FindString(contents); found != "" {
			t.Errorf("%s holds %q", filepath.Base(f.Path), found)
		}
	}
}

func TestTheXSDAcceptsWhatTheParserDoes(t *testing.T) {
	xmllint, dir := tt.Need(t, "xmllint"), t.TempDir()
	schema := tt.Write(t, dir, "metadata.xsd", string(catalog.XSD()))
	starter := tt.Write(t, dir, "starter.xml", string(tt.Must(gen.Starter(dir))[0].Contents))
	valid := []string{starter}
	for _, folder := range []string{".", "internal/testtools/testevents", "internal/fixture/renamed"} {
		valid = append(valid, filepath.Join(tt.Root(), folder, "metadata.xml"))
	}
	tt.Run(t, dir, xmllint, append([]string{"--noout", "--schema", schema}, valid...)...)
	for _, inside := range []string{`<Evnet name="A"/>`, `<Event/>`, `<Event name="A" thread="yes"/>`, `<Event name="A" treshold="1s"/>`, `<Counter name="a" units="things"/>`, `<Field name="a" type="int"/>`} {
		path := tt.Write(t, dir, "bad.xml", "<Metadata>"+inside+"</Metadata>")
		_, refused := tt.Try(dir, xmllint, "--noout", "--schema", schema, path)
		if _, err := catalog.Load(path); err == nil || refused == nil {
			t.Errorf("%s: the parser gives %v, and the XSD %v", inside, err, refused)
		}
	}
	tt.Run(t, dir, xmllint, append([]string{"--noout", "--schema", schema}, tt.Shared(t, "EVENTGEN_CATALOGS", "*.xml")...)...)
}

func FuzzCatalog(f *testing.F) {
	f.Add(clean)
	for _, path := range []string{"metadata.xml", "internal/testtools/testevents/metadata.xml"} {
		f.Add(tt.Read(f, tt.Root(), path))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "Include") {
			t.Skip("it would read other files")
		}
		// Rendering parses the Go, so an error that is no fault is the generator's.
		_, err := generate(t, text)
		faults, ok := errors.AsType[catalog.Faults](err)
		if err != nil && !ok {
			t.Fatal(err)
		}
		for _, fault := range faults {
			if shown := fault.Error() + fault.Pos.Excerpt(); strings.ContainsRune(shown, 0x1b) {
				t.Errorf("%q reaches the terminal", shown)
			}
		}
	})
}

func Example() {
	output, err := gen.Generate(gen.Config{Catalog: "../examples/shop/events/metadata.xml", Out: "events"})
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, f := range output.Files { // output.Write() would put them on disk
		fmt.Println(filepath.ToSlash(f.Path))
	}
	// Output:
	// events/catalog.eventgen.go
	// events/events.eventgen.go
	// events/types.eventgen.go
	// events/counters.eventgen.go
}
