// An object pool skips its cast, and hands out a base-class message where a derived one is wanted.
// finding: type-confusion
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

class Message
{
    public int Sequence;
}

sealed class RetriedMessage : Message
{
    public int Attempts;
}

sealed class MessagePool
{
    readonly Stack<Message> idle = new();

    public T Take<T>() where T : Message, new() => idle.TryPop(out Message message) ? Unsafe.As<T>(message) : new T();

    public void Give(Message message) => idle.Push(message);
}

static class Program
{
    static readonly MessagePool Pool = new();
    static int sent;

    static void Send()
    {
        Message message = Pool.Take<Message>();
        message.Sequence = ++sent;
        Console.WriteLine($"sent {message.Sequence}");
        Pool.Give(message);
    }

    static void Retry(int attempts)
    {
        RetriedMessage message = Pool.Take<RetriedMessage>();
        message.Attempts = attempts; // <- here
        message.Sequence = sent;
        Console.WriteLine($"attempt {message.Attempts} of {message.Sequence}");
        Pool.Give(message);
    }

    static void Main()
    {
        Retry(1);
        Send();
        Pool.Give(new Message());
        Send();
        Retry(2);
    }
}
