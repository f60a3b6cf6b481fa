import pytest

from knnviz.errors import InputError
from knnviz.site_url import SITE_URL_ENV_VAR, get_site_url


@pytest.mark.parametrize(
    "url", ["example.org", "javascript:alert(1)", "https://", "https://a.org/#x", "http://a:b/"]
)
def test_invalid_site_url_is_rejected(monkeypatch, url):
    monkeypatch.setenv(SITE_URL_ENV_VAR, url)
    with pytest.raises(InputError, match="must start with https://"):
        get_site_url()
