"""Loaded by every Python process that a test or a benchmark starts."""

import costly
import loopback_only

loopback_only.install()
costly.install()
