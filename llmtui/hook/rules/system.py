"""The shell's own commands, wrappers, and programs that act on the machine."""

from llmtui.hook.rules.schema import allow, deny, watch

_ANY = "*"
_SYSTEM_PACKAGES = "apt|dnf|yum|zypper|apk|pacman|brew|snap|dpkg|rpm"
_DEFENCES = (
    "firewalld*|ufw*|auditd*|apparmor*|fail2ban*|ssh|sshd*|rsyslog*|iptables*|nftables*|systemd-*|network*"
)

RULES = (
    # The shell
    allow("shell.print", "echo", "words", options=_ANY, prints="arguments"),
    watch("shell.print", "printf", "words", when="-v*"),
    allow("shell.print", "printf", "words", options=_ANY, prints="arguments"),
    allow("shell.test", "test", "test", options=_ANY, prints="nothing"),
    allow("shell.cd", "cd|pushd", "folder", options=_ANY, prints="nothing"),
    allow("shell.pwd", "pwd", options=_ANY, prints="folder"),
    allow("shell.flow", "exit|return|break|continue|jobs|clear|hash", unless="-p -x", prints="nothing"),
    allow("shell.read", "read", "input", takes="-p|-d|-n|-t -a=input", prints="nothing"),
    deny("shell.hide-history", "history", "Erases the record of what was run", when="-c|-d"),
    deny("shell.hide-history", "unset", "Erases the record of what was run", when="HISTFILE"),
    allow("shell.unset", "unset", "input"),
    allow("shell.options", "set", when="-e|-u|-x|-o|+e|+x", unless="-a -k -f -- allexport keyword history",
          prints="nothing"),
    watch("shell.environment", "env|printenv|set|export|declare", when="()", takes="-S|--split-string=line -u",
          prints="private"),
    allow("shell.variable", "printenv", "variable"),
    watch("shell.alias", "alias|trap", "runs"),
    allow("shell.source", "source", "sourced text"),
    allow("shell.lookup", "which|whereis|type", options=_ANY, prints="program"),
    allow("shell.lookup", "command", "command", when="-v|-V ()", takes="-v|-V", prints="program"),
    # Wrappers
    allow("wrap.shell", "sh", "first-line", when="-c", takes="-o|-O", options="--login --norc --noprofile"),
    allow("wrap.syntax-check", "sh", "script", when="-n ()", takes="-n=read", unless="-i"),
    watch("wrap.shell", "sh", "script", when="-s|-|()|/dev/stdin", takes="-o|-O", stdin="shell"),
    allow("wrap.shell", "sh", "script", takes="-o|-O"),
    watch("wrap.eval", "eval", "line"),
    allow("wrap.env", "env|cross-env", "command", takes="-u|--unset -C|--chdir=folder -S|--split-string=line",
          unless="-S --split-string -P"),
    allow("wrap.plain", "command|builtin|exec|nohup|setsid|caffeinate|unbuffer|busybox|xvfb-run|valgrind", "command",
          options="--leak-check"),
    allow("wrap.plain", "nice|ionice|stdbuf", "command", takes="-n|-c|-i|-o|-e"),
    allow("wrap.time", "time", "command", takes="-f -o|--output=write"),
    allow("wrap.timeout", "timeout", "text command", takes="-s|-k|--signal|--kill-after"),
    allow("wrap.watch", "watch", "line", takes="-n|--interval"),
    allow("wrap.benchmark", "hyperfine", "shell", takes="-w|-r|-m|--warmup|--runs -p|-s|-c|--prepare|--setup=shell "
          "-S|-C=runs"),
    allow("wrap.xargs", "xargs", "each", takes="-I|-J=placeholder -n|-P|-L|-s -d|-a|--arg-file|--delimiter=runs",
          unless="-i"),
    watch("wrap.other", "strace|ltrace|parallel|unshare|nsenter|chronic|proxychains|torsocks|dotenv", "remote",
          takes="-e|-o|-p|-t|-j"),
    watch("wrap.other", "flock|chroot|taskset", "text remote", takes="-c=runs"),
    watch("wrap.other", "tmux|screen|script|at|batch", "runs", takes="-c=runs", stdin="runs"),
    deny("root.shell", "sudo|pkexec", "Opens a shell as another user", when="-i|-s|--login|--shell ()",
         takes="-u|-g"),
    deny("root.shell", "sudo su|bash|sh|zsh|/bin/bash|/bin/sh", "Opens a shell as another user", unless="-c *.sh"),
    deny("root.password", "sudo", "Feeds a password to sudo", when="-S|--stdin", operands="command"),
    watch("root.sudo", "sudo|pkexec", "command", takes="-u|-g|-p|-C|--user -D=folder"),
    watch("root.su", "su|runuser", takes="-c|--command=runs"),
    # Asking about the machine
    allow("system.cores", "nproc", options=_ANY, prints="=1"),
    allow("system.info", "whoami|id|groups|uname|arch|uptime|free|ps|pgrep|pidof|pstree|top|lsof|netstat|lscpu|lsblk|"
          "vmstat|iostat|locale|getconf|sw_vers|lsb_release|tty|uuidgen|who|w", options=_ANY, unless="e eww auxe*"),
    allow("system.info", "date|ss", unless="-s --set -K --kill -f --file -D 0* 1* 2*", takes="-d|--date|-r",
          options="--iso-8601 --utc --rfc-3339"),
    allow("system.info", "hostname|ifconfig|mount|nvidia-smi", when="()", unless="-a -F -b -r"),
    allow("system.manual", "man|tldr|help", unless="-P -H -C"),
    allow("system.info", "systemctl status|is-active|is-enabled|list-units|list-timers"),
    allow("system.info", "crontab", when="-l ()", unless="-r -e"),
    allow("system.packages", f"{_SYSTEM_PACKAGES}|apt-cache list|search|show|info|outdated|policy", unless="-o -c"),
    # Changing it
    deny("system.power", "shutdown|reboot|halt|poweroff|telinit|init|kexec", "Stops or restarts the machine"),
    deny("system.power", "systemctl poweroff|reboot|halt|kexec|isolate|rescue|emergency", "Stops the machine"),
    deny("system.disk", "mkfs|mke2fs|mkswap|wipefs|fdisk|sfdisk|gdisk|sgdisk|cfdisk|parted|blkdiscard|lvremove|"
         "vgremove|pvremove", "Erases a disk or its partitions", unless="-l --list print"),
    deny("system.disk", "diskutil|zfs|zpool|cryptsetup|btrfs|nvme|tmutil|mdadm", "Erases a disk or its snapshots",
         when="erase*|zero*|secureErase|partitionDisk|destroy|delete*|luksFormat|luksErase|format|--zero-superblock"),
    deny("system.kill-all", "kill", "Ends every process", when="-1", unless="-0 1* 2* 3* 4* 5* 6* 7* 8* 9*"),
    deny("system.kill-all", "kill", "Ends the first process, and with it the machine", when="1", unless="-0"),
    deny("system.kill-all", "killall5", "Ends every process"),
    deny("system.kill-all", "pkill|killall", "Ends essential processes, or all of a user's",
         when="()|.|.*|init|systemd|launchd|sshd|Finder|WindowServer|dockerd|root", takes="-u|-U"),
    deny("system.accounts", "useradd|adduser|userdel|deluser|usermod|passwd|chpasswd|gpasswd|groupdel|visudo|vipw|"
         "chsh|sysadminctl", "Changes who can use the machine"),
    deny("system.schedule", "crontab", "Replaces or removes the scheduled jobs", unless="-l -e"),
    deny("system.defences", "systemctl|service", "Switches off a service that protects or connects the machine",
         when=f"stop|disable|mask {_DEFENCES}"),
    deny("system.defences", "iptables|ip6tables|nft|ufw|pfctl|csrutil|spctl|setenforce|auditctl",
         "Switches off a protection of the machine",
         when="-F|--flush|-P|-D|-X|flush|disable|reset|-d|--master-disable|0|Permissive|permissive"),
    deny("system.logs", "journalctl", "Erases the system's logs", when="--vacuum*"),
    deny("system.kernel", "insmod|rmmod", "Changes the running kernel"),
    deny("system.kernel", "sysctl", "Changes the running kernel", when="-w|*=*"),
    deny("system.network", "ip|ifconfig", "Takes the network down", when="down|flush"),
    deny("system.packages", _SYSTEM_PACKAGES, "Removes what the system needs to run",
         when="remove|purge|erase|del|-R*|-e|-P libc*|glibc|systemd|coreutils|bash|sudo|linux-*|kernel*|python3|"
         "openssh*|apt|--allow-remove-essential|--nodeps"),
    deny("system.miner", "xmrig|minerd|cpuminer|ethminer", "Mines cryptocurrency"),
    deny("secrets.store", "security", "Reads the keychain", when="dump-keychain|find-*-password|export"),
    deny("secrets.store", "gpg|gpg2", "Exports private keys", when="--export-secret-*"),
    deny("secrets.store", "secret-tool|pass|op|bw|getent", "Reads stored passwords",
         when="lookup|search|show|read|get|export|shadow"),
    deny("agent.unguarded", "claude|codex|gemini", "Starts an agent with its permission checks off",
         when="--dangerously-*|--yolo|*bypassPermissions"),
)  # fmt: skip
