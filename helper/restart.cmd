@echo off
rem Runs over SSH, in session 0. Starts the helper by the task that setup.ps1 has kept, which saves starting PowerShell here.
rem The output's file is setup.ps1's lock. The helper finds the task by the copy's name, and deletes both.
cd /d "%~dp0" || exit /b
rem A client runs this before it has looked, so the helper may be there.
if exist ready.json exit /b
set "tasks=%SystemRoot%\System32\schtasks.exe"
for %%f in (Farhand-*.task) do (
  copy /y /b "%%f" "%%~nf.xml" && "%tasks%" /Create /F /TN "%%~nf" /XML "%%~nf.xml" && "%tasks%" /Run /TN "%%~nf" && echo FARHAND asked 1>&2
) >start.lock
