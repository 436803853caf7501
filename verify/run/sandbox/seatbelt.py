"""macOS's sandbox: ``sandbox-exec`` denies whatever its profile doesn't allow.

It can't put one folder in the place of another, so variables lead a run to its own home and
temporary folder. Nor has a run a loopback of its own: without the network it can open no port.
"""

import os
from dataclasses import dataclass
from pathlib import Path

from verify.run.sandbox.view import NoSandbox, View

_PROGRAM = "/usr/bin/sandbox-exec"
_BASE = """(version 1)
(deny default)
(allow process-fork process-exec sysctl-read file-read-metadata ipc-posix-sem ipc-posix-shm)
(allow signal process-info* (target same-sandbox))
(allow pseudo-tty)
(allow file-read* (literal "/") (subpath "/dev"))
(allow file-write* file-ioctl
  (literal "/dev/null") (literal "/dev/zero") (literal "/dev/ptmx") (literal "/dev/dtracehelper")
  (subpath "/dev/fd"))
(allow file-write* file-ioctl
  (require-all (regex #"^/dev/ttys[0-9]+") (extension "com.apple.sandbox.pty")))
(allow mach-lookup
  (global-name "com.apple.system.opendirectoryd.libinfo")
  (global-name "com.apple.system.logger")
  (global-name "com.apple.system.notification_center")
  (global-name "com.apple.bsd.dirhelper"))
(allow system-socket (socket-domain AF_UNIX))"""
_NETWORK = """(allow system-socket)
(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "*:*")
  (literal "/private/var/run/mDNSResponder")
  (regex #"^/private/tmp/([.]s[.]PGSQL[.][0-9]+|mysql[.]sock)$"))
(allow mach-lookup
  (global-name "com.apple.SecurityServer")
  (global-name "com.apple.trustd.agent")
  (global-name "com.apple.networkd")
  (global-name "com.apple.SystemConfiguration.configd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration"))"""


@dataclass(frozen=True, slots=True)
class Seatbelt:
    program: str = _PROGRAM
    name: str = "sandbox-exec"

    def prepare(self, view: View) -> None:
        """Link the toolchains of the real home into the run's."""
        if view.home not in view.stand_ins:
            return
        for folder in view.shown:
            if folder.is_relative_to(view.home):
                link = view.stand_ins[view.home] / folder.relative_to(view.home)
                if not os.path.lexists(link) and os.path.realpath(link) == str(link):
                    link.parent.mkdir(parents=True, exist_ok=True)
                    link.symlink_to(folder)

    def variables(self, view: View) -> dict[str, str]:
        places = {"HOME": view.home, "TMPDIR": Path("/tmp")}
        return {
            name: str(view.stand_ins[at]) for name, at in places.items() if at in view.stand_ins
        }

    def around(self, view: View, argv: list[str]) -> list[str]:
        """Return the command that runs ``argv`` under a profile made from ``view``.

        Paths are passed as parameters, so that none can be read as a rule. Later rules win.
        """
        rules = [("allow file-read* file-map-executable", path) for path in view.shown]
        rules += [("deny file-read*", path) for path in view.hidden]
        rules.append(("allow file* network-bind network-inbound network-outbound", view.room))
        profile, parameters = [_BASE, _NETWORK if view.network else ""], []
        for number, (rule, path) in enumerate(rules):
            profile.append(f'({rule} (subpath (param "PATH{number}")))')
            parameters.append(f"-DPATH{number}={os.path.realpath(path)}")
        return [self.program, "-p", "\n".join(profile), *parameters, "--", *argv]


def find() -> Seatbelt:
    if not os.access(_PROGRAM, os.X_OK):
        raise NoSandbox(f"this macOS has no {_PROGRAM}", "Run Dialog Mesh in a Linux machine")
    return Seatbelt()


HOW_TO_MEND = "Start it from a terminal that isn't in a sandbox itself, since they don't nest"
