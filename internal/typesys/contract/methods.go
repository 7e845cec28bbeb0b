package contract

// The methods, by the type that declares them.
const (
	AppContextOnProcessExit Method = iota
	AppContextOnUnhandledException
	AppContextSetData
	AppContextSetup

	AppDomainGetCurrentDomain
	AppDomainOnProcessExit

	AssemblyLoad

	AssemblyLoadContextInitializeDefaultContext
	AssemblyLoadContextInternalLoad
	AssemblyLoadContextUnload
	NewAssemblyLoadContext
	AssemblyLoadContextOnAssemblyLoad
	AssemblyLoadContextOnAssemblyResolve
	AssemblyLoadContextOnProcessExit
	AssemblyLoadContextOnResourceResolve
	AssemblyLoadContextOnTypeResolve
	AssemblyLoadContextResolve
	AssemblyLoadContextResolveSatelliteAssembly
	AssemblyLoadContextResolveUnmanagedDll
	AssemblyLoadContextResolveUnmanagedDllUsingEvent
	AssemblyLoadContextResolveUsingResolvingEvent

	NewAssemblyName

	CSTRMarshalerConvertFixedToNative
	CSTRMarshalerConvertToNative
	ComWrappersCallICustomQueryInterface
	ManagedObjectWrapperAsRuntimeDefined
	ManagedObjectWrapperAsUserDefined
	ManagedObjectWrapperGetHolder

	CancellationTokenSourceCancel
	NewCancellationTokenSource
	CancellationTokenGetIsRequested
	CancellationTokenThrowIfRequested

	ConfigurableArrayPoolRent
	ConfigurableArrayPoolReturn

	DateTimeDoubleDateToTicks
	DateTimeGetTicks
	DateTimeTicksToOADate
	DateTimeToUniversalTime

	DebuggerBreak
	DebuggerGetIsAttached
	DebuggerIsLogging
	DebuggerLog
	DebuggerNotifyOfCrossThreadDependency

	DecimalFromOACurrency
	DecimalToOACurrency

	CastableGetInterfaceImplementation
	CastableIsInterfaceImplemented

	EncodingGetEncoding

	EnvironmentInitializeCommandLineArgs

	EventListenerDisposeOnShutdown
	ReplacedEventListenersLock

	EventSourceGetGuid
	EventSourceGetIsMeterSupported
	EventSourceGetIsSupported
	EventSourceGetName
	EventSourceInitialize
	EventSourceValidateSettings
	ReplacedNewEventSource
	ReplacedNewNamedEventSource

	EventSourceInitHelperGetMetricsEventSource
	ReplacedEnsurePreregisteredSources

	ExceptionGetMessage
	ExceptionGetStackTrace

	ExecutionContextRestoreChangedContextToThread

	NewFirstChanceExceptionEventArgs

	GCAllocateUninitializedArray
	GCRunFinalizers

	GuidParse
	GuidToString

	ICollectionAdd
	IAsyncDisposableDispose
	IAsyncEnumerableGetEnumerator
	IAsyncEnumeratorGetCurrent
	IAsyncEnumeratorMoveNext
	IDisposableDispose
	IEnumerableGetEnumerator
	IEnumeratorGetCurrent
	UntypedEnumerableGetEnumerator
	UntypedEnumeratorGetCurrent
	UntypedEnumeratorMoveNext
	UntypedEnumeratorReset

	ICustomMarshalerCleanUpNativeData
	ICustomMarshalerMarshalManagedToNative
	ICustomMarshalerMarshalNativeToManaged

	NewListFromSequence
	NewHashSetFromSequence

	MarshalAllocBSTRByteLen
	MarshalFreeBSTR
	MarshalFreeCoTaskMem
	MarshalGetLastSystemError
	MarshalPtrToStringBSTR
	MarshalSetLastPInvokeError
	MarshalSetLastSystemError
	MarshalThrowExceptionForHR

	MemoryFromArray
	MemoryGetSpan

	MemoryMarshalGetArrayDataReference

	MonitorEnter
	MonitorExit

	NativeLibraryLoadLibraryCallbackStub

	NativeMemoryAlignedAlloc
	NativeMemoryAlignedRealloc

	ObjectEquals
	ObjectFinalize
	ObjectGetHashCode
	ObjectGetType
	ObjectToString

	PointerBox

	ReadOnlyMemoryFromArray
	ReadOnlyMemoryGetSpan

	NewReflectionTypeLoadException

	ResolverGetCodeInfo
	ResolverGetEHInfo
	ResolverGetLocalsSignature
	ResolverGetRawEHInfo
	ResolverGetStringLiteral
	ResolverResolveSignature
	ResolverResolveToken

	RuntimeHelpersCreateSpan
	RuntimeHelpersGetRawData
	RuntimeHelpersInitializeArray

	RuntimeTypeTryChangeType

	RuntimeTypeHandleFromIntPtr
	RuntimeTypeHandleInternalAllocNoChecksFastPath

	NewRuntimeWrappedException

	SRGetResourceString

	SafeHandleDangerousAddRef
	SafeHandleDangerousRelease
	StubHelpersSafeHandleAddRef

	SharedArrayPoolRent
	SharedArrayPoolReturn

	StartupHookProviderManagedStartup

	StreamBeginRead
	StreamBeginWrite
	StreamEndRead
	StreamEndWrite
	StreamDisposeManaged
	StreamFlush
	StreamGetCanRead
	StreamGetCanSeek
	StreamGetCanWrite
	StreamGetLength
	StreamGetPosition
	StreamRead
	StreamReadAsync
	StreamReadSpan
	StreamSeek
	StreamSetLength
	StreamSetPosition
	StreamValidateBufferArguments
	StreamWrite
	StreamWriteAsync
	StreamWriteSpan
	NewStreamReader
	NewStreamWriter
	StreamWriterSetAutoFlush
	TextReaderRead
	TextWriterFlush
	TextWriterWrite

	StringGetLength
	StringGetPinnableReference
	StringToLowerInvariant

	NewStringBuilder
	StringBuilderAppend
	StringBuilderClear
	StringBuilderGetCapacity
	StringBuilderSetLength
	StringBuilderToString

	SynchronizationContextInvokeWaitMethodHelper

	NewTargetInvocationException

	TaskFromCanceled
	TaskFromResult
	TaskGetAwaiter
	TaskGetCompletedTask
	TaskGetIsCompleted
	TaskSpinThenBlockingWait

	TaskAwaiterGetResult
	TaskAwaiterUnsafeOnCompleted

	TaskAwaiterOfTGetResult

	TaskOfTGetAwaiter
	TaskOfTWaitAsync
	NewTaskCompletionSource
	TaskCompletionSourceGetTask
	TaskCompletionSourceSetException
	TaskCompletionSourceSetResult

	ThreadStartCallback

	ThrowClassAccessException
	ThrowFieldAccessException
	ThrowMethodAccessException

	NewTraceLoggingEventHandleTable

	NewTypeInitializationException

	TypeNameParserParse

	TypeNameResolverGetTypeHelper

	ValueTaskAsTask
	ValueTaskFromResult
	ValueTaskGetCompletedTask

	ValueTaskOfTAsTask
	NewValueTaskFromTask

	ValueTypeEquals
	ValueTypeGetHashCode

	VersionResilientHashCodeTypeHashCode

	MethodCount
)

var methods = [MethodCount]MemberDeclaration{
	AppContextOnProcessExit:        {AppContext, "OnProcessExit", "static Void()"},
	AppContextOnUnhandledException: {AppContext, "OnUnhandledException", "static Void(Object)"},
	AppContextSetData:              {AppContext, "SetData", "static Void(String, Object)"},
	AppContextSetup:                {AppContext, "Setup", "static Void(Char**, Char**, Int32)"},

	AppDomainGetCurrentDomain: {AppDomain, "get_CurrentDomain", "static AppDomain()"},
	AppDomainOnProcessExit:    {AppDomain, "OnProcessExit", "static Void()"},

	AssemblyLoad: {Assembly, "Load", "static Assembly(String)"},

	AssemblyLoadContextInitializeDefaultContext: {AssemblyLoadContext, "InitializeDefaultContext", "static Void()"},
	AssemblyLoadContextInternalLoad:             {AssemblyLoadContext, "InternalLoad", "Assembly(ReadOnlySpan<Byte>, ReadOnlySpan<Byte>)"},
	AssemblyLoadContextUnload:                   {AssemblyLoadContext, "Unload", "Void()"},
	NewAssemblyLoadContext:                      {AssemblyLoadContext, ".ctor", "Void(String, Boolean)"},
	AssemblyLoadContextOnAssemblyLoad:           {AssemblyLoadContext, "OnAssemblyLoad", "static Void(RuntimeAssembly)"},
	AssemblyLoadContextOnAssemblyResolve: {
		AssemblyLoadContext, "OnAssemblyResolve", "static RuntimeAssembly(RuntimeAssembly, String)",
	},
	AssemblyLoadContextOnProcessExit: {AssemblyLoadContext, "OnProcessExit", "static Void()"},
	AssemblyLoadContextOnResourceResolve: {
		AssemblyLoadContext, "OnResourceResolve", "static RuntimeAssembly(RuntimeAssembly, String)",
	},
	AssemblyLoadContextOnTypeResolve: {
		AssemblyLoadContext, "OnTypeResolve", "static RuntimeAssembly(RuntimeAssembly, String)",
	},
	AssemblyLoadContextResolve: {AssemblyLoadContext, "Resolve", "static RuntimeAssembly(IntPtr, AssemblyName)"},
	AssemblyLoadContextResolveSatelliteAssembly: {
		AssemblyLoadContext, "ResolveSatelliteAssembly", "static RuntimeAssembly(IntPtr, AssemblyName)",
	},
	AssemblyLoadContextResolveUnmanagedDll: {AssemblyLoadContext, "ResolveUnmanagedDll", "static IntPtr(String, IntPtr)"},
	AssemblyLoadContextResolveUnmanagedDllUsingEvent: {
		AssemblyLoadContext, "ResolveUnmanagedDllUsingEvent", "static IntPtr(String, Assembly, IntPtr)",
	},
	AssemblyLoadContextResolveUsingResolvingEvent: {
		AssemblyLoadContext, "ResolveUsingResolvingEvent", "static RuntimeAssembly(IntPtr, AssemblyName)",
	},

	NewAssemblyName: {AssemblyName, ".ctor", "Void(NativeAssemblyNameParts*)"},

	CSTRMarshalerConvertToNative: {CSTRMarshaler, "ConvertToNative", "static IntPtr(Int32, String, IntPtr)"},

	ComWrappersCallICustomQueryInterface: {
		ComWrappers, "CallICustomQueryInterface", "static Int32(ManagedObjectWrapperHolder, Guid&, IntPtr&)",
	},
	ManagedObjectWrapperAsRuntimeDefined: {ManagedObjectWrapper, "AsRuntimeDefined", "IntPtr(Guid&)"},
	ManagedObjectWrapperAsUserDefined:    {ManagedObjectWrapper, "AsUserDefined", "IntPtr(Guid&)"},
	ManagedObjectWrapperGetHolder:        {ManagedObjectWrapper, "get_Holder", "ManagedObjectWrapperHolder()"},

	CSTRMarshalerConvertFixedToNative: {CSTRMarshaler, "ConvertFixedToNative", "static Void(Int32, String, IntPtr, Int32)"},

	CancellationTokenSourceCancel:     {CancellationTokenSource, "Cancel", "Void()"},
	NewCancellationTokenSource:        {CancellationTokenSource, ".ctor", "Void()"},
	CancellationTokenGetIsRequested:   {CancellationToken, "get_IsCancellationRequested", "Boolean()"},
	CancellationTokenThrowIfRequested: {CancellationToken, "ThrowIfCancellationRequested", "Void()"},

	ConfigurableArrayPoolRent:   {ConfigurableArrayPool, "Rent", "T[](Int32)"},
	ConfigurableArrayPoolReturn: {ConfigurableArrayPool, "Return", "Void(T[], Boolean)"},

	DateTimeDoubleDateToTicks: {DateTime, "DoubleDateToTicks", "static Int64(Double)"},
	DateTimeGetTicks:          {DateTime, "get_Ticks", "Int64()"},
	DateTimeTicksToOADate:     {DateTime, "TicksToOADate", "static Double(Int64)"},
	DateTimeToUniversalTime:   {DateTime, "ToUniversalTime", "DateTime()"},

	DebuggerBreak:                         {Debugger, "Break", "static Void()"},
	DebuggerGetIsAttached:                 {Debugger, "get_IsAttached", "static Boolean()"},
	DebuggerIsLogging:                     {Debugger, "IsLogging", "static Boolean()"},
	DebuggerLog:                           {Debugger, "Log", "static Void(Int32, String, String)"},
	DebuggerNotifyOfCrossThreadDependency: {Debugger, "NotifyOfCrossThreadDependency", "static Void()"},

	DecimalFromOACurrency: {Decimal, "FromOACurrency", "static Decimal(Int64)"},
	DecimalToOACurrency:   {Decimal, "ToOACurrency", "static Int64(Decimal)"},

	CastableGetInterfaceImplementation: {
		DynamicInterfaceCastableHelpers, "GetInterfaceImplementation", "static RuntimeType(IDynamicInterfaceCastable, RuntimeType)",
	},
	CastableIsInterfaceImplemented: {
		DynamicInterfaceCastableHelpers, "IsInterfaceImplemented", "static Boolean(IDynamicInterfaceCastable, RuntimeType, Boolean)",
	},

	EncodingGetEncoding: {Encoding, "GetEncoding", "static Encoding(String)"},

	EnvironmentInitializeCommandLineArgs: {Environment, "InitializeCommandLineArgs", "static String[](Char*, Int32, Char**)"},

	EventListenerDisposeOnShutdown: {EventListener, "DisposeOnShutdown", "static Void()"},
	ReplacedEventListenersLock:     {EventListener, "get_EventListenersLock", "static Object()"},

	EventSourceGetGuid:             {EventSource, "GetGuid", "static Guid(Type)"},
	EventSourceGetIsMeterSupported: {EventSource, "get_IsMeterSupported", "static Boolean()"},
	EventSourceGetIsSupported:      {EventSource, "get_IsSupported", "static Boolean()"},
	EventSourceGetName:             {EventSource, "GetName", "static String(Type)"},
	EventSourceInitialize:          {EventSource, "Initialize", "Void(Guid, String, String[])"},
	EventSourceValidateSettings:    {EventSource, "ValidateSettings", "static EventSourceSettings(EventSourceSettings)"},
	ReplacedNewEventSource:         {EventSource, ".ctor", "Void(EventSourceSettings, String[])"},
	ReplacedNewNamedEventSource:    {EventSource, ".ctor", "Void(Guid, String, EventSourceSettings, String[])"},

	EventSourceInitHelperGetMetricsEventSource: {EventSourceInitHelper, "GetMetricsEventSource", "static EventSource()"},
	ReplacedEnsurePreregisteredSources:         {EventSourceInitHelper, "EnsurePreregisteredEventSourcesExist", "static Void()"},

	ExceptionGetMessage:    {Exception, "get_Message", "String()"},
	ExceptionGetStackTrace: {Exception, "get_StackTrace", "String()"},

	ExecutionContextRestoreChangedContextToThread: {
		ExecutionContext, "RestoreChangedContextToThread", "static Void(Thread, ExecutionContext, ExecutionContext)",
	},

	NewFirstChanceExceptionEventArgs: {FirstChanceExceptionEventArgs, ".ctor", "Void(Exception)"},

	GCAllocateUninitializedArray: {GC, "AllocateUninitializedArray", "static T[](Int32, Boolean)"},
	GCRunFinalizers:              {GC, "RunFinalizers", "static UInt32()"},

	GuidParse:    {Guid, "Parse", "static Guid(String)"},
	GuidToString: {Guid, "ToString", "String()"},

	ICollectionAdd:                 {ICollection, "Add", "Void(T)"},
	IAsyncDisposableDispose:        {IAsyncDisposable, "DisposeAsync", "ValueTask()"},
	IAsyncEnumerableGetEnumerator:  {IAsyncEnumerable, "GetAsyncEnumerator", "IAsyncEnumerator<T>(CancellationToken)"},
	IAsyncEnumeratorGetCurrent:     {IAsyncEnumerator, "get_Current", "T()"},
	IAsyncEnumeratorMoveNext:       {IAsyncEnumerator, "MoveNextAsync", "ValueTask<Boolean>()"},
	IDisposableDispose:             {IDisposable, "Dispose", "Void()"},
	IEnumerableGetEnumerator:       {IEnumerable, "GetEnumerator", "IEnumerator<T>()"},
	IEnumeratorGetCurrent:          {IEnumerator, "get_Current", "T()"},
	UntypedEnumerableGetEnumerator: {UntypedEnumerable, "GetEnumerator", "IEnumerator()"},
	UntypedEnumeratorGetCurrent:    {UntypedEnumerator, "get_Current", "Object()"},
	UntypedEnumeratorMoveNext:      {UntypedEnumerator, "MoveNext", "Boolean()"},
	UntypedEnumeratorReset:         {UntypedEnumerator, "Reset", "Void()"},

	ICustomMarshalerCleanUpNativeData:      {ICustomMarshaler, "CleanUpNativeData", "Void(IntPtr)"},
	ICustomMarshalerMarshalManagedToNative: {ICustomMarshaler, "MarshalManagedToNative", "IntPtr(Object)"},
	ICustomMarshalerMarshalNativeToManaged: {ICustomMarshaler, "MarshalNativeToManaged", "Object(IntPtr)"},

	NewListFromSequence:    {List, ".ctor", "Void(IEnumerable<T>)"},
	NewHashSetFromSequence: {HashSet, ".ctor", "Void(IEnumerable<T>)"},

	MarshalAllocBSTRByteLen:    {Marshal, "AllocBSTRByteLen", "static IntPtr(UInt32)"},
	MarshalFreeBSTR:            {Marshal, "FreeBSTR", "static Void(IntPtr)"},
	MarshalFreeCoTaskMem:       {Marshal, "FreeCoTaskMem", "static Void(IntPtr)"},
	MarshalGetLastSystemError:  {Marshal, "GetLastSystemError", "static Int32()"},
	MarshalSetLastPInvokeError: {Marshal, "SetLastPInvokeError", "static Void(Int32)"},
	MarshalSetLastSystemError:  {Marshal, "SetLastSystemError", "static Void(Int32)"},
	MarshalPtrToStringBSTR:     {Marshal, "PtrToStringBSTR", "static String(IntPtr)"},
	MarshalThrowExceptionForHR: {Marshal, "ThrowExceptionForHR", "static Void(Int32)"},

	MemoryFromArray: {Memory, "op_Implicit", "static Memory<T>(T[])"},
	MemoryGetSpan:   {Memory, "get_Span", "Span<T>()"},

	MemoryMarshalGetArrayDataReference: {MemoryMarshal, "GetArrayDataReference", "static Byte&(Array)"},

	MonitorEnter: {Monitor, "Enter", "static Void(Object)"},
	MonitorExit:  {Monitor, "Exit", "static Void(Object)"},

	NativeLibraryLoadLibraryCallbackStub: {NativeLibrary, "LoadLibraryCallbackStub", "static IntPtr(String, Assembly, Boolean, UInt32)"},

	NativeMemoryAlignedAlloc:   {NativeMemory, "AlignedAlloc", "static Void*(UIntPtr, UIntPtr)"},
	NativeMemoryAlignedRealloc: {NativeMemory, "AlignedRealloc", "static Void*(Void*, UIntPtr, UIntPtr)"},

	ObjectEquals:      {Object, "Equals", "Boolean(Object)"},
	ObjectFinalize:    {Object, "Finalize", "Void()"},
	ObjectGetHashCode: {Object, "GetHashCode", "Int32()"},
	ObjectGetType:     {Object, "GetType", "Type()"},
	ObjectToString:    {Object, "ToString", "String()"},

	PointerBox: {Pointer, "Box", "static Object(Void*, Type)"},

	ReadOnlyMemoryFromArray: {ReadOnlyMemory, "op_Implicit", "static ReadOnlyMemory<T>(T[])"},
	ReadOnlyMemoryGetSpan:   {ReadOnlyMemory, "get_Span", "ReadOnlySpan<T>()"},

	NewReflectionTypeLoadException: {ReflectionTypeLoadException, ".ctor", "Void(Type[], Exception[], String)"},

	ResolverGetCodeInfo:        {Resolver, "GetCodeInfo", "Byte[](Int32&, Int32&, Int32&)"},
	ResolverGetEHInfo:          {Resolver, "GetEHInfo", "Void(Int32, Void*)"},
	ResolverGetLocalsSignature: {Resolver, "GetLocalsSignature", "Byte[]()"},
	ResolverGetRawEHInfo:       {Resolver, "GetRawEHInfo", "Byte[]()"},
	ResolverGetStringLiteral:   {Resolver, "GetStringLiteral", "String(Int32)"},
	ResolverResolveSignature:   {Resolver, "ResolveSignature", "Byte[](Int32, Int32)"},
	ResolverResolveToken:       {Resolver, "ResolveToken", "Void(Int32, IntPtr&, IntPtr&, IntPtr&)"},

	RuntimeHelpersCreateSpan:      {RuntimeHelpers, "CreateSpan", "static ReadOnlySpan<T>(RuntimeFieldHandle)"},
	RuntimeHelpersGetRawData:      {RuntimeHelpers, "GetRawData", "static Byte&(Object)"},
	RuntimeHelpersInitializeArray: {RuntimeHelpers, "InitializeArray", "static Void(Array, RuntimeFieldHandle)"},

	RuntimeTypeTryChangeType: {RuntimeType, "TryChangeType", "CheckValueStatus(Object&, Boolean&)"},

	RuntimeTypeHandleFromIntPtr:                    {RuntimeTypeHandle, "FromIntPtr", "static RuntimeTypeHandle(IntPtr)"},
	RuntimeTypeHandleInternalAllocNoChecksFastPath: {RuntimeTypeHandle, "InternalAllocNoChecks_FastPath", "static Object(MethodTable*)"},

	NewRuntimeWrappedException: {RuntimeWrappedException, ".ctor", "Void(Object)"},

	SRGetResourceString: {SR, "GetResourceString", "static String(String)"},

	SafeHandleDangerousAddRef:   {SafeHandle, "DangerousAddRef", "Void(Boolean&)"},
	SafeHandleDangerousRelease:  {SafeHandle, "DangerousRelease", "Void()"},
	StubHelpersSafeHandleAddRef: {StubHelpers, "SafeHandleAddRef", "static IntPtr(SafeHandle, Boolean&)"},

	SharedArrayPoolRent:   {SharedArrayPool, "Rent", "T[](Int32)"},
	SharedArrayPoolReturn: {SharedArrayPool, "Return", "Void(T[], Boolean)"},

	StartupHookProviderManagedStartup: {StartupHookProvider, "ManagedStartup", "static Void(Char*)"},

	StreamBeginRead:               {Stream, "BeginRead", "IAsyncResult(Byte[], Int32, Int32, AsyncCallback, Object)"},
	StreamBeginWrite:              {Stream, "BeginWrite", "IAsyncResult(Byte[], Int32, Int32, AsyncCallback, Object)"},
	StreamEndRead:                 {Stream, "EndRead", "Int32(IAsyncResult)"},
	StreamEndWrite:                {Stream, "EndWrite", "Void(IAsyncResult)"},
	StreamDisposeManaged:          {Stream, "Dispose", "Void(Boolean)"},
	StreamFlush:                   {Stream, "Flush", "Void()"},
	StreamGetCanRead:              {Stream, "get_CanRead", "Boolean()"},
	StreamGetCanSeek:              {Stream, "get_CanSeek", "Boolean()"},
	StreamGetCanWrite:             {Stream, "get_CanWrite", "Boolean()"},
	StreamGetLength:               {Stream, "get_Length", "Int64()"},
	StreamGetPosition:             {Stream, "get_Position", "Int64()"},
	StreamRead:                    {Stream, "Read", "Int32(Byte[], Int32, Int32)"},
	StreamReadAsync:               {Stream, "ReadAsync", "Task<Int32>(Byte[], Int32, Int32, CancellationToken)"},
	StreamReadSpan:                {Stream, "Read", "Int32(Span<Byte>)"},
	StreamSeek:                    {Stream, "Seek", "Int64(Int64, SeekOrigin)"},
	StreamSetLength:               {Stream, "SetLength", "Void(Int64)"},
	StreamSetPosition:             {Stream, "set_Position", "Void(Int64)"},
	StreamValidateBufferArguments: {Stream, "ValidateBufferArguments", "static Void(Byte[], Int32, Int32)"},
	StreamWrite:                   {Stream, "Write", "Void(Byte[], Int32, Int32)"},
	StreamWriteAsync:              {Stream, "WriteAsync", "Task(Byte[], Int32, Int32, CancellationToken)"},
	StreamWriteSpan:               {Stream, "Write", "Void(ReadOnlySpan<Byte>)"},
	NewStreamReader:               {StreamReader, ".ctor", "Void(Stream)"},
	NewStreamWriter:               {StreamWriter, ".ctor", "Void(Stream)"},
	StreamWriterSetAutoFlush:      {StreamWriter, "set_AutoFlush", "Void(Boolean)"},
	TextReaderRead:                {TextReader, "Read", "Int32(Char[], Int32, Int32)"},
	TextWriterFlush:               {TextWriter, "Flush", "Void()"},
	TextWriterWrite:               {TextWriter, "Write", "Void(String)"},

	StringGetLength:            {String, "get_Length", "Int32()"},
	StringGetPinnableReference: {String, "GetPinnableReference", "Char&()"},
	StringToLowerInvariant:     {String, "ToLowerInvariant", "String()"},

	NewStringBuilder:         {StringBuilder, ".ctor", "Void()"},
	StringBuilderAppend:      {StringBuilder, "Append", "StringBuilder(String)"},
	StringBuilderClear:       {StringBuilder, "Clear", "StringBuilder()"},
	StringBuilderGetCapacity: {StringBuilder, "get_Capacity", "Int32()"},
	StringBuilderSetLength:   {StringBuilder, "set_Length", "Void(Int32)"},
	StringBuilderToString:    {StringBuilder, "ToString", "String()"},

	SynchronizationContextInvokeWaitMethodHelper: {
		SynchronizationContext, "InvokeWaitMethodHelper", "static Int32(SynchronizationContext, IntPtr[], Boolean, Int32)",
	},

	NewTargetInvocationException: {TargetInvocationException, ".ctor", "Void(Exception)"},

	TaskFromCanceled:         {Task, "FromCanceled", "static Task<TResult>(CancellationToken)"},
	TaskFromResult:           {Task, "FromResult", "static Task<TResult>(TResult)"},
	TaskGetAwaiter:           {Task, "GetAwaiter", "TaskAwaiter()"},
	TaskGetCompletedTask:     {Task, "get_CompletedTask", "static Task()"},
	TaskGetIsCompleted:       {Task, "get_IsCompleted", "Boolean()"},
	TaskSpinThenBlockingWait: {Task, "SpinThenBlockingWait", "Boolean(Int32, CancellationToken)"},

	TaskAwaiterGetResult:         {TaskAwaiter, "GetResult", "Void()"},
	TaskAwaiterUnsafeOnCompleted: {TaskAwaiter, "UnsafeOnCompleted", "Void(Action)"},

	TaskAwaiterOfTGetResult: {TaskAwaiterOfT, "GetResult", "TResult()"},

	TaskOfTGetAwaiter:                {TaskOfT, "GetAwaiter", "TaskAwaiter<TResult>()"},
	TaskOfTWaitAsync:                 {TaskOfT, "WaitAsync", "Task<TResult>(CancellationToken)"},
	NewTaskCompletionSource:          {TaskCompletionSource, ".ctor", "Void()"},
	TaskCompletionSourceGetTask:      {TaskCompletionSource, "get_Task", "Task<TResult>()"},
	TaskCompletionSourceSetException: {TaskCompletionSource, "SetException", "Void(Exception)"},
	TaskCompletionSourceSetResult:    {TaskCompletionSource, "SetResult", "Void(TResult)"},

	ThreadStartCallback: {Thread, "StartCallback", "Void()"},

	ThrowClassAccessException:  {ThrowHelpers, "ThrowClassAccessExceptionInternal", "static Void(Void*, Void*)"},
	ThrowFieldAccessException:  {ThrowHelpers, "ThrowFieldAccessExceptionInternal", "static Void(Void*, Void*)"},
	ThrowMethodAccessException: {ThrowHelpers, "ThrowMethodAccessExceptionInternal", "static Void(Void*, Void*)"},

	NewTraceLoggingEventHandleTable: {TraceLoggingEventHandleTable, ".ctor", "Void()"},

	NewTypeInitializationException: {TypeInitializationException, ".ctor", "Void(String, Exception)"},

	TypeNameParserParse: {TypeNameParser, "Parse", "static TypeName(ReadOnlySpan<Char>, Boolean, Nullable<TypeNameParseOptions>)"},

	TypeNameResolverGetTypeHelper: {
		TypeNameResolver, "GetTypeHelper", "static RuntimeType(Char*, RuntimeAssembly, Boolean, Boolean, IntPtr)",
	},

	ValueTaskAsTask:           {ValueTask, "AsTask", "Task()"},
	ValueTaskFromResult:       {ValueTask, "FromResult", "static ValueTask<TResult>(TResult)"},
	ValueTaskGetCompletedTask: {ValueTask, "get_CompletedTask", "static ValueTask()"},

	ValueTaskOfTAsTask:   {ValueTaskOfT, "AsTask", "Task<TResult>()"},
	NewValueTaskFromTask: {ValueTaskOfT, ".ctor", "Void(Task<TResult>)"},

	ValueTypeEquals:      {ValueType, "Equals", "Boolean(Object)"},
	ValueTypeGetHashCode: {ValueType, "GetHashCode", "Int32()"},

	VersionResilientHashCodeTypeHashCode: {VersionResilientHashCode, "TypeHashCode", "static Int32(TypeName)"},
}
