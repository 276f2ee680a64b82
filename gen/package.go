package gen

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/eventgen/eventgen/gen/catalog"
	"github.com/eventgen/eventgen/gen/golang"
)

// inspectPackage settles the package's name, and finds what its hand-written files
// declare. They need not compile: they may use code that is about to be generated.
func inspectPackage(dir, name string) (golang.Options, error) {
	options := golang.Options{Declared: map[string]string{}}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return options, err
	}
	var written, generated string
	positions := token.NewFileSet()
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if built, _ := build.Default.MatchFile(dir, entry.Name()); !built || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			continue
		}
		mode := parser.SkipObjectResolution
		if bearsHeader(path) {
			mode = parser.PackageClauseOnly
		}
		switch file, _ := parser.ParseFile(positions, path, nil, mode); {
		case file == nil || file.Name.Name == "":
		case mode == parser.PackageClauseOnly:
			generated = file.Name.Name
		default:
			written = file.Name.Name
			for _, id := range declared(file) {
				options.Declared[id.Name] = positions.Position(id.Pos()).String()
			}
		}
	}

	options.Package = cmp.Or(name, written, generated, folderPackage(dir))
	switch {
	case written != "" && options.Package != written:
		return options, fmt.Errorf("the Go files in %s are of package %s, not %s", dir, written, options.Package)
	case !token.IsIdentifier(options.Package) || options.Package == "_":
		return options, fmt.Errorf("%q cannot be the name of a Go package: give one with --package", options.Package)
	}
	return options, nil
}

func folderPackage(dir string) string {
	dir, _ = filepath.Abs(dir)
	name := filepath.Base(dir)
	if token.IsIdentifier(name) {
		return name
	}
	return cmp.Or(strings.ToLower(catalog.Identifier(name)), name)
}

func declared(file *ast.File) []*ast.Ident {
	var names []*ast.Ident
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if decl.Recv == nil {
				names = append(names, decl.Name)
			}
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					names = append(names, spec.Name)
				case *ast.ValueSpec:
					names = append(names, spec.Names...)
				}
			}
		}
	}
	return names
}
