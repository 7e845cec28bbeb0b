// Looks up a key that was never written, so that it picks the bucket.
// finding: uninitialized-read
using System.Collections.Generic;
using System.Runtime.InteropServices;

unsafe
{
    var keys = (long*)NativeMemory.Alloc(2, sizeof(long));
    keys[0] = 1;
    var places = new Dictionary<long, int> { [4] = 1 };
    for (int i = 0; i < 2; i++)
        places[keys[i]] = i; // <- here
    NativeMemory.Free(keys);
}
