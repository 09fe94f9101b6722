from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from vaultagent.core.backoff import retry_after


@pytest.mark.parametrize(
    ("header", "seconds"),
    [("120", 120), (" 7 ", 7), ("", 0), ("-3", 0), ("soon", 0), ("Sun, 06 Nov 1994 08:49 GMT", 0)],
)
def test_retry_after_is_never_negative_and_never_fails(header, seconds):
    assert retry_after(header) == seconds


def test_retry_after_may_be_a_date():
    tomorrow = format_datetime(datetime.now(UTC) + timedelta(days=1), usegmt=True)
    assert 80_000 < retry_after(tomorrow) <= 86_400
