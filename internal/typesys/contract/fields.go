package contract

// The fields, by the type that declares them.
const (
	AppContextFirstChanceException Field = iota

	AppDomainDomain

	ArgumentExceptionParamName

	ArrayWithOffsetArray
	ArrayWithOffsetOffset

	AssemblyLoadContextAllContexts
	AssemblyLoadContextAssemblyLoad
	AssemblyLoadContextHandle
	AssemblyLoadContextName

	BadImageFormatExceptionFileName

	BitConverterIsLittleEndian
	HashCodeSeed
	MarvinSeed

	CastHelpersTable

	CriticalHandleHandle

	DateTimeOffsetDateTime
	DateTimeOffsetOffsetMinutes

	DelegateMethodBase
	DelegateMethodPtr
	DelegateMethodPtrAux
	DelegateTarget

	EventListenerEventSources

	EventSourceConfig
	EventSourceEventHandleTable

	ExceptionHResult
	ExceptionInnerException
	ExceptionMessage
	ExceptionStackTrace
	ExceptionStackTraceString
	ExceptionXcode
	ExceptionXptrs

	FileLoadExceptionFileName

	FileNotFoundExceptionFileName

	MemoryInfoCompacted
	MemoryInfoConcurrent
	MemoryInfoFinalizationPendingCount
	MemoryInfoFragmentedBytes
	MemoryInfoGeneration
	MemoryInfoGeneration0
	MemoryInfoGeneration1
	MemoryInfoGeneration2
	MemoryInfoGeneration3
	MemoryInfoGeneration4
	MemoryInfoHeapSizeBytes
	MemoryInfoHighMemoryLoadThresholdBytes
	MemoryInfoIndex
	MemoryInfoMemoryLoadBytes
	MemoryInfoPauseDuration0
	MemoryInfoPauseDuration1
	MemoryInfoPauseTimePercentage
	MemoryInfoPinnedObjectsCount
	MemoryInfoPromotedBytes
	MemoryInfoTotalAvailableMemoryBytes
	MemoryInfoTotalCommittedBytes

	HandleRefHandle
	ManagedObjectWrapperRefCount
	ManagedObjectWrapperHolderWrapper

	KeyValuePairKey
	KeyValuePairValue

	ListItems
	ListSize
	MissingValue

	MethodTableAuxiliary
	MethodTableBaseSize
	MethodTableComponentSize
	MethodTableElementType
	MethodTableFlags
	MethodTableNullableValueAddrOffset
	MethodTableNullableValueSize
	MethodTableParentMethodTable
	MethodTablePerInstInfo

	MethodTableAuxiliaryDataExposedClassObjectRaw
	MethodTableAuxiliaryDataFlags

	MulticastDelegateInvocationCount
	MulticastDelegateInvocationList

	NativeRuntimeEventSourceLog

	NullableHasValue
	NullableValue

	PointerPtr

	RawArrayDataData
	RawArrayDataLength

	RawDataData

	ReadOnlySpanLength
	ReadOnlySpanReference

	RtFieldInfoFieldHandle

	RuntimeAssemblyHandle

	RuntimeConstructorInfoHandle

	RuntimeEventSourceLog

	ClauseCatchMetadataToken
	ClauseFilterOffset
	ClauseFlags
	ClauseHandlerLength
	ClauseHandlerOffset
	ClauseMethodBody
	ClauseTryLength
	ClauseTryOffset

	RuntimeFieldInfoStubFieldHandle
	RuntimeFieldInfoStubKeepalive

	LocalVariableIsPinned
	LocalVariableLocalIndex
	LocalVariableType

	MethodBodyExceptionHandlingClauses
	MethodBodyIL
	MethodBodyInitLocals
	MethodBodyLocalSignatureMetadataToken
	MethodBodyLocalVariables
	MethodBodyMaxStackSize

	RuntimeMethodInfoHandle

	RuntimeMethodInfoStubKeepalive
	RuntimeMethodInfoStubValue

	RuntimeModuleAssembly
	RuntimeModuleHandle

	RuntimeTypeOwnHandle

	RuntimeWrappedExceptionWrappedException

	SafeHandleHandle

	SignatureArguments
	SignatureBlob
	SignatureBlobSize
	SignatureConvention
	SignatureDeclaringType
	SignatureMethod
	SignatureResult

	SpanLength
	SpanReference

	FramesAssembly
	FramesAssemblyPath
	FramesColumnNumber
	FramesCount
	FramesEndsForeignTrace
	FramesFilename
	FramesILOffset
	FramesInMemoryPdbAddress
	FramesInMemoryPdbSize
	FramesIsFileLayout
	FramesLineNumber
	FramesLoadedPeAddress
	FramesLoadedPeSize
	FramesMethodHandle
	FramesMethodToken
	FramesOffset

	StringEmpty
	StringFirstChar
	StringLength

	SynchronizationContextRequireWaitNotification

	ThreadExecutionContext
	ThreadInternalThread
	ThreadIsDead
	ThreadManagedThreadId
	ThreadMayNeedResetForThreadPool
	ThreadName
	ThreadPriority
	ThreadSynchronizationContext

	AsyncStateMachineBoxStateMachine
	AsyncTaskMethodBuilderTask
	AsyncVoidMethodBuilderInner
	AwaitTaskContinuationAction
	ContinuationWrapperInner
	ContinueWithTask
	ValueTaskSourceCoreState
	PooledStateMachineBoxStateMachine
	TaskAction
	TaskContinuationObject
	TaskStateFlags

	LockOwningThreadId
	LockThreadIdCurrent
	ManualResetEventSlimLock
	ThreadBlockingInfoFirst
	ThreadBlockingInfoObject

	ConcurrentQueueHead
	ConcurrentQueueSegmentHeadAndTail
	ConcurrentQueueSegmentIsFrozen
	ConcurrentQueueSegmentMask
	ConcurrentQueueSegmentNext
	PaddedHeadAndTailHead
	PaddedHeadAndTailTail

	ThreadPoolQueue
	WorkQueueAssignable
	WorkQueueHighPriority
	WorkQueueItems
	WorkStealingQueueHead
	WorkStealingQueueTail
	WorkStealingQueues

	TypeDescExposedClassObject
	TypeDescTypeAndFlags

	TypeLoadExceptionClassName

	WeakReferenceTaggedHandle

	WeakReferenceOfTTaggedHandle

	FieldCount
)

var fields = [FieldCount]MemberDeclaration{
	AppContextFirstChanceException: {AppContext, "FirstChanceException", "static EventHandler<FirstChanceExceptionEventArgs>"},

	AppDomainDomain: {AppDomain, "s_domain", "static AppDomain"},

	ArgumentExceptionParamName: {ArgumentException, "_paramName", "String"},

	ArrayWithOffsetArray:  {ArrayWithOffset, "m_array", "Object"},
	ArrayWithOffsetOffset: {ArrayWithOffset, "m_offset", "Int32"},

	AssemblyLoadContextAllContexts: {
		AssemblyLoadContext, "s_allContexts", "static Dictionary<Int64, WeakReference<AssemblyLoadContext>>",
	},
	AssemblyLoadContextAssemblyLoad: {AssemblyLoadContext, "AssemblyLoad", "static AssemblyLoadEventHandler"},
	AssemblyLoadContextHandle:       {AssemblyLoadContext, "_nativeAssemblyLoadContext", "IntPtr"},
	AssemblyLoadContextName:         {AssemblyLoadContext, "_name", "String"},

	BadImageFormatExceptionFileName: {BadImageFormatException, "_fileName", "String"},

	BitConverterIsLittleEndian: {BitConverter, "IsLittleEndian", "static Boolean"},
	HashCodeSeed:               {HashCode, "s_seed", "static UInt32"},
	MarvinSeed:                 {Marvin, "<DefaultSeed>k__BackingField", "static UInt64"},

	CastHelpersTable: {CastHelpers, "s_table", "static Int32[]"},

	CriticalHandleHandle: {CriticalHandle, "handle", "IntPtr"},

	DateTimeOffsetDateTime:      {DateTimeOffset, "_dateTime", "DateTime"},
	DateTimeOffsetOffsetMinutes: {DateTimeOffset, "_offsetMinutes", "Int32"},

	DelegateMethodBase:   {Delegate, "_methodBase", "Object"},
	DelegateMethodPtr:    {Delegate, "_methodPtr", "IntPtr"},
	DelegateMethodPtrAux: {Delegate, "_methodPtrAux", "IntPtr"},
	DelegateTarget:       {Delegate, "_target", "Object"},

	EventListenerEventSources: {EventListener, "s_EventSources", "static List<WeakReference<EventSource>>"},

	EventSourceConfig:           {EventSource, "m_config", "EventSourceSettings"},
	EventSourceEventHandleTable: {EventSource, "m_eventHandleTable", "TraceLoggingEventHandleTable"},

	ExceptionHResult:          {Exception, "_HResult", "Int32"},
	ExceptionInnerException:   {Exception, "_innerException", "Exception"},
	ExceptionMessage:          {Exception, "_message", "String"},
	ExceptionStackTrace:       {Exception, "_stackTrace", "Object"},
	ExceptionStackTraceString: {Exception, "_stackTraceString", "String"},
	ExceptionXcode:            {Exception, "_xcode", "Int32"},
	ExceptionXptrs:            {Exception, "_xptrs", "IntPtr"},

	FileLoadExceptionFileName: {FileLoadException, "<FileName>k__BackingField", "String"},

	FileNotFoundExceptionFileName: {FileNotFoundException, "<FileName>k__BackingField", "String"},

	MemoryInfoCompacted:                    {GCMemoryInfoData, "_compacted", "Byte"},
	MemoryInfoConcurrent:                   {GCMemoryInfoData, "_concurrent", "Byte"},
	MemoryInfoFinalizationPendingCount:     {GCMemoryInfoData, "_finalizationPendingCount", "Int64"},
	MemoryInfoFragmentedBytes:              {GCMemoryInfoData, "_fragmentedBytes", "Int64"},
	MemoryInfoGeneration:                   {GCMemoryInfoData, "_generation", "Int32"},
	MemoryInfoGeneration0:                  {GCMemoryInfoData, "_generationInfo0", "GCGenerationInfo"},
	MemoryInfoGeneration1:                  {GCMemoryInfoData, "_generationInfo1", "GCGenerationInfo"},
	MemoryInfoGeneration2:                  {GCMemoryInfoData, "_generationInfo2", "GCGenerationInfo"},
	MemoryInfoGeneration3:                  {GCMemoryInfoData, "_generationInfo3", "GCGenerationInfo"},
	MemoryInfoGeneration4:                  {GCMemoryInfoData, "_generationInfo4", "GCGenerationInfo"},
	MemoryInfoHeapSizeBytes:                {GCMemoryInfoData, "_heapSizeBytes", "Int64"},
	MemoryInfoHighMemoryLoadThresholdBytes: {GCMemoryInfoData, "_highMemoryLoadThresholdBytes", "Int64"},
	MemoryInfoIndex:                        {GCMemoryInfoData, "_index", "Int64"},
	MemoryInfoMemoryLoadBytes:              {GCMemoryInfoData, "_memoryLoadBytes", "Int64"},
	MemoryInfoPauseDuration0:               {GCMemoryInfoData, "_pauseDuration0", "TimeSpan"},
	MemoryInfoPauseDuration1:               {GCMemoryInfoData, "_pauseDuration1", "TimeSpan"},
	MemoryInfoPauseTimePercentage:          {GCMemoryInfoData, "_pauseTimePercentage", "Int32"},
	MemoryInfoPinnedObjectsCount:           {GCMemoryInfoData, "_pinnedObjectsCount", "Int64"},
	MemoryInfoPromotedBytes:                {GCMemoryInfoData, "_promotedBytes", "Int64"},
	MemoryInfoTotalAvailableMemoryBytes:    {GCMemoryInfoData, "_totalAvailableMemoryBytes", "Int64"},
	MemoryInfoTotalCommittedBytes:          {GCMemoryInfoData, "_totalCommittedBytes", "Int64"},

	HandleRefHandle: {HandleRef, "_handle", "IntPtr"},

	ManagedObjectWrapperRefCount:      {ManagedObjectWrapper, "RefCount", "UInt64"},
	ManagedObjectWrapperHolderWrapper: {ManagedObjectWrapperHolder, "_wrapper", "ManagedObjectWrapper*"},

	KeyValuePairKey:   {KeyValuePair, "key", "TKey"},
	KeyValuePairValue: {KeyValuePair, "value", "TValue"},

	ListItems:    {List, "_items", "T[]"},
	ListSize:     {List, "_size", "Int32"},
	MissingValue: {Missing, "Value", "static Missing"},

	MethodTableAuxiliary:               {MethodTable, "AuxiliaryData", "MethodTableAuxiliaryData*"},
	MethodTableBaseSize:                {MethodTable, "BaseSize", "UInt32"},
	MethodTableComponentSize:           {MethodTable, "ComponentSize", "UInt16"},
	MethodTableElementType:             {MethodTable, "ElementType", "Void*"},
	MethodTableFlags:                   {MethodTable, "Flags", "UInt32"},
	MethodTableNullableValueAddrOffset: {MethodTable, "NullableValueAddrOffset", "UInt32"},
	MethodTableNullableValueSize:       {MethodTable, "NullableValueSize", "UInt32"},
	MethodTableParentMethodTable:       {MethodTable, "ParentMethodTable", "MethodTable*"},
	MethodTablePerInstInfo:             {MethodTable, "PerInstInfo", "MethodTable***"},

	MethodTableAuxiliaryDataExposedClassObjectRaw: {MethodTableAuxiliaryData, "ExposedClassObjectRaw", "IntPtr"},
	MethodTableAuxiliaryDataFlags:                 {MethodTableAuxiliaryData, "Flags", "UInt32"},

	MulticastDelegateInvocationCount: {MulticastDelegate, "_invocationCount", "IntPtr"},
	MulticastDelegateInvocationList:  {MulticastDelegate, "_invocationList", "Object"},

	NativeRuntimeEventSourceLog: {NativeRuntimeEventSource, "Log", "static NativeRuntimeEventSource"},

	NullableHasValue: {Nullable, "hasValue", "Boolean"},
	NullableValue:    {Nullable, "value", "T"},

	PointerPtr: {Pointer, "_ptr", "Void*"},

	RawArrayDataData:   {RawArrayData, "Data", "Byte"},
	RawArrayDataLength: {RawArrayData, "Length", "UInt32"},

	RawDataData: {RawData, "Data", "Byte"},

	ReadOnlySpanLength:    {ReadOnlySpan, "_length", "Int32"},
	ReadOnlySpanReference: {ReadOnlySpan, "_reference", "T&"},

	RtFieldInfoFieldHandle: {RtFieldInfo, "m_fieldHandle", "IntPtr"},

	RuntimeAssemblyHandle: {RuntimeAssembly, "m_assembly", "IntPtr"},

	RuntimeConstructorInfoHandle: {RuntimeConstructorInfo, "m_handle", "IntPtr"},

	RuntimeEventSourceLog: {RuntimeEventSource, "<Log>k__BackingField", "static RuntimeEventSource"},

	ClauseCatchMetadataToken: {RuntimeExceptionHandlingClause, "_catchMetadataToken", "Int32"},
	ClauseFilterOffset:       {RuntimeExceptionHandlingClause, "_filterOffset", "Int32"},
	ClauseFlags:              {RuntimeExceptionHandlingClause, "_flags", "ExceptionHandlingClauseOptions"},
	ClauseHandlerLength:      {RuntimeExceptionHandlingClause, "_handlerLength", "Int32"},
	ClauseHandlerOffset:      {RuntimeExceptionHandlingClause, "_handlerOffset", "Int32"},
	ClauseMethodBody:         {RuntimeExceptionHandlingClause, "_methodBody", "RuntimeMethodBody"},
	ClauseTryLength:          {RuntimeExceptionHandlingClause, "_tryLength", "Int32"},
	ClauseTryOffset:          {RuntimeExceptionHandlingClause, "_tryOffset", "Int32"},

	RuntimeFieldInfoStubFieldHandle: {RuntimeFieldInfoStub, "m_fieldHandle", "RuntimeFieldHandleInternal"},
	RuntimeFieldInfoStubKeepalive:   {RuntimeFieldInfoStub, "m_keepalive", "Object"},

	LocalVariableIsPinned:   {RuntimeLocalVariableInfo, "_isPinned", "Boolean"},
	LocalVariableLocalIndex: {RuntimeLocalVariableInfo, "_localIndex", "Int32"},
	LocalVariableType:       {RuntimeLocalVariableInfo, "_type", "RuntimeType"},

	MethodBodyExceptionHandlingClauses:    {RuntimeMethodBody, "_exceptionHandlingClauses", "ExceptionHandlingClause[]"},
	MethodBodyIL:                          {RuntimeMethodBody, "_IL", "Byte[]"},
	MethodBodyInitLocals:                  {RuntimeMethodBody, "_initLocals", "Boolean"},
	MethodBodyLocalSignatureMetadataToken: {RuntimeMethodBody, "_localSignatureMetadataToken", "Int32"},
	MethodBodyLocalVariables:              {RuntimeMethodBody, "_localVariables", "LocalVariableInfo[]"},
	MethodBodyMaxStackSize:                {RuntimeMethodBody, "_maxStackSize", "Int32"},

	RuntimeMethodInfoHandle: {RuntimeMethodInfo, "m_handle", "IntPtr"},

	RuntimeMethodInfoStubKeepalive: {RuntimeMethodInfoStub, "m_keepalive", "Object"},
	RuntimeMethodInfoStubValue:     {RuntimeMethodInfoStub, "m_value", "RuntimeMethodHandleInternal"},

	RuntimeModuleAssembly: {RuntimeModule, "m_runtimeAssembly", "RuntimeAssembly"},
	RuntimeModuleHandle:   {RuntimeModule, "m_pData", "IntPtr"},

	RuntimeTypeOwnHandle: {RuntimeType, "m_handle", "IntPtr"},

	RuntimeWrappedExceptionWrappedException: {RuntimeWrappedException, "_wrappedException", "Object"},

	SafeHandleHandle: {SafeHandle, "handle", "IntPtr"},

	SignatureArguments:     {Signature, "_arguments", "RuntimeType[]"},
	SignatureBlob:          {Signature, "_sig", "Void*"},
	SignatureBlobSize:      {Signature, "_csig", "Int32"},
	SignatureConvention:    {Signature, "_managedCallingConventionAndArgIteratorFlags", "Int32"},
	SignatureDeclaringType: {Signature, "_declaringType", "RuntimeType"},
	SignatureMethod:        {Signature, "_pMethod", "RuntimeMethodHandleInternal"},
	SignatureResult:        {Signature, "_returnTypeORfieldType", "RuntimeType"},

	SpanLength:    {Span, "_length", "Int32"},
	SpanReference: {Span, "_reference", "T&"},

	FramesAssembly:           {StackFrameHelper, "rgAssembly", "Assembly[]"},
	FramesAssemblyPath:       {StackFrameHelper, "rgAssemblyPath", "String[]"},
	FramesColumnNumber:       {StackFrameHelper, "rgiColumnNumber", "Int32[]"},
	FramesCount:              {StackFrameHelper, "iFrameCount", "Int32"},
	FramesEndsForeignTrace:   {StackFrameHelper, "rgiLastFrameFromForeignExceptionStackTrace", "Boolean[]"},
	FramesFilename:           {StackFrameHelper, "rgFilename", "String[]"},
	FramesILOffset:           {StackFrameHelper, "rgiILOffset", "Int32[]"},
	FramesInMemoryPdbAddress: {StackFrameHelper, "rgInMemoryPdbAddress", "IntPtr[]"},
	FramesInMemoryPdbSize:    {StackFrameHelper, "rgiInMemoryPdbSize", "Int32[]"},
	FramesIsFileLayout:       {StackFrameHelper, "rgiIsFileLayout", "Boolean[]"},
	FramesLineNumber:         {StackFrameHelper, "rgiLineNumber", "Int32[]"},
	FramesLoadedPeAddress:    {StackFrameHelper, "rgLoadedPeAddress", "IntPtr[]"},
	FramesLoadedPeSize:       {StackFrameHelper, "rgiLoadedPeSize", "Int32[]"},
	FramesMethodHandle:       {StackFrameHelper, "rgMethodHandle", "IntPtr[]"},
	FramesMethodToken:        {StackFrameHelper, "rgiMethodToken", "Int32[]"},
	FramesOffset:             {StackFrameHelper, "rgiOffset", "Int32[]"},

	StringEmpty:     {String, "Empty", "static String"},
	StringFirstChar: {String, "_firstChar", "Char"},
	StringLength:    {String, "_stringLength", "Int32"},

	SynchronizationContextRequireWaitNotification: {SynchronizationContext, "_requireWaitNotification", "Boolean"},

	ThreadExecutionContext:          {Thread, "_executionContext", "ExecutionContext"},
	ThreadInternalThread:            {Thread, "_DONT_USE_InternalThread", "IntPtr"},
	ThreadIsDead:                    {Thread, "_isDead", "Boolean"},
	ThreadManagedThreadId:           {Thread, "_managedThreadId", "Int32"},
	ThreadMayNeedResetForThreadPool: {Thread, "_mayNeedResetForThreadPool", "Boolean"},
	ThreadName:                      {Thread, "_name", "String"},
	ThreadPriority:                  {Thread, "_priority", "Int32"},
	ThreadSynchronizationContext:    {Thread, "_synchronizationContext", "SynchronizationContext"},

	AsyncStateMachineBoxStateMachine:  {AsyncStateMachineBox, "StateMachine", "TStateMachine"},
	AsyncTaskMethodBuilderTask:        {AsyncTaskMethodBuilder, "m_task", "Task<TResult>"},
	AsyncVoidMethodBuilderInner:       {AsyncVoidMethodBuilder, "_builder", "AsyncTaskMethodBuilder"},
	AwaitTaskContinuationAction:       {AwaitTaskContinuation, "m_action", "Action"},
	ContinuationWrapperInner:          {ContinuationWrapper, "_continuation", "Action"},
	ContinueWithTask:                  {ContinueWithTaskContinuation, "m_task", "Task"},
	ValueTaskSourceCoreState:          {ValueTaskSourceCore, "_continuationState", "Object"},
	PooledStateMachineBoxStateMachine: {PooledStateMachineBox, "StateMachine", "TStateMachine"},
	TaskAction:                        {Task, "m_action", "Delegate"},
	TaskContinuationObject:            {Task, "m_continuationObject", "Object"},
	TaskStateFlags:                    {Task, "m_stateFlags", "Int32"},

	LockOwningThreadId:       {Lock, "_owningThreadId", "UInt32"},
	LockThreadIdCurrent:      {LockThreadId, "t_threadId", "static UInt32"},
	ManualResetEventSlimLock: {ManualResetEventSlim, "m_lock", "Object"},
	ThreadBlockingInfoFirst:  {ThreadBlockingInfo, "t_first", "static ThreadBlockingInfo*"},
	ThreadBlockingInfoObject: {ThreadBlockingInfo, "_objectPtr", "Void*"},

	ConcurrentQueueHead:               {ConcurrentQueue, "_head", "ConcurrentQueueSegment<T>"},
	ConcurrentQueueSegmentHeadAndTail: {ConcurrentQueueSegment, "_headAndTail", "PaddedHeadAndTail"},
	ConcurrentQueueSegmentIsFrozen:    {ConcurrentQueueSegment, "_frozenForEnqueues", "Boolean"},
	ConcurrentQueueSegmentMask:        {ConcurrentQueueSegment, "_slotsMask", "Int32"},
	ConcurrentQueueSegmentNext:        {ConcurrentQueueSegment, "_nextSegment", "ConcurrentQueueSegment<T>"},
	PaddedHeadAndTailHead:             {PaddedHeadAndTail, "Head", "Int32"},
	PaddedHeadAndTailTail:             {PaddedHeadAndTail, "Tail", "Int32"},

	ThreadPoolQueue:       {ThreadPool, "s_workQueue", "static ThreadPoolWorkQueue"},
	WorkQueueAssignable:   {ThreadPoolWorkQueue, "_assignableWorkItemQueues", "ConcurrentQueue<Object>[]"},
	WorkQueueHighPriority: {ThreadPoolWorkQueue, "highPriorityWorkItems", "ConcurrentQueue<Object>"},
	WorkQueueItems:        {ThreadPoolWorkQueue, "workItems", "ConcurrentQueue<Object>"},
	WorkStealingQueueHead: {WorkStealingQueue, "m_headIndex", "Int32"},
	WorkStealingQueueTail: {WorkStealingQueue, "m_tailIndex", "Int32"},
	WorkStealingQueues:    {WorkStealingQueueList, "s_queues", "static WorkStealingQueue[]"},

	TypeDescExposedClassObject: {TypeDesc, "_exposedClassObject", "IntPtr"},
	TypeDescTypeAndFlags:       {TypeDesc, "_typeAndFlags", "UInt32"},

	TypeLoadExceptionClassName: {TypeLoadException, "_className", "String"},

	WeakReferenceTaggedHandle: {WeakReference, "_taggedHandle", "IntPtr"},

	WeakReferenceOfTTaggedHandle: {WeakReferenceOfT, "_taggedHandle", "IntPtr"},
}
