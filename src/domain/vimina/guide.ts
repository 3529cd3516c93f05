export const toolNames: ReadonlyArray<string> = [
  "info",
  "getWindows",
  "scan",
  "scanByTitle",
  "getElement",
  "getControlAt",
  "activate",
  "clickLabel",
  "clickAt",
  "scroll",
  "getMousePos",
  "moveMouse",
  "drag",
  "mouseDown",
  "mouseUp",
  "input",
  "key",
  "keyDown",
  "keyUp",
  "runVma",
  "vmaStatus",
  "vmaStop",
  "vmaPause",
  "vmaResume",
  "vmaLog",
  "screenshot",
].map((name) => `vimina_${name}`)

export const usageGuide = `Vimina tools work on a Windows or Linux desktop without looking at pictures. Pass host to pick a machine.
1. vimina_getWindows lists windows. Name one by part of its title, or as "hwnd:NUMBER".
2. vimina_scan lists a window's controls, each with a label. all: true adds plain text and containers.
3. vimina_clickLabel takes a label, or a control's name when only one has it. Labels belong to this conversation's latest scan. Scan again after the window changes; that may list only what differs, unless you pass full: true.
4. To type, click the field, then call vimina_input. vimina_key presses a chord such as Ctrl+A. For a password, give vimina_input the name of a configured secret.
Input uses the real mouse and keyboard and is only sent, not read back: scan to confirm its effect. Coordinates are screen pixels. Keys and buttons left down are released when an action fails.

Chromium (Chrome, Edge, Electron apps):
- A first scan often shows only the browser's frame. Move the mouse over the page, scroll or press End, then scan again. Starting the browser with --force-renderer-accessibility avoids this.
- Pages ignore backend clicks. Use real clicks.
- Scrolling moves every control, and the title follows the active tab. Scan again.
- vimina_getControlAt may find only a container, and text that is not a control cannot be found.

VMA scripts (vimina_runVma) do many steps under one approval, one statement a line:
  activate("Notepad")
  for i = 1 to 3
    input("Line " + i)
    key("Enter")
  next
Blocks: if/elseif/else/endif, loop N/endloop, while/endwhile, for/next, foreach x in a/next, function f(a)/return/endfunction. Arrays count from 1. Texts have no escapes.
Calls: click(x, y), rightClick, doubleClick, moveTo, drag(x1, y1, x2, y2), scroll(notches), input, inputSecret("name"), key, keyDown, keyUp, scan(title, all), clickLabel(labelOrName), getControlByTag(labelOrName), getControlList(), activate, closeWindow, windowExists, waitFor(title, seconds), sleep(ms), screenshot(name), log.
To check its own work, a script scans again and reads a control's .value, .name or .checked; scan(title, true) adds plain text.
By names, read back, and with waits: useWindow("whole title"), fill('Edit "Name"', text), clickOn("Save"), setChecked("Gift", true), useDialog(title), expectText("Saved *"), getElement("Total").value, getText(element), fail(message). A line such as param who = "Ann" takes its value from variables.
With background: true the call returns at once; then use vimina_vmaStatus, vimina_vmaLog, vimina_vmaPause, vimina_vmaResume and vimina_vmaStop. The process engine can stop a script but not pause it.`
