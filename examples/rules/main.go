// Rules is a web service whose prices are worked out in C#. It reloads that file whenever it changes, and drops no request for it.
//
//	go run ./examples/rules examples/rules/rules.cs
//	curl 'localhost:8080/?tier=gold&seats=12'
package main

import (
	"context"
	"flag"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/vitro/vitro"
)

func main() {
	address := flag.String("address", "localhost:8080", "where to listen")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("name the C# file that has the rules")
	}
	ctx := context.Background()
	const workers = 8
	s, err := newService(ctx, workers)
	if err != nil {
		log.Fatal(err)
	}
	file := rulesFile{path: flag.Arg(0), service: s}
	if err := file.reload(ctx); err != nil {
		log.Fatal(err)
	}
	go file.watch(ctx)
	server := http.Server{Addr: *address, Handler: s, ReadHeaderTimeout: time.Minute}
	log.Print("listening on ", *address)
	log.Fatal(server.ListenAndServe())
}

type rulesFile struct {
	path    string
	service *service
	// source is what was last tried, or nil.
	source *string
}

func (f *rulesFile) watch(ctx context.Context) {
	for range time.Tick(time.Second / 4) {
		if err := f.reload(ctx); err != nil {
			log.Print("the old rules stay: ", err)
		}
	}
}

// reload does nothing unless the file has changed.
func (f *rulesFile) reload(ctx context.Context) error {
	content, err := os.ReadFile(f.path)
	if err != nil || f.source != nil && *f.source == string(content) {
		return err
	}
	f.source = new(string(content))
	assembly, err := vitro.Compile(ctx, *f.source)
	if err == nil {
		err = f.service.install(ctx, assembly)
	}
	if err == nil {
		log.Print("loaded ", f.path)
	}
	return err
}
