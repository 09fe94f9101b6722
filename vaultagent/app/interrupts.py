"""SIGTERM and Ctrl+C stop the program, wherever in it they land."""

import _thread
import signal
import sys
import threading

_AGAIN_SECONDS = 0.05


def install() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.unraisablehook = _on_unraisable


def _on_unraisable(unraisable: "sys.UnraisableHookArgs") -> None:
    """Interrupt again if the first one landed in a finalizer, where Python drops exceptions."""
    if unraisable.exc_type is KeyboardInterrupt:
        again = threading.Timer(_AGAIN_SECONDS, _interrupt)
        again.daemon = True
        again.start()
    else:
        sys.__unraisablehook__(unraisable)


def _interrupt() -> None:
    if sys.platform == "win32":
        _thread.interrupt_main()
    else:  # a real signal also ends a wait
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
