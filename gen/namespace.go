package gen

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/eventgen/eventgen/gen/catalog"
)

const fallbackNamespace = "app"

// newNamespace chooses the namespace of a new catalog in dir: the module's name and
// the folders below it, so billing/events in example.com/shop/v2 gets shop.billing.
// No other catalog of the module has it, or their events could not be told apart.
func newNamespace(dir string) string {
	dir, _ = filepath.Abs(dir)
	root, name := enclosingModule(dir)
	parts := []string{name}
	if below, err := filepath.Rel(root, dir); err == nil && below != "." && filepath.IsLocal(below) {
		parts = append(parts, strings.Split(filepath.ToSlash(below), "/")...)
	}
	short := slices.Concat(parts[:1], slices.DeleteFunc(slices.Clone(parts[1:]), func(folder string) bool {
		return slices.Contains([]string{"internal", "pkg", "cmd", "events", DefaultOut}, folder)
	}))
	taken := namespacesUnder(root)
	if !taken[asNamespace(short)] {
		return asNamespace(short)
	}
	for taken[asNamespace(parts)] {
		parts = append(parts, "more")
	}
	return asNamespace(parts)
}

// enclosingModule returns the module's folder and the last part of its path, without
// the major version. Outside a module, the current folder stands in for it.
func enclosingModule(dir string) (root, name string) {
	data, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	if err == nil {
		prefix, _, _ := module.SplitPathVersion(modfile.ModulePath(data))
		return dir, path.Base(prefix)
	}
	if parent := filepath.Dir(dir); parent != dir {
		return enclosingModule(parent)
	}
	root, _ = os.Getwd()
	return root, fallbackNamespace
}

// asNamespace joins names, and changes those that a catalog or a reader would refuse.
func asNamespace(names []string) string {
	var parts []string
	for _, name := range names {
		part := cmp.Or(strings.ToLower(catalog.Identifier(name)), fallbackNamespace)
		if catalog.NamespaceFault(part) != "" || part == "jdk" || part == "types" {
			part += fallbackNamespace
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ".")
}

// namespacesUnder returns those of the catalogs with the usual name in a tree.
func namespacesUnder(root string) map[string]bool {
	taken := map[string]bool{}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error { // the walk returns no error
		switch {
		case err != nil:
			return fs.SkipDir
		case entry.IsDir() && path != root && (entry.Name()[0] == '.' || entry.Name() == "node_modules"):
			return fs.SkipDir
		case entry.Name() == DefaultCatalog:
			if c, _ := catalog.Load(path); c != nil {
				taken[c.Namespace] = true
			}
		}
		return nil
	})
	return taken
}
