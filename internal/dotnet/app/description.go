package app

import "github.com/vitro/vitro/internal/dotnet/sdk"

// A Description is an application as plain data, for a process that cannot read its manifests.
type Description struct {
	Main, BaseDir            string
	Framework                sdk.Framework
	Properties               []Property
	Configured               map[string]string
	Assemblies, ResourceDirs []string
}

// Description leaves out that the application is a single file.
func (a *App) Description() Description {
	return Description{a.Main, a.BaseDir, a.Framework, a.Properties, a.Configured, a.Assemblies(), a.resourceDirs}
}

// App returns the application, whose other files a function finds.
func (d Description) App(isFile func(path string) bool) *App {
	app := &App{Main: d.Main, BaseDir: d.BaseDir, Framework: d.Framework, Properties: d.Properties, Configured: d.Configured,
		assemblies: assemblySet{}, resourceDirs: d.ResourceDirs, isFile: isFile}
	for _, path := range d.Assemblies {
		app.assemblies.add(assembly{path: path})
	}
	return app
}
