package contract

import "github.com/vitro/vitro/internal/base/mem"

// A Layout is that of a struct which Go code reads or writes whole, through a Go type of the same shape.
type Layout struct {
	Type   Type
	Size   mem.Size
	Fields []Offset
}

// An Offset says how many bytes into its struct a field lies.
type Offset struct {
	Field string
	Bytes int
}

// Layouts lists those structs. Only the test reads it.
var Layouts = []Layout{
	{QCallTypeHandle, 16, []Offset{{"_ptr", 0}, {"_handle", 8}}},
	{QCallAssembly, 16, []Offset{{"_ptr", 0}, {"_assembly", 8}}},
	{QCallModule, 16, []Offset{{"_ptr", 0}, {"_module", 8}}},
	{TypedReference, 16, []Offset{{"_value", 0}, {"_type", 8}}},
	{CastCacheEntry, 24, []Offset{{"_version", 0}, {"_source", 8}, {"_targetAndResult", 16}}},
	{ConstArray, 16, []Offset{{"m_length", 0}, {"m_constArray", 8}}},
	{NativeAssemblyNameParts, 40, []Offset{
		{"_pName", 0}, {"_major", 8}, {"_minor", 10},
		{"_build", 12}, {"_revision", 14}, {"_pCultureName", 16},
		{"_pPublicKeyOrToken", 24}, {"_cbPublicKeyOrToken", 32}, {"_flags", 36},
	}},
	{ExceptionHandler, 28, []Offset{
		{"m_exceptionClass", 0}, {"m_tryStartOffset", 4}, {"m_tryEndOffset", 8},
		{"m_filterOffset", 12}, {"m_handlerStartOffset", 16}, {"m_handlerEndOffset", 20},
		{"m_kind", 24},
	}},
	{ResolverClause, 24, []Offset{
		{"Flags", 0}, {"TryOffset", 4}, {"TryLength", 8},
		{"HandlerOffset", 12}, {"HandlerLength", 16}, {"ClassTokenOrFilterOffset", 20},
	}},
	{GCHeapHardLimitInfo, 64, []Offset{
		{"HeapHardLimit", 0}, {"HeapHardLimitPercent", 8}, {"HeapHardLimitSOH", 16},
		{"HeapHardLimitLOH", 24}, {"HeapHardLimitPOH", 32}, {"HeapHardLimitSOHPercent", 40},
		{"HeapHardLimitLOHPercent", 48}, {"HeapHardLimitPOHPercent", 56},
	}},
	{GCGenerationInfo, 32, []Offset{
		{"<SizeBeforeBytes>k__BackingField", 0}, {"<FragmentationBeforeBytes>k__BackingField", 8}, {"<SizeAfterBytes>k__BackingField", 16},
		{"<FragmentationAfterBytes>k__BackingField", 24},
	}},
	{ProcessAttributesCallbackArg, 24, []Offset{{"Utf8String1", 0}, {"Utf8String2", 8}, {"StringLen1", 16}, {"StringLen2", 20}}},
	{EventPipeProviderConfigurationNative, 32, []Offset{
		{"m_pProviderName", 0}, {"m_keywords", 8}, {"m_loggingLevel", 16},
		{"m_pFilterData", 24},
	}},
	{EventPipeSessionInfo, 24, []Offset{{"StartTimeAsUTCFileTime", 0}, {"StartTimeStamp", 8}, {"TimeStampFrequency", 16}}},
	{EventPipeEventInstanceData, 72, []Offset{
		{"ProviderID", 0}, {"EventID", 8}, {"ThreadID", 12},
		{"TimeStamp", 16}, {"ActivityId", 24}, {"ChildActivityId", 40},
		{"Payload", 56}, {"PayloadLength", 64},
	}},
	{Decimal, 16, []Offset{{"_flags", 0}, {"_hi32", 4}, {"_lo64", 8}}},
	{DateTime, 8, []Offset{{"_dateData", 0}}},
	{TimeSpan, 8, []Offset{{"_ticks", 0}}},
	{TimeOnly, 8, []Offset{{"_ticks", 0}}},
	{DateOnly, 4, []Offset{{"_dayNumber", 0}}},
	{CancellationToken, 8, []Offset{{"_source", 0}}},
	{TaskAwaiter, 8, []Offset{{"m_task", 0}}},
}
