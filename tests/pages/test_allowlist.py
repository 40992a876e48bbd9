import pytest

from cemcore import InputError
from cemcore.ui.server.allowlist import Allowlist

TEAM = {"allowed_emails": ["Kari@Partner.test"], "allowed_domains": ["Works.test"], "allowed_groups": ["cement"]}


def allows(claims, **keys):
    return Allowlist.read(TEAM | keys, "auth").allows(claims)


@pytest.mark.parametrize("address", ["kari@partner.test", "KARI@PARTNER.TEST", "ola@works.test", "åse@WORKS.test"])
def test_a_listed_address_or_domain_is_let_in_whatever_its_case(address):
    assert allows({"email": address, "email_verified": True})


@pytest.mark.parametrize(
    "address",
    [
        "ola@partner.test",
        "kari@partner.test.other.test",
        "ola@networks.test",
        "ola@guests.works.test",
        "ola@works.test.other.test",
        "ola@works.test@other.test",
        "ola@other.test@works.test",
        "ola@wor\N{KELVIN SIGN}s.test",
        "\N{KELVIN SIGN}ari@partner.test",
        "ola@w\N{CYRILLIC SMALL LETTER O}rks.test",
        "ola@work\N{LATIN SMALL LETTER LONG S}.test",
        "ola@works.test\n",
        "works.test",
        "@works.test",
        ["ola@works.test"],
        None,
    ],
)
def test_a_look_alike_is_refused(address):
    assert not allows({"email": address, "email_verified": True, "preferred_username": "ola@works.test"})


@pytest.mark.parametrize(
    ("said", "by_default", "when_assumed"),
    [
        ({}, False, True),
        ({"email_verified": False}, False, False),
        ({"email_verified": "false"}, False, False),
        ({"email_verified": "true"}, True, True),
        ({"xms_edov": True}, True, True),
        ({"xms_edov": False, "email_verified": True}, False, False),
    ],
)
@pytest.mark.parametrize("address", ["kari@partner.test", "ola@works.test"])
def test_an_address_counts_only_if_it_is_verified(address, said, by_default, when_assumed):
    assert allows({"email": address, **said}) is by_default
    assert allows({"email": address, **said}, assume_emails_verified=True) is when_assumed


def test_a_private_google_account_does_not_belong_to_the_domain_of_its_address():
    claims = {"iss": "https://accounts.google.com", "email": "ola@works.test", "email_verified": True}
    assert not allows(claims)
    assert allows(claims | {"hd": "works.test"})


def test_groups_match_exactly():
    assert all(allows({"groups": groups}) for groups in (["wells", "cement"], "cement"))
    assert not any(allows({"groups": groups}) for groups in (["Cement"], "cement-guests", ["cem"], [], None))


def test_everyone_has_to_be_asked_for():
    assert Allowlist.read({"allow_everyone": True}, "auth").allows({"sub": "1"})


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"client_id": "a"}, "says who may sign in"),
        ({"allowed_emails": [], "allow_everyone": False}, "says who may sign in"),
        ({"allow_everyone": "false"}, "allow_everyone"),
        ({"allowed_domains": "works.test"}, "allowed_domains"),
        ({"allowed_domains": ["*.works.test"]}, "whole domains"),
        ({"allowed_domains": ["@works.test"]}, "whole domains"),
        ({"allowed_emails": ["works.test"]}, "whole addresses"),
        (TEAM | {"allow_everyone": True}, "not both"),
    ],
)
def test_a_list_that_is_missing_or_unclear_lets_nobody_in(keys, message):
    with pytest.raises(InputError, match=rf"\[auth.okta\].*{message}"):
        Allowlist.read(keys, "auth.okta")
