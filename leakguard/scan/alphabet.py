"""The small alphabet that Hyperscan reads text in.

Each character is one byte, so offsets are the string's own. Letters stay, every digit is `0`, and most
punctuation is a space. A number's shape, and a name in any spelling style, then become plain literals:
thousands of those cost Hyperscan less than one expression with character classes.
"""

import string

_ALIKE = {"0": string.digits, ".": '.":', "@": "@", "%": "%&\\{", "[": "[(<", "+": "+"}
MEMBERS = {letter: letter for letter in string.ascii_letters} | _ALIKE
"""The characters that each symbol stands for. The space stands for all others."""
SYMBOLS = frozenset(MEMBERS) | {" "}
_SYMBOL_OF = {char: symbol for symbol, chars in MEMBERS.items() for char in chars}
TABLE = "".join(_SYMBOL_OF.get(chr(code), " ") for code in range(256)).encode()


def project(text: str) -> bytes:
    return text.encode("ascii", "replace").translate(TABLE)


def symbols_of(chars: str) -> frozenset[str]:
    return frozenset(project(chars).decode())
