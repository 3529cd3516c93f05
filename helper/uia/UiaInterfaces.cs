using System;
using System.Runtime.InteropServices;

// The UI Automation client, from uiautomationclient.h. COM finds a method by its place, so each interface lists all
// of them up to the last that is used. A name that starts with "_" only holds a place, and must not be called.
namespace Farhand {
  [ComImport, Guid("e22ad333-b25f-460c-83d0-0581107395c9")]
  class CUIAutomation8 { }

  [ComImport, Guid("34723aff-0c9d-49d0-9896-7ab52df8cd8a"), InterfaceType(ComInterfaceType.InterfaceIsIUnknown)]
  interface IUIAutomation2 {
    void _CompareElements(); void _CompareRuntimeIds(); void _GetRootElement();
    IUIAutomationElement ElementFromHandle(IntPtr window);
    IUIAutomationElement ElementFromPoint(Spot point);
    void _GetFocusedElement(); void _GetRootElementBuildCache();
    void _ElementFromHandleBuildCache(); void _ElementFromPointBuildCache(); void _GetFocusedElementBuildCache();
    void _CreateTreeWalker(); void _get_ControlViewWalker(); void _get_ContentViewWalker();
    IUIAutomationTreeWalker get_RawViewWalker();
    void _get_RawViewCondition();
    IUIAutomationCondition get_ControlViewCondition();
    void _get_ContentViewCondition();
    IUIAutomationCacheRequest CreateCacheRequest();
    void _CreateTrueCondition(); void _CreateFalseCondition();
    IUIAutomationCondition CreatePropertyCondition(UiaProperty property, object value);
    IUIAutomationCondition CreatePropertyConditionEx(UiaProperty property, object value, int flags);
    IUIAutomationCondition CreateAndCondition(IUIAutomationCondition first, IUIAutomationCondition second);
    void _CreateAndConditionFromArray(); void _CreateAndConditionFromNativeArray(); void _CreateOrCondition();
    void _CreateOrConditionFromArray(); void _CreateOrConditionFromNativeArray(); void _CreateNotCondition();
    void _AddAutomationEventHandler(); void _RemoveAutomationEventHandler();
    void _AddPropertyChangedEventHandlerNativeArray(); void _AddPropertyChangedEventHandler();
    void _RemovePropertyChangedEventHandler(); void _AddStructureChangedEventHandler();
    void _RemoveStructureChangedEventHandler(); void _AddFocusChangedEventHandler();
    void _RemoveFocusChangedEventHandler(); void _RemoveAllEventHandlers(); void _IntNativeArrayToSafeArray();
    void _IntSafeArrayToNativeArray(); void _RectToVariant(); void _VariantToRect();
    void _SafeArrayToRectNativeArray(); void _CreateProxyFactoryEntry(); void _get_ProxyFactoryMapping();
    void _GetPropertyProgrammaticName(); void _GetPatternProgrammaticName(); void _PollForPotentialSupportedPatterns();
    void _PollForPotentialSupportedProperties(); void _CheckNotSupported(); void _get_ReservedNotSupportedValue();
    void _get_ReservedMixedAttributeValue(); void _ElementFromIAccessible(); void _ElementFromIAccessibleBuildCache();
    void _get_AutoSetFocus();
    void put_AutoSetFocus(int enabled);
    void _get_ConnectionTimeout();
    void put_ConnectionTimeout(int ms);
    void _get_TransactionTimeout();
    void put_TransactionTimeout(int ms);
  }

  [ComImport, Guid("d22108aa-8ac5-49a5-837b-37bbb3d7591e"), InterfaceType(ComInterfaceType.InterfaceIsIUnknown)]
  interface IUIAutomationElement {
    void SetFocus();
    void _GetRuntimeId();
    IUIAutomationElement FindFirst(TreeScope scope, IUIAutomationCondition condition);
    void _FindAll(); void _FindFirstBuildCache();
    IUIAutomationElementArray FindAllBuildCache(TreeScope scope, IUIAutomationCondition condition,
      IUIAutomationCacheRequest request);
    IUIAutomationElement BuildUpdatedCache(IUIAutomationCacheRequest request);
    void _GetCurrentPropertyValue();
    object GetCurrentPropertyValueEx(UiaProperty property, int ignoreDefault);
    void _GetCachedPropertyValue();
    [PreserveSig] int GetCachedPropertyValueEx(UiaProperty property, int ignoreDefault, out object value);
    void _GetCurrentPatternAs(); void _GetCachedPatternAs();
    [return: MarshalAs(UnmanagedType.IUnknown)] object GetCurrentPattern(UiaPattern pattern);
    void _GetCachedPattern(); void _GetCachedParent();
    IUIAutomationElementArray GetCachedChildren();
  }

  [ComImport, Guid("14314595-b4bc-4055-95f2-58f2e42c9855"), InterfaceType(ComInterfaceType.InterfaceIsIUnknown)]
  interface IUIAutomationElementArray {
    int get_Length();
    IUIAutomationElement GetElement(int index);
  }

  [ComImport, Guid("352ffba8-0973-437c-a61f-f64cafd81df9"), InterfaceType(ComInterfaceType.InterfaceIsIUnknown)]
  interface IUIAutomationCondition { }

  [ComImport, Guid("b32a92b5-bc25-4078-9c08-d7ee95c48e03"), InterfaceType(ComInterfaceType.InterfaceIsIUnknown)]
  interface IUIAutomationCacheRequest {
    void AddProperty(UiaProperty property);
    void _AddPattern(); void _Clone(); void _get_TreeScope();
    void put_TreeScope(TreeScope scope);
  }

  [ComImport, Guid("4042c624-389c-4afc-a630-9df854a541fc"), InterfaceType(ComInterfaceType.InterfaceIsIUnknown)]
  interface IUIAutomationTreeWalker {
    void _GetParentElement(); void _GetFirstChildElement(); void _GetLastChildElement(); void _GetNextSiblingElement();
    void _GetPreviousSiblingElement(); void _NormalizeElement();
    IUIAutomationElement GetParentElementBuildCache(IUIAutomationElement child, IUIAutomationCacheRequest request);
    IUIAutomationElement GetFirstChildElementBuildCache(IUIAutomationElement parent, IUIAutomationCacheRequest request);
    void _GetLastChildElementBuildCache();
    IUIAutomationElement GetNextSiblingElementBuildCache(IUIAutomationElement child, IUIAutomationCacheRequest request);
  }
}
