package contract

// The types, by namespace.
const (
	VersionResilientHashCode Type = iota

	ThrowHelpers

	AppContext
	AppDomain
	Array
	BitConverter
	HashCode
	Marvin
	Boolean
	Byte
	Char
	DateOnly
	DateTime
	DateTimeOffset
	Debugger
	Decimal
	IAsyncDisposable
	IDisposable
	Delegate
	Double
	Enum
	Environment
	GC
	GCGenerationInfo
	GCHeapHardLimitInfo
	GCMemoryInfoData
	Guid
	IEquatable
	Int128
	Int16
	Int32
	Int64
	IntPtr
	Math
	MathF
	Memory
	MulticastDelegate
	Nullable
	Object
	ReadOnlyMemory
	ReadOnlySpan
	Resolver
	ResolverClause
	RuntimeArgumentHandle
	RuntimeFieldHandle
	RuntimeFieldInfoStub
	RuntimeMethodHandle
	RuntimeMethodInfoStub
	RuntimeType
	RuntimeTypeHandle
	SByte
	SR
	SZArrayHelper
	Signature
	Single
	Span
	StartupHookProvider
	String
	SystemType
	TimeOnly
	TimeSpan
	TypedReference
	UInt128
	UInt16
	UInt32
	UInt64
	UIntPtr
	ValueTuple1
	ValueTuple2
	ValueTuple3
	ValueTuple4
	ValueTuple5
	ValueTuple6
	ValueTuple7
	ValueType
	Void
	WeakReference
	WeakReferenceOfT

	ApplicationException
	ArgumentException
	ArgumentNullException
	ArgumentOutOfRangeException
	ArithmeticException
	ArrayTypeMismatchException
	BadImageFormatException
	DataMisalignedException
	DivideByZeroException
	DllNotFoundException
	DuplicateWaitObjectException
	EntryPointNotFoundException
	Exception
	ExecutionEngineException
	FieldAccessException
	FormatException
	IndexOutOfRangeException
	InsufficientExecutionStackException
	InvalidCastException
	InvalidOperationException
	InvalidProgramException
	MemberAccessException
	MethodAccessException
	MissingFieldException
	MissingMemberException
	MissingMethodException
	MulticastNotSupportedException
	NotFiniteNumberException
	NotImplementedException
	NotSupportedException
	NullReferenceException
	ObjectDisposedException
	OperationCanceledException
	OutOfMemoryException
	OverflowException
	PlatformNotSupportedException
	RankException
	StackOverflowException
	SystemException
	TypeAccessException
	TypeInitializationException
	TypeLoadException
	TypeUnloadedException
	UnauthorizedAccessException

	ConfigurableArrayPool
	SharedArrayPool

	Dictionary
	HashSet
	IAsyncEnumerable
	IAsyncEnumerator
	ICollection
	IDictionary
	IEnumerable
	IEnumerator
	UntypedEnumerable
	UntypedEnumerator
	IList
	IReadOnlyCollection
	IReadOnlyDictionary
	IReadOnlyList
	IReadOnlySet
	ISet
	KeyValuePair
	List

	StackFrameHelper

	ContractException

	EventListener
	EventPipeEventInstanceData
	EventPipeProviderConfigurationNative
	EventPipeSessionInfo
	EventSource
	EventSourceInitHelper
	NativeRuntimeEventSource
	RuntimeEventSource
	TraceLoggingEventHandleTable

	Stream
	StreamReader
	StreamWriter
	TextReader
	TextWriter

	DirectoryNotFoundException
	EndOfStreamException
	FileLoadException
	FileNotFoundException
	IOException
	PathTooLongException

	Plane
	Quaternion
	Vector
	Vector2
	Vector3
	Vector4

	Assembly
	AssemblyName
	ConstArray
	LoaderAllocator
	NativeAssemblyNameParts
	Pointer
	RtFieldInfo
	RuntimeAssembly
	Missing
	RuntimeConstructorInfo
	RuntimeExceptionHandlingClause
	RuntimeLocalVariableInfo
	RuntimeMethodBody
	RuntimeMethodInfo
	RuntimeModule
	TypeNameResolver

	AmbiguousMatchException
	CustomAttributeFormatException
	InvalidFilterCriteriaException
	ReflectionTypeLoadException
	TargetException
	TargetInvocationException
	TargetParameterCountException

	ExceptionHandler

	TypeNameParser

	MissingManifestResourceException

	AmbiguousImplementationException

	CastCacheEntry
	CastHelpers
	MethodTable
	MethodTableAuxiliaryData
	QCallAssembly
	QCallModule
	QCallTypeHandle
	RawArrayData
	RawData
	RuntimeHelpers
	TaskAwaiter
	TaskAwaiterOfT
	TypeDesc

	RuntimeWrappedException

	CriticalFinalizerObject

	FirstChanceExceptionEventArgs

	ArrayWithOffset
	ComWrappers
	ManagedObjectWrapper
	ManagedObjectWrapperHolder
	CriticalHandle
	DynamicInterfaceCastableHelpers
	GCHandle
	HandleRef
	ICustomMarshaler
	IDynamicInterfaceCastable
	Marshal
	MemoryMarshal
	NativeLibrary
	NativeMemory
	ProcessAttributesCallbackArg
	SafeHandle
	TypeMapAssemblyTargetAttribute
	TypeMapAssociationAttribute
	TypeMapAttribute

	COMException
	ExternalException
	InvalidOleVariantTypeException
	MarshalDirectiveException

	Vector64
	Vector128
	Vector256
	Vector512

	AssemblyLoadContext

	SerializationException

	SecurityException
	VerificationException

	CryptographicException

	CSTRMarshaler
	StubHelpers

	Encoding
	Rune
	StringBuilder

	CancellationToken
	CancellationTokenSource
	ExecutionContext
	Monitor
	SynchronizationContext
	Thread

	SynchronizationLockException
	ThreadAbortException
	ThreadInterruptedException
	ThreadStartException
	ThreadStateException

	Task
	TaskOfT
	ValueTask
	TaskCompletionSource
	ValueTaskOfT

	AsyncStateMachineBox
	AsyncTaskMethodBuilder
	AsyncVoidMethodBuilder
	AwaitTaskContinuation
	ContinuationWrapper
	ContinueWithTaskContinuation
	ValueTaskSourceCore
	ConcurrentQueue
	ConcurrentQueueSegment
	Lock
	LockThreadId
	ManualResetEventSlim
	PaddedHeadAndTail
	PooledStateMachineBox
	TaskCompletionSourceOfVoid
	ThreadBlockingInfo
	ThreadPool
	ThreadPoolWorkQueue
	WorkStealingQueue
	WorkStealingQueueList

	TypeCount
)

var types = [TypeCount]TypeDeclaration{
	VersionResilientHashCode: {"Internal", "VersionResilientHashCode"},

	ThrowHelpers: {"Internal.Runtime.CompilerHelpers", "ThrowHelpers"},

	AppContext:            {"System", "AppContext"},
	AppDomain:             {"System", "AppDomain"},
	Array:                 {"System", "Array"},
	BitConverter:          {"System", "BitConverter"},
	HashCode:              {"System", "HashCode"},
	Marvin:                {"System", "Marvin"},
	Boolean:               {"System", "Boolean"},
	Byte:                  {"System", "Byte"},
	Char:                  {"System", "Char"},
	DateOnly:              {"System", "DateOnly"},
	DateTime:              {"System", "DateTime"},
	DateTimeOffset:        {"System", "DateTimeOffset"},
	Debugger:              {"System.Diagnostics", "Debugger"},
	Decimal:               {"System", "Decimal"},
	IAsyncDisposable:      {"System", "IAsyncDisposable"},
	IDisposable:           {"System", "IDisposable"},
	Delegate:              {"System", "Delegate"},
	Double:                {"System", "Double"},
	Enum:                  {"System", "Enum"},
	Environment:           {"System", "Environment"},
	GC:                    {"System", "GC"},
	GCGenerationInfo:      {"System", "GCGenerationInfo"},
	GCHeapHardLimitInfo:   {"System", "GC+GCHeapHardLimitInfo"},
	GCMemoryInfoData:      {"System", "GCMemoryInfoData"},
	Guid:                  {"System", "Guid"},
	IEquatable:            {"System", "IEquatable`1"},
	Int128:                {"System", "Int128"},
	Int16:                 {"System", "Int16"},
	Int32:                 {"System", "Int32"},
	Int64:                 {"System", "Int64"},
	IntPtr:                {"System", "IntPtr"},
	Math:                  {"System", "Math"},
	MathF:                 {"System", "MathF"},
	Memory:                {"System", "Memory`1"},
	MulticastDelegate:     {"System", "MulticastDelegate"},
	Nullable:              {"System", "Nullable`1"},
	Object:                {"System", "Object"},
	ReadOnlyMemory:        {"System", "ReadOnlyMemory`1"},
	ReadOnlySpan:          {"System", "ReadOnlySpan`1"},
	Resolver:              {"System", "Resolver"},
	ResolverClause:        {"System", "Resolver+CORINFO_EH_CLAUSE"},
	RuntimeArgumentHandle: {"System", "RuntimeArgumentHandle"},
	RuntimeFieldHandle:    {"System", "RuntimeFieldHandle"},
	RuntimeFieldInfoStub:  {"System", "RuntimeFieldInfoStub"},
	RuntimeMethodHandle:   {"System", "RuntimeMethodHandle"},
	RuntimeMethodInfoStub: {"System", "RuntimeMethodInfoStub"},
	RuntimeType:           {"System", "RuntimeType"},
	RuntimeTypeHandle:     {"System", "RuntimeTypeHandle"},
	SByte:                 {"System", "SByte"},
	SR:                    {"System", "SR"},
	SZArrayHelper:         {"System", "SZArrayHelper"},
	Signature:             {"System", "Signature"},
	Single:                {"System", "Single"},
	Span:                  {"System", "Span`1"},
	StartupHookProvider:   {"System", "StartupHookProvider"},
	String:                {"System", "String"},
	SystemType:            {"System", "Type"},
	TimeOnly:              {"System", "TimeOnly"},
	TimeSpan:              {"System", "TimeSpan"},
	TypedReference:        {"System", "TypedReference"},
	UInt128:               {"System", "UInt128"},
	UInt16:                {"System", "UInt16"},
	UInt32:                {"System", "UInt32"},
	UInt64:                {"System", "UInt64"},
	UIntPtr:               {"System", "UIntPtr"},
	ValueTuple1:           {"System", "ValueTuple`1"},
	ValueTuple2:           {"System", "ValueTuple`2"},
	ValueTuple3:           {"System", "ValueTuple`3"},
	ValueTuple4:           {"System", "ValueTuple`4"},
	ValueTuple5:           {"System", "ValueTuple`5"},
	ValueTuple6:           {"System", "ValueTuple`6"},
	ValueTuple7:           {"System", "ValueTuple`7"},
	ValueType:             {"System", "ValueType"},
	Void:                  {"System", "Void"},
	WeakReference:         {"System", "WeakReference"},
	WeakReferenceOfT:      {"System", "WeakReference`1"},

	ApplicationException:                {"System", "ApplicationException"},
	ArgumentException:                   {"System", "ArgumentException"},
	ArgumentNullException:               {"System", "ArgumentNullException"},
	ArgumentOutOfRangeException:         {"System", "ArgumentOutOfRangeException"},
	ArithmeticException:                 {"System", "ArithmeticException"},
	ArrayTypeMismatchException:          {"System", "ArrayTypeMismatchException"},
	BadImageFormatException:             {"System", "BadImageFormatException"},
	DataMisalignedException:             {"System", "DataMisalignedException"},
	DivideByZeroException:               {"System", "DivideByZeroException"},
	DllNotFoundException:                {"System", "DllNotFoundException"},
	DuplicateWaitObjectException:        {"System", "DuplicateWaitObjectException"},
	EntryPointNotFoundException:         {"System", "EntryPointNotFoundException"},
	Exception:                           {"System", "Exception"},
	ExecutionEngineException:            {"System", "ExecutionEngineException"},
	FieldAccessException:                {"System", "FieldAccessException"},
	FormatException:                     {"System", "FormatException"},
	IndexOutOfRangeException:            {"System", "IndexOutOfRangeException"},
	InsufficientExecutionStackException: {"System", "InsufficientExecutionStackException"},
	InvalidCastException:                {"System", "InvalidCastException"},
	InvalidOperationException:           {"System", "InvalidOperationException"},
	InvalidProgramException:             {"System", "InvalidProgramException"},
	MemberAccessException:               {"System", "MemberAccessException"},
	MethodAccessException:               {"System", "MethodAccessException"},
	MissingFieldException:               {"System", "MissingFieldException"},
	MissingMemberException:              {"System", "MissingMemberException"},
	MissingMethodException:              {"System", "MissingMethodException"},
	MulticastNotSupportedException:      {"System", "MulticastNotSupportedException"},
	NotFiniteNumberException:            {"System", "NotFiniteNumberException"},
	NotImplementedException:             {"System", "NotImplementedException"},
	NotSupportedException:               {"System", "NotSupportedException"},
	NullReferenceException:              {"System", "NullReferenceException"},
	ObjectDisposedException:             {"System", "ObjectDisposedException"},
	OperationCanceledException:          {"System", "OperationCanceledException"},
	OutOfMemoryException:                {"System", "OutOfMemoryException"},
	OverflowException:                   {"System", "OverflowException"},
	PlatformNotSupportedException:       {"System", "PlatformNotSupportedException"},
	RankException:                       {"System", "RankException"},
	StackOverflowException:              {"System", "StackOverflowException"},
	SystemException:                     {"System", "SystemException"},
	TypeAccessException:                 {"System", "TypeAccessException"},
	TypeInitializationException:         {"System", "TypeInitializationException"},
	TypeLoadException:                   {"System", "TypeLoadException"},
	TypeUnloadedException:               {"System", "TypeUnloadedException"},
	UnauthorizedAccessException:         {"System", "UnauthorizedAccessException"},

	ConfigurableArrayPool: {"System.Buffers", "ConfigurableArrayPool`1"},
	SharedArrayPool:       {"System.Buffers", "SharedArrayPool`1"},

	Dictionary:          {"System.Collections.Generic", "Dictionary`2"},
	HashSet:             {"System.Collections.Generic", "HashSet`1"},
	IAsyncEnumerable:    {"System.Collections.Generic", "IAsyncEnumerable`1"},
	IAsyncEnumerator:    {"System.Collections.Generic", "IAsyncEnumerator`1"},
	ICollection:         {"System.Collections.Generic", "ICollection`1"},
	IDictionary:         {"System.Collections.Generic", "IDictionary`2"},
	IEnumerable:         {"System.Collections.Generic", "IEnumerable`1"},
	IEnumerator:         {"System.Collections.Generic", "IEnumerator`1"},
	UntypedEnumerable:   {"System.Collections", "IEnumerable"},
	UntypedEnumerator:   {"System.Collections", "IEnumerator"},
	IList:               {"System.Collections.Generic", "IList`1"},
	IReadOnlyCollection: {"System.Collections.Generic", "IReadOnlyCollection`1"},
	IReadOnlyDictionary: {"System.Collections.Generic", "IReadOnlyDictionary`2"},
	IReadOnlyList:       {"System.Collections.Generic", "IReadOnlyList`1"},
	IReadOnlySet:        {"System.Collections.Generic", "IReadOnlySet`1"},
	ISet:                {"System.Collections.Generic", "ISet`1"},
	KeyValuePair:        {"System.Collections.Generic", "KeyValuePair`2"},
	List:                {"System.Collections.Generic", "List`1"},

	StackFrameHelper: {"System.Diagnostics", "StackFrameHelper"},

	ContractException: {"System.Diagnostics.Contracts", "ContractException"},

	EventListener:                        {"System.Diagnostics.Tracing", "EventListener"},
	EventPipeEventInstanceData:           {"System.Diagnostics.Tracing", "EventPipeEventInstanceData"},
	EventPipeProviderConfigurationNative: {"System.Diagnostics.Tracing", "EventPipeInternal+EventPipeProviderConfigurationNative"},
	EventPipeSessionInfo:                 {"System.Diagnostics.Tracing", "EventPipeSessionInfo"},
	EventSource:                          {"System.Diagnostics.Tracing", "EventSource"},
	EventSourceInitHelper:                {"System.Diagnostics.Tracing", "EventSourceInitHelper"},
	NativeRuntimeEventSource:             {"System.Diagnostics.Tracing", "NativeRuntimeEventSource"},
	RuntimeEventSource:                   {"System.Diagnostics.Tracing", "RuntimeEventSource"},
	TraceLoggingEventHandleTable:         {"System.Diagnostics.Tracing", "TraceLoggingEventHandleTable"},

	Stream:       {"System.IO", "Stream"},
	StreamReader: {"System.IO", "StreamReader"},
	StreamWriter: {"System.IO", "StreamWriter"},
	TextReader:   {"System.IO", "TextReader"},
	TextWriter:   {"System.IO", "TextWriter"},

	DirectoryNotFoundException: {"System.IO", "DirectoryNotFoundException"},
	EndOfStreamException:       {"System.IO", "EndOfStreamException"},
	FileLoadException:          {"System.IO", "FileLoadException"},
	FileNotFoundException:      {"System.IO", "FileNotFoundException"},
	IOException:                {"System.IO", "IOException"},
	PathTooLongException:       {"System.IO", "PathTooLongException"},

	Plane:      {"System.Numerics", "Plane"},
	Quaternion: {"System.Numerics", "Quaternion"},
	Vector:     {"System.Numerics", "Vector`1"},
	Vector2:    {"System.Numerics", "Vector2"},
	Vector3:    {"System.Numerics", "Vector3"},
	Vector4:    {"System.Numerics", "Vector4"},

	Assembly:                       {"System.Reflection", "Assembly"},
	AssemblyName:                   {"System.Reflection", "AssemblyName"},
	ConstArray:                     {"System.Reflection", "ConstArray"},
	LoaderAllocator:                {"System.Reflection", "LoaderAllocator"},
	NativeAssemblyNameParts:        {"System.Reflection", "NativeAssemblyNameParts"},
	Pointer:                        {"System.Reflection", "Pointer"},
	RtFieldInfo:                    {"System.Reflection", "RtFieldInfo"},
	RuntimeAssembly:                {"System.Reflection", "RuntimeAssembly"},
	Missing:                        {"System.Reflection", "Missing"},
	RuntimeConstructorInfo:         {"System.Reflection", "RuntimeConstructorInfo"},
	RuntimeExceptionHandlingClause: {"System.Reflection", "RuntimeExceptionHandlingClause"},
	RuntimeLocalVariableInfo:       {"System.Reflection", "RuntimeLocalVariableInfo"},
	RuntimeMethodBody:              {"System.Reflection", "RuntimeMethodBody"},
	RuntimeMethodInfo:              {"System.Reflection", "RuntimeMethodInfo"},
	RuntimeModule:                  {"System.Reflection", "RuntimeModule"},
	TypeNameResolver:               {"System.Reflection", "TypeNameResolver"},

	AmbiguousMatchException:        {"System.Reflection", "AmbiguousMatchException"},
	CustomAttributeFormatException: {"System.Reflection", "CustomAttributeFormatException"},
	InvalidFilterCriteriaException: {"System.Reflection", "InvalidFilterCriteriaException"},
	ReflectionTypeLoadException:    {"System.Reflection", "ReflectionTypeLoadException"},
	TargetException:                {"System.Reflection", "TargetException"},
	TargetInvocationException:      {"System.Reflection", "TargetInvocationException"},
	TargetParameterCountException:  {"System.Reflection", "TargetParameterCountException"},

	ExceptionHandler: {"System.Reflection.Emit", "ExceptionHandler"},

	TypeNameParser: {"System.Reflection.Metadata", "TypeNameParser"},

	MissingManifestResourceException: {"System.Resources", "MissingManifestResourceException"},

	AmbiguousImplementationException: {"System.Runtime", "AmbiguousImplementationException"},

	CastCacheEntry:           {"System.Runtime.CompilerServices", "CastCache+CastCacheEntry"},
	CastHelpers:              {"System.Runtime.CompilerServices", "CastHelpers"},
	MethodTable:              {"System.Runtime.CompilerServices", "MethodTable"},
	MethodTableAuxiliaryData: {"System.Runtime.CompilerServices", "MethodTableAuxiliaryData"},
	QCallAssembly:            {"System.Runtime.CompilerServices", "QCallAssembly"},
	QCallModule:              {"System.Runtime.CompilerServices", "QCallModule"},
	QCallTypeHandle:          {"System.Runtime.CompilerServices", "QCallTypeHandle"},
	RawArrayData:             {"System.Runtime.CompilerServices", "RawArrayData"},
	RawData:                  {"System.Runtime.CompilerServices", "RawData"},
	RuntimeHelpers:           {"System.Runtime.CompilerServices", "RuntimeHelpers"},
	TaskAwaiter:              {"System.Runtime.CompilerServices", "TaskAwaiter"},
	TaskAwaiterOfT:           {"System.Runtime.CompilerServices", "TaskAwaiter`1"},
	TypeDesc:                 {"System.Runtime.CompilerServices", "TypeDesc"},

	RuntimeWrappedException: {"System.Runtime.CompilerServices", "RuntimeWrappedException"},

	CriticalFinalizerObject: {"System.Runtime.ConstrainedExecution", "CriticalFinalizerObject"},

	FirstChanceExceptionEventArgs: {"System.Runtime.ExceptionServices", "FirstChanceExceptionEventArgs"},

	ArrayWithOffset:                 {"System.Runtime.InteropServices", "ArrayWithOffset"},
	ComWrappers:                     {"System.Runtime.InteropServices", "ComWrappers"},
	ManagedObjectWrapper:            {"System.Runtime.InteropServices", "ComWrappers+ManagedObjectWrapper"},
	ManagedObjectWrapperHolder:      {"System.Runtime.InteropServices", "ComWrappers+ManagedObjectWrapperHolder"},
	CriticalHandle:                  {"System.Runtime.InteropServices", "CriticalHandle"},
	DynamicInterfaceCastableHelpers: {"System.Runtime.InteropServices", "DynamicInterfaceCastableHelpers"},
	GCHandle:                        {"System.Runtime.InteropServices", "GCHandle"},
	HandleRef:                       {"System.Runtime.InteropServices", "HandleRef"},
	ICustomMarshaler:                {"System.Runtime.InteropServices", "ICustomMarshaler"},
	IDynamicInterfaceCastable:       {"System.Runtime.InteropServices", "IDynamicInterfaceCastable"},
	Marshal:                         {"System.Runtime.InteropServices", "Marshal"},
	MemoryMarshal:                   {"System.Runtime.InteropServices", "MemoryMarshal"},
	NativeLibrary:                   {"System.Runtime.InteropServices", "NativeLibrary"},
	NativeMemory:                    {"System.Runtime.InteropServices", "NativeMemory"},
	ProcessAttributesCallbackArg:    {"System.Runtime.InteropServices", "TypeMapLazyDictionary+ProcessAttributesCallbackArg"},
	SafeHandle:                      {"System.Runtime.InteropServices", "SafeHandle"},
	TypeMapAssemblyTargetAttribute:  {"System.Runtime.InteropServices", "TypeMapAssemblyTargetAttribute`1"},
	TypeMapAssociationAttribute:     {"System.Runtime.InteropServices", "TypeMapAssociationAttribute`1"},
	TypeMapAttribute:                {"System.Runtime.InteropServices", "TypeMapAttribute`1"},

	COMException:                   {"System.Runtime.InteropServices", "COMException"},
	ExternalException:              {"System.Runtime.InteropServices", "ExternalException"},
	InvalidOleVariantTypeException: {"System.Runtime.InteropServices", "InvalidOleVariantTypeException"},
	MarshalDirectiveException:      {"System.Runtime.InteropServices", "MarshalDirectiveException"},

	Vector64:  {"System.Runtime.Intrinsics", "Vector64`1"},
	Vector128: {"System.Runtime.Intrinsics", "Vector128`1"},
	Vector256: {"System.Runtime.Intrinsics", "Vector256`1"},
	Vector512: {"System.Runtime.Intrinsics", "Vector512`1"},

	AssemblyLoadContext: {"System.Runtime.Loader", "AssemblyLoadContext"},

	SerializationException: {"System.Runtime.Serialization", "SerializationException"},

	SecurityException:     {"System.Security", "SecurityException"},
	VerificationException: {"System.Security", "VerificationException"},

	CryptographicException: {"System.Security.Cryptography", "CryptographicException"},

	CSTRMarshaler: {"System.StubHelpers", "CSTRMarshaler"},
	StubHelpers:   {"System.StubHelpers", "StubHelpers"},

	Encoding:      {"System.Text", "Encoding"},
	Rune:          {"System.Text", "Rune"},
	StringBuilder: {"System.Text", "StringBuilder"},

	CancellationToken:       {"System.Threading", "CancellationToken"},
	CancellationTokenSource: {"System.Threading", "CancellationTokenSource"},
	ExecutionContext:        {"System.Threading", "ExecutionContext"},
	Monitor:                 {"System.Threading", "Monitor"},
	SynchronizationContext:  {"System.Threading", "SynchronizationContext"},
	Thread:                  {"System.Threading", "Thread"},

	SynchronizationLockException: {"System.Threading", "SynchronizationLockException"},
	ThreadAbortException:         {"System.Threading", "ThreadAbortException"},
	ThreadInterruptedException:   {"System.Threading", "ThreadInterruptedException"},
	ThreadStartException:         {"System.Threading", "ThreadStartException"},
	ThreadStateException:         {"System.Threading", "ThreadStateException"},

	Task:                 {"System.Threading.Tasks", "Task"},
	TaskOfT:              {"System.Threading.Tasks", "Task`1"},
	ValueTask:            {"System.Threading.Tasks", "ValueTask"},
	TaskCompletionSource: {"System.Threading.Tasks", "TaskCompletionSource`1"},
	ValueTaskOfT:         {"System.Threading.Tasks", "ValueTask`1"},

	AsyncStateMachineBox:         {"System.Runtime.CompilerServices", "AsyncTaskMethodBuilder`1+AsyncStateMachineBox`1"},
	ConcurrentQueue:              {"System.Collections.Concurrent", "ConcurrentQueue`1"},
	ConcurrentQueueSegment:       {"System.Collections.Concurrent", "ConcurrentQueueSegment`1"},
	Lock:                         {"System.Threading", "Lock"},
	LockThreadId:                 {"System.Threading", "Lock+ThreadId"},
	AsyncTaskMethodBuilder:       {"System.Runtime.CompilerServices", "AsyncTaskMethodBuilder`1"},
	AsyncVoidMethodBuilder:       {"System.Runtime.CompilerServices", "AsyncVoidMethodBuilder"},
	AwaitTaskContinuation:        {"System.Threading.Tasks", "AwaitTaskContinuation"},
	ContinuationWrapper:          {"System.Runtime.CompilerServices", "AsyncMethodBuilderCore+ContinuationWrapper"},
	ContinueWithTaskContinuation: {"System.Threading.Tasks", "ContinueWithTaskContinuation"},
	ValueTaskSourceCore:          {"System.Threading.Tasks.Sources", "ManualResetValueTaskSourceCore`1"},
	ManualResetEventSlim:         {"System.Threading", "ManualResetEventSlim"},
	PaddedHeadAndTail:            {"System.Collections.Concurrent", "PaddedHeadAndTail"},
	PooledStateMachineBox:        {"System.Runtime.CompilerServices", "PoolingAsyncValueTaskMethodBuilder`1+StateMachineBox`1"},
	TaskCompletionSourceOfVoid:   {"System.Threading.Tasks", "TaskCompletionSource"},
	ThreadBlockingInfo:           {"System.Threading", "ThreadBlockingInfo"},
	ThreadPool:                   {"System.Threading", "ThreadPool"},
	ThreadPoolWorkQueue:          {"System.Threading", "ThreadPoolWorkQueue"},
	WorkStealingQueue:            {"System.Threading", "ThreadPoolWorkQueue+WorkStealingQueue"},
	WorkStealingQueueList:        {"System.Threading", "ThreadPoolWorkQueue+WorkStealingQueueList"},
}
