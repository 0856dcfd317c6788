"""Trains a PyTorch model plainly, with strong L2 and with DP-SGD, and audits the three side by side."""

import warnings
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import torch
from opacus import PrivacyEngine
from opacus.validators import ModuleValidator

from leakguard.errors import LeakguardError
from leakguard.privacy.audit import Report, audit_model
from leakguard.privacy.config import Training
from leakguard.privacy.models import Array

METHODS = ("plain", "l2", "dp-sgd")


def train(
    build: Callable[[], Any], settings: Training, method: str, seed: int | None, inputs: Array, labels: Array
) -> tuple[Any, float | None]:
    """The model, and the ε that it spent. Without a seed the noise is unpredictable, as privacy requires."""
    if seed is None:
        torch.seed()
    else:
        torch.manual_seed(seed)
    model = trained = build()
    examples = torch.utils.data.TensorDataset(
        torch.as_tensor(inputs, dtype=torch.float32), torch.as_tensor(labels, dtype=torch.long)
    )
    batches = torch.utils.data.DataLoader(examples, settings.batch_size, shuffle=True)
    optimizer = torch.optim.Adam(
        model.parameters(), settings.learning_rate, weight_decay=settings.l2 * (method == "l2")
    )
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        engine = PrivacyEngine(accountant="rdp") if method == "dp-sgd" else None
        if engine:
            trained, optimizer, batches = engine.make_private_with_epsilon(
                module=model,
                optimizer=optimizer,
                data_loader=batches,
                target_epsilon=settings.epsilon,
                target_delta=settings.delta,
                epochs=settings.epochs,
                max_grad_norm=settings.clipping,
            )
        for _ in range(settings.epochs):
            for batch, truth in batches:
                optimizer.zero_grad()
                torch.nn.functional.cross_entropy(trained(batch), truth).backward()
                optimizer.step()
        if engine is None:
            return model, None
        return trained.to_standard_module(), float(engine.get_epsilon(settings.delta))


def compare(build: Callable[[], Any], settings: Training, arguments: dict[str, Any], folder: Path | None) -> Report:
    """The verdict is the DP-SGD model's. With a folder, the weights are saved there."""
    if faults := ModuleValidator.validate(build(), strict=False):
        raise LeakguardError(f"Opacus cannot train this model: {faults[0]}")
    if np.asarray(arguments["members"][1]).dtype.kind not in "iu":
        raise LeakguardError("training needs labels that are class numbers")
    merged: dict[str, Any] = {}
    for method in METHODS:
        # Anyone who knew the seed could subtract the noise, so weights that are kept get fresh noise.
        seed = None if folder and method == "dp-sgd" else arguments["seed"]
        model, epsilon = train(build, settings, method, seed, *arguments["members"])
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
            torch.save(model.state_dict(), folder / f"{method}.pt")
        shadow = partial(_shadow, build, settings, method, count(arguments["seed"] + 1))
        for key, value in audit_model(model, train=shadow, **arguments).to_dict().items():
            more = {"training": method} | ({"epsilon": epsilon and round(epsilon, 3)} if key == "utility" else {})
            merged[key] = merged.get(key, []) + [row | more for row in value] if isinstance(value, list) else value
    merged["verdict"]["sentence"] += " The verdict is on the DP-SGD model."
    return Report(merged | {"delta": settings.delta})


def _shadow(build: Callable[[], Any], settings: Training, method: str, seeds: Any, inputs: Array, labels: Array) -> Any:
    return train(build, settings, method, next(seeds), inputs, labels)[0]
