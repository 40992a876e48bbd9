"""Which accounts of an OpenID Connect provider are let in. A public provider signs in anyone in the world."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec

from cemcore.domain.errors import InputError

_DOMAIN = re.compile(r"[^@\s*./,]+(\.[^@\s*./,]+)*")
_ADDRESS = re.compile(rf"[^@\s*,]+@{_DOMAIN.pattern}")
# The first is the standard's claim. Entra ID sends the second instead, which says that the domain's owner is verified.
_VERIFICATION_CLAIMS = ("email_verified", "xms_edov")
_GOOGLE_ISSUERS = ("https://accounts.google.com", "accounts.google.com")


class Allowlist(msgspec.Struct, frozen=True):
    """The fields are keys of the provider's section in the secrets file."""

    allowed_emails: tuple[str, ...] = ()
    allowed_domains: tuple[str, ...] = ()
    allowed_groups: tuple[str, ...] = ()
    allow_everyone: bool = False
    assume_emails_verified: bool = False

    @classmethod
    def read(cls, keys: Mapping[str, Any], section: str) -> "Allowlist":
        """Read a provider's keys. Raises `InputError`, which names the `section`, unless they say who is let in."""
        try:
            allowlist = msgspec.convert(keys, cls)
        except msgspec.ValidationError as error:
            raise InputError(f"Nobody is let in until a key under [{section}] is corrected. {error}.") from error
        if fault := allowlist.fault():
            raise InputError(f"Nobody is let in until [{section}] in the secrets file {fault}. See docs/deployment.md.")
        return allowlist

    def allows(self, claims: Mapping[str, Any]) -> bool:
        """Return whether the account with these ID token claims is let in."""
        return self.allow_everyone or self._allows_group(claims) or self._allows_address(claims)

    def fault(self) -> str:
        listed = self.allowed_emails or self.allowed_domains or self.allowed_groups
        if not listed and not self.allow_everyone:
            return (
                "says who may sign in. Add allowed_emails, allowed_domains or allowed_groups, or, to let in every "
                "account that the provider knows, allow_everyone = true"
            )
        if listed and self.allow_everyone:
            return "has either allow_everyone or lists of who may sign in, and not both"
        if not all(map(_ADDRESS.fullmatch, self.allowed_emails)):
            return "has only whole addresses in allowed_emails, each in its own quotes and without wildcards"
        if not all(map(_DOMAIN.fullmatch, self.allowed_domains)):
            return "has only whole domains in allowed_domains, such as example.com, without @ or wildcards"
        return ""

    def _allows_group(self, claims: Mapping[str, Any]) -> bool:
        groups = claims.get("groups")
        return any(group in self.allowed_groups for group in (groups if isinstance(groups, list) else [groups]))

    def _allows_address(self, claims: Mapping[str, Any]) -> bool:
        address = claims.get("email")
        if not isinstance(address, str) or not _ADDRESS.fullmatch(address) or not self.verified(claims):
            return False
        if _lower(address) in map(_lower, self.allowed_emails):
            return True
        # A private Google account can keep a former employer's address. Only an organisation's account has `hd`.
        if claims.get("iss") in _GOOGLE_ISSUERS and not claims.get("hd"):
            return False
        return _lower(address.partition("@")[2]) in map(_lower, self.allowed_domains)

    def verified(self, claims: Mapping[str, Any]) -> bool:
        """Many providers let people type any address into their profile, so only a verified one identifies them."""
        said = [str(claims[name]).lower() for name in _VERIFICATION_CLAIMS if name in claims]
        return all(each in ("true", "1") for each in said) if said else self.assume_emails_verified


def _lower(text: str) -> bytes:
    """Lower only the ASCII letters. Unicode's rules would turn a look-alike, such as the Kelvin sign, into `k`."""
    return text.encode(errors="surrogatepass").lower()
