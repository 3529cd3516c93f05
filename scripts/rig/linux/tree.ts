// The Linux desktop and its apps, and the settings that keep them quiet.
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { condaComponent, run } from "../cache.ts"
import { debianWith } from "../components.ts"

const packages = [
  "openssh-server dbus-daemon dbus-bin at-spi2-core dconf-gsettings-backend procps",
  "xvfb xauth openbox i3lock dunst fonts-dejavu-core fonts-wqy-microhei",
  "sway grim pipewire xdg-desktop-portal xdg-desktop-portal-wlr xdg-desktop-portal-gtk",
  "mutter libgnome-bg-4-2t64",
  // Witnesses that share no code with the driver.
  "x11-xserver-utils x11-xkb-utils xinput xdotool xclip",
  "mousepad gnome-text-editor featherpad chromium firefox-esr libreoffice-calc libreoffice-gtk3",
  // A terminal with a tree, and windows without one.
  "xfce4-terminal xterm python3-tk",
  // For sample.py.
  "python3-gi gir1.2-gtk-3.0",
].join(" ")

/** Installed, it would bring a file manager and 120 other packages. */
const unpackGnomePortal = "cd /tmp; apt-get download xdg-desktop-portal-gnome; dpkg --extract *.deb /"

export const desktopTree = () => debianWith("linux-desktop", packages, unpackGnomePortal)

/** The rig has them at /host/tools. */
export const fleetTools = () =>
  condaComponent("linux-tools", "Node 20, git and rsync", [
    "--relocate-prefix=/host/tools",
    "nodejs=20",
    "git",
    "rsync",
  ])

/** One account for each kind of session, and one that is not logged on. */
export const accounts = { farhand: 4243, wayland: 4244, absent: 4245, gnome: 4246 }
export type Account = keyof typeof accounts

const chromiumFlags = [
  "--no-first-run --no-default-browser-check --disable-gpu --disable-quic --password-store=basic",
  "--disable-background-networking --disable-component-update --disable-sync --disable-breakpad --no-pings",
  // Whatever is not for loopback goes to a loopback port where nothing listens.
  "--proxy-server=127.0.0.1:9",
].join(" ")

const chromiumPolicies = {
  MetricsReportingEnabled: false,
  SafeBrowsingProtectionLevel: 0,
  DefaultSearchProviderEnabled: false,
  PasswordManagerEnabled: false,
  AutofillAddressEnabled: false,
  TranslateEnabled: false,
  NewTabPageLocation: "about:blank",
  HomepageLocation: "about:blank",
}

const firefoxPolicies = {
  DisableAppUpdate: true,
  DisableSystemAddonUpdate: true,
  DisableTelemetry: true,
  DisableFirefoxStudies: true,
  DontCheckDefaultBrowser: true,
  ExtensionUpdate: false,
  CaptivePortal: false,
  NetworkPrediction: false,
  OfferToSaveLogins: false,
  SkipTermsOfUse: true,
  OverrideFirstRunPage: "",
  OverridePostUpdatePage: "",
  NewTabPage: false,
  Homepage: { StartPage: "none" },
  DNSOverHTTPS: { Enabled: false },
  Proxy: { Mode: "manual", HTTPProxy: "127.0.0.1:9", UseHTTPProxyForAllProtocols: true },
  Preferences: { "network.connectivity-service.enabled": false, "browser.sessionstore.resume_from_crash": false },
}

const swayConfig = `xwayland disable
exec pipewire
exec dbus-update-activation-environment WAYLAND_DISPLAY && /usr/libexec/at-spi-bus-launcher --launch-immediately
`

const officeSettings = `<oor:items xmlns:oor="http://openoffice.org/2001/registry">
${[
  ["Office.Common/Misc", "ShowTipOfTheDay", "false"],
  ["Office.Common/Misc", "FirstRun", "false"],
  ["Office.Recovery/RecoveryInfo", "Enabled", "false"],
  ["Setup/Product", "ooSetupLastVersion", "99.9"],
]
  .map(
    ([path, name, value]) =>
      `<item oor:path="/org.openoffice.${path}"><prop oor:name="${name}"><value>${value}</value></prop></item>`,
  )
  .join("\n")}
</oor:items>`

/** Writes an instance's own /etc and /home into `folder`. */
export const configureSystem = (tree: string, folder: string) => {
  run("cp", ["-a", join(tree, "etc"), join(folder, "etc")])
  const files = {
    // No name but localhost resolves.
    "etc/nsswitch.conf": "passwd: files\ngroup: files\nshadow: files\nhosts: files\n",
    "etc/resolv.conf": "",
    "etc/chromium.d/rig": `export CHROMIUM_FLAGS="$CHROMIUM_FLAGS ${chromiumFlags}"\n`,
    "etc/chromium/master_preferences": "{}",
    "etc/chromium/policies/managed/rig.json": JSON.stringify(chromiumPolicies),
    "etc/firefox/policies/policies.json": JSON.stringify({ policies: firefoxPolicies }),
    "home/farhand/.config/libreoffice/4/user/registrymodifications.xcu": officeSettings,
    "home/wayland/.config/sway/config": swayConfig,
    "home/wayland/.config/xdg-desktop-portal/portals.conf":
      "[preferred]\ndefault=gtk\norg.freedesktop.impl.portal.Screenshot=wlr\n",
    "home/gnome/.config/xdg-desktop-portal/portals.conf":
      "[preferred]\ndefault=gtk\norg.freedesktop.impl.portal.RemoteDesktop=gnome\norg.freedesktop.impl.portal.ScreenCast=gnome\n",
    "home/gnome/.config/libreoffice/4/user/registrymodifications.xcu": officeSettings,
    // Without portals, as under a plain window manager.
    "home/farhand/.local/share/dbus-1/services/org.freedesktop.portal.Desktop.service":
      "[D-BUS Service]\nName=org.freedesktop.portal.Desktop\nExec=/bin/false\n",
    "home/absent/.profile": "",
    // Node as nvm sets it up, for interactive shells only, and as Homebrew does, for login shells.
    "home/farhand/.profile": ". ~/.bashrc\n",
    "home/farhand/.bashrc": "case $- in *i*) ;; *) return ;; esac\nPATH=$PATH:/host/tools/bin\n",
    "home/wayland/.profile": "export PATH=$PATH:/host/node/bin OPENSSL_CONF=/dev/null\n",
  }
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true })
    writeFileSync(join(folder, path), content)
  }
  for (const [name, id] of Object.entries(accounts)) {
    appendFileSync(join(folder, "etc/passwd"), `${name}:*:${id}:${id}::/home/${name}:/bin/bash\n`)
    appendFileSync(join(folder, "etc/group"), `${name}:x:${id}:\n`)
    run("chown", ["-R", `${id}:${id}`, join(folder, "home", name)])
  }
}
