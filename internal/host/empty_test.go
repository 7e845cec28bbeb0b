package host_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const emptyList = "../../docs/empty-functions.md"

// TestEmptyFunctionsAreListed reads the tables of bound functions for those that do nothing, or always give one answer.
// Each must have its reason in the list, and the list must have no name that is not bound.
func TestEmptyFunctionsAreListed(t *testing.T) {
	text, err := os.ReadFile(emptyList)
	if err != nil {
		t.Fatal(err)
	}
	listed := map[string]bool{}
	for _, row := range regexp.MustCompile("(?m)^\\| (`.*?) \\| .+ \\|$").FindAllStringSubmatch(string(text), -1) {
		for _, name := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(row[1], -1) {
			listed[name[1]] = true
		}
	}
	isEmpty := tableEntries(t, "../classlib")
	for _, name := range slices.Sorted(maps.Keys(isEmpty)) {
		if isEmpty[name] && !listed[name] {
			t.Errorf("%s does nothing or gives a constant. Make it do its job, or say in %s why that is right", name, emptyList)
		}
		delete(listed, name)
	}
	for name := range listed {
		t.Errorf("%s lists %s, which is not bound", emptyList, name)
	}
}

// tableEntries says of each entry with a string for its key, in the Go files under a folder, whether it is an empty function.
func tableEntries(t *testing.T, root string) map[string]bool {
	t.Helper()
	entries := map[string]bool{}
	for _, files := range parsePackages(t, root) {
		for _, file := range files {
			names := functionsOf(files)
			for node := range ast.Preorder(file) {
				switch node := node.(type) {
				case *ast.AssignStmt:
					for i, value := range node.Rhs {
						if variable, ok := node.Lhs[i].(*ast.Ident); ok {
							names[variable.Name] = value
						}
					}
				case *ast.KeyValueExpr:
					if key, ok := node.Key.(*ast.BasicLit); ok && key.Kind == token.STRING {
						name, _ := strconv.Unquote(key.Value)
						entries[name] = entries[name] || isEmptyFunction(node.Value, names)
					}
				}
			}
		}
	}
	return entries
}

// parsePackages returns the files under a folder, by the folder of each.
func parsePackages(t *testing.T, root string) map[string][]*ast.File {
	packages := map[string][]*ast.File{}
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		packages[filepath.Dir(path)] = append(packages[filepath.Dir(path)], file)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return packages
}

// functionsOf returns a package's functions by their names, and its methods by their names after a dot.
func functionsOf(files []*ast.File) map[string]ast.Expr {
	functions := map[string]ast.Expr{}
	for _, file := range files {
		for _, declaration := range file.Decls {
			f, ok := declaration.(*ast.FuncDecl)
			switch {
			case !ok || f.Body == nil:
			case f.Recv == nil:
				functions[f.Name.Name] = &ast.FuncLit{Body: f.Body}
			default:
				functions["."+f.Name.Name] = &ast.FuncLit{Body: f.Body}
			}
		}
	}
	return functions
}

func isEmptyFunction(e ast.Expr, names map[string]ast.Expr) bool {
	switch e := e.(type) {
	case *ast.Ident:
		return names[e.Name] != nil && isEmptyFunction(names[e.Name], nil)
	case *ast.SelectorExpr:
		return isEmptyFunction(names["."+e.Sel.Name], nil)
	case *ast.CallExpr:
		callee := e.Fun
		switch generic := callee.(type) {
		case *ast.IndexExpr:
			callee = generic.X
		case *ast.IndexListExpr:
			callee = generic.X
		}
		if qualified, ok := callee.(*ast.SelectorExpr); ok && qualified.Sel.Name == "Constant" {
			return true
		}
		if name, ok := callee.(*ast.Ident); ok {
			return name.Name == "constant"
		}
		return len(e.Args) == 1 && isEmptyFunction(e.Args[0], names)
	case *ast.FuncLit:
		return len(e.Body.List) == 0 || len(e.Body.List) == 1 && returnsConstant(e.Body.List[0])
	}
	return false
}

// returnsConstant takes a name or a literal for a constant. A function that returns its argument does as little.
func returnsConstant(s ast.Stmt) bool {
	result, ok := s.(*ast.ReturnStmt)
	if !ok || len(result.Results) != 1 {
		return false
	}
	value := result.Results[0]
	if signed, ok := value.(*ast.UnaryExpr); ok {
		value = signed.X
	}
	switch value.(type) {
	case *ast.BasicLit, *ast.Ident:
		return true
	}
	return false
}
