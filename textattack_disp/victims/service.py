"""A function that may be slow, fail or cost money: retries, a time-out, a rate, a cap and a cache."""

import logging
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from math import inf

from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from textattack_disp.errors import InputError, RunStoppedError, describe, redact, safe_cause
from textattack_disp.text.printable import printable
from textattack_disp.victims.answers import Answer, reads_as_error
from textattack_disp.victims.base import AFRESH, Input, as_input, fields_of
from textattack_disp.victims.cache import AnswerCache
from textattack_disp.victims.function import FunctionVictim
from textattack_disp.victims.http import refusal_in
from textattack_disp.victims.limits import Limits
from textattack_disp.victims.waiting import TimeIsUp, call_within

_FIRST_WAIT, _LONGEST_WAIT = 0.25, 30.0
# A text is not tried again once its time-outs have taken this long.
_SECONDS_FOR_TIME_OUTS = 60.0
# Before any answer has come, these are mistakes in the function, which waiting will not mend.
_MISTAKES = (InputError, NameError, TypeError, AttributeError, ImportError)
_HARMLESS_TEXT = "Is anyone there?"
_LONGEST_RETRY_AFTER = 900.0
# An answer that is no class is asked for again, unless it has come back every time, this often.
_STRAY_REPEATS, _REPEATS_TO_TRUST = 2, 6


class UnansweredError(InputError):
    """The model fails on one text, while it answers others."""


class _FailedCall(Exception):
    pass


class Service:
    """Asks `model`'s function. If that contradicts itself, `model` is marked as random, and nothing more is cached."""

    def __init__(self, model: FunctionVictim, limits: Limits, cache: AnswerCache) -> None:
        self._model, self._limits, self.cache = model, limits, cache
        self.sent = 0
        """Texts handed to the function, those of failed calls too."""
        sizes = limits.batch_size, limits.rate and max(1, int(limits.rate))
        self._batch_size = int(min(filter(None, sizes), default=1 << 30))
        self._free_at = self._seconds_timed_out = 0.0
        self._has_answered = False
        self._unanswered: dict[Input, str] = {}
        self._repeats: defaultdict[object, float] = defaultdict(float)

    def __call__(self, texts: Sequence[Input]) -> list[Answer]:
        if self._model.is_random or AFRESH.get():
            return self._fetch(texts)
        known = self.cache.find(texts)
        new = [text for text in dict.fromkeys(texts) if text not in known]
        known.update(zip(new, self._fetch(new), strict=True))
        return [known[text] for text in texts]

    def _fetch(self, texts: Sequence[Input]) -> list[Answer]:
        if failure := next((self._unanswered[text] for text in texts if text in self._unanswered), None):
            raise UnansweredError(failure)
        answers: list[Answer] = []
        while len(answers) < len(texts):
            # What is left of the cap is spent too, so that each rerun gets further however small the cap.
            left = self._limits.max_queries - self.sent if self._limits.max_queries else self._batch_size
            answers += self._fetch_batch(texts[len(answers) :][: max(1, min(self._batch_size, left))])
        return answers

    def _fetch_batch(self, texts: Sequence[Input]) -> list[Answer]:
        if len(texts) > 1:
            # After a failure each text goes alone: the function may make a request for each, or dislike just one.
            with suppress(_FailedCall):
                return list(map(self._confirmed, texts, self._send(texts)))
        return [self._confirmed(text, self._insist(text)) for text in texts]

    def _confirmed(self, text: Input, answer: Answer) -> Answer:
        """An answer that is no class stands only if the model repeats it. Otherwise it was a failed call."""
        for _ in range(_STRAY_REPEATS):
            if not self._model.is_stray(answer):
                return answer
            if self._repeats[answer] >= _REPEATS_TO_TRUST and not reads_as_error(answer, text):
                break
            earlier, answer = answer, self._insist(text)
            self._repeats[earlier] += 1 if answer == earlier else -inf
        self._store({text: answer})
        return answer

    def _store(self, answers: dict[Input, Answer]) -> None:
        if not (self._model.is_random or self.cache.store(answers)):
            self._model.is_random = True

    def _insist(self, text: Input) -> Answer:
        self._seconds_timed_out = 0.0
        # A model that is known to fail on some texts is not waited for, unless it fails on a harmless one too.
        for retries in dict.fromkeys([0 if self._unanswered else self._limits.retries, self._limits.retries]):
            try:
                return self._retrying(retries)(self._send, [text])[0]
            except _FailedCall as error:
                failure = error
            if self._has_waited_enough():
                break
            if self._is_up(len(fields_of(text))):
                try:
                    return self._send([text])[0]
                except _FailedCall as error:
                    self._unanswered[text] = str(error)
                    raise UnansweredError(str(error)) from error.__cause__
        raise RunStoppedError(f"the model keeps failing: {failure}") from failure.__cause__

    def _retrying(self, retries: int) -> Retrying:
        def notice(state: RetryCallState) -> None:
            if state.attempt_number == 3 and state.outcome:
                cause = printable(str(state.outcome.exception()))
                logging.getLogger(__name__).warning("The model failed three times, and is tried again: %s", cause)

        # No jitter, which would draw from the generator that the attacks are seeded through.
        return Retrying(
            retry=retry_if_exception_type(_FailedCall),
            stop=lambda state: stop_after_attempt(1 + retries)(state) or self._has_waited_enough(),
            wait=wait_exponential(_FIRST_WAIT, max=_LONGEST_WAIT),
            before_sleep=notice,
            reraise=True,
        )

    def _has_waited_enough(self) -> bool:
        return self._seconds_timed_out >= _SECONDS_FOR_TIME_OUTS

    def _is_up(self, fields: int) -> bool:
        try:
            return bool(self._send([as_input([_HARMLESS_TEXT] * fields)]))
        except _FailedCall:
            return False

    def _send(self, texts: Sequence[Input]) -> list[Answer]:
        limits = self._limits
        if limits.max_queries and self.sent + len(texts) > limits.max_queries:
            raise RunStoppedError(f"the cap of {limits.max_queries:,} queries is spent (--max-queries)")
        if limits.rate:
            time.sleep(max(0.0, self._free_at - time.monotonic()))
            self._free_at = time.monotonic() + len(texts) / limits.rate
        self.sent += len(texts)
        try:
            answers = call_within(limits.timeout, lambda: self._model.ask_directly(texts))
        except TimeIsUp:
            self._seconds_timed_out += limits.timeout
            # The model may only be slow.
            self._batch_size = min(self._batch_size, max(1, len(texts) // 2)) if len(texts) > 1 else self._batch_size
            raise _FailedCall(f"no answer within the time-out of {limits.timeout:g} s (--timeout)") from None
        except Exception as error:
            _heed(error)
            if isinstance(error, _MISTAKES) and not self._has_answered and len(texts) == 1:
                raise UnansweredError(describe(error)) from safe_cause(error)
            raise _FailedCall(describe(error)) from safe_cause(error)
        if len(texts) == 1 and self._model.is_stray(answers[0]) and reads_as_error(answers[0], texts[0]):
            raise _FailedCall(f"the model answered {redact(str(answers[0]))[:200]!r}")
        self._has_answered = True
        self._store({t: answer for t, answer in zip(texts, answers, strict=True) if not self._model.is_stray(answer)})
        return answers


def _heed(error: Exception) -> None:
    """Stops where the service will not answer however often it is asked, and waits where it says for how long."""
    status, seconds = refusal_in(error)
    if status in (401, 403):
        reason = f"the service refuses access ({status}), so check its key"
    elif seconds > _LONGEST_RETRY_AFTER:
        reason = f"the service asks for a wait of {seconds / 60:,.0f} minutes, after which the same command resumes"
    else:
        if seconds > 0:
            logging.getLogger(__name__).info("Waiting %.0f s, as the service asks.", seconds)
            time.sleep(seconds)
        return
    raise RunStoppedError(f"{reason}: {describe(error)}") from safe_cause(error)
