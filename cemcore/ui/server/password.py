"""The team password: checking it, rate-limiting guesses, and the signed session cookie, called a ticket."""

import hashlib
import hmac
import os
import secrets
from collections import deque
from functools import cache
from pathlib import Path

from itsdangerous import BadSignature, TimestampSigner

from cemcore.location import data_folder

TICKET_LIFE_S = 7 * 24 * 3600
MEMORY_S = 3600.0  # how long a wrong guess counts
LONGEST_WAIT_S = 300.0
CROWD_GUESSES = 30
CROWD_WAIT_S = 5.0


class Guesses:
    """A rate limit. Each wrong guess doubles its address's wait, and many wrong guesses delay every address."""

    def __init__(self) -> None:
        self._wrong: deque[tuple[float, str]] = deque()

    def wait_s(self, address: str, now_s: float) -> float:
        while self._wrong and self._wrong[0][0] < now_s - MEMORY_S:
            self._wrong.popleft()
        due_s = [now_s]
        if own_s := [time_s for time_s, guesser in self._wrong if guesser == address]:
            due_s.append(own_s[-1] + min(2.0 ** (len(own_s) - 1), LONGEST_WAIT_S))
        if len(self._wrong) >= CROWD_GUESSES:
            due_s.append(self._wrong[-1][0] + CROWD_WAIT_S)
        return max(due_s) - now_s

    def right(self, guess: str, password: str, address: str, now_s: float) -> bool:
        """Return whether the guess is the password. A guess made during the wait is refused without comparing it."""
        if self.wait_s(address, now_s):
            return False
        if hmac.compare_digest(_digest(guess), _digest(password)):
            return True
        self._wrong.append((now_s, address))
        return False


def new_ticket(password: str) -> str:
    return _signer(password).sign(secrets.token_urlsafe()).decode()


def ticket_id(ticket: str, password: str) -> bytes | None:
    """Return a ticket's random ID, or None if it is forged, has expired, or was issued for another password."""
    try:
        return _signer(password).unsign(ticket, max_age=TICKET_LIFE_S)
    except BadSignature:
        return None


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


def _signer(password: str) -> TimestampSigner:
    # Signed with the password alone, tickets would be a way to try passwords at full speed.
    key = _stored_key(data_folder() / "sign-in.key")
    return TimestampSigner(key, salt=_digest(password), key_derivation="hmac", digest_method=hashlib.sha256)


@cache
def _stored_key(path: Path) -> bytes:
    """Return the signing key, making it on first use. It is kept in a file so that a restart signs nobody out."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        if not file.tell():
            file.write(secrets.token_bytes())
        file.seek(0)
        return file.read()
