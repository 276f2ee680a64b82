package catalog

import (
	"go/token"
	"slices"
	"strings"
	"unicode"
)

const maxNameLength = 256

// javaKeywords cannot be a part of a type's name, or JDK 25 refuses the file.
var javaKeywords = strings.Fields(`_ abstract assert boolean break byte case catch char class const continue
	default do double else enum extends false final finally float for goto if implements import instanceof int
	interface long native new null package private protected public return short static strictfp super switch
	synchronized this throw throws transient true try void volatile while`)

func isWordPart(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func isWord(s string) bool {
	return strings.Trim(s, "_") != "" && !strings.ContainsFunc(s, func(r rune) bool { return !isWordPart(r) })
}

func isIdentifier(s string) bool { return isWord(s) && strings.TrimLeftFunc(s, unicode.IsDigit) == s }

// Identifier turns any text into a name for a catalog, as "my-app" into "myApp".
// It returns "" if there is no letter to begin with.
func Identifier(s string) string {
	words := strings.FieldsFunc(s, func(r rune) bool { return r == '_' || !isWordPart(r) })
	for i := 1; i < len(words); i++ {
		letters := []rune(words[i])
		letters[0] = unicode.ToUpper(letters[0])
		words[i] = string(letters)
	}
	return strings.TrimLeftFunc(strings.Join(words, ""), unicode.IsDigit)
}

// nameFault says what is wrong with a name, or returns "". inTypeName says that
// it becomes a part of a recorded type's name.
func nameFault(name string, inTypeName bool) string {
	switch {
	case len(name) > maxNameLength:
		return quote(name) + " is longer than the limit of 256 bytes"
	case !isIdentifier(name):
		fault := quote(name) + " is not a name, which has letters, digits and underscores, and no digit first"
		if better := Identifier(name); better != "" {
			fault += ": did you mean " + quote(better) + "?"
		}
		return fault
	case inTypeName && slices.Contains(javaKeywords, name):
		return quote(name) + " is a Java keyword, and the JDK's tools refuse a recording that has one in a type's name"
	}
	return ""
}

// NamespaceFault says why a catalog cannot have the namespace, or returns "".
func NamespaceFault(namespace string) string {
	parts := strings.Split(namespace, ".")
	for _, part := range parts {
		if fault := nameFault(part, true); fault != "" {
			return fault
		}
	}
	switch {
	case len(namespace) > maxNameLength:
		return "it is longer than the limit of 256 bytes"
	case parts[0] == "eventgen":
		return `"eventgen" is reserved for the recorder's own events`
	case parts[0] == "java" || parts[0] == "jdk" && len(parts) > 1 || namespace == "com.oracle.jfr":
		return "names under " + quote(namespace) + " have a meaning of their own to the JDK's tools"
	}
	return ""
}

// decl reads and checks the attributes that all declarations have.
func (r *resolver) decl(n *node) Decl {
	d := Decl{
		Pos: n.pos, Name: n.get("name"), GoName: n.get("goName"),
		Label: n.get("label"), Description: n.get("description"), Experimental: n.flag("experimental", false),
	}
	fault := ""
	switch kind := n.spec.name; {
	case d.Name == "":
	case kind == "Counter":
		fault = counterNameFault(d.Name)
	case kind == "Value" && isWord(d.Name): // its Go name begins with its type's
		fault = nameFault("V"+d.Name, false)
	default:
		fault = nameFault(d.Name, kind != "Field" && kind != "Value")
	}
	if fault != "" {
		r.fail(n, n.at("name"), "%s", fault)
		d.Name = ""
	}
	if d.GoName != "" && (!token.IsIdentifier(d.GoName) || !token.IsExported(d.GoName)) {
		r.fail(n, n.at("goName"), "goName %s is not an exported Go name, which begins with a capital letter", quote(d.GoName))
		d.Name = ""
	}
	return d
}

// A register finds the second use of a name.
type register map[string]*node

// claim reports whether n is the first to use the name.
func (r *resolver) claim(seen register, name string, n *node, attribute, what string) bool {
	if first := seen[name]; first != nil {
		r.fail(n, n.at(attribute), "duplicate %s %s: the first is at %v", what, quote(name), first.at(attribute))
		return false
	}
	if name != "" {
		seen[name] = n
	}
	return true
}
