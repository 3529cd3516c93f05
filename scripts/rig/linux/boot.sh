# The first process of the Linux rig's namespaces: sh boot.sh TREE INSTANCE NODE_PREFIX PROJECT TOOLS
set -e
tree=$1 instance=$2
mount --bind "$tree" "$tree"
mount --rbind /dev "$tree/dev"
mount -t proc proc "$tree/proc"
for folder in tmp run dev/shm var/tmp host; do mount -t tmpfs tmpfs "$tree/$folder"; done
for folder in etc home; do mount --bind "$instance/$folder" "$tree/$folder"; done
mount --bind "$instance" "$tree/rig"
# For running Farhand itself in the session. Neither is on anybody's PATH.
mkdir "$tree/host/node" "$tree/host/project" "$tree/host/old"
mount --bind -o ro "$3" "$tree/host/node"
mount --bind -o ro "$4" "$tree/host/project"
# For fleet runs over SSH. Git and rsync are on every PATH, and Node 20 only where an account's own files put it.
mkdir "$tree/host/tools"
mount --bind -o ro "$5" "$tree/host/tools"
mount -t tmpfs -o mode=755 tmpfs "$tree/usr/local/bin"
ln -s /host/tools/bin/git /host/tools/bin/rsync "$tree/usr/local/bin"
# Not chroot, inside which the browsers could not make their sandboxes.
cd "$tree"
pivot_root . host/old
cd /
umount -l /host/old
chmod 755 /run
mkdir -m 1777 /tmp/.X11-unix
mkdir -p /run/sshd /run/user
touch /rig/booted
# A shell that waits also reaps orphans.
while :; do sleep 3600 & wait; done
