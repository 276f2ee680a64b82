package docs_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/eventgen/eventgen/gen/catalog"
	"github.com/eventgen/eventgen/gen/docs"
	tt "github.com/eventgen/eventgen/internal/testtools"
)

// render makes all white space one space, which takes the indentation out of JSON.
func render(c *catalog.Catalog, format docs.Format) string {
	return strings.Join(strings.Fields(string(tt.Must(docs.Render(c, format, docs.Options{Package: "events"})))), " ")
}

func TestMarkdownAndJSONHaveEveryFact(t *testing.T) {
	c := tt.Must(catalog.Parse("metadata.xml", []byte(`<Metadata namespace="shop">
		<Event name="Order" was="Purchase" level="low,high" retain="true" inFlight="true">
			<Field name="shipTo" goName="Destination" type="Place" struct="true"/>
			<Field name="from" type="Place"/>
			<Field name="card" type="string" sensitive="true" was="pan"/>
		</Event>
		<Type name="Place" experimental="true"><Field name="city" type="string"/></Type>
	</Metadata>`)))
	tt.Contains(t, render(c, docs.Markdown),
		`<a id="shop.-order"></a><a id="shop.-purchase"></a>shop.Order`, "- Kind: duration, retained, in flight - Go type: `EventOrder`", "- Levels: `low`, `high`",
		"inline | `Destination` | `Place` |", "reference | `From` | `event.Ref[Place]` |", "| string, sensitive | `Card` | `string` | (was `pan`) |",
		"- Kind: struct, experimental", `e.SetCard("card") e.Begin() defer e.Close()`)
	tt.Contains(t, render(c, docs.JSON),
		`"retained": true, "inFlight": true, "levels": [ "low", "high" ]`, `"goName": "Destination", "type": "shop.types.Place", "goType": "Place", "inline": true`,
		`"goName": "Place", "experimental": true`)
}

func TestAConcealedFieldClaimsNoType(t *testing.T) {
	card := &catalog.Field{Name: "card", Base: catalog.String, Sensitive: true, Concealed: "hashed"}
	c := &catalog.Catalog{Namespace: "shop", Recorded: true, Events: []*catalog.Event{{FullName: "shop.Order", Fields: []*catalog.Field{card}}}}
	tt.Contains(t, render(c, docs.Markdown), "| `card` | unknown, sensitive, hashed |")
	tt.Contains(t, render(c, docs.JSON), `"type": "unknown", "sensitive": true, "concealed": "hashed"`)
	tt.Contains(t, render(c, docs.HTML), ">hashed<")
}

// recorded returns the model of a recording with events of these names.
func recorded(main string, names ...string) *catalog.Catalog {
	c := &catalog.Catalog{Namespace: main, Recorded: true}
	for _, name := range names {
		c.Events = append(c.Events, &catalog.Event{FullName: name, Category: []string{"Work"}})
	}
	return c
}

func TestEachNamespaceOfARecordingHasItsPart(t *testing.T) {
	c := recorded("shop", "go.Pause", "mail.Request", "shop.Request", "Bare")
	tt.Contains(t, render(c, docs.Markdown), "# Events of shop, mail and go ", "| [shop.Request](#shop.-request) |", "| [mail.Request](#mail.-request) |")
	tt.Contains(t, render(c, docs.JSON), `"namespace": "shop", "namespaces": [ "shop", "", "mail", "go" ], "events": [ { "name": "shop.Request"`)
	tt.Contains(t, render(c, docs.HTML), "<title>Events of shop, mail and go</title>")
	for _, format := range []docs.Format{docs.Markdown, docs.HTML} {
		text := strings.NewReplacer("<h2>", "## ", "<bdi>", "", "</bdi>", "").Replace(render(c, format))
		headings := regexp.MustCompile(`## [\w ]+ / Work`).FindAllString(text, -1)
		tt.Equal(t, "headings", headings, []string{"## shop / Work", "## No namespace / Work", "## mail / Work", "## go / Work"})
	}
}

func TestATitleNamesFewNamespaces(t *testing.T) {
	for title, c := range map[string]*catalog.Catalog{
		"Events":                       recorded(""),
		"Events of go":                 recorded("go", "go.A"),
		"Events of e, a, b and 2 more": recorded("e", "a.A", "b.A", "c.A", "e.A", "go.A"),
	} {
		tt.Contains(t, render(c, docs.HTML), "<title>"+title+"</title>")
	}
}
