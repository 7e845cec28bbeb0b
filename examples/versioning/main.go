// Versioning picks the best version for a range with NuGet.Versioning, which is in the .NET SDK's folder:
//
//	go run ./examples/versioning SDK/NuGet.Versioning.dll '[1.2,2)' 1.0 1.4.0-beta 1.4 2.0
package main

//go:generate vitro bind $SDK/NuGet.Versioning.dll --package nuget --type SemanticVersion --type NuGetVersion --type VersionRange -o nuget/nuget.go

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/vitro/vitro"
	"github.com/vitro/vitro/examples/versioning/nuget"
)

func main() {
	if len(os.Args) < 4 {
		log.Fatal("usage: versioning NuGet.Versioning.dll RANGE VERSION...")
	}
	best, err := bestMatch(context.Background(), os.Args[1], os.Args[2], os.Args[3:])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(best)
}

func bestMatch(ctx context.Context, assembly, wanted string, offered []string) (string, error) {
	rt, err := vitro.New(ctx, vitro.Config{})
	if err != nil {
		return "", err
	}
	defer rt.Close() //nolint:errcheck // Nothing is left to do about it.
	if _, err := rt.Load(ctx, assembly); err != nil {
		return "", err
	}
	versions := make([]nuget.NuGetVersion, len(offered))
	for i, text := range offered {
		versions[i], err = nuget.NuGetVersionParse(ctx, rt, text)
		if err != nil {
			return "", err
		}
	}
	allowed, err := nuget.VersionRangeParse(ctx, rt, wanted)
	if err != nil {
		return "", err
	}
	best, err := allowed.FindBestMatch(ctx, versions)
	if err != nil || best.Object == nil {
		return "none", err
	}
	return best.ToNormalizedString(ctx)
}
