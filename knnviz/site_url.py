"""The address of the static site, at which the app makes its links."""

import os
from urllib.parse import urlsplit

from knnviz.errors import InputError

SITE_URL_ENV_VAR = "KNNVIZ_SITE_URL"


def get_site_url() -> str | None:
    """Return the value of `KNNVIZ_SITE_URL`, or None if it is unset or empty."""
    url = os.environ.get(SITE_URL_ENV_VAR, "").strip()
    if not url:
        return None
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or "#" in url or " " in url:
        raise InputError(
            "site_url_invalid",
            "The site's URL must start with https:// or http:// and have no fragment; "
            "got {url:quoted 200}.",
            url=url,
        )
    return url
