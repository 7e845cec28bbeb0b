// Roslyn outlines a C# file and prints its diagnostics, with the compiler's own libraries.
//
//	go run ./examples/roslyn SDK/Roslyn/bincore examples/primes.cs
//
// Only the wrappers that this file names are generated. To call more, set ROSLYN to that folder and run "go generate".
package main

//go:generate vitro bind $ROSLYN/Microsoft.CodeAnalysis.dll $ROSLYN/Microsoft.CodeAnalysis.CSharp.dll --package roslyn --used-by main.go -o roslyn/roslyn.go

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"

	"github.com/vitro/vitro"
	"github.com/vitro/vitro/examples/roslyn/roslyn"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: roslyn SDK/Roslyn/bincore FILE.cs")
	}
	if err := run(context.Background(), os.Stdout, os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer, folder, path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	rt, err := vitro.New(ctx, vitro.Config{})
	if err != nil {
		return err
	}
	defer rt.Close() //nolint:errcheck // Nothing is left to do about it.
	// Microsoft.CodeAnalysis is found beside it.
	if _, err := rt.Load(ctx, filepath.Join(folder, "Microsoft.CodeAnalysis.CSharp.dll")); err != nil {
		return err
	}
	options := &roslyn.CSharpSyntaxTreeParseTextWithStringOptions{Path: path}
	tree, err := roslyn.CSharpSyntaxTreeParseTextWithString(ctx, rt, string(text), options)
	if err != nil {
		return err
	}
	root, err := tree.GetRoot(ctx)
	if err != nil {
		return err
	}
	if err := outline(ctx, out, root, ""); err != nil {
		return err
	}
	diagnostics, err := tree.GetDiagnostics(ctx)
	if err != nil {
		return err
	}
	for _, diagnostic := range diagnostics {
		line, err := diagnostic.ToString(ctx)
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintln(out, line); err != nil {
			return err
		}
	}
	return nil
}

// outline prints the classes and methods under a node.
func outline(ctx context.Context, out io.Writer, node roslyn.SyntaxNode, indent string) error {
	kind, err := roslyn.AsCSharpSyntaxNode(node.Object).Kind(ctx)
	if err != nil {
		return err
	}
	var name roslyn.SyntaxToken
	switch kind {
	case roslyn.SyntaxKindClassDeclaration:
		name, err = roslyn.AsClassDeclarationSyntax(node.Object).Identifier(ctx)
	case roslyn.SyntaxKindMethodDeclaration:
		name, err = roslyn.AsMethodDeclarationSyntax(node.Object).Identifier(ctx)
	case roslyn.SyntaxKindLocalFunctionStatement:
		name, err = roslyn.AsLocalFunctionStatementSyntax(node.Object).Identifier(ctx)
	}
	if err != nil {
		return err
	}
	if name.Object != nil {
		text, err := name.Text(ctx)
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintln(out, indent+text); err != nil {
			return err
		}
		indent += "  "
	}
	children, err := node.ChildNodes(ctx)
	if err != nil {
		return err
	}
	for _, child := range children {
		if err := outline(ctx, out, child, indent); err != nil {
			return err
		}
	}
	return nil
}
