package contract_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// lookups are the functions of package types that find something by a string.
var lookups = []string{"FindType", "FieldNamed", "MethodNamed", "MethodTaking"}

// publicNames are no part of CoreLib's private contract.
var publicNames = []string{
	// ECMA-335 fixes these two, and the documentation of ICustomMarshaler the third.
	".ctor", "Invoke", "GetInstance",
	// These are public, and in another assembly.
	"System.Security.Cryptography.X509Certificates.X509Certificate2", "get_RawData", "Reset",
	// The debugger's expressions use these as a program would.
	"System.Linq.Enumerable", "System.Globalization.CultureInfo",
	// A program's own state machines have this one.
	"MoveNext",
}

func TestNoCodeLooksMembersUpByLiterals(t *testing.T) {
	files := token.NewFileSet()
	err := filepath.WalkDir("../../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if name, ok := literalLookedUp(node); ok && !slices.Contains(publicNames, name) {
				t.Errorf("%v: declare %s in package contract", files.Position(node.Pos()), name)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func literalLookedUp(node ast.Node) (name string, ok bool) {
	call, ok := node.(*ast.CallExpr)
	if !ok || len(call.Args) == 0 {
		return "", false
	}
	callee, isMethod := call.Fun.(*ast.SelectorExpr)
	literal, isLiteral := call.Args[0].(*ast.BasicLit)
	if !isMethod || !isLiteral || !slices.Contains(lookups, callee.Sel.Name) {
		return "", false
	}
	name, err := strconv.Unquote(literal.Value)
	return name, err == nil
}
