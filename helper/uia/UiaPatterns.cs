using System.Runtime.InteropServices;

// UI Automation's patterns, declared as in UiaInterfaces.cs.
namespace Farhand {
  [ComImport, Guid("fb377fbe-8ea6-46d5-9c73-6499642d3059"), InterfaceType(ComInterfaceType.InterfaceIsIUnknown)]
  interface IUIAutomationInvokePattern {
    void Invoke();
  }

  [ComImport, Guid("94cf8058-9b8d-4ab9-8bfd-4cd0a33c8c70"), InterfaceType(ComInterfaceType.InterfaceIsIUnknown)]
  interface IUIAutomationTogglePattern {
    void Toggle();
  }

  [ComImport, Guid("a94cd8b1-0844-4cd6-9d2d-640537ab39e9"), InterfaceType(ComInterfaceType.InterfaceIsIUnknown)]
  interface IUIAutomationValuePattern {
    void SetValue([MarshalAs(UnmanagedType.BStr)] string value);
  }

  [ComImport, Guid("59213f4f-7346-49e5-b120-80555987a148"), InterfaceType(ComInterfaceType.InterfaceIsIUnknown)]
  interface IUIAutomationRangeValuePattern {
    void SetValue(double value);
  }

  [ComImport, Guid("619be086-1f4e-4ee4-bafa-210128738730"), InterfaceType(ComInterfaceType.InterfaceIsIUnknown)]
  interface IUIAutomationExpandCollapsePattern {
    void Expand();
    void Collapse();
  }

  [ComImport, Guid("a8efa66a-0fda-421a-9194-38021f3578ea"), InterfaceType(ComInterfaceType.InterfaceIsIUnknown)]
  interface IUIAutomationSelectionItemPattern {
    void Select();
    void AddToSelection();
    void RemoveFromSelection();
  }

  [ComImport, Guid("5ed5202e-b2ac-47a6-b638-4b0bf140d78e"), InterfaceType(ComInterfaceType.InterfaceIsIUnknown)]
  interface IUIAutomationSelectionPattern {
    IUIAutomationElementArray GetCurrentSelection();
  }

  [ComImport, Guid("88f4d42a-e881-459d-a77c-73bbbb7e02dc"), InterfaceType(ComInterfaceType.InterfaceIsIUnknown)]
  interface IUIAutomationScrollPattern {
    void Scroll(ScrollAmount horizontal, ScrollAmount vertical);
  }

  [ComImport, Guid("b488300f-d015-4f19-9c29-bb595e3645ef"), InterfaceType(ComInterfaceType.InterfaceIsIUnknown)]
  interface IUIAutomationScrollItemPattern {
    void ScrollIntoView();
  }

  [ComImport, Guid("828055ad-355b-4435-86d5-3b51c14a9b1b"), InterfaceType(ComInterfaceType.InterfaceIsIUnknown)]
  interface IUIAutomationLegacyIAccessiblePattern {
    void Select(int flags);
    void DoDefaultAction();
  }

  [ComImport, Guid("414c3cdc-856b-4f5b-8538-3131c6302550"), InterfaceType(ComInterfaceType.InterfaceIsIUnknown)]
  interface IUIAutomationGridPattern {
    IUIAutomationElement GetItem(int row, int column);
  }

  [ComImport, Guid("620e691c-ea96-4710-a850-754b24ce2417"), InterfaceType(ComInterfaceType.InterfaceIsIUnknown)]
  interface IUIAutomationTablePattern {
    void _GetCurrentRowHeaders();
    IUIAutomationElementArray GetCurrentColumnHeaders();
  }

  [ComImport, Guid("c690fdb2-27a8-423c-812d-429773c9084e"), InterfaceType(ComInterfaceType.InterfaceIsIUnknown)]
  interface IUIAutomationItemContainerPattern {
    IUIAutomationElement FindItemByProperty(IUIAutomationElement after, UiaProperty property, object value);
  }

  [ComImport, Guid("6ba3d7a6-04cf-4f11-8793-a8d1cde9969f"), InterfaceType(ComInterfaceType.InterfaceIsIUnknown)]
  interface IUIAutomationVirtualizedItemPattern {
    void Realize();
  }

  [ComImport, Guid("32eba289-3583-42c9-9c59-3b6d9a1e9b6a"), InterfaceType(ComInterfaceType.InterfaceIsIUnknown)]
  interface IUIAutomationTextPattern {
    void _RangeFromPoint(); void _RangeFromChild();
    IUIAutomationTextRangeArray GetSelection();
    void _GetVisibleRanges();
    IUIAutomationTextRange get_DocumentRange();
  }

  [ComImport, Guid("a543cc6a-f4ae-494b-8239-c814481187a8"), InterfaceType(ComInterfaceType.InterfaceIsIUnknown)]
  interface IUIAutomationTextRange {
    void _Clone(); void _Compare(); void _CompareEndpoints(); void _ExpandToEnclosingUnit(); void _FindAttribute();
    void _FindText(); void _GetAttributeValue(); void _GetBoundingRectangles(); void _GetEnclosingElement();
    [return: MarshalAs(UnmanagedType.BStr)] string GetText(int max);
    void _Move(); void _MoveEndpointByUnit();
    void MoveEndpointByRange(TextPatternRangeEndpoint own, IUIAutomationTextRange other, TextPatternRangeEndpoint others);
  }

  [ComImport, Guid("ce4ae76a-e717-4c98-81ea-47371d028eb6"), InterfaceType(ComInterfaceType.InterfaceIsIUnknown)]
  interface IUIAutomationTextRangeArray {
    int get_Length();
    IUIAutomationTextRange GetElement(int index);
  }
}
