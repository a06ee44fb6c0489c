"""Stand-ins for `launchctl` and `systemctl` that remember whether the timer is loaded.

launchctl's texts and exit codes are those that its users report. `bootout` returns at once, while the job stays for a
few more calls, and `bootstrap` gives the same error 5 for such a job, a disabled one, and a file that others may write.
"""

from pathlib import Path

from tests.support.watched import stand_in
from tests.support.world import write

_LAUNCHCTL = r"""
fail() { printf '%b\n' "$2" >&2; exit "$1"; }
if [ -f "$0.leaving" ]; then
    calls=$(($(cat "$0.leaving") - 1))
    if [ $calls -lt 0 ]; then rm "$0.leaving" "$0.loaded"; else echo $calls >"$0.leaving"; fi
fi
case "$1 $2" in
"print gui/"*/*) [ -f "$0.loaded" ] || fail 113 "Bad request.\nCould not find service \"${2##*/}\" in domain" ;;
"print gui/"*) ;;
"enable gui/"*/*) rm -f "$0.disabled" ;;
"bootout gui/"*/*)
    [ -f "$0.loaded" ] || fail 3 "Boot-out failed: 3: No such process"
    echo 3 >"$0.leaving"
    [ ! -f "$0.catalina" ] || fail 36 "Boot-out failed: 36: Operation now in progress" ;;
"bootstrap gui/"*)
    if [ -f "$0.loaded" ] || [ -f "$0.disabled" ] || [ -z "$(find "$3" ! -perm -020 ! -perm -002)" ]; then
        fail 5 "Bootstrap failed: 5: Input/output error\nTry re-running the command as root for richer errors."
    fi
    cp "$3" "$0.loaded" ;;
*) fail 64 "Usage: launchctl <subcommand> ..." ;;
esac
"""
_SYSTEMCTL = """
unit=$HOME/.config/systemd/user/harness-retro-watchdog.timer
case "$2" in
is-active) [ -f "$0.loaded" ] || exit 3 ;;
enable) cp "$unit" "$0.loaded" ;;
stop) rm "$0.loaded" ;;
disable) [ -f "$unit" ] && if [ "$3" = --now ]; then rm -f "$0.loaded"; fi ;;
esac
"""


class Scheduler:
    def __init__(self, platform):
        self.program, self._script = ("launchctl", _LAUNCHCTL) if platform == "darwin" else ("systemctl", _SYSTEMCTL)
        self.calls = stand_in(self.program, self._script)

    def state(self, name):
        """The file that says that the job is `loaded` or `disabled`, or that the system is `catalina`."""
        return Path.home() / "bin" / f"{self.program}.{name}"

    def set(self, name):
        write(self.state(name), "")

    def on(self, verb, script):
        """Runs the script first, in every call that has the verb."""
        stand_in(self.program, f'case " $* " in *" {verb} "*) {script} ;; esac\n{self._script}')

    @property
    def runs_the_timer(self):
        return self.state("loaded").exists() and not self.state("leaving").exists()

    @property
    def has_no_timer(self):
        return not self.state("loaded").exists()
