"""The machine that the agent lives on, as it is now."""

import platform
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path

_GPU_FIELDS = ("name", "utilization.gpu", "memory.used", "memory.total", "temperature.gpu")


def snapshot(vault: Path) -> dict[str, object]:
    import psutil

    memory, process = psutil.virtual_memory(), psutil.Process()
    return {
        "system": f"{platform.system()} {platform.machine()}",
        "uptime_hours": round((time.time() - psutil.boot_time()) / 3600, 1),
        "cpu_cores": psutil.cpu_count(),
        "cpu_percent": psutil.cpu_percent(interval=0.1),
        "memory_gb": round(memory.total / 1e9, 1),
        "memory_used_percent": memory.percent,
        "own_memory_mb": round(process.memory_info().rss / 1e6),
        "disk_free_gb": round(shutil.disk_usage(vault).free / 1e9, 1),
        "gpu": _gpus() or "no NVIDIA GPU was found",
    }


def load() -> dict[str, float]:
    """How busy the processor, the memory and any GPU are, in percent."""
    import psutil

    found = {"cpu": psutil.cpu_percent(interval=0.2), "memory": psutil.virtual_memory().percent}
    for gpu in _gpus()[:1]:
        with suppress(KeyError, ValueError):  # some cards say "[N/A]"
            found["gpu"] = float(gpu["utilization.gpu"].rstrip(" %"))
    return found


def _gpus() -> list[dict[str, str]]:
    if not shutil.which("nvidia-smi"):
        return []
    line = ["nvidia-smi", f"--query-gpu={','.join(_GPU_FIELDS)}", "--format=csv,noheader"]
    try:
        printed = subprocess.run(line, capture_output=True, text=True, timeout=5, check=True).stdout
    except (OSError, subprocess.SubprocessError):
        return []
    return [dict(zip(_GPU_FIELDS, row.split(", "), strict=False)) for row in printed.splitlines()]
