"""The built-in validators: each says whether a pattern's match is real."""

import base64
import math
import re
from collections import Counter
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from ipaddress import ip_address, ip_network
from pathlib import Path

from leakguard.hooks import Validator, hookimpl

_NOT_DIGIT = re.compile(r"\D")
_WITH_COUNTRY_CODE = re.compile(r"\+([1-9]\d{0,2})[ (.-]+([1-9][\d ().-]{1,40})")
_DOUBLED = bytes.maketrans(b"0123456789", b"0246813579")
# Issuer ranges with their lengths. They keep timestamps and order numbers out, a tenth of which pass Luhn.
_ISSUED = re.compile(
    r"4\d{12}(?:\d{3}){0,2}|(?:5[0-8]|2[2-7]|6\d|35|8[12]|9792)\d{14,17}|3[47]\d{13}|3[0689]\d{12,17}"
    r"|(?:2131|1800)\d{11}"
)
_NEVER_A_PERSON = tuple(
    map(
        ip_network,
        (
            *("0.0.0.0/8", "10.0.0.0/8", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12", "192.168.0.0/16"),
            *("224.0.0.0/3", "1.1.1.1/32", "1.0.0.1/32", "8.8.8.8/32", "8.8.4.4/32", "9.9.9.9/32"),
            *("::/8", "fc00::/7", "fe80::/10", "ff00::/8"),
        ),
    )
)
_CHARACTER_RUN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")


@hookimpl
def leakguard_validators() -> dict[str, Validator]:
    checks = (luhn, card, failed_card, failed_iban, phone, public_ip, high_entropy, basic_credentials)
    named: dict[str, Validator] = {check.__name__.replace("_", "-"): check for check in checks}
    return named | {module: partial(_passes, module) for module in _stdnum_modules()}


def luhn(value: str) -> bool:
    digits = _NOT_DIGIT.sub("", value).encode()
    total = sum(digits[-1::-2]) + sum(digits[-2::-2].translate(_DOUBLED)) - ord("0") * len(digits)
    return bool(digits) and total % 10 == 0


def card(value: str) -> bool:
    return _is_issued(value) and luhn(value)


def failed_card(value: str) -> bool:
    return _is_issued(value) and not luhn(value)


def failed_iban(value: str) -> bool:
    return not _passes("stdnum.iban", value)


def phone(value: str) -> bool:
    """Whether the country code exists and the length is one that it uses."""
    import phonenumbers

    # Parsing takes five times as long, and a number whose country code stands apart does not need it.
    if plain := _WITH_COUNTRY_CODE.fullmatch(value):
        number = phonenumbers.PhoneNumber(int(plain[1]), int(_NOT_DIGIT.sub("", plain[2])))
        if phonenumbers.is_possible_number(number):
            return True
    try:
        number = phonenumbers.parse(re.sub(r"^00", "+", value))
    except phonenumbers.NumberParseException:
        return False
    return phonenumbers.is_possible_number(number)


def public_ip(value: str) -> bool:
    """Ranges reserved for documentation count: a well-formed value goes even if it is famous."""
    try:
        address = ip_address(value)
    except ValueError:
        return False
    return not any(address in network for network in _NEVER_A_PERSON)


def high_entropy(value: str) -> bool:
    """Whether the characters look drawn at random, unlike a long identifier made of words."""
    shares = [count / len(value) for count in Counter(value).values()]
    bits = -sum(share * math.log2(share) for share in shares)
    return bits >= 3.5 and len(_CHARACTER_RUN.findall(value)) * 3 >= len(value)


def basic_credentials(value: str) -> bool:
    try:
        return ":" in base64.b64decode(value + "==").decode("ascii")
    except ValueError:
        return False


def _is_issued(value: str) -> bool:
    return _ISSUED.fullmatch(_NOT_DIGIT.sub("", value)) is not None


def _passes(module: str, value: str) -> bool:
    # A bank's own check digits are left out: the IBAN's are evidence enough.
    options = {"check_country": False} if module == "stdnum.iban" else {}
    return bool(import_module(module).is_valid(value, **options))


def _stdnum_modules() -> list[str]:
    """Listed from disk, since importing them all would take longer than the rest of start-up."""
    spec = find_spec("stdnum")
    assert spec and spec.origin
    folder = Path(spec.origin).parent
    files = [*folder.glob("[a-z]*.py"), *folder.glob("[a-z]*/[a-z]*.py")]
    return [f"stdnum{str(file)[len(str(folder)) : -3]}".replace("\\", ".").replace("/", ".") for file in files]
