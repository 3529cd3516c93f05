# The rig runs the helper under Wine and PowerShell 7. This runs its tests on Windows PowerShell 5.1, a job each in
# four of Windows' own apps, and npm test off Linux.
name: Helper on Windows

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  helper:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-2022, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          cache: npm
      - run: npm ci --ignore-scripts
      - name: Make room for the sample windows
        shell: powershell
        run: Set-DisplayResolution -Width 1920 -Height 1080 -Force
      # cmd, because a PowerShell 7 step hands its module path down to Windows PowerShell.
      - name: Test the helper
        shell: cmd
        run: npx vitest run --config test/rig/helper/support/vitest.windows.config.ts .test.ts
      - name: Run the self-test on the runner's desktop
        if: ${{ !cancelled() }}
        shell: cmd
        run: node src/programs/cli/main.ts selftest

  apps:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-2025, windows-11-arm]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          cache: npm
      - run: npm ci --ignore-scripts
      - name: Set up sshd, with a key for the runner's own user
        shell: powershell
        run: |
          if (-not (Get-Service sshd -ErrorAction SilentlyContinue)) { Add-WindowsCapability -Online -Name OpenSSH.Server~~~~0.0.1.0 }
          Start-Service sshd
          $key = "$env:RUNNER_TEMP\key"
          ssh-keygen -q -t ed25519 -N '""' -f $key
          $authorized = "$env:ProgramData\ssh\administrators_authorized_keys"
          Copy-Item "$key.pub" $authorized
          icacls $authorized /inheritance:r /grant '*S-1-5-32-544:F' /grant '*S-1-5-18:F'
          Add-Content $env:GITHUB_ENV 'SSH_HOST=127.0.0.1', "SSH_USER=$env:USERNAME", "SSH_KEY_PATH=$key"
      # The Windows 11 image stays on its first-logon privacy page, which covers the desktop and leaves Start open.
      - name: Clear the runner's desktop
        shell: powershell
        run: |
          Get-Process WWAHost, wsl -ErrorAction SilentlyContinue | Stop-Process -Force
          Start-Sleep 5
          (New-Object -ComObject WScript.Shell).SendKeys('{ESC}')
      - name: Check the way to the desktop
        shell: bash
        run: |
          node src/programs/cli/main.ts trust default --fingerprint "$(ssh-keygen -lf /c/ProgramData/ssh/ssh_host_ed25519_key.pub | cut -d ' ' -f 2)"
          node src/programs/cli/main.ts doctor
      - name: Work in Notepad, Calculator, Explorer and Edge
        if: ${{ !cancelled() }}
        shell: cmd
        run: npx vitest run --config test/rig/helper/support/vitest.windows.config.ts everydayApps
      - name: Photograph the desktop
        if: ${{ failure() }}
        shell: powershell
        run: |
          Add-Type -AssemblyName System.Drawing, System.Windows.Forms
          $screen = [Windows.Forms.SystemInformation]::VirtualScreen
          $picture = New-Object Drawing.Bitmap $screen.Width, $screen.Height
          [Drawing.Graphics]::FromImage($picture).CopyFromScreen($screen.Location, [Drawing.Point]::Empty, $screen.Size)
          $picture.Save("$env:RUNNER_TEMP\desktop.png")
      - uses: actions/upload-artifact@v4
        if: ${{ failure() }}
        with:
          name: desktop-${{ matrix.os }}
          path: ${{ runner.temp }}/desktop.png

  unit:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: npm test
