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
    timeout-minutes: 45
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
      - name: Work in Notepad, Calculator, Explorer and Edge
        shell: cmd
        run: npx vitest run --config test/rig/helper/support/vitest.windows.config.ts everydayApps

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
