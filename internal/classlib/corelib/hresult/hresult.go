// Package hresult maps HRESULTs, the numbers by which .NET knows failures, to exceptions and texts.
package hresult

import (
	"cmp"
	"fmt"
	"sync"

	"github.com/vitro/vitro/internal/classlib/corelib/win32"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// The statuses that the runtime itself gives or tests for.
const (
	FileNotFound      types.HResult = 0x80070002
	PathNotFound      types.HResult = 0x80070003
	AccessDenied      types.HResult = 0x80070005
	BadFormat         types.HResult = 0x8007000B
	OutOfMemory       types.HResult = 0x8007000E
	ReferenceAssembly types.HResult = 0x80131058
	FileLoad          types.HResult = 0x80131621
)

// statusesByClass gives the HRESULTs that have an exception of their own.
func statusesByClass() map[contract.Type][]types.HResult {
	return map[contract.Type][]types.HResult{
		contract.ApplicationException:        {0x80131600},
		contract.ArgumentException:           {0x80070057, 0x800A01C1, 0x800A01C2},
		contract.ArgumentOutOfRangeException: {0x80070459, 0x80131502},
		contract.ArithmeticException:         {0x80070216},
		contract.ArrayTypeMismatchException:  {0x80131503},
		contract.BadImageFormatException: {
			0x8007000B, 0x800700B6, 0x800700C0, 0x800700C1, 0x800703E6, 0x80070482, 0x80070570, 0x80131018, 0x8013101B, 0x80131058,
			0x80131107, 0x8013110E, 0x80131124, 0x80131192, 0x8013141D,
		},
		contract.DataMisalignedException:      {0x80131541},
		contract.ContractException:            {0x80131542},
		contract.DivideByZeroException:        {0x80020012, 0x800A000B},
		contract.DllNotFoundException:         {0x80131524},
		contract.DuplicateWaitObjectException: {0x80131529},
		contract.EntryPointNotFoundException:  {0x80131523},
		contract.Exception:                    {0x80131500},
		contract.ExecutionEngineException:     {0x80131506},
		contract.FieldAccessException:         {0x80131507},
		contract.FormatException:              {0x80131537},
		contract.DirectoryNotFoundException:   {0x80030003, 0x80070003, 0x800A004C},
		contract.EndOfStreamException:         {0x80070026, 0x800A003E},
		contract.FileLoadException: {
			0x80070004, 0x80070020, 0x80070021, 0x8007006E, 0x800703ED, 0x800703EE, 0x8007045A, 0x80070571, 0x80131016, 0x80131040,
			0x80131047, 0x80131621,
		},
		contract.FileNotFoundException: {
			0x80070002, 0x80070015, 0x80070035, 0x80070043, 0x8007007B, 0x8007007E, 0x80070485, 0x80070574, 0x800A0035, 0x800C0004,
			0x800C0005, 0x800C0006, 0x800C0007, 0x800C0008, 0x800C000B, 0x800C000D,
		},
		contract.IOException:                         {0x800A0039, 0x80131620},
		contract.PathTooLongException:                {0x800700CE},
		contract.IndexOutOfRangeException:            {0x800A0009, 0x80131508},
		contract.InsufficientExecutionStackException: {0x80131578},
		contract.InvalidCastException:                {0x80004002},
		contract.InvalidOperationException:           {0x80131509},
		contract.InvalidProgramException:             {0x8013153A},
		contract.MemberAccessException:               {0x8013151A},
		contract.MethodAccessException:               {0x801311E6, 0x80131510},
		contract.MissingFieldException:               {0x80131511},
		contract.MissingMemberException:              {0x800A01CD, 0x80131512},
		contract.MissingMethodException:              {0x80131513},
		contract.MulticastNotSupportedException:      {0x80131514},
		contract.NotFiniteNumberException:            {0x80131528},
		contract.NotImplementedException:             {0x80004001},
		contract.NotSupportedException:               {0x800A01B6, 0x800A01BD, 0x800A01CA, 0x800A01CB, 0x80131515},
		contract.NullReferenceException:              {0x80004003},
		contract.ObjectDisposedException:             {0x80131622},
		contract.OperationCanceledException:          {0x8013153B},
		contract.OutOfMemoryException:                {0x8007000E, 0x800A0007},
		contract.OverflowException:                   {0x800A0006, 0x80131516},
		contract.PlatformNotSupportedException:       {0x80131539},
		contract.RankException:                       {0x80131517},
		contract.AmbiguousMatchException:             {0x8000211D},
		contract.CustomAttributeFormatException:      {0x80131605},
		contract.InvalidFilterCriteriaException:      {0x80131601},
		contract.TargetException:                     {0x80131603},
		contract.TargetParameterCountException:       {0x8002000E},
		contract.MissingManifestResourceException:    {0x80131532},
		contract.AmbiguousImplementationException:    {0x8013106A},
		contract.InvalidOleVariantTypeException:      {0x80131531},
		contract.MarshalDirectiveException:           {0x80131535},
		contract.SerializationException:              {0x8013150C},
		contract.CryptographicException:              {0x80131430},
		contract.SecurityException:                   {0x800A0046, 0x800A01A3, 0x8013141A, 0x8013141E, 0x80131420, 0x8013150A},
		contract.VerificationException:               {0x8013150D},
		contract.StackOverflowException:              {0x800703E9, 0x800A001C},
		contract.SystemException:                     {0x80131501},
		contract.SynchronizationLockException:        {0x80131518},
		contract.ThreadAbortException:                {0x80131530},
		contract.ThreadInterruptedException:          {0x80131519},
		contract.ThreadStartException:                {0x80131525},
		contract.ThreadStateException:                {0x80131520},
		contract.TypeAccessException:                 {0x80131543},
		contract.TypeInitializationException:         {0x80131534},
		contract.TypeLoadException:                   {0x80131522},
		contract.TypeUnloadedException:               {0x80131013},
		contract.UnauthorizedAccessException:         {0x80070005, 0x800A004B, 0x800A014F},
	}
}

var statusClasses = sync.OnceValue(func() map[types.HResult]contract.Type {
	classes := map[types.HResult]contract.Type{}
	for class, statuses := range statusesByClass() {
		for _, status := range statuses {
			classes[status] = class
		}
	}
	return classes
})

// Class returns the type of the exception that stands for a status.
func Class(status types.HResult) contract.Type {
	if class, ok := statusClasses()[status]; ok {
		return class
	}
	return contract.COMException
}

// Text returns what is known of a failure, or "". The texts of the system end in a line break.
func Text(status types.HResult) string {
	const fromWin32, codeMask = 0x80070000, 0xFFFF
	switch status {
	case ReferenceAssembly:
		return "Reference assemblies cannot be loaded for execution."
	case FileLoad:
		return "Could not find or load a specific file. (0x80131621)"
	}
	if text := win32.Text(win32.Error(status & codeMask)); status&^codeMask == fromWin32 && text != "" {
		return text + "\n"
	}
	return ""
}

// Describe is Text that falls back on the number.
func Describe(status types.HResult) string {
	return cmp.Or(Text(status), fmt.Sprintf("Error %d (0x%08[1]X)", uint32(status)))
}

// LoadFailure returns the error for a file or an assembly that could not be loaded. The cause may be nil.
func LoadFailure(name string, status types.HResult, cause error) *types.Error {
	kind := types.FileLoad
	switch Class(status) {
	case types.FileNotFound.Exception(), contract.DirectoryNotFoundException:
		kind = types.FileNotFound
	case types.BadImage.Exception():
		kind = types.BadImage
	}
	return &types.Error{Kind: kind, Status: status, FileName: name, Cause: cause,
		Message: fmt.Sprintf("Could not load file or assembly '%s'. %s", name, Describe(status))}
}
