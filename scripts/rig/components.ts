// Wine, sshd, Xvfb and the compiler live in a Debian tree of their own, so the machine's own sshd and accounts
// are never touched.
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { component, condaComponent, installOnHost, run } from "./cache.ts"

export const user = "farhand"
export const wine = "/usr/lib/wine/wine64"
export const wineserver = "/usr/lib/wine/wineserver64"

/** The whole environment of a program in the Debian tree. */
export const guestEnv = {
  PATH: "/usr/sbin:/usr/bin",
  LANG: "C.UTF-8",
  HOME: "/rig",
  USER: user,
  WINEPREFIX: "/rig/prefix",
  WINEDEBUG: "-all",
  WINEDLLOVERRIDES: "mshtml=;winemenubuilder.exe=;schtasks.exe=n",
}

/** Mounts and processes end with the namespace, that is, with its first process. */
export const newNamespaces = ["--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]

const enterTree = `set -e; tree=$1; work=$2; shift 2
mount --rbind /dev "$tree/dev"; mount -t proc proc "$tree/proc"; mount -t tmpfs tmpfs "$tree/tmp"
mount --bind "$work" "$tree/rig"; exec chroot "$tree" "$@"`

/** Runs one build step in the tree, with `work` as its /rig. */
const runInTree = (tree: string, work: string, script: string, env: NodeJS.ProcessEnv = {}) =>
  run("unshare", [...newNamespaces, "sh", "-c", enterTree, "sh", tree, work, "sh", "-ec", script], {
    env: { ...env, ...guestEnv, PATH: `${guestEnv.PATH}:/sbin:/bin` },
  })

const packages =
  "wine wine64 fonts-wine fonts-dejavu-core fonts-wqy-microhei xvfb openssh-server gcc-mingw-w64-x86-64-win32"

/** Debian 13 with these packages, in a folder that every checkout shares and none changes. `script` then runs in it. */
export const debianWith = (name: string, packages: string, script = "") =>
  component({
    name,
    what: `Debian 13 with ${packages} (about 2 GB)`,
    recipe: packages + script,
    build: async (tree) => {
      await installOnHost("debootstrap")
      run("unshare", [...newNamespaces, "debootstrap", "--variant=minbase", "trixie", tree])
      for (const path of ["/etc/resolv.conf", "/etc/hosts", "/etc/apt/apt.conf.d"]) {
        cpSync(path, join(tree, path), { recursive: true, dereference: true })
      }
      writeFileSync(join(tree, "usr/sbin/policy-rc.d"), "#!/bin/sh\nexit 101\n", { mode: 0o755 })
      for (const mountPoint of ["rig", "host", "C:"]) mkdirSync(join(tree, mountPoint))
      const install = `apt-get install --yes --no-install-recommends -o Dpkg::Options::=--force-unsafe-io ${packages}`
      const env = { http_proxy: process.env.http_proxy, DEBIAN_FRONTEND: "noninteractive" }
      runInTree(tree, join(tree, "rig"), `apt-get update; ${install}; apt-get clean; ${script}`, env)
    },
  })

export const debianTree = () => debianWith("debian", packages)

/** Builds `<name>.exe` from a C file and the headers beside it that it includes, and returns its path. */
export const windowsProgram = async (name: string, source: string, flags: string) => {
  const read = (path: string) => readFileSync(new URL(path, new URL(source, import.meta.url)), "utf8")
  const code = read("").replace(/^#include "(.*)"$/gm, (_, header) => read(header))
  const folder = await component({
    name,
    what: `${name}.exe, compiled from ${source},`,
    recipe: [code, flags],
    build: async (folder) => {
      mkdirSync(folder)
      writeFileSync(join(folder, "main.c"), code)
      const compile = `x86_64-w64-mingw32-gcc -O1 -s -Wall -Werror -municode /rig/main.c -o /rig/${name}.exe ${flags}`
      runInTree(await debianTree(), folder, compile)
    },
  })
  return join(folder, `${name}.exe`)
}

const registry = String.raw`REGEDIT4

[HKEY_CURRENT_USER\Software\Wine\X11 Driver]
"Decorated"="N"

[HKEY_CURRENT_USER\Software\Wine\WineDbg]
"ShowCrashDialog"=dword:00000000

[HKEY_CURRENT_USER\Software\Wine\Fonts\Replacements]
"SimSun"="WenQuanYi Micro Hei"
"MS UI Gothic"="WenQuanYi Micro Hei"

[HKEY_LOCAL_MACHINE\System\CurrentControlSet\Control\Session Manager\Environment]
"POWERSHELL_TELEMETRY_OPTOUT"="1"
"POWERSHELL_UPDATECHECK"="Off"
`

/** A Wine prefix with PowerShell and node.exe, which each instance copies. */
export const prefixTemplate = async () => {
  const windows = await condaComponent("windows", "PowerShell and Node for Windows", [
    "--platform=win-64",
    "powershell=7.5",
    "nodejs=22",
  ])
  const tree = await debianTree()
  const folder = await component({
    name: "prefix",
    what: "a Wine prefix",
    recipe: [tree, windows, registry],
    build: (folder) => {
      mkdirSync(folder)
      writeFileSync(join(folder, "settings.reg"), registry)
      const boot = `WINEDLLOVERRIDES="mscoree=;$WINEDLLOVERRIDES" ${wine} wineboot -i`
      runInTree(tree, folder, `${boot}; ${wine} regedit /S /rig/settings.reg; ${wineserver} -w`)
      const system32 = join(folder, "prefix/drive_c/windows/system32")
      const powerShell = join(system32, "WindowsPowerShell/v1.0")
      rmSync(powerShell, { recursive: true })
      run("cp", ["-al", join(windows, "powershell"), powerShell])
      run("cp", ["-l", join(powerShell, "pwsh.exe"), join(powerShell, "powershell.exe")])
      run("cp", ["-l", join(windows, "node.exe"), system32])
    },
  })
  return join(folder, "prefix")
}
