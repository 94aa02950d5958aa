from urllib.parse import unquote, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.errors import InputError
from edge.urls import Url


@given(st.text("aZ9@:/#?&=+ !é[]\\", min_size=1))
def test_a_password_is_taken_as_typed_and_never_shown(password):
    url = Url.parse(f"rtsp://admin:{password}@camera:554/live?x=1", "source", ("rtsp",))
    assert url.password == password
    assert unquote(urlsplit(url.with_secrets()).password) == password
    assert url.with_secrets().endswith("@camera:554/live?x=1")
    assert str(url) == "rtsp://camera:554"
    assert "admin" not in repr(url)


def test_an_escaped_password_means_the_same():
    assert Url.parse("mqtt://u:p%40ss@host", "mqtt", ("mqtt",)).password == "p@ss"


@pytest.mark.parametrize("text", ["host", "ws://u:secret@h", "mqtt://", "mqtt://u:secret@h:x"])
def test_a_bad_address_is_refused_without_quoting_it(text):
    with pytest.raises(InputError, match="mqtt: expected mqtt://") as refusal:
        Url.parse(text, "mqtt", ("mqtt",))
    assert "secret" not in str(refusal.value)
