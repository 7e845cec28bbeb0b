package contract

// The messages.
const (
	MsgAccCreateAbst Message = iota
	MsgAccCreateGeneric
	MsgAccCreateInterface
	MsgArgArgumentException
	MsgArgDlgtTargMeth
	MsgArgMustBeDelegate
	MsgArgMustBeInterface
	MsgArgNotFoundIFace
	MsgArgObjObj
	MsgArgumentEmptyFileName
	MsgArgumentInterfaceMap
	MsgArgumentInvalidFlag
	MsgArgumentInvalidGenericInstantiation
	MsgArgumentNeedNonGenericType
	MsgArgumentNoUninitializedStrings
	MsgArgumentNullAssemblyNameName
	MsgArgumentNullFileName
	MsgArgumentNullString
	MsgFormatStringZeroLength
	MsgNotSupportedByRefLike
	MsgNotSupportedByRefLikeArray
	MsgNotSupportedCollectibleAssemblyResolve
	MsgNotSupportedCollectibleBoundNonCollectible
	MsgNotSupportedInlineArrayEqualsGetHashCode
	MsgNotSupportedOpenType
	MsgNotSupportedType
	MsgNotSupportedVoidArray
	MsgNullReferenceInvokeNullRefReturned
	MsgReflectionTypeLoadLoadFailed
	MsgThreadStateAlreadyStarted
	MsgThreadStateDeadPriority
	MsgThreadStateNotStarted

	MessageCount
)

var messages = [MessageCount]string{
	MsgAccCreateAbst:                              "Acc_CreateAbst",
	MsgAccCreateGeneric:                           "Acc_CreateGeneric",
	MsgAccCreateInterface:                         "Acc_CreateInterface",
	MsgArgArgumentException:                       "Arg_ArgumentException",
	MsgArgDlgtTargMeth:                            "Arg_DlgtTargMeth",
	MsgArgMustBeDelegate:                          "Arg_MustBeDelegate",
	MsgArgMustBeInterface:                         "Arg_MustBeInterface",
	MsgArgNotFoundIFace:                           "Arg_NotFoundIFace",
	MsgArgObjObj:                                  "Arg_ObjObj",
	MsgArgumentEmptyFileName:                      "Argument_EmptyFileName",
	MsgArgumentInterfaceMap:                       "Argument_InterfaceMap",
	MsgArgumentInvalidFlag:                        "Argument_InvalidFlag",
	MsgArgumentInvalidGenericInstantiation:        "Argument_InvalidGenericInstantiation",
	MsgArgumentNeedNonGenericType:                 "Argument_NeedNonGenericType",
	MsgArgumentNoUninitializedStrings:             "Argument_NoUninitializedStrings",
	MsgArgumentNullAssemblyNameName:               "ArgumentNull_AssemblyNameName",
	MsgArgumentNullFileName:                       "ArgumentNull_FileName",
	MsgArgumentNullString:                         "ArgumentNull_String",
	MsgFormatStringZeroLength:                     "Format_StringZeroLength",
	MsgNotSupportedByRefLike:                      "NotSupported_ByRefLike",
	MsgNotSupportedByRefLikeArray:                 "NotSupported_ByRefLikeArray",
	MsgNotSupportedCollectibleAssemblyResolve:     "NotSupported_CollectibleAssemblyResolve",
	MsgNotSupportedCollectibleBoundNonCollectible: "NotSupported_CollectibleBoundNonCollectible",
	MsgNotSupportedInlineArrayEqualsGetHashCode:   "NotSupported_InlineArrayEqualsGetHashCode",
	MsgNotSupportedOpenType:                       "NotSupported_OpenType",
	MsgNotSupportedType:                           "NotSupported_Type",
	MsgNotSupportedVoidArray:                      "NotSupported_VoidArray",
	MsgNullReferenceInvokeNullRefReturned:         "NullReference_InvokeNullRefReturned",
	MsgReflectionTypeLoadLoadFailed:               "ReflectionTypeLoad_LoadFailed",
	MsgThreadStateAlreadyStarted:                  "ThreadState_AlreadyStarted",
	MsgThreadStateDeadPriority:                    "ThreadState_Dead_Priority",
	MsgThreadStateNotStarted:                      "ThreadState_NotStarted",
}
