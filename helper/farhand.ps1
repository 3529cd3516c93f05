# Compiles the C# files beside this script and runs them. See docs/helper-protocol.md in dsh-farhand.
param(
  [ValidateSet('resident', 'stdio')] [string] $Mode = 'resident',
  [int] $IdleSeconds = 900,
  [switch] $NoCache
)
$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'

# Uses only what Constrained Language Mode allows, because it has to report that mode.
function Stop-Helper([string] $Reason, [string] $Detail) {
  $json = ConvertTo-Json @{ reason = $Reason; detail = $Detail } -Compress
  # -split and [int][char] leave pure ASCII, which reads the same in every code page.
  $json = -join ($json -split '' | Where-Object { $_.Length } | ForEach-Object {
    if ([int][char]$_ -gt 126) { '\u{0:x4}' -f [int][char]$_ } else { $_ }
  })
  if ($Mode -eq 'stdio' -and $Reason -eq 'constrained-language') {
    # Console is off limits in that mode, and Write-Error would wrap the line.
    $env:FARHAND_ERROR = $json
    cmd.exe /d /c '>&2 echo FARHAND_ERROR %FARHAND_ERROR%'
  } elseif ($Mode -eq 'stdio') {
    [Console]::Error.WriteLine("FARHAND_ERROR $json")
  } else {
    Set-Content -LiteralPath "$PSScriptRoot\error.tmp" -Value $json -Encoding Ascii
    Remove-Item -LiteralPath "$PSScriptRoot\error.json" -ErrorAction SilentlyContinue
    Rename-Item -LiteralPath "$PSScriptRoot\error.tmp" -NewName 'error.json'
  }
  exit 1
}

function Get-CompilerSettings {
  $settings = @{ ReferencedAssemblies = 'Accessibility', 'System.Core'; IgnoreWarnings = $true; WarningAction = 'SilentlyContinue' }
  if ($PSVersionTable.PSEdition -ne 'Core') { return $settings }
  # PowerShell 7 drops its default references as soon as one is named, and does not optimise unless told to.
  $needed = '\\(mscorlib|Microsoft\.Win32\.|System\.(Coll|Comp|Cons|Diag|IO|Linq\.dll|Mem|Net\.[PS]|Run|Sec|Text\.(Enc|Reg)|Thr))[^\\]*$'
  $settings.ReferencedAssemblies = ([IO.Directory]::GetFiles("$PSHOME\ref", '*.dll') -match $needed) + "$PSHOME\Accessibility.dll"
  $settings + @{ CompilerOptions = '/optimize+', '/langversion:5', '/target:library' }
}

# Each version has a folder of its own, so the name need only tell of a source that was edited or uploaded again.
# The folder's listing has sizes and times, where opening each file would have the antivirus look at it.
function Get-CachePath {
  $stamp = 0L
  foreach ($file in [IO.DirectoryInfo]::new($PSScriptRoot).GetFiles('*.cs')) { $stamp += $file.LastWriteTimeUtc.Ticks % 1000000000000000 + $file.Length }
  "$PSScriptRoot\farhand-$($PSVersionTable.PSVersion)-$stamp.dll"
}

# The usual start. PowerShell compiles each call of a method at its first use, and a cmdlet would load a module.
function Import-Cached {
  if ($NoCache) { return $false }
  try { [void][Reflection.Assembly]::LoadFrom((Get-CachePath)); [void][Farhand.Program]; $true } catch { $false }
}

function Import-Helper {
  $sources = [IO.Directory]::GetFiles($PSScriptRoot, '*.cs')
  # A folder in LIB that no longer exists makes the compiler complain.
  $lib = $env:LIB
  $env:LIB = $null
  try {
    if (-not $NoCache) {
      $fresh = "$PSScriptRoot\building-$PID.dll"
      try {
        $cached = Get-CachePath
        if (-not [IO.File]::Exists($cached)) {
          $settings = Get-CompilerSettings
          Add-Type -LiteralPath $sources @settings -OutputAssembly $fresh
          if (-not [IO.File]::Exists($cached)) { [IO.File]::Move($fresh, $cached) }
        }
        [void][Reflection.Assembly]::LoadFrom($cached).GetType('Farhand.Program', $true)
        return
      } catch {
        # A read-only folder, a damaged cache or a policy against unsigned files still allows compiling in memory.
        Write-Verbose "Not using the cache: $_"
      } finally {
        if ([IO.File]::Exists($fresh)) { Remove-Item -LiteralPath $fresh -ErrorAction SilentlyContinue }
      }
    }
    $settings = Get-CompilerSettings
    Add-Type -LiteralPath $sources @settings
  } finally {
    $env:LIB = $lib
  }
}

# Windows' compiler works in TEMP, and fails there if the folder is missing or, on some systems, has a name outside ASCII.
# Other users cannot list the system's own TEMP, so a random name there is private.
function Import-HelperInSystemTemp {
  $folder = [IO.Directory]::CreateDirectory("$env:SystemRoot\Temp\farhand-$([Guid]::NewGuid())")
  $own = $env:TMP, $env:TEMP
  $env:TMP = $env:TEMP = $folder.FullName
  try { Import-Helper } finally {
    $env:TMP, $env:TEMP = $own
    Remove-Item -LiteralPath $folder.FullName -Recurse -ErrorAction SilentlyContinue
  }
}

# 0x800700E1 and 0x800700E2 are Windows' codes for a file that antivirus blocked or removed.
function Test-Blocked($Failure) {
  $Failure.FullyQualifiedErrorId -match 'MaliciousContent' -or $Failure.Exception.GetBaseException().HResult -in 0x800700E1, 0x800700E2
}

$language = $ExecutionContext.SessionState.LanguageMode
if ($language -ne 'FullLanguage') { Stop-Helper 'constrained-language' "PowerShell runs in $language mode" }

try {
  if (-not (Import-Cached)) { Import-Helper }
} catch {
  $failure = $_
  if (Test-Blocked $failure) { Stop-Helper 'antivirus' "$failure" }
  # Windows PowerShell keeps the compiler's code, which no language changes, apart from its message.
  try { Import-HelperInSystemTemp } catch { Stop-Helper 'compile' "$($failure.TargetObject.ErrorNumber) $failure".Trim() }
}

try {
  [Farhand.Program]::Run($Mode, $PSScriptRoot, $IdleSeconds, [string]$PSVersionTable.PSVersion)
} catch {
  Stop-Helper 'start' $_.Exception.GetBaseException().Message
}
# A thread stuck inside a hung app must not keep the process alive.
[Environment]::Exit(0)
