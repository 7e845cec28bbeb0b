package vitro_test

import (
	"errors"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/vitro/vitro"
	"github.com/vitro/vitro/internal/testing/sdktest"
)

// inBothModes has the tests of all that a runtime does alike, whether or not it is isolated. The linter finds one that is missing here.
var inBothModes = []func(*testing.T){
	testEachCallStartsClean, testBurstLeavesMemoryFree, testCancelledAwaitLeavesRuntimeUsable,
	testCancelledAsyncMainLeavesRuntimeUsable, testCancellationRacesWithTasks, testOnlyTaskWithTokenGetsGrace,
	testCompilingIsNotTheProgramsTime,
	testDialSeesNamesAndAddresses, testDialErrors, testNothingGoesRoundDial, testDialCarriesAllBytes, testDialEndsWithItsCaller,
	testContextEndsEndlessCalls, testCloseEndsEndlessCalls, testCloseAmongCalls, testTokenLeavesRuntimeUsable,
	testOldContextStopsNothing, testLimitsThrow, testLimitCountsWhatIsOutsideTheHeap, testCrashesEndOnlyTheirRuntime,
	testNothingIsGranted, testFolders, testBadConfigs, testOpenHandleChangesNoReadOnlyFile, testReadOnlyFolderInsideWritableOne,
	testNamedMutexIsSharedThroughGrantedFolder,
	testImports, testImportsAndTheEnd, testEndlessRecursionThroughImports,
	testGoValuesImplementInterfaces, testAMismatchWithAnInterfaceIsNamed, testOptionalParametersTakeTheirDefaults,
	testObjectsOfOnePointerAreEqual,
	testCLibraryKeepsToGrants, testCLibraryAndTheEnd, testCLibraryLog, testCLibraryAndNull, testImportsComeBeforeTheCLibrary,
	testDoneAndErr, testStats, testExports, testAnExceptionHasItsObject, testScopesAreApartAndEnd,
	testAScopeFindsWhatLiesBesideItsFile, testScopesGiveTheirMemoryBack, testAPoolReplacesRuntimesThatEnd,
	testAPoolCanLendEachRuntimeOnce,
	testLoad, testWrappers, testCloseFreesEverything,
	testRootsAreGranted, testHTTPSUnderGrants, testWhatCannotBeHonouredFails,
	testManagedSequencesComeOut, testASequenceEndsWithItsContext, testGoSequencesGoIn,
	testAnEnumeratorThatIgnoresItsTokenIsDisposedOfLater, testACancelledCallGivesItsSequencesBack,
	testAnIteratorEndsWithAnEnumeratorThatIsDropped,
	testGoStreamsGoIn, testAStreamHasOnlyWhatItsGoTypeAllows, testASlowReaderDoesNotCostTheRuntime, testManagedStreamsComeOut,
	testAStreamReadsAndWritesAtOnce, testACancelledCallGivesItsStreamsBack, testGoValuesAreFreedThoughLittleIsAllocatedInTheRuntime,
	testValuesCross, testValuesThatDoNotFit, testFuncNamesWhatIsWrong, testCalls, testObjects, testDroppedHandlesAreFreed,
	testFunctions, testConcurrentCalls,
	testFolderFromFS, testAssemblyInFS, testFSThatFailsOrIsLarge, testNow, testRandomIsRepeatable, testRandomThatRunsDry,
	testCloseDoesNotWaitForEverOnRandom, testMaxBytesWritten, testMaxOpenFiles, testHostIsHidden, testCommandLineIsHidden,
	testReleasedWrappersWork, testWrappersWithOptions, testZeroWrapperOfStruct, testWrappersOfInstantiations,
	testWrappersTakeGoValuesForInterfaces, testWrappersTakeStreams, testWrappersGiveIterators,
}

// A short run, such as the race detector's, isolates only these. In them several goroutines use one connection.
var isolatedWhenShort = []func(*testing.T){
	testEachCallStartsClean, testOldContextStopsNothing, testDialEndsWithItsCaller, testFunctions, testGoSequencesGoIn,
	testAStreamReadsAndWritesAtOnce, testDoneAndErr,
}

func TestInProcess(t *testing.T) { runAll(t, inBothModes) }

func TestIsolated(t *testing.T) {
	if testing.Short() {
		runAll(t, isolatedWhenShort)
		return
	}
	runAll(t, inBothModes)
}

func runAll(t *testing.T, tests []func(*testing.T)) {
	for _, test := range tests {
		_, name, _ := strings.Cut(runtime.FuncForPC(reflect.ValueOf(test).Pointer()).Name(), "_test.test")
		t.Run(name, test)
	}
}

func isIsolated(t testing.TB) bool {
	return strings.Contains(strings.Split(t.Name(), "/")[0], "Isolated")
}

// inMode returns the configuration for the mode that a test is run in.
func inMode(t testing.TB, config vitro.Config) vitro.Config {
	config.Isolated = config.Isolated || isIsolated(t)
	return config
}

// needNamespaces skips a test on a system that does not allow them.
func needNamespaces(t *testing.T) {
	dir := sdktest.Folder(t, map[string]string{"inner/file": ""})
	nested := []vitro.Folder{{Path: dir, Writable: true}, {Path: dir + "/inner"}}
	rt, err := vitro.New(t.Context(), vitro.Config{Isolated: true, Folders: nested})
	if errors.Is(err, errors.ErrUnsupported) {
		t.Skip(err)
	}
	equal(t, must(rt, err).Close(), nil)
}
