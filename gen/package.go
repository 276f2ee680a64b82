package gen

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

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
	// The package clause of files that are built here, built elsewhere, tests, and eventgen's.
	var written, elsewhere, tested, generated string
	var files []*ast.File
	positions := token.NewFileSet()
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if !isGoFile(entry.Name()) {
			continue
		}
		mode := parser.SkipObjectResolution | parser.ParseComments
		if bearsHeader(path) {
			mode = parser.PackageClauseOnly
		}
		switch file, _ := parser.ParseFile(positions, path, nil, mode); {
		case file == nil || file.Name.Name == "":
		case mode == parser.PackageClauseOnly:
			generated = file.Name.Name
		default:
			files = append(files, file)
			switch built, _ := build.Default.MatchFile(dir, entry.Name()); {
			case strings.HasSuffix(path, "_test.go"):
				tested = strings.TrimSuffix(file.Name.Name, "_test")
			case built:
				written = file.Name.Name
			case !isNeverBuilt(file):
				elsewhere = file.Name.Name
			}
		}
	}

	options.Package = cmp.Or(name, written, elsewhere, tested, generated, folderPackage(dir))
	for _, file := range files { // tests and other platforms' too, so that the output is the same on all
		if file.Name.Name != options.Package {
			continue
		}
		for name, pos := range declared(file) {
			options.Declared[name] = positions.Position(pos).String()
		}
	}
	if written != "" && options.Package != written {
		return options, fmt.Errorf("the Go files in %s are of package %s, not %s", dir, written, options.Package)
	}
	return options, checkPackageName(options.Package)
}

// importPath returns that of the package in dir, or "" if it is in no module.
func importPath(dir string) string {
	dir, _ = filepath.Abs(dir)
	root, _ := enclosingModule(dir)
	goMod, _ := os.ReadFile(filepath.Join(root, "go.mod")) // outside a module there is none
	modulePath := modfile.ModulePath(goMod)
	below, err := filepath.Rel(root, dir)
	if modulePath == "" || err != nil || !filepath.IsLocal(below) {
		return ""
	}
	return path.Join(modulePath, filepath.ToSlash(below))
}

func checkPackageName(name string) error {
	if !token.IsIdentifier(name) || name == "_" {
		return fmt.Errorf("%q cannot be the name of a Go package: give --package a name of letters, digits and _", name)
	}
	return nil
}

// isNeverBuilt tells the scripts and lists of tools that lie in a package's folder
// and are no part of it. By custom, their only build tag is one of these.
func isNeverBuilt(file *ast.File) bool {
	return slices.ContainsFunc(file.Comments, func(group *ast.CommentGroup) bool {
		return slices.ContainsFunc(group.List, func(c *ast.Comment) bool {
			tag, ok := strings.CutPrefix(strings.TrimSpace(c.Text), "//go:build ")
			return ok && slices.Contains([]string{"ignore", "tools", "mage"}, tag)
		})
	})
}

// isGoFile reports whether the go command looks at a file of this name.
func isGoFile(name string) bool {
	return filepath.Ext(name) == ".go" && strings.IndexAny(name, "._") != 0
}

func packageClause(source []byte) string {
	file, _ := parser.ParseFile(token.NewFileSet(), "", source, parser.PackageClauseOnly)
	return file.Name.Name
}

func folderPackage(dir string) string {
	dir, _ = filepath.Abs(dir)
	name := filepath.Base(dir)
	if token.IsIdentifier(name) {
		return name
	}
	return cmp.Or(strings.ToLower(catalog.Identifier(name)), name)
}

// declared returns the places of a file's names. A method's is "Type.Method".
func declared(file *ast.File) map[string]token.Pos {
	names := map[string]token.Pos{}
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			prefix := ""
			if decl.Recv.NumFields() > 0 {
				prefix = strings.TrimPrefix(types.ExprString(decl.Recv.List[0].Type), "*") + "."
			}
			names[prefix+decl.Name.Name] = decl.Name.Pos()
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					names[spec.Name.Name] = spec.Name.Pos()
				case *ast.ValueSpec:
					for _, id := range spec.Names {
						names[id.Name] = id.Pos()
					}
				}
			}
		}
	}
	return names
}
