"""What a function may return or raise in place of an answer. No request is made, and no wait is slept."""

import asyncio
import sys
from email.message import Message
from itertools import count
from traceback import format_exception
from urllib.error import HTTPError

import httpx
import pytest
import requests

from textattack_disp import InputError
from textattack_disp.errors import RunStoppedError, describe, redact

TEXTS = [f"a prize for {number}" for number in range(60)]
URL = "https://example.invalid/v1/score?key=SESAME"


def classes(texts):
    return ["spam" if "prize" in text else "ham" for text in texts]


def numbers(texts):
    return [int("prize" in text) for text in texts]


def chances(texts):
    return [0.9 if "prize" in text else 0.1 for text in texts]


@pytest.mark.parametrize("failure", ["error: rate limited", "busy", "", float("nan"), None])
@pytest.mark.parametrize("healthy", [classes, numbers, chances])
def test_a_message_in_place_of_an_answer_is_a_failed_call(tried, healthy, failure):
    turns = count()
    labels = ["ham", "spam"] if healthy is classes else ["0", "1"]
    subject = tried(lambda texts: [failure if next(turns) % 7 == 3 else a for a in healthy(texts)], labels=labels)
    predictions = subject.victim(TEXTS[:30]) + [subject.victim([text])[0] for text in TEXTS[30:]]
    assert {prediction.label for prediction in predictions} == {1}
    assert not (subject.stray_answers or subject.victim.is_random)


def test_an_error_that_lasts_is_never_a_class(tried):
    down = {"a prize"}
    subject = tried(lambda texts: ["Error: rate limited" if down & {t, "all"} else classes([t])[0] for t in texts])
    with pytest.raises(InputError, match="answered 'Error: rate limited'"):
        subject.victim(["hello", "a prize"])
    down.add("all")
    with pytest.raises(RunStoppedError, match="keeps failing"):
        subject.victim(["another prize"])


def test_a_class_that_no_row_has_is_counted_and_paid_for_once(tried, tmp_path):
    for most_sent in (350, 130):
        subject = tried(lambda texts: ["spam" if "prize " in t else "terror" for t in texts], tmp_path / "cache")
        subject.victim([f"pr1ze {number}" for number in range(300)])
        assert subject.stray_answers == {"terror": 312}
        assert subject.service.sent < most_sent


def from_urllib(status, headers):
    message = Message()
    for name, value in headers.items():
        message[name] = value
    raise HTTPError(URL, status, f"No, {URL}", message, None)


def from_requests(status, headers):
    response = requests.Response()
    response.status_code, response.url = status, URL
    response.headers.update(headers)
    response.raise_for_status()


def from_httpx(status, headers):
    httpx.Response(status, headers=headers, request=httpx.Request("POST", URL)).raise_for_status()


def from_a_client(status, headers):
    """As OpenAI's and Anthropic's raise it."""
    error = Exception(f"Error code: {status} - {{'error': {{'message': 'Incorrect API key provided: SESAME.'}}}}")
    error.status_code, error.code, error.response = status, "refused", httpx.Response(status, headers=headers)
    raise error


def from_the_users_own(status, headers):
    try:
        from_requests(status, headers)
    except OSError as error:
        raise RuntimeError("no luck") from error


@pytest.fixture(params=[from_urllib, from_requests, from_httpx, from_a_client, from_the_users_own])
def refusing(request):
    def refusing(times, status, headers=None):
        def model(texts):
            model.calls += 1
            return request.param(status, headers or {}) if model.calls <= times else classes(texts)

        model.calls = 0
        return model

    return refusing


@pytest.mark.parametrize("told", ["60", "Thu, 01 Jan 1970 00:01:00 GMT"])
def test_it_waits_as_it_is_told(tried, refusing, waits, monkeypatch, told):
    monkeypatch.setattr("time.time", lambda: 0)
    assert len(tried(refusing(2, 429, {"retry-after": told})).predictions) == 24
    assert [seconds for seconds in waits if seconds > 1] == [60, 60]


@pytest.mark.parametrize(
    ("status", "headers", "calls", "cause"),
    [
        (401, {}, 1, "401"),
        (403, {}, 1, "403"),
        (429, {"Retry-After": "7200"}, 1, "120 minutes"),
        (500, {}, 10, "keeps"),
    ],
)
def test_a_refusal_stops_the_run_and_shows_no_key(tried, refusing, caplog, status, headers, calls, cause):
    with pytest.raises(RunStoppedError, match=cause) as stop:
        tried(model := refusing(99, status, headers))
    assert model.calls == calls
    assert "SESAME" not in "".join(format_exception(stop.value)) + caplog.text


@pytest.mark.parametrize(
    "message",
    [
        "Max retries exceeded with url: /v1/score?lang=en&k=SESAME (Caused by a time-out)",
        "for url 'https://example.invalid/score?SESAME'",
        "cannot reach https://me:SESAME@example.invalid/",
        "Invalid header value b'Bearer SESAME\\n'",
        "sent {'X-Api-Key': 'SESAME', 'Accept': '*/*'}",
        '{\\"client_secret\\": \\"open SESAME\\"}',
        "Authorization: Basic SESAME==",
        "bad token=SESAME",
        "the key SESAME-1 has expired",
        "sk-proj-SESAMEsesamesesame is revoked",
        "for url: https://example.invalid/bot/a1SESAMEsesamesesame77/send",
        "who is SESAME-of-the-environment?",
    ],
)
def test_no_secret_is_quoted(message, monkeypatch):
    monkeypatch.setenv("MY_API_KEY", "SESAME-of-the-environment")
    assert "SESAME" not in describe(RuntimeError(message)) + describe(InputError(message))


@pytest.mark.parametrize(
    "message",
    [
        "HTTP Error 503: Back soon",
        "KeyError: 'label'",
        "is the token limit 512? It is no basic matter",
        "404 Client Error: Not Found for url: https://example.invalid/v1/models/bert-base-uncased-SST-2",
    ],
)
def test_the_cause_is_still_told(message):
    assert redact(message) == message


@pytest.mark.parametrize("in_a_notebook", [False, True])
def test_an_async_function_runs_on_one_loop(tried, in_a_notebook):
    loops = set()

    async def model(texts):
        loops.add(asyncio.get_running_loop())
        await asyncio.sleep(0)
        return sys.exit(3) if texts == ["leave"] else classes(texts)

    async def cell():
        return tried(model)

    victim = (asyncio.run(cell()) if in_a_notebook else tried(model)).victim
    with pytest.raises(SystemExit):
        victim(["leave"])
    assert (victim(["a prize"])[0].name, len(loops)) == ("spam", 1)


def test_an_async_function_that_hangs_times_out(tried):
    async def model(texts):
        await asyncio.Event().wait()

    with pytest.raises(RunStoppedError, match="time-out"):
        tried(model, timeout=0.01, retries=0)
