"""Filters responses that arrive in pieces, with the same matcher as whole ones."""

from leakguard.stream.events import Patience
from leakguard.stream.ledger import Ledger
from leakguard.stream.streams import EventStream, MessageStream, TextStream, WireStream

__all__ = ["EventStream", "Ledger", "MessageStream", "Patience", "TextStream", "WireStream"]
