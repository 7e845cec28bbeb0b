//go:build !amd64

package rawfunc

func stubAddress() uintptr { return 0 }
