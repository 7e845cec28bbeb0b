// Passes an object of an unrelated class through a cast function pointer.
// finding: signature-mismatch
using System;

class Order { public int Total = 1; } class Refund { public string Reason = "r"; }
static unsafe class Program
{
    static void Log(Order o) => Console.WriteLine("order");
    static void Send<T>(void* handler, T message) => ((delegate*<T, void>)handler)(message); // <- here
    static void Main() { void* f = (delegate*<Order, void>)&Log; Send(f, new Order()); Send(f, new Refund()); }
}
