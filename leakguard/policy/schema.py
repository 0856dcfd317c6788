"""The policy file format, version 1."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, field_validator, model_validator

from leakguard.findings import Kind

SECRET_CLASSES = ("identity", "contact", "location", "access", "financial", "health", "device")

Text = Annotated[str, StringConstraints(pattern=r"\S")]
Texts = Annotated[list[Text], Field(min_length=1)]
Example = str | dict[str, Any] | list[Any]


class Spec(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, defer_build=True)


class Examples(Spec):
    match: list[Example] = Field([], description="Texts or documents in which the rule must find something.")
    no_match: list[Example] = Field([], description="Texts or documents in which it must find nothing.")


class DetectorSpec(Spec):
    """A plugin's detector; the other keys are its options."""

    model_config = ConfigDict(extra="allow")
    name: Text


class RuleSpec(Spec):
    kind: Kind = Field(strict=False)
    category: Text | None = Field(None, alias="class")
    description: str = ""
    placeholder: str | None = Field(
        None, pattern=r"^[A-Z][A-Z0-9_]*$", description="What `redact` writes, without the brackets."
    )
    fields: Texts = Field([], description="Whole field names, in any spelling style.")
    parents: Texts = Field([], description="`fields` count only directly under one of these.")
    beside: Texts = Field([], description="`fields` count only in an object that has one of these too.")
    labels: Texts = Field([], description="Names that also count at the end of a longer name.")
    hints: Texts = Field([], description="Like `labels`, but only for a value that matches `value`.")
    unless: Texts = Field([], description="Name endings that cancel a label or hint.")
    declared: Texts = Field([], description="Used in place of `hints` in a schema, which has no value to test.")
    formats: Texts = Field([], description="Values of a schema's `format`.")
    value: Text | None = Field(None, description="Pattern of the value that follows a name in prose.")
    entry: Text | None = Field(None, description="Looser pattern of the value after `Name:` or `name=`.")
    flags: bool = Field(False, description="Whether true and false count as values.")
    paths: Texts = Field([], description="Places in a document, such as `users[*].note`.")
    patterns: Texts = Field([], description="Regular expressions; a group named `value` narrows the finding.")
    context: Texts = Field([], description="`patterns` count only near one of these words.")
    validator: Text | None = Field(None, description="`patterns` count only if this check passes.")
    detector: Text | DetectorSpec | None = None
    examples: Examples = Examples(match=[], no_match=[])

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if self.kind is Kind.SECRET and self.category not in (None, *SECRET_CLASSES):
            raise ValueError(f"a secret's class is one of {', '.join(SECRET_CLASSES)}")
        for key, needed in _NEEDS.items():
            if getattr(self, key) and not any(getattr(self, other) for other in needed):
                raise ValueError(f"`{key}` does nothing without `{needed[0]}`; add that or remove `{key}`")
        return self

    @property
    def can_match(self) -> bool:
        return any((self.fields, self.labels, self.hints, self.paths, self.patterns, self.detector))


_NEEDS = {
    "parents": ("fields",),
    "beside": ("fields",),
    "hints": ("value",),
    "unless": ("labels", "hints"),
    "context": ("patterns",),
    "validator": ("patterns",),
}


class ActionSpec(Spec):
    """An action; the other keys are its options."""

    model_config = ConfigDict(extra="allow")
    action: Text


Scalar = str | int | bool


class AllowSpec(Spec):
    """Lets a finding through when every condition given holds."""

    reason: Text
    caller: Annotated[dict[str, Scalar | list[Scalar]], Field(min_length=1)] = {}
    tool: Text | Texts = []
    classes: Texts = []
    rules: Texts = []
    values: Texts = []
    domains: Texts = Field([], description="E-mail domains; `*.example.org` covers the subdomains.")
    patterns: Texts = Field([], description="Regular expressions that must match the whole value.")
    paths: Texts = []

    @model_validator(mode="after")
    def _has_a_condition(self) -> Self:
        if not any((self.caller, self.tool, self.values, self.domains, self.patterns, self.paths)):
            raise ValueError(
                "this would allow everyone; add caller, tool, values, domains, patterns or paths, "
                "or use the action `keep`"
            )
        return self


class WaiverSpec(Spec):
    """Accepts the findings of `leakguard lint` that meet every condition given."""

    reason: Text
    rule: Text | None = Field(None, description="A finding's id, such as secret-in-response.")
    field: Text | None = Field(None, description="`email` or `User.email`; * stands for anything.")
    file: Text | None = Field(None, description="The end of a path; * stands for anything.")

    @model_validator(mode="after")
    def _has_a_condition(self) -> Self:
        if not (self.rule or self.field or self.file):
            raise ValueError("this would waive everything; add rule, field or file")
        return self


class PolicySpec(Spec):
    """A leakguard policy."""

    model_config = ConfigDict(title="leakguard policy")
    version: Literal[1]
    name: Text | None = None
    description: str = ""
    extends: list[Text] = Field(description="Built-in policies or paths; [] filters only what is named here.")
    terms: dict[str, Text] = Field({}, description="Pieces of pattern, used as {{name}}.")
    rules: dict[str, RuleSpec] = {}
    filter: dict[str, Text | ActionSpec] = Field({}, description="Kind, class or rule id to action.")
    allow: list[AllowSpec] = []
    waive: list[WaiverSpec] = []
    pass_unread: Literal["none", "media", "all"] | None = Field(
        None,
        description="What may pass unread. The default, `media`: images, audio, video and providers' files.",
    )

    @field_validator("terms", "rules", "filter", "allow", "waive", mode="before")
    @classmethod
    def _empty_section(cls, section: object, info: Any) -> object:
        """A heading whose entries are all commented out is read by YAML as null."""
        return ([] if info.field_name in ("allow", "waive") else {}) if section is None else section
