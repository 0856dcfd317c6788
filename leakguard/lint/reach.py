"""Works out which operations return each type, and under which names."""

from collections import defaultdict, deque
from collections.abc import Sequence

from leakguard.lint.tree import Operation, Type


class Reach:
    def __init__(self, operations: Sequence[Operation]) -> None:
        self._operations = operations
        self.masks: dict[Type, int] = defaultdict(int)
        """A bit for each operation, so that a cycle or a shared type is not walked once for each."""
        self.owners: dict[Type, str] = {}
        self.parents: dict[Type, set[str]] = defaultdict(set)
        self.holders: dict[Type, list[Type]] = defaultdict(list)
        for number, operation in enumerate(operations):
            for returned in operation.returns:
                self.masks[returned] |= 1 << number
                self.owners.setdefault(returned, returned.name or operation.name)
        self._name_all()
        self._spread()

    def _name_all(self) -> None:
        pending = deque(self.owners)
        while pending:
            outer = pending.popleft()
            self.parents[outer].update([outer.name] * bool(outer.name))
            owner = self.owners[outer]
            for inner, name in [(one, "") for one in outer.members] + [(item.type, item.name) for item in outer.fields]:
                if name:
                    self.parents[inner].add(name)
                else:
                    self.holders[inner].append(outer)
                if inner not in self.owners:
                    self.owners[inner] = inner.name or (f"{owner}.{name}"[-200:] if name else owner)
                    pending.append(inner)

    def _spread(self) -> None:
        pending = dict.fromkeys(self.owners)
        while pending:
            outer = next(iter(pending))
            del pending[outer]
            for inner in outer.inner():
                if self.masks[outer] & ~self.masks[inner]:
                    self.masks[inner] |= self.masks[outer]
                    pending[inner] = None

    def parent_names(self, inner: Type) -> set[str]:
        """Its own name, and those of the fields that hold it, through arrays, references and bases."""
        found, pending = {inner}, [inner]
        while pending:
            fresh = set(self.holders.get(pending.pop(), ())) - found
            found |= fresh
            pending += fresh
        return {name for one in found for name in self.parents[one]}

    def operations(self, inner: Type) -> list[Operation]:
        bits = bin(self.masks[inner])[:1:-1]
        return [operation for operation, bit in zip(self._operations, bits, strict=False) if bit == "1"]
