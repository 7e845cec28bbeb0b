// An intrusive ring frees its items but not its sentinel, which is left pointing only at itself.
// finding: leak
using System;
using System.Runtime.InteropServices;

unsafe struct Link
{
    public Link* Previous, Next;
    public int Page;
}

sealed unsafe class RecentPages : IDisposable
{
    readonly Link* sentinel;

    public RecentPages()
    {
        sentinel = (Link*)NativeMemory.AllocZeroed((nuint)sizeof(Link)); // <- here
        sentinel->Previous = sentinel->Next = sentinel;
    }

    public int Oldest => sentinel->Previous->Page;

    static Link* Unlink(Link* link)
    {
        link->Previous->Next = link->Next;
        link->Next->Previous = link->Previous;
        return link;
    }

    public void Touch(int page)
    {
        Link* link = sentinel->Next;
        while (link != sentinel && link->Page != page)
            link = link->Next;
        link = link == sentinel ? (Link*)NativeMemory.Alloc((nuint)sizeof(Link)) : Unlink(link);
        *link = new Link { Previous = sentinel, Next = sentinel->Next, Page = page };
        link->Next->Previous = link;
        sentinel->Next = link;
    }

    public void Dispose()
    {
        while (sentinel->Next != sentinel)
            NativeMemory.Free(Unlink(sentinel->Next));
    }
}

static class Program
{
    static void Main()
    {
        using var recent = new RecentPages();
        foreach (int page in new[] { 4, 8, 4, 15, 8, 16 })
            recent.Touch(page);
        Console.WriteLine(recent.Oldest);
    }
}
