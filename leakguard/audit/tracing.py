"""Readers for tracing tools. They name each span's role; `traces` then works out what is new in it."""

import re
from collections.abc import Iterator
from typing import Any

from leakguard.audit.records import Exchange, opened

_OUTPUT = re.compile(
    r"(?:gen_ai\.completion|llm\.output_messages|gen_ai\.output\.messages|gen_ai\.choice|llm\.completions)(?:\.|$)"
)
_RELAYED = re.compile(
    r"output\.value|gcp\.vertex\.agent\.llm_response|traceloop\.entity\.output|ai\.response\.\w+|langfuse\.\w+\.output"
)
_INPUT = re.compile(
    r"(?:gen_ai\.prompt|llm\.input_messages|gen_ai\.input\.messages|gen_ai\.system_instructions|input\.value|ai\.prompt"
    r"|gcp\.vertex\.agent\.(?:llm_request|tool_response)|traceloop\.entity\.input|gen_ai\.tool\.call\.result)(?:\.|$)"
)
_MODEL_KINDS = ("generation", "llm", "chat", "text_completion", "generate_content")
_TOOL_KINDS = ("tool", "execute_tool", "retriever", "embedding", "embeddings", "reranker", "prompt")


def _role(kind: Any) -> Any:
    name = str(kind).lower()
    return "model" if name in _MODEL_KINDS else "tool" if name in _TOOL_KINDS else "relay"


def langfuse(record: dict[str, Any]) -> Iterator[Exchange] | None:
    if "observations" in record and isinstance(record["observations"], list):
        trace = record.get("trace") or record
        spans = [item for item in record["observations"] if isinstance(item, dict)]
        return (_observation(item, trace.get("id")) for item in (*spans, trace))
    if "traceId" in record and "startTime" in record and "output" in record:
        return iter([_observation(record, record["traceId"])])
    return None


def _observation(item: dict[str, Any], trace: Any) -> Exchange:
    time = item.get("startTime") or item.get("timestamp")
    return Exchange(opened(item.get("output")), opened(item.get("input")), time, str(trace), _role(item.get("type")))


def langsmith(record: dict[str, Any]) -> Iterator[Exchange] | None:
    if "run_type" in record and ("outputs" in record or "inputs" in record):
        return _run(record)
    if not ("post" in record or "patch" in record) or not record.keys() <= {"post", "patch", "pre_sampled"}:
        return None
    runs: dict[Any, dict[str, Any]] = {}
    for run in (*record.get("post", ()), *record.get("patch", ())):
        runs.setdefault(run["id"], {}).update({key: value for key, value in run.items() if value is not None})
    return (exchange for run in runs.values() for exchange in _run(run))


def _run(run: dict[str, Any]) -> Iterator[Exchange]:
    trace, time = str(run.get("trace_id") or run.get("id")), run.get("start_time")
    outputs, role = opened(run.get("outputs")) or run.get("error"), _role(run.get("run_type"))
    if isinstance(outputs, dict) and len(outputs) == 1 and isinstance(outputs.get("output"), list):
        outputs = outputs["output"]
    events = (event.get("kwargs") or {} for event in opened(run.get("events")) or ())
    tokens = [event["token"] for event in events if event.get("token")]
    streamed = "".join(tokens) if all(isinstance(token, str) for token in tokens) else tokens
    yield Exchange(outputs or streamed, opened(run.get("inputs")), time, trace, role)
    if outputs and streamed:
        yield Exchange(streamed, None, time, trace, "relay")


def opentelemetry(record: dict[str, Any]) -> Iterator[Exchange] | None:
    if "resourceSpans" in record or "batches" in record:
        resources = record.get("resourceSpans") or record.get("batches") or ()
        scopes = (
            scope
            for item in resources
            for scope in item.get("scopeSpans") or item.get("instrumentationLibrarySpans", ())
        )
        spans = (span for scope in scopes for span in scope.get("spans", ()))
        return (
            _span(span, "attributes", "events", span.get("traceId"), span.get("startTimeUnixNano")) for span in spans
        )
    if "attributes" in record and isinstance(context := record.get("context"), dict) and "trace_id" in context:
        return iter([_span(record, "attributes", "events", context["trace_id"], record.get("start_time"))])
    return None


def jaeger(record: dict[str, Any]) -> Iterator[Exchange] | None:
    traces = record["data"] if isinstance(record.get("data"), list) else [record] if "traceID" in record else None
    if not (traces and isinstance(traces[0], dict) and "spans" in traces[0]):
        return None
    spans = (span for trace in traces for span in trace["spans"])
    return (_span(span, "tags", "logs", span.get("traceID"), span.get("startTime")) for span in spans)


def _span(span: dict[str, Any], attributes_key: str, events_key: str, trace: Any, time: Any) -> Exchange:
    attributes = _attributes(span.get(attributes_key))
    for number, event in enumerate(span.get(events_key) or ()):
        fields = _attributes(event.get("attributes") or event.get("fields"))
        is_choice = "gen_ai.choice" in (event.get("name"), fields.get("event"))
        attributes |= (
            {f"gen_ai.choice.{number}.{name}": value for name, value in fields.items()} if is_choice else fields
        )
    outputs, relayed, inputs = (
        _nested({name: value for name, value in attributes.items() if names.match(name)})
        for names in (_OUTPUT, _RELAYED, _INPUT)
    )
    role: Any = _role(
        attributes.get("openinference.span.kind")
        or attributes.get("traceloop.span.kind")
        or attributes.get("gen_ai.operation.name")
    )
    is_model = outputs and "invoke_agent" not in attributes.values()
    role = "model" if is_model else role if relayed and "gcp.vertex.agent.llm_response" not in attributes else "relay"
    return Exchange(
        [outputs, relayed] if outputs and relayed else outputs or relayed, inputs or None, time, str(trace), role
    )


def _attributes(given: Any) -> dict[str, Any]:
    return dict(given) if isinstance(given, dict) else {item["key"]: _value(item.get("value")) for item in given or ()}


def _value(value: Any) -> Any:
    """OTLP wraps each value in an object that names its type."""
    if not isinstance(value, dict) or len(value) != 1:
        return value
    ((sort, inner),) = value.items()
    if sort == "arrayValue":
        return list(map(_value, inner.get("values", ())))
    return _attributes(inner.get("values")) if sort == "kvlistValue" else inner


def _nested(attributes: dict[str, Any]) -> dict[str, Any]:
    """`completion.0.role` and `completion.0.content` become one message again."""
    tree: dict[str, Any] = {}
    for name, value in attributes.items():
        *steps, last = (f"n{step}" if step.isdigit() else step for step in name.split("."))
        holder = tree
        for step in steps:
            holder = holder.setdefault(step if isinstance(holder.get(step, {}), dict) else f"{step}_parts", {})
        holder[f"{last}_whole" if last in holder else last] = opened(value)
    return tree
