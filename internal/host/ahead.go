package host

import "runtime"

// cores is how many the process may use. Package footprint later gives Go's scheduler more.
var cores = min(runtime.GOMAXPROCS(0), runtime.NumCPU())

// linksAhead reports whether a program's stored code is linked before it is called. That would count against a limit on memory,
// whether it is called or not.
func linksAhead(config Config) bool { return cores > 1 && config.MaxMemory == 0 }

// compilesAhead reports whether a program's new code is compiled before it is called. Half of that work is in vain, so it needs a core
// that is truly idle. In a cold run the optimizer and Go's collector keep a second one busy.
func compilesAhead(config Config) bool {
	return cores > 2 && linksAhead(config) && config.NewChecker == nil && config.JIT.IsUsual()
}
