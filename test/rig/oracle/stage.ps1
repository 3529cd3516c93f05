# What the two stages share: the handlers that have run, and what Save found.
. "$PSScriptRoot\..\..\..\scripts\rig\samples\witness.ps1"

function Reset-Outcome($Value) {
  $script:handlers = [Collections.Generic.List[string]]::new()
  $script:saved = $null
  $script:value = [scriptblock]::Create($Value)
}

# Each of $Events is an event of $it, or is written as `$other.Event`.
function Watch-Events($Events) {
  foreach ($name in -split $Events) {
    $owner, $event = if ($name.Contains('.')) { $name -split '\.(?=\w+$)' } else { '$it', $name }
    (Invoke-Expression $owner)."add_$event"([scriptblock]::Create("`$handlers.Add('$name')"))
  }
}

function Save-Outcome {
  $handlers.Add('Save')
  $script:saved = "$(& $value)"
}

function Get-State { @{ windowId = Get-WindowId; point = $point; outcome = @{ saved = $saved; handlers = "$handlers" } } }
