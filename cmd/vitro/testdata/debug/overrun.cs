// Writes past the end of a block.
using System.Runtime.InteropServices;

unsafe
{
    int length = 4;
    int* block = (int*)NativeMemory.AllocZeroed(4, sizeof(int));
    var label = new List<string> { "kept" };
    for (int i = 0; i <= length; i++)
        block[i] = i; //:overrun
}
