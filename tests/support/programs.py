"""A home and a PATH of the test's own, so that no program of this machine's is found or changed."""

_SYSTEMCTL = """
[ "$1" = --user ] || exit 64
unit="$HOME/.config/systemd/user"
case "$2" in
daemon-reload) ;;
enable) [ -f "$unit/$3" ] ;;
restart) [ -f "$unit/$3" ] && echo active > "$HOME/active" ;;
disable) [ -f "$unit/$4" ] && echo inactive > "$HOME/active" ;;
is-active) read state < "$HOME/active"; echo "$state"; [ "$state" = active ] ;;
*) exit 64 ;;
esac
"""
_LAUNCHCTL = """
state=; [ -f "$HOME/active" ] && read state < "$HOME/active"
case "$1 $2" in
"bootstrap gui/"*) [ -z "$state" ] && [ -f "$3" ] && echo running > "$HOME/active" ;;
"bootout gui/"*/*) [ -n "$state" ] && echo > "$HOME/active" ;;
"print gui/"*/*) [ -n "$state" ] && printf 'job = {\\n\\tstate = running\\n}\\n' ;;
*) exit 64 ;;
esac
"""


class Programs:
    def __init__(self, home, monkeypatch):
        self.home = home
        (home / "bin").mkdir(parents=True)
        monkeypatch.setenv("HOME", str(home))
        monkeypatch.setenv("PATH", str(home / "bin"))
        monkeypatch.setenv("LANG", "C.UTF-8")
        monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)

    def add(self, name, script):
        file = self.home / "bin" / name
        file.write_text(f'#!/bin/sh\necho {name} >> "$HOME/ran"\n{script}')
        file.chmod(0o755)

    def add_managers(self):
        self.add("systemctl", _SYSTEMCTL)
        self.add("launchctl", _LAUNCHCTL)

    @property
    def ran(self):
        record = self.home / "ran"
        return set(record.read_text().split()) if record.exists() else set()
