"""`leakguard proxy` and `leakguard key`."""

from pathlib import Path
from typing import Annotated

import typer

from leakguard.cli.options import PolicyName, chosen_policy
from leakguard.errors import LeakguardError, needs_extra


def proxy(
    upstream: Annotated[str, typer.Option(metavar="URL", help="The one server that requests go to.")],
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8080,
    policy: PolicyName = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    keys: Annotated[Path | None, typer.Option(help="Callers' keys, from `leakguard key --caller`.")] = None,
    allow_open: Annotated[
        bool, typer.Option("--allow-anyone-without-keys", help="Listen beyond loopback without --keys.")
    ] = False,
    rate_limit: Annotated[int, typer.Option(min=0, help="Requests a minute for each caller; 0 for no limit.")] = 600,
    redis_url: Annotated[
        str | None, typer.Option(envvar="LEAKGUARD_REDIS_URL", help="Share the rate limit through Redis.")
    ] = None,
    timeout: Annotated[float, typer.Option(min=0.01, help="Seconds that the upstream may stay silent.")] = 600,
    shadow: Annotated[
        bool, typer.Option("--shadow", help="Count what the policy would do, and change nothing.")
    ] = False,
) -> None:
    """Guard any client by standing between it and its provider."""
    with needs_extra("serve", "the proxy"):
        from leakguard.proxy import serve

    settings = {"rate_limit": rate_limit, "redis_url": redis_url, "shadow": shadow}
    serve(upstream, chosen_policy(policy), host, port, timeout=timeout, allow_open=allow_open, keys=keys, **settings)


def key(
    caller: Annotated[str | None, typer.Option(metavar="NAME", help="Make an API key for this caller.")] = None,
    role: Annotated[str | None, typer.Option(help="The caller's role, for `allow`.")] = None,
    scope: Annotated[str | None, typer.Option(help="The caller's scope. Default: its name.")] = None,
    file: Annotated[Path, typer.Option(help="Where API keys' hashes are kept.")] = Path("leakguard-keys.json"),
) -> None:
    """Print a new key: for LEAKGUARD_KEY, or with --caller an API key, which is shown only this once."""
    from leakguard.http.keys import add_key
    from leakguard.redact.keyed import new_key

    if not caller and (role or scope):
        raise LeakguardError("--role and --scope describe an API key; give --caller too")
    print(add_key(file, {"name": caller} | ({"role": role} if role else {}), scope or caller) if caller else new_key())
