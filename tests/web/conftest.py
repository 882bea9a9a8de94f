import pytest

from tests.web.harness import Visitor, serving


@pytest.fixture
def url():
    with serving() as address:
        yield address


@pytest.fixture
def visitor(url):
    with_cookie = Visitor(url)
    yield with_cookie
    with_cookie.close()
