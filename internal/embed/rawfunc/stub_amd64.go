package rawfunc

func stubAddress() uintptr
