"""What every HTTP way in shares. It does no input or output of its own."""

from leakguard.http.gate import Gate
from leakguard.http.reply import Head, Reply

__all__ = ["Gate", "Head", "Reply"]
