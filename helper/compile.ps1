# Compiles and loads the C# files beside this script, and keeps the assembly at $Cached if that is given.
# Gives nothing, or the reason and the detail of a failure.
param([string] $Cached)
$ProgressPreference = 'SilentlyContinue'

function Get-CompilerSettings {
  $settings = @{ ReferencedAssemblies = 'Accessibility', 'System.Core'; IgnoreWarnings = $true; WarningAction = 'SilentlyContinue' }
  if ($PSVersionTable.PSEdition -ne 'Core') { return $settings }
  # PowerShell 7 drops its default references as soon as one is named, and does not optimise unless told to.
  $needed = '\\(mscorlib|Microsoft\.Win32\.|System\.(Coll|Comp|Cons|Diag|IO|Linq\.dll|Mem|Net\.[PS]|Run|Sec|Text\.(Enc|Reg)|Thr))[^\\]*$'
  $settings.ReferencedAssemblies = ([IO.Directory]::GetFiles("$PSHOME\ref", '*.dll') -match $needed) + "$PSHOME\Accessibility.dll"
  $settings + @{ CompilerOptions = '/optimize+', '/langversion:5', '/target:library' }
}

function Import-Helper {
  $sources = [IO.Directory]::GetFiles($PSScriptRoot, '*.cs')
  # A folder in LIB that no longer exists makes the compiler complain.
  $lib = $env:LIB
  $env:LIB = $null
  try {
    if ($Cached) {
      $fresh = "$PSScriptRoot\building-$PID.dll"
      try {
        if (-not [IO.File]::Exists($Cached)) {
          $settings = Get-CompilerSettings
          Add-Type -LiteralPath $sources @settings -OutputAssembly $fresh
          if (-not [IO.File]::Exists($Cached)) { [IO.File]::Move($fresh, $Cached) }
        }
        [void][Reflection.Assembly]::LoadFrom($Cached).GetType('Farhand.Program', $true)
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
if ($language -ne 'FullLanguage') { return 'constrained-language', "PowerShell runs in $language mode" }

try { Import-Helper } catch {
  $failure = $_
  if (Test-Blocked $failure) { return 'antivirus', "$failure" }
  # Windows PowerShell keeps the compiler's code, which no language changes, apart from its message.
  try { Import-HelperInSystemTemp } catch { return 'compile', "$($failure.TargetObject.ErrorNumber) $failure".Trim() }
}
