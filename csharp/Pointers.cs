// Add this file to a project to tell `vitro check` what the program means to do with its pointers.
// vitro recognizes the functions by name, so keep their names, and keep them from being inlined.
// Anywhere else they do nothing.

namespace Vitro
{
    // Inside the namespace, so that this file can be appended to a single-file program.
    using System.Runtime.CompilerServices;

    /// <summary>The rules that a run holds pointers to, as <c>vitro check --pointer-safety</c> chooses them.</summary>
    enum PointerSafety
    {
        /// <summary>A pointer may be hidden, and leaks are not looked for.</summary>
        Relaxed,

        /// <summary>A pointer may be hidden, but a native block that nothing reaches at exit is a leak.</summary>
        Preferred,

        /// <summary>As <see cref="Preferred"/>, and a hidden pointer may be used only while its target is declared reachable.</summary>
        Strict,
    }

    /// <summary>Declares where a program hides pointers, and where it keeps none.</summary>
    static unsafe class Pointers
    {
        /// <summary>Returns the rules in force.</summary>
        /// <returns>The mode of <c>vitro check</c>, and <see cref="PointerSafety.Relaxed"/> in any other run.</returns>
        [MethodImpl(MethodImplOptions.NoInlining)]
        public static PointerSafety GetPointerSafety() => PointerSafety.Relaxed;

        /// <summary>Lets hidden pointers access a block, and keeps the block from counting as a leak.</summary>
        /// <remarks>Declarations nest: each one holds until a call of <see cref="UndeclareReachable"/> withdraws it.</remarks>
        /// <param name="pointer">A safely derived pointer into the block, so declare before hiding.</param>
        [MethodImpl(MethodImplOptions.NoInlining)]
        public static void DeclareReachable(void* pointer) { }

        /// <summary>Withdraws one <see cref="DeclareReachable"/> of a block.</summary>
        /// <param name="pointer">A pointer into the block, which may be a hidden one.</param>
        /// <returns>A safely derived pointer to the same address.</returns>
        [MethodImpl(MethodImplOptions.NoInlining)]
        public static void* UndeclareReachable(void* pointer) => pointer;

        /// <summary>Says that a range holds no pointers, so that nothing in it keeps a block reachable.</summary>
        /// <param name="start">The range's first byte.</param>
        /// <param name="size">Its length in bytes.</param>
        [MethodImpl(MethodImplOptions.NoInlining)]
        public static void DeclareNoPointers(void* start, nuint size) { }

        /// <summary>Withdraws a <see cref="DeclareNoPointers"/>.</summary>
        /// <param name="start">The first byte, as it was declared.</param>
        /// <param name="size">The length in bytes, as it was declared.</param>
        [MethodImpl(MethodImplOptions.NoInlining)]
        public static void UndeclareNoPointers(void* start, nuint size) { }
    }
}
