"""What a model's reported usage costs, in US dollars."""

import re
from ipaddress import ip_address
from urllib.parse import urlsplit

from vaultagent.brain.model import Usage
from vaultagent.core.settings import Config

# For a million tokens read and written by a hosted model that is not listed. High, to be safe.
_ASSUMED = (10.0, 50.0)
_SEARCH = 0.01


def price_of(usage: Usage, model: str, config: Config) -> float:
    if config.brain == "cli" or usage == Usage():
        return 0
    if config.price_input is not None or config.price_output is not None:
        return _at(usage, config.price_input or 0, config.price_output or 0)
    import genai_prices

    counted = genai_prices.Usage(
        input_tokens=max(usage.read, usage.from_cache + usage.into_cache),
        output_tokens=usage.written,
        cache_read_tokens=usage.from_cache,
        cache_write_tokens=usage.into_cache,
    )
    own_server = _is_local(config.brain_url)
    # A local server may be a gateway to these. Any other name there is a model that it runs itself.
    if own_server and not re.match(r"claude-|gpt-\d|o\d|gemini-", model):
        return 0
    try:
        return float(genai_prices.calc_price(counted, model).total_price) + usage.searches * _SEARCH
    except LookupError:
        return _at(usage, *_ASSUMED)


def _at(usage: Usage, read: float, written: float) -> float:
    return (usage.read * read + usage.written * written) / 1e6 + usage.searches * _SEARCH


def _is_local(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return not ip_address(host).is_global
    except ValueError:
        return bool(host) and ("." not in host or host.endswith((".local", ".lan", ".ts.net")))
