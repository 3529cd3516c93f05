# The rig runs the helper under Wine and PowerShell 7. This runs its tests on Windows PowerShell 5.1, and npm test off Linux.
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
        run: npx vitest run --config test/rig/helper/support/vitest.windows.config.ts
      - name: Run the self-test on the runner's desktop
        if: ${{ !cancelled() }}
        shell: cmd
        run: node src/programs/cli/main.ts selftest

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
