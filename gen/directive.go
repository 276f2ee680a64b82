package gen

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	directiveLine = regexp.MustCompile(`(?m)^//go:generate[ \t].*`)
	// directiveWord splits as go generate does: at spaces, but not within a Go string.
	directiveWord = regexp.MustCompile(`"(\\.|[^"\\])*"|\S+`)
)

// Directives returns the arguments that go generate gives to eventgen in a folder:
// a list for each go:generate line that runs it. Paths in them count from dir.
func Directives(dir string) [][]string {
	var all [][]string
	entries, _ := os.ReadDir(dir) // a folder that is not there has no lines
	for _, entry := range entries {
		if !isGoFile(entry.Name()) {
			continue
		}
		source, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
		for _, line := range directiveLine.FindAllString(string(source), -1) {
			words := directiveWord.FindAllString(line, -1)
			for i, word := range words {
				if text, err := strconv.Unquote(word); err == nil && word[0] == '"' {
					word = text
				}
				words[i] = os.Expand(word, func(name string) string { return variable(name, entry.Name(), source) })
			}
			if i := slices.IndexFunc(words, namesEventgen); i >= 0 && runsNext(words[1:i]) {
				all = append(all, words[i+1:])
			}
		}
	}
	return all
}

// runsNext reports whether a command line that begins so runs the program that comes next.
// "go install" and "echo" only mention it.
func runsNext(words []string) bool {
	if len(words) > 0 && words[0] == "env" {
		words = slices.DeleteFunc(slices.Clone(words[1:]), func(word string) bool { return strings.Contains(word, "=") })
	}
	return len(words) == 0 || path.Base(words[0]) == "go" && (slices.Contains(words, "tool") || slices.Contains(words, "run"))
}

func namesEventgen(word string) bool {
	program, _, _ := strings.Cut(path.Base(word), "@")
	return program == "eventgen"
}

// variable returns what go generate puts for $name in a file.
func variable(name, file string, source []byte) string {
	switch name {
	case "GOFILE":
		return file
	case "GOPACKAGE":
		return packageClause(source)
	case "DOLLAR":
		return "$"
	}
	return os.Getenv(name)
}
