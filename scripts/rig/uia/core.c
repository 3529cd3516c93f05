// The rig's uiautomationcore.dll: the layer between a UI Automation client and an app's providers, which Wine lacks.
// It follows Microsoft's documentation, and takes every interface from MinGW's headers.
//   wire.h        a request, and how it reaches the app's thread
//   objects.h     COM objects
//   properties.h  an element's properties: its provider's, then its window's, then the defaults
//   tree.h        the tree of windows and fragments
//   patterns.h    what a request does to a provider
//   provider.h    the functions that apps call
//   elements.h    the client's elements and patterns
//   client.h      IUIAutomation2
// It has no events, title bars, or proxies for classic controls and MSAA. Methods that are left out give E_NOTIMPL.
#define COBJMACROS
#define INITGUID
#include <windows.h>
#include <oleacc.h>
#include <shlwapi.h>
#include <stdio.h>
#include <uiautomation.h>

#define CALL(object, method, ...) (object)->lpVtbl->method(object, ##__VA_ARGS__)
#define RELEASE(object) ((object) ? CALL(object, Release) : 0)
#define GONE ((HRESULT)UIA_E_ELEMENTNOTAVAILABLE)

#include "wire.h"
#include "objects.h"
#include "properties.h"
#include "tree.h"
#include "patterns.h"
#include "provider.h"
#include "elements.h"
#include "client.h"

BOOL WINAPI DllMain(HINSTANCE library, DWORD reason, void *reserved) {
  // Windows that serve requests outlive the last COM object.
  if (reason == DLL_PROCESS_ATTACH)
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, (void *)DllMain, &library);
  return TRUE;
}
