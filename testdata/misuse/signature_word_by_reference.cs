// Passes an event of one word by reference to a handler that takes it by value.
// finding: signature-mismatch
using System;

unsafe
{
    void* handler = (delegate*<Damaged, void>)&OnDamaged;
    ((delegate*<in Damaged, void>)handler)(new Damaged(7)); // <- here
}

static void OnDamaged(Damaged hit) => Console.WriteLine(hit.Entity);

readonly record struct Damaged(long Entity);
